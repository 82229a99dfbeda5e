"""The engine's life: what starts it, what ends it, and what happens when it dies."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import counts, perfect, python
from gymnasium.error import ResetNeeded

import nimgym
from nimgym import _engine, _node
from nimgym._frames import CALL, pack

# Says which engines it has, and what it is doing, once one of them is stuck in a module's endless loop.
BUSY = """
import os, sys, time, nimgym
env = nimgym.NimEnv()
env.reset()
if sys.argv[2] == "fork" and os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
print(env._remote._engine.pid, flush=True)
try:
    nimgym.mastery(sys.argv[1], boards=[[1]])
except KeyboardInterrupt:
    print(env.step(0)[1], nimgym.mastery("optimal", boards=[[1]])["strong"]["verdict"], flush=True)
"""


def is_gone(pid):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
        if state.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.1)
    os.kill(pid, signal.SIGKILL)
    return False


def start_busy(folder, mode):
    module = folder / "stuck.mjs"
    module.write_text("export default { frames: 1, move() { console.log(process.pid); for (;;); } };")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    child = python("-c", BUSY, module, mode, start_new_session=True, **pipes)
    return child, [int(child.stdout.readline()), int(child.stderr.readline())]


def test_no_engine_outlives_a_killed_python_even_if_a_fork_does(tmp_path):
    child, engines = start_busy(tmp_path, "fork")
    with child:
        child.kill()
        assert [is_gone(pid) for pid in engines] == [True, True]


def test_ctrl_c_stops_a_long_call_and_nothing_else(tmp_path):
    child, engines = start_busy(tmp_path, "plain")
    with child:
        os.killpg(child.pid, signal.SIGINT)
        assert child.stdout.read() == "0.0 proved\n"
    assert (child.returncode, [is_gone(pid) for pid in engines]) == (0, [True, True])


def test_an_interrupted_step_never_leaves_its_answer_for_the_next():
    def interrupt(history):
        raise KeyboardInterrupt

    env, other = nimgym.NimEnv(opponent=interrupt), nimgym.NimEnv(observation="board")
    env.reset()
    other.reset()
    with pytest.raises(KeyboardInterrupt):
        env.step(0)
    with pytest.raises(ResetNeeded, match="interrupted"):
        other.step(0)
    assert other.reset()[0].tolist() == [1, 3, 5, 7]


def test_a_dead_engine_raises_and_reset_starts_another():
    env = nimgym.NimEnv(observation="board")
    env.reset()
    os.kill(env._remote._engine.pid, signal.SIGKILL)
    with pytest.raises(nimgym.EngineError, match="was killed by signal 9"):
        env.step(0)
    assert env.reset()[0].tolist() == [1, 3, 5, 7]


def test_an_engine_that_exits_in_a_call_raises(tmp_path):
    module = tmp_path / "exit.mjs"
    module.write_text("export default { frames: 1, move: () => process.exit(3) };")
    with pytest.raises(nimgym.EngineError, match="exited with code 3"):
        nimgym.mastery(module, boards=[[1]])


def test_a_fork_plays_its_own_games():
    env = nimgym.NimEnv(observation="board")
    env.reset()
    if (pid := os.fork()) == 0:
        try:
            with pytest.raises(ResetNeeded):
                env.step(0)
            env.reset()
            env.step(0)
            env.close()
            _engine._stop_all()
        finally:
            os._exit(int(sys.exc_info()[0] is not None))
    assert os.waitpid(pid, 0)[1] == 0
    assert env.state() == [1, 3, 5, 7]


def test_threads_share_the_engine():
    def play(seed):
        env = nimgym.NimEnv(heaps=6, bits=4, opponent="random")
        env.reset(seed=seed)
        while not env.step(perfect(env.history()))[2]:
            pass
        return env.history()

    with ThreadPoolExecutor(4) as pool:
        scored = pool.submit(nimgym.mastery, perfect, heaps=2, bits=2, frames=1)
        assert list(pool.map(play, range(20))) == [play(seed) for seed in range(20)]
    assert counts(scored.result())[0] == "12/12"


def test_a_collected_environment_is_freed_in_the_engine():
    env = nimgym.NimEnv()
    env.reset()
    engine, handle = env._remote._engine, env._remote._handle
    state = pack(CALL, ["state", None], handle=handle)
    assert engine.exchange(state).value == [1, 3, 5, 7]
    del env
    nimgym.NimEnv()
    with pytest.raises(nimgym.EngineError):
        engine.exchange(state)


@pytest.mark.parametrize(
    ("version", "message"),
    [(None, "needs Node.js"), ("v18.20.4", "not run on Node.js v18.20.4"), ("v22.1.0", "v22.1.0"), ("?", "not run as")],
)
def test_a_missing_or_old_node_gets_one_line(version, message, tmp_path, monkeypatch):
    if version:
        (tmp_path / "node").write_text(f"#!/bin/sh\necho '{version}'\n")
        (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(nimgym.EngineError, match=rf"^[^\n]*{message}[^\n]*install Node.js \(20.19, [^\n]*$"):
        _node.engine_command()
