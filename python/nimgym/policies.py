"""A policy over an environment's observations, as an agent that can be scored or played against."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._agent import Agent, Histories, Replies, as_array, name_of, sparse
from ._engine import shared_engine
from ._frames import to_plain
from ._libraries import predict, unwrap
from .errors import InputError

Array = NDArray[Any]


def policy(model: Any, env: Any = None, *, masked: bool = False, batched: bool = False, start: Any = None) -> Policy:
    """Makes an agent of a Stable-Baselines3 model, or of any function of `env`'s observations.

    A function returns an action number, or a score for each action of which the highest is played, or a tuple of either
    and a value from -1 to 1. For `accuracy` the scores must be probabilities. With `batched`, all of these have a row
    for each observation. With `start`, it is recurrent: `function(observation, state) -> (answer, state)`.

    `masked` plays the best legal action. Without it an illegal action counts as a wrong move, as in the environment.
    The agent's rules, and the starts that it is scored on, default to the environment's.
    """
    return Policy(model, env, masked, batched, start)


class Policy(Agent):
    """What `nimgym.policy` makes. Calling it with a history gives its move."""

    def __init__(self, model: Any, env: Any, masked: bool, batched: bool, start: Any) -> None:
        if not (callable(model) or hasattr(model, "predict")):
            raise InputError(f"a policy is a function or a model with a predict method, not {name_of(model)}")
        if batched and start is not None:
            raise InputError("a recurrent policy is given one observation at a time, so it cannot be batched")
        nim, self._transforms = unwrap(model.get_env() if env is None and hasattr(model, "get_env") else env, model)
        remote = nim._remote.ready()
        self._model, self._masked, self._batched, self._start = model, masked, batched, start
        self._layout = layout = remote.call("layout").value
        self._dtype, self._by_token = remote.dtype, remote.shape == ()
        self._shape = tuple(layout.pop("shape"))
        self.family = remote.family or layout["family"]
        if self._by_token and start is None:
            raise InputError("a policy that reads one token a step must remember: give its first state as start=")
        # Tokens start with RESET at the first decision alone, and a third board tells that it is a later one.
        frames = None if start is not None else 3 if layout["observation"] == "tokens" else layout["frames"]
        self.traits = {
            "name": name_of(model),
            "frames": frames,
            "bits": layout["bits"],
            "maxHeaps": layout["heaps"],
            "rules": layout["rules"],
            "assumes": ["the policy's illegal actions are masked out"] if masked else [],
        }

    def __call__(self, history: Sequence[Sequence[int]]) -> tuple[int, int]:
        boards = np.array(to_plain(history), np.int64)
        heaps, bits = self._layout["heaps"], self._layout["bits"]
        if boards.ndim != 2 or boards.shape[1] > heaps or (boards >> bits).any():
            raise InputError(f"a history is a list of boards of up to {heaps} heaps of {bits} bits, not {history!r}")
        heap, to = self.replies(boards[None], False).moves[0].tolist()
        return heap, to

    def replies(self, histories: Histories, full: bool) -> Replies:
        if self._start is not None:
            masks, answers = zip(*map(self._replay, histories), strict=True)
            return self._choose(*_stacked(answers), np.array(masks), full)
        seen, legal = self._observe(histories[:, -self.traits["frames"] :])
        if self._transforms:
            seen = np.array([self._transformed(observation) for observation in seen])
        if hasattr(self._model, "predict"):
            answer = predict(self._model, seen, legal if self._masked else None, full)
        elif self._batched:
            answer = _with_value(self._model(seen))
        else:
            answer = _stacked([self._model(observation) for observation in seen])
        return self._choose(*answer, legal, full)

    def _observe(self, histories: Histories) -> tuple[Array, Array]:
        request = {"layout": self._layout, "shape": histories.shape}
        frame = shared_engine().call("observe", request, [histories.astype(np.int32)])
        count, actions = len(histories), self._layout["heaps"] << self._layout["bits"]
        return frame.take(self._dtype, count, *self._shape), frame.take(np.bool_, count, actions)

    def _transformed(self, observation: Any) -> Any:
        for transform in self._transforms:
            observation = transform(observation)
        return observation

    def _replay(self, history: Histories) -> tuple[Array, Any]:
        """Shows a recurrent policy all that it would have seen in this game. Gives the last mask and answer."""
        state, pad = copy.deepcopy(self._start), 2 ** self._layout["bits"] + 2
        for end in range(2 - len(history) % 2, len(history) + 1, 2):
            seen, legal = self._observe(history[None, :end][:, -3:])
            for observation in seen[seen != pad].astype(np.int64) if self._by_token else seen:
                answer, state = self._model(self._transformed(observation), state)
        return legal[0], answer

    def _choose(self, answers: Any, values: Any, legal: Array, full: bool) -> Replies:
        answers, (count, actions), sizes = as_array(answers), legal.shape, 2 ** self._layout["bits"]
        policies = None
        if answers.shape == (count, actions) and answers.dtype.kind in "fiu":
            if np.isnan(answers).any():
                raise InputError(f"{self.traits['name']} gave an action a score of NaN")
            scores = np.where(legal, np.nan_to_num(answers), -math.inf) if self._masked else answers
            if full:
                policies = sparse(
                    (_renormalised(answers, legal) if self._masked else answers).reshape(count, -1, sizes)
                )
            answers = scores.argmax(1)
        elif answers.size != count or answers.dtype.kind not in "iu":
            raise InputError(
                f"{self.traits['name']} answered {count} observations with {answers.dtype} of shape {answers.shape}; "
                f"give each an action number, or {actions} scores"
            )
        elif self._masked and not legal[np.arange(count), answers.ravel().clip(0, actions - 1)].all():
            raise InputError(f"masked needs a score for each action, and {self.traits['name']} gives only its choice")
        replies = Replies(np.column_stack(np.divmod(answers.ravel().astype(np.int64), sizes)), policies)
        if full and values is not None:
            replies.values = as_array(values).reshape(count).tolist()
        return replies


def _with_value(answer: Any) -> tuple[Any, Any]:
    return answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, None)


def _stacked(answers: Sequence[Any]) -> tuple[Array, Array | None]:
    choices, values = zip(*map(_with_value, answers), strict=True)
    rows = np.array([as_array(choice).squeeze() for choice in choices])
    return rows, None if values[0] is None else np.array([as_array(value) for value in values])


def _renormalised(chances: Array, legal: Array) -> Array:
    """Rows that are no probabilities stay as they are, so that the engine refuses them."""
    valid = (chances >= 0).all(1, keepdims=True) & np.isclose(chances.sum(1, keepdims=True), 1, rtol=0, atol=1e-3)
    kept = np.where(legal, chances.astype(np.float64), 0)
    kept = np.where(kept.any(1, keepdims=True), kept, legal)
    return np.where(valid, kept / kept.sum(1, keepdims=True), chances)
