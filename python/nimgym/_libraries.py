"""What `nimgym.policy` knows of other libraries' models and wrappers. It imports none until it is given one."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import Any

import gymnasium as gym
from numpy.typing import NDArray

from .env import NimEnv
from .errors import InputError
from .vector import NimVectorEnv

Array = NDArray[Any]


def predict(model: Any, seen: Array, legal: Array | None, full: bool) -> tuple[Any, Any]:
    """The probabilities and values of an actor-critic of Stable-Baselines3, and the actions of any other model."""
    network = getattr(model, "policy", model)
    if hasattr(network, "lstm_actor"):
        raise InputError("a recurrent model must be given as a function of an observation and a state, with start=")
    if not (hasattr(network, "get_distribution") and hasattr(network, "predict_values")):
        takes_masks = legal is not None and "action_masks" in inspect.signature(model.predict).parameters
        return model.predict(seen, deterministic=True, **({"action_masks": legal} if takes_masks else {}))[0], None
    import torch

    network.set_training_mode(False)
    with torch.no_grad():
        observations = network.obs_to_tensor(seen)[0]
        logits = network.get_distribution(observations).distribution.logits.cpu().double()
        if legal is not None:
            logits = logits.masked_fill(~torch.from_numpy(legal), -math.inf)
        return logits.softmax(1), network.predict_values(observations).clamp(-1, 1) if full else None


def unwrap(env: Any, model: Any) -> tuple[NimEnv | NimVectorEnv, list[Callable[[Any], Any]]]:
    """The environment inside the wrappers, and what they do to an observation, innermost first."""
    transforms: list[Callable[[Any], Any]] = []
    if normalizer := getattr(model, "get_vec_normalize_env", lambda: None)():
        transforms.append(normalizer.normalize_obs)
    while not isinstance(env, NimEnv | NimVectorEnv):
        if env is None:
            raise InputError("a policy needs the nimgym environment whose observations it reads: policy(model, env)")
        own = vars(env) if hasattr(env, "__dict__") else {}
        inner = own.get("venv") or own.get("env") or own.get("envs", [None])[0]
        if hasattr(type(env), "normalize_obs"):
            if env is not normalizer:
                transforms.insert(0, env.normalize_obs)
        elif isinstance(env, gym.ObservationWrapper) and not own.get("_update_running_mean"):
            transforms.insert(0, env.observation)
        elif inner is None or _changes_play(env, inner):
            raise InputError(
                f"nimgym.policy cannot see through {type(env).__name__}: give it the plain nimgym environment, "
                "and a function that does the wrapper's work"
            )
        env = inner
    return env, transforms


def _changes_play(env: Any, inner: Any) -> bool:
    vector = gym.vector.VectorObservationWrapper | gym.vector.VectorActionWrapper
    if isinstance(env, gym.ObservationWrapper | gym.ActionWrapper | vector):
        return True
    return any(
        getattr(env, f"single_{space}", getattr(env, space)) != getattr(inner, f"single_{space}", getattr(inner, space))
        for space in ("observation_space", "action_space")
    )
