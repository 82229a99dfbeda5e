#!/usr/bin/env bash
# A real Slurm on loopback, for the tests: the cluster `nimgym` of one node, the cluster `second`, whose jobs only wait,
# and accounting, which limits on jobs and `--clusters` need. Run it as root on Debian.
#
#   SLURM_CONF=$(.ci/slurm.sh start); export SLURM_CONF
#   .ci/slurm.sh stop
#
# Its configuration, keys, logs and state are all in one scratch folder, which SLURM_CONF points into.
set -euo pipefail

DAEMONS=(slurmd second/slurmctld slurmctld slurmdbd mariadbd munged)

install() {
  hash "${DAEMONS[@]##*/}" mariadb-install-db 2>/dev/null && return
  apt-get -o Acquire::Retries=3 update -qq
  DEBIAN_FRONTEND=noninteractive apt-get -o Acquire::Retries=3 install -y -qq --no-install-recommends \
    slurm-wlm slurmdbd munge mariadb-server-core mariadb-client-core
}

free_ports() {
  python3 -c '
import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(4)]
print(*(server.getsockname()[1] for server in held))'
}

configure() {
  local host controller_port node_port second_port accounting_port
  host=$(hostname -s)
  # Slurm cannot be told an address to listen on: it takes that of the host's name.
  if [[ $(getent ahostsv4 "$(hostname)" | head -n 1) != 127.* ]]; then
    echo "$(hostname) does not resolve to a loopback address, so Slurm would listen on the network" >&2
    return 1
  fi
  read -r controller_port node_port second_port accounting_port < <(free_ports)
  cat >"$SLURM_CONF" <<CONF
ClusterName=nimgym
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
# A requeued task waits until its credential expires, by default for two minutes.
AuthInfo=socket=$folder/munge.socket,cred_expire=5
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd.log
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=$accounting_port
AccountingStoragePass=$folder/munge.socket
AccountingStorageEnforce=limits
MailProg=/bin/true
MpiDefault=none
# Neither plugin needs cgroups.
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MessageTimeout=60
# Small, so that the tests meet the limit.
MaxArraySize=3
NodeName=$host NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=other Nodes=ALL State=UP
CONF
  sed -E "s/^(ClusterName=).*/\1second/; s/^(SlurmctldPort=).*/\1$second_port/; s/^(MaxArraySize=).*/\12/
    s/^(PartitionName.*)UP/\1DOWN/; s/^(NodeName=.*)/\1 State=FUTURE/; s#/(state|slurmctld\.)#/second/\1#" "$SLURM_CONF" >"$folder/second/slurm.conf"
  cat >"$folder/slurmdbd.conf" <<CONF
DbdHost=$host
DbdAddr=127.0.0.1
DbdPort=$accounting_port
CommunicationParameters=NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$folder/munge.socket
StorageType=accounting_storage/mysql
StorageUser=root
PidFile=$folder/slurmdbd.pid
LogFile=$folder/slurmdbd.log
CONF
  chmod 600 "$folder/slurmdbd.conf"
}

eventually() {
  for _ in $(seq 240); do
    "$@" >/dev/null 2>&1 && return
    sleep 0.5
  done
  return 1
}

start_accounting() {
  local database=(--no-defaults --user=root --datadir="$folder/database" --innodb-log-file-size=8M)
  export MYSQL_UNIX_PORT=$folder/mariadb.socket
  mariadb-install-db "${database[@]}" --skip-test-db >"$folder/mariadbd.log"
  mariadbd "${database[@]}" --skip-networking --pid-file="$folder/mariadbd.pid" >>"$folder/mariadbd.log" 2>&1 &
  eventually mariadb --no-defaults --execute 'select 1'
  slurmdbd
  eventually sacctmgr --immediate add cluster nimgym second
}

start() {
  install
  folder=$(mktemp -d -t nimgym-slurm.XXXXXX)
  export SLURM_CONF=$folder/slurm.conf
  trap 'tail -n 20 "$folder"/*.log || true; stop' EXIT
  # munged refuses a socket that other users cannot reach.
  chmod 755 "$folder"
  mkdir -p "$folder"/{state,spool,second/state}
  configure
  mungekey --create --keyfile="$folder/munge.key"
  munged --key-file="$folder/munge.key" --socket="$folder/munge.socket" --pid-file="$folder/munged.pid" \
    --log-file="$folder/munged.log" --seed-file="$folder/munge.seed"
  start_accounting
  slurmctld
  SLURM_CONF=$folder/second/slurm.conf slurmctld
  slurmd
  # The cluster is up once it has run a job.
  eventually sh -c 'sinfo --noheader --partition=main --format=%T | grep -x idle'
  timeout 120 sbatch --wait --quiet --chdir="$folder" --output=first-job.log --wrap=true
  trap - EXIT
}

stop() {
  folder=$(dirname "${SLURM_CONF:?is not set; it is what start printed}")
  if [[ $(basename "$folder") != nimgym-slurm.* ]]; then
    echo "$SLURM_CONF is not a cluster that this script started" >&2
    return 1
  fi
  if [[ -s $folder/slurmctld.pid ]]; then
    timeout 20 scancel --me || true
    for _ in $(seq 20); do
      [[ -z $(timeout 5 squeue --noheader) ]] && break
      sleep 0.5
    done
  fi
  for daemon in "${DAEMONS[@]}"; do
    pid=$(cat "$folder/$daemon.pid" 2>/dev/null) || continue
    [[ $(cat "/proc/$pid/comm" 2>/dev/null) == "${daemon##*/}" ]] || continue
    kill "$pid" || true
    timeout 10 tail --pid="$pid" --sleep-interval=0.1 -f /dev/null || kill -9 "$pid" || true
  done
  rm -rf "$folder"
}

case "${1:-}" in
  start)
    # Standard output is the path alone, and no daemon may hold it open.
    start >&2
    echo "$SLURM_CONF"
    ;;
  stop) stop ;;
  *)
    echo "usage: $0 start|stop" >&2
    exit 2
    ;;
esac
