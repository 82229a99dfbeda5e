"""Both sides of a game, as a turn-based (AEC) environment of PettingZoo. It works without that library too."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from typing_extensions import Unpack

from ._frames import Frame
from ._hosted import RENDER_MODES, Hosted
from ._remote import as_action, as_seed
from .errors import InputError
from .options import GameOptions

try:
    from pettingzoo import AECEnv
except ImportError:
    AECEnv = object

Observation = dict[str, NDArray[Any]]


class NimTwoPlayerEnv(Hosted, AECEnv):  # type: ignore[misc]
    """`player_0` moves first. After the game each player leaves `agents` by `step(None)`."""

    metadata = {"name": "nim_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}  # noqa: RUF012
    _ENGINE_ID = "NimTwoPlayer-v0"

    agent_selection: str
    rewards: dict[str, float]
    terminations: dict[str, bool]
    truncations: dict[str, bool]
    infos: dict[str, dict[str, Any]]

    def __init__(self, *, render_mode: str | None = None, **options: Unpack[GameOptions]) -> None:
        remote = self._host(render_mode, options)
        self.possible_agents = ["player_0", "player_1"]
        self.agents: list[str] = []
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(remote.actions) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=remote.observation_space(), action_mask=spaces.Box(0, 1, (remote.actions,), np.int8)
            )
            for agent in self.possible_agents
        }
        self._last: dict[str, Any] | None = None

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def num_agents(self) -> int:
        return len(self.agents)

    @property
    def max_num_agents(self) -> int:
        return len(self.possible_agents)

    @property
    def unwrapped(self) -> "NimTwoPlayerEnv":
        return self

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` may set the `board` of this one game."""
        # PettingZoo's api_test passes this key. Any other unknown one is refused, as it may be a misspelling.
        options = {key: value for key, value in (options or {}).items() if key != "options"}
        self._update(self._remote.reset(as_seed(seed), options, lambda: None))

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded("call reset before the first step, and after both players have left")
        if self.terminations[self.agent_selection] and action is not None:
            raise InputError(f"the game is over, so the only action for {self.agent_selection} is None")
        self._update(self._remote.step(as_action(action)))

    def _update(self, frame: Frame) -> None:
        turn = frame.value
        self.agents, self.agent_selection, self._last = turn["agents"], turn["agentSelection"], turn["last"]
        self.rewards = {agent: float(reward) for agent, reward in turn["rewards"].items()}
        earned = turn["last"]["reward"]
        self._cumulative_rewards = {it: float(earned if it == self.agent_selection else -earned) for it in self.agents}
        self.terminations, self.truncations, self.infos = turn["terminations"], turn["truncations"], turn["infos"]
        if self.render_mode == "human" and self.num_agents == 2:
            self.render()

    def observe(self, agent: str) -> Observation:
        remote = self._remote
        frame = remote.call("observeTurn", agent)
        return {
            "observation": frame.take(remote.dtype, *remote.shape).copy(),
            "action_mask": frame.take(np.int8, remote.actions),
        }

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        """The selected player's observation, reward since it last acted, termination, truncation and info."""
        if (last := self._last) is None:
            raise ResetNeeded("call reset before using the environment")
        observation = self.observe(self.agent_selection) if observe else None
        return observation, float(last["reward"]), last["terminated"], last["truncated"], last["info"]

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        if self._last is None:
            raise ResetNeeded("call reset before using the environment")
        for _ in range(max_iter):
            if not self.agents:
                return
            before = self._last
            yield self.agent_selection
            if self._last is before:
                raise RuntimeError("call step or reset in each round of agent_iter")
