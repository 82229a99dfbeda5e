"""One agent against an opponent, as a Gymnasium environment."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from ._frames import Frame
from ._hosted import RENDER_MODES, Hosted
from ._remote import as_action, as_seed
from .options import EnvOptions

DECIDING, SECOND, ILLEGAL, OPPONENT_ILLEGAL = 1, 2, 4, 8


class NimEnv(Hosted, gym.Env[Any, Any]):
    """`nimgym/Nim-v0`: one step is the agent's move and the opponent's answer.

    An action is the number `heap * 2**bits + to`, or the move `(heap, to)`. An illegal one loses the game.
    Where heaps split, they are `(heap * 2**bits + to) * 2**(bits - 1) + rest` and `(heap, to, rest)`.
    `nimgym.EnvOptions` lists the options.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **options: Unpack[EnvOptions]) -> None:
        remote = self._host(render_mode, options)
        self.observation_space, self.action_space = remote.observation_space(), gym.spaces.Discrete(remote.actions)
        self._mask = bytes(remote.actions)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """`options` may set the `board` and the `role` of this one episode."""
        seed = as_seed(seed)
        super().reset(seed=seed)
        frame = self._remote.reset(seed, options, self._first_seed)
        observation, _, _, _, info = self._result(frame)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        return self._result(self._remote.step(as_action(action)))

    def _result(self, frame: Frame) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        remote = self._remote
        reward, terminated, flags, has_next = frame.take(np.int8, 4).tolist()
        cells = frame.take(remote.dtype, *remote.shape)
        observation = cells.copy() if remote.shape else np.int64(cells)
        mask = frame.take(np.int8, remote.actions)
        self._mask = mask.tobytes()
        remote.ahead = frame if has_next else None
        info = {
            "action_mask": mask,
            "deciding": bool(flags & DECIDING),
            "role": "second" if flags & SECOND else "first",
            "illegal": bool(flags & ILLEGAL),
            "opponent_illegal": bool(flags & OPPONENT_ILLEGAL),
        }
        if self.render_mode == "human":
            self.render()
        return observation, float(reward), terminated == 1, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """True at each legal action. `info["action_mask"]` has the same as 0 and 1."""
        return np.frombuffer(self._mask, np.bool_).copy()

    def history(self) -> list[list[int]]:
        """Every board of the episode so far, as an agent's function takes them."""
        boards: list[list[int]] = self._remote.call("history").value
        return boards


class NimTokenStepEnv(NimEnv):
    """`nimgym/NimTokenStep-v0`: one step is one token. Only an action taken when `info["deciding"]` is played."""

    _ENGINE_ID = "NimTokenStep-v0"
