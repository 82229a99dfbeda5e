"""The engine: a Node.js process that holds the game and the evaluator.

The environments of a Python process share one. Each evaluation borrows another, so that it holds up no environment and
can be stopped without harming one.
"""

import atexit
import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from io import FileIO
from typing import Any, cast

from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ._frames import ASK, CALL, ERROR, RESULT, Frame, pack
from ._node import engine_command, folder
from ._options import in_python_terms
from .errors import EngineError, InputError


class Engine:
    """One call at a time. A call that is cut short leaves half a conversation in the pipes, so it stops the engine."""

    def __init__(self) -> None:
        command = engine_command()
        self.alive = True
        self.abandoned: list[int] = []
        """Handles whose objects were collected, perhaps in the middle of a call. The next `open` frees them."""
        self._lock = threading.RLock()
        with _registry:
            # A session of its own keeps the terminal's Ctrl-C away from it. Node cannot start in a deleted folder.
            self._process = subprocess.Popen(
                command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder() or "/", start_new_session=True
            )
            self._input, self._output = cast(FileIO, self._process.stdin), cast(FileIO, self._process.stdout)
            _running.add(self)
        if sys.platform == "linux":
            import fcntl

            # A vector's step then crosses in one write. A user who is over the quota keeps the default size.
            with contextlib.suppress(OSError):
                fcntl.fcntl(self._output, fcntl.F_SETPIPE_SZ, 1 << 20)
        self.exchange(b"")

    @property
    def pid(self) -> int:
        return self._process.pid

    def call(self, name: str, argument: object = None, arrays: Sequence[NDArray[Any]] = ()) -> Frame:
        return self.exchange(pack(CALL, [name, argument, folder()], arrays))

    def exchange(
        self,
        request: bytes,
        answer: Callable[[Frame], bytes] | None = None,
        progress: Callable[[Any], object] | None = None,
    ) -> Frame:
        """Sends a frame, and answers the engine's questions until the result comes."""
        raised: Exception | None = None
        with self._lock:
            try:
                frame = self._swap(request)
                while frame.kind not in (RESULT, ERROR):
                    request = b""
                    if frame.kind == ASK:
                        try:
                            request = answer(frame) if answer and raised is None else pack(ERROR)
                        except Exception as error:
                            raised, request = error, pack(ERROR)
                    elif progress:
                        progress(frame.value)
                    frame = self._swap(request)
            except BaseException:
                self.stop()
                raise
        if raised is not None:
            raise raised
        if frame.kind == ERROR:
            faults = {"InputError": InputError, "ResetNeeded": ResetNeeded}
            fault = faults.get(frame.value["name"], EngineError)
            raise fault(in_python_terms(frame.value["message"]))
        return frame

    def _swap(self, request: bytes) -> Frame:
        try:
            while request:
                request = request[self._input.write(request) :]
            return Frame(self._output)
        except (EOFError, OSError, ValueError) as error:
            # A signal handler may raise anything here, as one for a time limit does.
            if self.alive and not isinstance(error, EOFError | BrokenPipeError):
                raise
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self.stop()
        code = self._process.returncode
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        raise EngineError(f"nimgym's engine (Node.js, process {self.pid}) {how}; the next call or reset starts another")

    def stop(self) -> None:
        self.alive = False
        self._process.kill()
        self._process.wait()
        with _registry:
            self._close_pipes()
            _running.discard(self)

    def _close_pipes(self) -> None:
        self._input.close()
        self._output.close()

    def is_running(self) -> bool:
        """`alive` is cheaper, but learns of a death only from a call that fails."""
        if self.alive and self._process.poll() is not None:
            self.stop()
        return self.alive


# Held across a fork too, so that a child knows of every pipe that it inherits.
_registry = threading.RLock()
_running: set[Engine] = set()
_shared: dict[object, Engine] = {}
_idle: list[Engine] = []


def shared_engine(purpose: object = "environments") -> Engine:
    with _registry:
        if not (purpose in _shared and _shared[purpose].is_running()):
            _shared[purpose] = Engine()
        return _shared[purpose]


@contextlib.contextmanager
def own_engine(reuse: bool = True) -> Iterator[Engine]:
    """An engine for one job. After a short job it is kept for the next; a long one may have left it large."""
    with _registry:
        engine = _idle.pop() if _idle else None
    if engine is None or not engine.is_running():
        engine = Engine()
    began = time.monotonic()
    try:
        yield engine
    finally:
        if reuse and engine.alive and not _idle and time.monotonic() - began < 5:
            _idle.append(engine)
        else:
            engine.stop()


@atexit.register
def _stop_all() -> None:
    for engine in list(_running):
        engine.stop()


def _leave_to_parent() -> None:
    for engine in _running:
        engine.alive = False
        engine._close_pipes()
        # It is not this process's child, and must be neither signalled nor waited for.
        engine._process.returncode = 0
    _running.clear()
    _registry.release()


if sys.platform != "win32":
    os.register_at_fork(before=_registry.acquire, after_in_parent=_registry.release, after_in_child=_leave_to_parent)
