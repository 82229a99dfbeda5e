"""Many games in one call to the engine."""

import re
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray
from typing_extensions import Unpack

from ._agent import as_array
from ._frames import Frame
from ._hosted import RENDER_MODES, Hosted
from ._remote import as_seed
from .env import DECIDING, ILLEGAL, OPPONENT_ILLEGAL, SECOND
from .errors import InputError
from .options import EnvOptions

Array = NDArray[Any]

# What each value of an ended episode's flags says. They are 0 where no episode ended.
_SAID = np.array([[bool(flags & bit) for flags in range(32)] for bit in (DECIDING, ILLEGAL, OPPONENT_ILLEGAL)])
_ROLES = np.array([None] * 16 + ["second" if flags & SECOND else "first" for flags in range(16)], object)


class NimVectorEnv(Hosted, VectorEnv[Array, Array, Array]):
    """What `gym.make_vec("nimgym/Nim-v0")` makes. `autoreset_mode` is Gymnasium's."""

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": RENDER_MODES,
        "render_fps": 2,
    }

    def __init__(
        self,
        num_envs: int = 1,
        *,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Unpack[EnvOptions],
    ) -> None:
        self.autoreset_mode = mode = _mode_of(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        vector = {"max_episode_steps": max_episode_steps, "autoreset_mode": mode.name.replace("_", "-")}
        remote = self._host(render_mode, options, num_envs=num_envs, **vector)
        self.num_envs = int(num_envs)
        self.single_observation_space = remote.observation_space()
        self.single_action_space = gym.spaces.Discrete(remote.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._dtype, self._all = self.observation_space.dtype, np.ones(self.num_envs, np.bool_)
        self._masks: Array | None = None

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Environment i gets the seed `seed + i`, or `seed[i]`. With `options["reset_mask"]`, only those are reset."""
        seeds = [as_seed(each) for each in seed] if isinstance(seed, Sequence | np.ndarray) else as_seed(seed)
        if isinstance(seeds, int):
            super().reset(seed=seeds)
            seeds = self._spread(seeds)
        options = {"resetMask" if key == "reset_mask" else key: value for key, value in (options or {}).items()}
        return self._shown(self._remote.reset(seeds, options, lambda: self._spread(self._first_seed())))

    def _spread(self, seed: int) -> list[int | None]:
        return [seed + i for i in range(self.num_envs)]

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        count, chosen = self.num_envs, as_array(actions)
        if chosen.shape != (count,) or chosen.dtype.kind not in "iu":
            raise InputError(f"step takes {count} whole numbers, not {chosen.dtype} of shape {chosen.shape}")
        frame = self._remote.step(chosen)
        observations, info = self._shown(frame)
        rewards = frame.take(np.float32, count).astype(np.float64)
        terminated, truncated = frame.take(np.bool_, count).copy(), frame.take(np.bool_, count).copy()
        ended = terminated | truncated
        if (places := ended.nonzero()[0]).size:
            info |= self._finals(frame, ended, places, truncated)
        return observations, rewards, terminated, truncated, info

    def _shown(self, frame: Frame) -> tuple[Array, dict[str, Any]]:
        remote, count = self._remote, self.num_envs
        observations = frame.take(remote.dtype, count, *remote.shape).astype(self._dtype)
        self._masks = frame.take(np.bool_, count, remote.actions)
        deciding, starts = frame.take(np.bool_, count).copy(), frame.take(np.bool_, count).copy()
        info = {"action_mask": self._masks.view(np.int8).copy(), "deciding": deciding, "episode_start": starts}
        return observations, _with_masks(info, self._all)

    def _finals(self, frame: Frame, ended: Array, places: Array, truncated: Array) -> dict[str, Any]:
        """The last observation and info of each episode that ended, as Gymnasium's own vectors lay them out."""
        remote, count = self._remote, self.num_envs
        flags = frame.take(np.uint8, count)
        said = _SAID.take(flags, 1)
        info = {"role": _ROLES.take(flags), "illegal": said[1], "opponent_illegal": said[2]}
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            return _with_masks(info, ended)
        rows = frame.take(remote.dtype, len(places), *remote.shape).astype(self._dtype)
        observations = np.empty(count, object)
        observations[places] = np.fromiter(rows, object, len(places))
        masks = np.zeros((count, remote.actions), np.int8)
        if cut := np.count_nonzero(truncated):
            masks[truncated] = frame.take(np.int8, int(cut), remote.actions)
        info = {"action_mask": masks, "deciding": said[0], **info}
        return _with_masks({"final_obs": observations, "final_info": _with_masks(info, ended)}, ended)

    def action_masks(self) -> NDArray[np.bool_]:
        """True at each legal action, with a row for each environment."""
        if self._masks is None:
            raise ResetNeeded("call reset before asking for masks")
        return self._masks.copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle that names no mode is from when all vectors reset within the step."""
        self.autoreset_mode = AutoresetMode.SAME_STEP
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.__dict__.update(state)

    def __del__(self) -> None:
        """Gymnasium's would close it, which calls the engine, perhaps in the middle of another call."""


class NimTokenStepVectorEnv(NimVectorEnv):
    """What `gym.make_vec("nimgym/NimTokenStep-v0")` makes."""

    _ENGINE_ID = "NimTokenStep-v0"


def _mode_of(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given is mode or re.sub("[-_ ]", "", str(given)).lower() == mode.value.lower():
            return mode
    raise InputError(f"unknown autoreset_mode {given!r}; use {', '.join(mode.value for mode in AutoresetMode)}")


def _with_masks(info: dict[str, Any], present: Array) -> dict[str, Any]:
    """Beside each key, Gymnasium's vectors have `_key`, which says which environments have it."""
    for key in list(info):
        info["_" + key] = present.copy()
    return info
