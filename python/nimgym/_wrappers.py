"""What the wrappers around an environment show a policy. A wrapper whose effect cannot be known is refused by name.

A policy is scored on histories that no episode is playing, so no wrapper's `reset` or `step` runs. Those must therefore
be a library's own, and known to pass observations and actions on as they are.
"""

import copy
import functools
import io
import pickle
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from .errors import InputError

Batch = list[Any] | NDArray[Any]

# Exact classes: a subclass can do anything.
_GAMES = {f"nimgym.Nim{kind}Env" for kind in ("", "TokenStep", "Vector", "TokenStepVector")}
_GROUPS = {"gymnasium.SyncVectorEnv", "stable_baselines3.DummyVecEnv"}
_HARMLESS = {
    *(f"gymnasium.{name}" for name in ("OrderEnforcing", "PassiveEnvChecker", "TimeLimit", "Autoreset")),
    *(f"gymnasium.{name}" for name in ("RecordEpisodeStatistics", "DictInfoToList", "NormalizeReward", "ClipReward")),
    *(f"gymnasium.{name}" for name in ("HumanRendering", "RenderCollection", "RecordVideo")),
    *(f"stable_baselines3.{name}" for name in ("Monitor", "VecMonitor", "VecCheckNan", "VecVideoRecorder")),
}
_PURE = {f"gymnasium.{name}Observation" for name in ("Flatten", "Reshape", "Rescale", "Dtype")}
# Looking for changed state after a call costs far more than the call, so later calls are looked at by the batch.
_WATCHED_CALLS = 2048


@dataclass
class Stack:
    """A nimgym environment, and what its wrappers do."""

    nim: Any
    transforms: list[Callable[[Batch], Batch]] = field(default_factory=list)
    """From a batch of observations to the next, innermost first."""
    maskers: list["_Hook"] = field(default_factory=list)
    assumes: list[str] = field(default_factory=list)
    normalised: bool = False

    def show(self, observations: Batch) -> Batch:
        return functools.reduce(lambda seen, transform: transform(seen), self.transforms, observations)

    def check_masks(self, legal: Batch) -> None:
        for masker in self.maskers:
            if not np.array_equal(masker(legal), legal):
                raise _refusal(masker.wrapper, "its action_masks are not the legal actions")

    def normalise(self, normalizer: Any) -> None:
        self.normalised = True
        self.transforms.append(lambda seen: normalizer.normalize_obs(np.array(seen)))
        if normalizer.norm_obs:
            self.assumes.append("observations are normalised by VecNormalize, whose statistics stay as they are now")

    def outline(self) -> object:
        """Equal for two stacks that show the same."""
        hooks = [hook.state() for hook in (*self.transforms, *self.maskers) if isinstance(hook, _Hook)]
        return type(self.nim), self.nim._remote.ready().call("layout").value, hooks


def unwrap(env: Any) -> Stack:
    if env is None:
        raise InputError("a policy needs the nimgym environment whose observations it reads: policy(model, env)")
    kind, own = _kind(env), getattr(env, "__dict__", {})
    if patched := [name for name in own if callable(getattr(type(env), name, None))]:
        raise _refusal(env, f"its {patched[0]} was replaced")
    if kind in _GAMES:
        return Stack(env)
    if kind in _GROUPS:
        stack, *others = map(unwrap, env.envs)
        if any(other.outline() != stack.outline() for other in others):
            raise InputError(f"the environments in this {type(env).__name__} differ; give nimgym.policy one of them")
        if dtype := env.envs[0].observation_space.dtype:  # A group copies observations into a buffer of this type.
            stack.transforms.append(lambda seen: np.array(seen, dtype))
        return stack
    if kind == "stable_baselines3.VecNormalize":
        stack = unwrap(env.venv)
        stack.normalise(env)
        return stack
    if kind in _HARMLESS:
        return unwrap(own.get("venv", own.get("env")))
    steps = [getattr(type(env), name, None) for name in ("reset", "step")]
    if steps not in [[base.reset, base.step] for base in (gym.Wrapper, gym.RewardWrapper, gym.ObservationWrapper)]:
        raise _refusal(env, "its reset or step may change what is seen or played")
    stack = unwrap(env.env)
    if hasattr(type(env), "action_masks") or "action_masks" in own:
        stack.maskers.append(_Hook(env, "action_masks"))
    if isinstance(env, gym.ObservationWrapper):
        stack.transforms.append(_Hook(env, "observation"))
        if kind not in _PURE:
            stack.assumes.append(f"{type(env).__name__} changes each observation by a pure function")
    return stack


def _kind(env: Any) -> str:
    return f"{type(env).__module__.partition('.')[0]}.{type(env).__name__}"


def _refusal(env: Any, why: str) -> InputError:
    return InputError(
        f"nimgym.policy cannot see through {type(env).__name__}: {why}. Give it the plain nimgym environment, and a "
        "function that does the wrapper's work; one that remembers takes start="
    )


class _Hook:
    """A wrapper's `observation` or `action_masks`, cut off from the episode, and watched for state of its own."""

    def __init__(self, wrapper: Any, method: str) -> None:
        self.wrapper, self._method, self._calls = wrapper, method, 0

    def __call__(self, batch: Batch) -> list[Any]:
        if _kind(self.wrapper) in _PURE:
            return [self.wrapper.observation(each) for each in batch]
        alone, answers = self._alone(), []
        before = self.state(alone)
        for left, each in enumerate(batch, 1 - len(batch)):
            if self._method == "observation":
                answers.append(copy.deepcopy(alone.observation(each)))
            else:
                alone.env.unwrapped.action_masks = each.copy
                answers.append(np.array(alone.action_masks()))
            self._calls += 1
            if (self._calls <= _WATCHED_CALLS or not left) and self.state(alone) != before:
                raise _refusal(self.wrapper, f"its {self._method} keeps state or draws random numbers")
        return answers

    def _alone(self) -> Any:
        alone = copy.copy(self.wrapper)
        alone.env, alone._cached_spec = _Shell(self.wrapper, self.wrapper.env), None
        return alone

    def state(self, alone: Any = None) -> bytes:
        """All that the wrapper holds, in its attributes and in its functions' variables, and the global generators."""

        def stand_in(value: Any) -> str | None:
            if isinstance(value, gym.Env) and value is not alone and _kind(self.wrapper) not in _PURE:
                raise _refusal(self.wrapper, f"its {self._method} may read the episode through another variable")
            if isinstance(value, gym.Space):
                return repr(value)
            return "outside" if isinstance(value, gym.Env | _Shell) and value is not alone else None

        alone, file = alone or self._alone(), io.BytesIO()
        pickler = type("Pickler", (cloudpickle.Pickler,), {"persistent_id": staticmethod(stand_in)})(file)
        try:
            pickler.dump((alone, hash(random.getstate()), np.random.get_state()))
        except (TypeError, pickle.PicklingError) as error:
            raise _refusal(self.wrapper, f"what it holds cannot be watched ({error})") from None
        return file.getvalue()


class _Shell:
    """Stands in for the environment inside a wrapper, with only what no episode changes."""

    def __init__(self, wrapper: Any, env: Any) -> None:
        self._wrapper, self.bits = wrapper, env.unwrapped.bits
        self.observation_space, self.action_space = env.observation_space, env.action_space
        self.unwrapped: _Shell = self if env is env.unwrapped else _Shell(wrapper, env.unwrapped)

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def __getattr__(self, name: str) -> Any:
        if name in vars(self.unwrapped):
            return vars(self.unwrapped)[name]
        raise _refusal(self._wrapper, f"it reads the environment's {name}")
