"""The engine's side of one environment, as every kind of environment holds it."""

import contextlib
import itertools
import reprlib
import uuid
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ._agent import Agent, as_agent, as_move, keyed, whole, within
from ._engine import Engine, shared_engine
from ._frames import CALL, Frame, pack, pack_step, to_plain
from ._node import folder
from ._options import engine_options, in_python_terms
from .errors import EngineError, InputError

_handles = itertools.count(2, 2)


class Remote:
    """Options are kept here and episodes in the engine.

    A copy or a pickle takes along where its games stand, and makes its own environment when it is first used. A fork
    has the options alone.
    """

    def __init__(self, engine_id: str, options: Mapping[str, Any], **vector: Any) -> None:
        self._engine: Engine | None = None
        self._id, self._folder, self._handle = engine_id, folder(), 0
        if misplaced := engine_options(options).keys() & {"numEnvs", "maxEpisodeSteps", "autoresetMode", "copy"}:
            raise InputError(
                in_python_terms(f"this environment has no option {min(misplaced)}; ")
                + "gym.make_vec takes num_envs and autoreset_mode, and both it and gym.make take max_episode_steps"
            )
        self.options = engine_options({**options, **vector})
        self._later_family: tuple[Any, str] | None = None
        """What `set_family` was given, and in which folder."""
        self._opponent: Agent | None = None
        if not isinstance(self.options.get("opponent", ""), str):
            self._opponent = as_agent(self.options["opponent"], None, False)
            self.options["opponent"] = self._opponent.traits
        self.options = to_plain(self.options)
        self._origin, self._saved = uuid.uuid4().hex, None
        self.was_reset = self._seeded = self._has_reset = False
        self.ahead: Frame | None = None
        """What a plain reset gives, if it came with the last step."""
        about = self._open().value
        self.bits: int = about["bits"]
        self.heaps: int = about["heaps"]
        self.actions: int = about["actions"]
        self._space: dict[str, Any] = about["observation"]
        self.dtype = np.dtype(self._space["dtype"])
        self.shape: tuple[int, ...] = () if engine_id == "NimTokenStep-v0" else tuple(self._space["shape"])

    def observation_space(self) -> spaces.Space[Any]:
        high = self._space["high"]
        return spaces.Box(0, high, self.shape, self.dtype.type) if self.shape else spaces.Discrete(high + 1)

    def _open(self) -> Frame:
        engine, handle = shared_engine(), next(_handles)
        abandoned = [engine.abandoned.pop() // 2 for _ in range(len(engine.abandoned))]
        request = {"id": self._id, "origin": self._origin, "options": self.options, "abandoned": abandoned}
        about = engine.exchange(pack(CALL, ["open", request, self._folder], handle=handle))
        if self._later_family:
            engine.exchange(pack(CALL, ["setFamily", *self._later_family], handle=handle))
        if self._saved is not None:
            engine.exchange(pack(CALL, ["load", self._saved], handle=handle))
        self._engine, self._handle, self._seeded = engine, handle, self._saved is not None
        self.ahead, self._has_reset, self._saved = None, False, None
        return about

    def ready(self) -> "Remote":
        """For calls that need no episode."""
        if self._engine is None or not self._engine.alive:
            self._open()
        return self

    def reset(self, seed: Any, options: Any, draw_seed: Callable[[], Any]) -> Frame:
        """Streams that were never seeded in this engine start from `draw_seed()`."""
        self.ready()
        ahead, self.ahead = self.ahead, None
        if ahead is not None and seed is None and not options:
            self._has_reset = True
            return ahead
        if seed is None and not self._seeded:
            seed = draw_seed()
        frame = self.call("reset", {"seed": _sendable(seed), **({"options": options} if options else {})})
        self.was_reset = self._seeded = True
        return frame

    def call(self, name: str, argument: object = None, *where: str) -> Frame:
        return self._send(pack(CALL, [name, argument, *where], handle=self._address()))

    def step(self, action: int | NDArray[Any] | dict[str, int] | None) -> Frame:
        if action is None or isinstance(action, dict):
            return self.call("step", action)
        return self._send(pack_step(self._address(), action))

    def _address(self) -> int:
        if self._saved is not None:
            self._open()
        return self._handle + self._has_reset

    def _send(self, request: bytes) -> Frame:
        if self._engine is None or not self._engine.alive:
            raise ResetNeeded(
                "call reset: an environment has no episode once it is closed or forked, "
                "or once a call was interrupted or the engine died"
            )
        self._has_reset = False
        return self._engine.exchange(request, self._opponent.answer if self._opponent else None)

    def set_family(self, family: Mapping[str, Any]) -> None:
        options = engine_options(family)
        if set(options) != {"family"}:
            raise InputError("set_family takes boards=…, or heaps=… and bits=…")
        request = to_plain(options["family"]), folder()
        self.ready().call("setFamily", *request)
        self.ahead = None
        self._later_family = request

    @property
    def family(self) -> Any:
        """None for the engine's default."""
        return self._later_family[0] if self._later_family else self.options.get("family")

    def close(self) -> None:
        engine, self._engine, self._saved = self._engine, None, None
        if engine is not None and engine.alive:
            with contextlib.suppress(EngineError):
                engine.exchange(pack(CALL, ["close", None], handle=self._handle))

    def __getstate__(self) -> dict[str, Any]:
        is_playing = self._engine is not None and self._engine.alive and self._seeded
        saved = self.call("save").value if is_playing else self._saved
        return {**self.__dict__, "_engine": None, "ahead": None, "_saved": saved}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_origin" in state:
            return
        # The first form of pickle has no episode.
        later, self._origin, self._saved = state["_later_family"], uuid.uuid4().hex, None
        self._later_family = later and (later["family"], later["folder"])
        self.was_reset, self.heaps = self._seeded, self.actions >> self.bits
        self._space.setdefault("high", self._space.get("n", 0) - 1)

    def __del__(self) -> None:
        if self._engine is not None:
            self._engine.abandoned.append(self._handle)


def as_seed(seed: Any) -> int | None:
    return None if seed is None else within("a seed", seed, 0)


def _sendable(seed: Any) -> Any:
    """The digits of a number name the same stream as the number, and JavaScript cannot round them."""
    return list(map(_sendable, seed)) if isinstance(seed, list) else None if seed is None else str(seed)


def as_action(action: Any) -> int | dict[str, int] | None:
    """An action number, a move, or None for having no move."""
    with contextlib.suppress(TypeError):
        return whole(action.reshape(()) if getattr(action, "shape", None) == (1,) else action)
    try:
        return keyed(as_move(action))
    except TypeError:
        raise InputError(f"an action is a whole number or (heap, to[, rest]), not {reprlib.repr(action)}") from None
