"""The Python package against a plain Python NIM environment. bench/python.ts runs this, and makes the table.

Usage: python bench/python.py vector|ppo|mastery ROUNDS. It prints one JSON value.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

import nimgym
from nimgym import _engine


class PlainNim(gym.Env[Any, Any]):
    """`Nim-v0` with the observation `board` and a random opponent, as one would write it in Python."""

    def __init__(self, heaps: int, bits: int) -> None:
        self.heaps, self.sizes = heaps, np.arange(2**bits)
        self.observation_space = gym.spaces.Box(0, 2**bits - 1, (heaps,), np.int32)
        self.action_space = gym.spaces.Discrete(heaps * 2**bits)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.stones = 0
        while self.stones == 0:
            self.board = self.np_random.integers(len(self.sizes), size=self.heaps, dtype=np.int32)
            self.stones = int(self.board.sum())
        return self.board.copy(), self.info()

    def info(self) -> dict[str, Any]:
        return {"action_mask": (self.sizes < self.board[:, None]).ravel()}

    def play(self, heap: int, to: int) -> bool:
        self.stones -= int(self.board[heap]) - to
        self.board[heap] = to
        return self.stones == 0

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        heap, to = divmod(int(action), len(self.sizes))
        if to >= self.board[heap]:
            reward = -1.0
        elif self.play(heap, to):
            reward = 1.0
        else:
            heap, to = 0, int(self.np_random.random() * self.stones)
            for size in self.board.tolist():
                if to < size:
                    break
                heap, to = heap + 1, to - size
            reward = -1.0 if self.play(heap, to) else 0.0
        return self.board.copy(), reward, reward != 0, False, self.info()


def cpu_seconds() -> float:
    """Of this process and, on Linux, of its engines: there a process's CPU clock has a number made from its id."""
    engines = _engine._running if sys.platform == "linux" else ()
    return time.process_time() + sum(time.clock_gettime(~engine.pid << 3 | 2) for engine in engines)


def race(steps: int, rounds: int, **contenders: Callable[[], object]) -> dict[str, dict[str, list[float]]]:
    """Steps per second and per CPU-second. The contenders take turns, after one round to warm up."""
    rates: dict[str, dict[str, list[float]]] = {name: {"wall": [], "cpu": []} for name in contenders}
    for counted in [False] + [True] * rounds:
        for name, work in contenders.items():
            wall, cpu = time.perf_counter(), cpu_seconds()
            work()
            if counted:
                rates[name]["wall"].append(steps / (time.perf_counter() - wall))
                rates[name]["cpu"].append(steps / (cpu_seconds() - cpu))
    return rates


def vector(rounds: int) -> object:
    count, steps = 256, 250

    def replayer(envs: gym.vector.VectorEnv[Any, Any, Any]) -> Callable[[], object]:
        """Choosing actions is the learner's work, so legal ones are recorded and the same games are played again."""
        draw, info, recorded = np.random.default_rng(0), envs.reset(seed=0)[1], []
        for _ in range(steps):
            recorded.append((draw.random(info["action_mask"].shape) + info["action_mask"]).argmax(1))
            info = envs.step(recorded[-1])[4]

        def replay() -> None:
            envs.reset(seed=0)
            for actions in recorded:
                envs.step(actions)

        return replay

    ours = gym.make_vec("nimgym/Nim-v0", count, heaps=20, bits=4, observation="board", opponent="random")
    plain = gym.vector.SyncVectorEnv([lambda: PlainNim(20, 4)] * count, autoreset_mode=ours.metadata["autoreset_mode"])
    replay_ours = replayer(ours)
    # Node's compiler takes some thousand steps to settle.
    for _ in range(10):
        replay_ours()
    return race(count * steps, rounds, ours=replay_ours, plain=replayer(plain))


def ppo(rounds: int) -> object:
    import torch
    from stable_baselines3 import PPO

    def learner(env: gym.Env[Any, Any]) -> Callable[[], object]:
        model = PPO("MlpPolicy", env, seed=0, device="cpu")
        return lambda: model.learn(2048, reset_num_timesteps=False)

    torch.set_num_threads(1)
    ours = gym.make("nimgym/Nim-v0", heaps=4, bits=3, observation="board", opponent="random")
    # Both get the wrappers that `make` adds.
    gym.register("PlainNim-v0", lambda: PlainNim(4, 3))
    # As above, Node's compiler settles first.
    ours.reset(seed=0)
    for _ in range(10_000):
        if ours.step(ours.action_space.sample())[2]:
            ours.reset()
    return race(2048, rounds, ours=learner(ours), plain=learner(gym.make("PlainNim-v0")))


def mastery(_: int) -> object:
    def moves(histories: Any) -> Any:
        boards = histories[:, -1]
        cancelled = boards ^ np.bitwise_xor.reduce(boards, 1, keepdims=True)
        heaps = (cancelled < boards).argmax(1)
        return heaps, cancelled[np.arange(len(boards)), heaps]

    return nimgym.mastery(moves, boards=[[1, 3, 5, 7, 9, 11]], frames=1, batched=True, method="exact", progress=False)


print(json.dumps({"vector": vector, "ppo": ppo, "mastery": mastery}[sys.argv[1]](int(sys.argv[2]))))
