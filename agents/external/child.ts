import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { stripVTControlCharacters } from 'node:util';

/** A program with its arguments, which no shell reads. `env` is added to this process's environment. */
export interface Program {
  readonly words: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
}

const STDERR_KEPT = 2000;

/** A shell command whose processes never outlive this one. While it is idle, it does not keep this one running. */
export function startChild(command: string | Program) {
  // A process group of its own lets one signal reach whatever the command starts.
  const options = { detached: true, windowsHide: true };
  const child =
    typeof command === 'string'
      ? spawn(command, { ...options, shell: true })
      : // Started by sh, a program that is missing is reported as it is for a command.
        spawn('sh', ['-c', 'exec "$@"', 'sh', ...command.words], {
          ...options,
          cwd: command.cwd,
          env: { ...process.env, ...command.env },
        });
  // The guard waits on a pipe from this process, which closes however this process ends. A signal handler would miss
  // SIGKILL, and would make Ctrl-C wait for a busy evaluator.
  const guard = spawn('sh', ['-c', 'read line; kill -s KILL -- "-$0"', String(child.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  let killed = false;
  function kill(): void {
    if (killed) return;
    killed = true;
    try {
      process.kill(-(child.pid as number), 'SIGKILL');
    } catch {
      // No process is left in the group.
    }
    guard.kill('SIGKILL');
  }
  child.on('exit', kill);

  let tail = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    tail = (tail + text).slice(-STDERR_KEPT);
  });
  child.stdout.setEncoding('utf8');
  // A command that stops reading is reported when it exits or times out.
  for (const source of [child.stdin, guard]) source.on('error', () => {});
  for (const handle of [child, guard, child.stdin, child.stdout, child.stderr, guard.stdin]) (handle as Socket).unref();
  const closed = Promise.all([child, guard].map((each) => new Promise((resolve) => each.on('close', resolve))));

  async function closesWithin(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([closed, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
    clearTimeout(timer);
  }

  return {
    process: child,
    /** The end of what it wrote on standard error, fit for a terminal. */
    stderr: () =>
      stripVTControlCharacters(tail)
        .replace(/[^\P{Cc}\n]/gu, ' ')
        .trim(),
    /** Closes its input, gives it `graceMs` to finish, and then kills it with all that it started. */
    async stop(graceMs: number) {
      child.stdin.end();
      await closesWithin(graceMs);
      kill();
      await closesWithin(1000);
    },
  };
}
