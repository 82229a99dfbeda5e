"""A policy over an environment's observations, as an agent that can be scored or played against."""

import copy
import inspect
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._agent import Agent, Histories, Replies, as_array, as_histories, name_of, short, sparse
from ._engine import shared_engine
from ._frames import to_plain
from ._wrappers import unwrap
from .errors import InputError

Array = NDArray[Any]


class Policy(Agent):
    """An agent of a Stable-Baselines3 model, or of any function of `env`'s observations.

    A function returns an action number, or a score for each action of which the highest is played, or a tuple of either
    and a value from -1 to 1. For `accuracy` the scores must be probabilities. With `batched`, all of these have a row
    for each observation. With `start`, even None, it is recurrent: `function(observation, state) -> (answer, state)`.

    `masked` plays the best legal action, and is the default for a model whose `predict` takes `action_masks`.
    Without it an illegal action counts as a wrong move, as in the environment.
    The agent's rules, and the starts that it is scored on, default to the environment's.
    Calling it with a history gives its move.
    """

    def __init__(
        self, model: Any, env: Any = None, *, masked: bool | None = None, batched: bool = False, start: Any = ...
    ) -> None:
        recurrent = start is not ...
        if not (callable(model) or (hasattr(model, "predict") and not recurrent)):
            wanted = "a function" if recurrent else "a function or a model with a predict method"
            raise InputError(f"this policy must be {wanted}, not {name_of(model)}")
        if batched and recurrent:
            raise InputError("a recurrent policy is given one observation at a time, so it cannot be batched")
        env = model.get_env() if env is None and hasattr(model, "get_env") else env
        self._stack = stack = unwrap(env)
        if not stack.normalised and (normalizer := getattr(model, "get_vec_normalize_env", lambda: None)()):
            stack.normalise(normalizer)
        for space in ("observation_space", "action_space"):
            given = getattr(env, f"single_{space}", getattr(env, space))
            if (own := getattr(model, space, given)) != given:
                raise InputError(f"the spaces differ: {name_of(model)} has the {space} {own}, the environment {given}")
        masked = _takes_masks(model) if masked is None else masked
        remote = stack.nim._remote.ready()
        self._model, self._masked, self._batched, self._start = model, masked, batched, start
        self._layout = layout = remote.call("layout").value
        self._dtype, self._by_token = remote.dtype, remote.shape == ()
        self._shape = tuple(layout.pop("shape"))
        self.family = remote.family or layout["family"]
        if self._by_token and not recurrent:
            raise InputError("a policy that reads one token a step must remember: give its first state as start=")
        # Tokens start with RESET at the first decision alone, and a third board tells that it is a later one.
        frames = None if recurrent else 3 if layout["observation"] == "tokens" else layout["frames"]
        self.traits = {
            "name": name_of(model),
            "frames": frames,
            "bits": layout["bits"],
            "maxHeaps": layout["heaps"],
            "rules": layout["rules"],
            "assumes": [*stack.assumes, *(["the policy's illegal actions are masked out"] if masked else [])],
        }

    def __call__(self, history: Sequence[Sequence[int]]) -> tuple[int, ...]:
        boards: Array = as_histories([to_plain(history)])[0] if len(history) and np.ndim(history[0]) else np.empty(0)
        heaps, bits = self._layout["heaps"], self._layout["bits"]
        if boards.ndim != 2 or boards.shape[1] > heaps or (boards >> bits).any():
            raise InputError(f"a history is a list of boards of up to {heaps} heaps of {bits} bits, not {history!r}")
        return short(self.replies(boards[None], False).moves[0].tolist())

    def replies(self, histories: Histories, full: bool) -> Replies:
        if self._start is not ...:
            masks, answers = zip(*map(self._replay, histories), strict=True)
            return self._choose(*_stacked(answers), np.array(masks), full)
        seen, legal = self._observe(histories[:, -self.traits["frames"] :])
        shown = self._stack.show(seen)
        if hasattr(self._model, "predict"):
            return self._predict(np.asarray(shown), legal, full)
        if self._batched:
            answer = _with_value(self._model(np.asarray(shown)))
        else:
            answer = _stacked([self._model(observation) for observation in shown])
        return self._choose(*answer, legal, full)

    def _observe(self, histories: Histories) -> tuple[Array, Array]:
        frame = shared_engine().call("observe", [self._layout, histories.shape], [histories.astype(np.int32)])
        count, actions = len(histories), self._layout["heaps"] * self._layout["rests"] << self._layout["bits"]
        return frame.take(self._dtype, count, *self._shape), frame.take(np.bool_, count, actions)

    def _predict(self, seen: Array, legal: Array, full: bool) -> Replies:
        """The move is what the model's own `predict` gives. An actor-critic has probabilities and values too."""
        model, network = self._model, getattr(self._model, "policy", self._model)
        masks = {"action_masks": legal} if self._masked and _takes_masks(model) else {}
        actions, state = model.predict(seen, deterministic=True, **masks)
        if state is not None:
            raise InputError(
                f"{name_of(model)} is recurrent. Give it as a function, with start=None: "
                "lambda observation, state: model.predict(observation, state, deterministic=True)"
            )
        is_critic = hasattr(network, "get_distribution") and hasattr(network, "predict_values")
        if not (is_critic and (full or (self._masked and not masks))):
            return self._choose(actions, None, legal, full)
        import torch

        with torch.no_grad():
            observations = network.obs_to_tensor(seen)[0]
            logits = as_array(network.get_distribution(observations, **masks).distribution.logits).astype(np.float64)
            values = network.predict_values(observations).clamp(-1, 1) if full else None
        rows = np.arange(len(seen))
        if (logits[rows, actions] < logits.max(1) - 1e-4).any():
            raise InputError(
                f"the predict of {name_of(model)} does not follow its probabilities; give it as a function"
            )
        logits = np.where(legal, logits, -math.inf) if self._masked else logits
        actions = np.where(logits[rows, actions] > -math.inf, actions, logits.argmax(1))
        replies = self._choose(torch.from_numpy(logits).softmax(1), values, legal, full)
        replies.moves = self._choose(actions, None, legal, False).moves
        return replies

    def _replay(self, history: Histories) -> tuple[Array, Any]:
        """Shows a recurrent policy all that it would have seen in this game. Gives the last mask and answer."""
        state, pad = copy.deepcopy(self._start), 2 ** self._layout["bits"] + 2
        for end in range(2 - len(history) % 2, len(history) + 1, 2):
            seen, legal = self._observe(history[None, :end][:, -3:])
            for observation in self._stack.show(seen[seen != pad].astype(np.int64) if self._by_token else seen):
                answer, state = self._model(observation, state)
        return legal[0], answer

    def _choose(self, answers: Any, values: Any, legal: Array, full: bool) -> Replies:
        answers, (count, actions), sizes = as_array(answers), legal.shape, 2 ** self._layout["bits"]
        policies, rests = None, self._layout["rests"]
        if self._masked:
            self._stack.check_masks(legal)
        if answers.shape == (count, actions) and answers.dtype.kind in "fiu":
            if np.isnan(answers).any():
                raise InputError(f"{self.traits['name']} gave an action a score of NaN")
            scores = np.where(legal, np.nan_to_num(answers), -math.inf) if self._masked else answers
            if full:
                chances = _renormalised(answers, legal) if self._masked else answers
                policies = sparse(chances.reshape(count, -1, sizes, rests))
                for rows in policies:
                    _unnumber(rows)
            answers = scores.argmax(1)
        elif answers.size != count or answers.dtype.kind not in "iu":
            raise InputError(
                f"{self.traits['name']} answered {count} observations with {answers.dtype} of shape {answers.shape}; "
                f"give each an action number, or {actions} scores"
            )
        elif self._masked and not legal[np.arange(count), answers.ravel().clip(0, actions - 1)].all():
            raise InputError(f"masked needs a score for each action, and {self.traits['name']} gives only its choice")
        places, rest = np.divmod(answers.ravel().astype(np.int64), rests)
        replies = Replies(_unnumber(np.column_stack([*np.divmod(places, sizes), rest])), policies)
        if full and values is not None:
            replies.values = as_array(values).reshape(count).tolist()
        return replies


policy = Policy


def _unnumber(moves: Array) -> Array:
    """An action with `rest` above `to` loses in the environment, so it must not pass for the swapped move."""
    moves[:, 0] = np.where(moves[:, 2] > moves[:, 1], -1, moves[:, 0])
    return moves


def _takes_masks(model: Any) -> bool:
    return hasattr(model, "predict") and "action_masks" in inspect.signature(model.predict).parameters


def _with_value(answer: Any) -> tuple[Any, Any]:
    if not (isinstance(answer, tuple) and len(answer) == 2):
        return answer, None
    choice, value = map(as_array, answer)
    if choice.size == value.size and choice.dtype.kind in "iu" and value.dtype.kind in "iu":
        raise InputError(
            "a policy's answer of two whole numbers is ambiguous: it may be (heap, to), or an action and a value. "
            "Return the action's number, heap * 2**bits + to, and any value as a float"
        )
    return answer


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
