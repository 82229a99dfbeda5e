"""Python functions as agents: what they are given, and what they may return."""

import contextlib
import itertools
import math
import operator
import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._frames import RESULT, Frame, pack
from .errors import InputError

Histories = NDArray[np.int64]
"""Heap sizes, indexed [history, board, heap]."""

_KEYS = ("heap", "to", "rest")


def as_array(value: Any) -> NDArray[Any]:
    """Also for a PyTorch tensor that has a gradient, or is on a GPU."""
    return np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)


def whole(value: Any) -> int:
    """An integer of any library. A float or a truth value in its place is a mistake, so it raises TypeError."""
    if type(value) is int:
        return value
    if isinstance(value, bool) or "bool" in str(getattr(value, "dtype", "")):
        raise TypeError
    return operator.index(value)


def within(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    with contextlib.suppress(TypeError):
        if least <= whole(value) <= most:
            return whole(value)
    limit = "up" if most == math.inf else f"to {most}"
    raise InputError(f"{name} must be a whole number from {least} {limit}, not {value!r}")


def as_move(value: Any) -> tuple[int, int, int] | None:
    """`(heap, to)`, `(heap, to, rest)`, a dict with those keys, or None. Anything else raises TypeError."""
    if value is None:
        return None
    try:
        heap, to, *more = (value["heap"], value["to"], value.get("rest", 0)) if isinstance(value, Mapping) else value
    except (KeyError, ValueError):
        raise TypeError from None
    if len(more) > 1 or isinstance(value, set | frozenset | bytes):
        raise TypeError
    return whole(heap), whole(to), whole(more[0]) if more else 0


def as_histories(histories: Sequence[Sequence[Sequence[int]]]) -> Histories:
    """Where a split has made the last board longer, those before it are padded with empty heaps."""
    return np.array([[[*board, *[0] * (len(each[-1]) - len(board))] for board in each] for each in histories], np.int64)


def _with_rest(rows: NDArray[Any], columns: int) -> NDArray[np.float64]:
    """Rows that start with a heap and a size, and may lack the `rest` after them."""
    return (rows if rows.shape[1] == columns else np.insert(rows, 2, 0, axis=1)).astype(np.float64)


@dataclass
class Replies:
    """A batch of replies, in columns. The engine checks the probabilities and values."""

    moves: NDArray[Any]
    """A row of heap, size and perhaps rest for each history; NaN where there is no move."""
    policies: Sequence[NDArray[np.float64] | None] | None = None
    """For each history, rows of heap, size, perhaps rest, and probability."""
    values: Sequence[float | None] | None = None

    def frame(self) -> bytes:
        count, arrays = len(self.moves), [_with_rest(self.moves, 3)]
        if self.policies is None and self.values is None:
            return pack(RESULT, {"count": count, "entries": None}, arrays)
        policies, values = self.policies or [None] * count, self.values or [None] * count
        entries = np.concatenate([np.empty((0, 4)), *(_with_rest(rows, 4) for rows in policies if rows is not None)])
        extras: list[NDArray[Any]] = [
            np.array([-1 if rows is None else len(rows) for rows in policies], np.int32),
            entries,
            np.array([value is not None for value in values]),
            np.array([0 if value is None else value for value in values], np.float64),
        ]
        return pack(RESULT, {"count": count, "entries": len(entries)}, [*arrays, *extras])

    def plain(self) -> list[dict[str, Any] | None]:
        """As the line protocol has them."""
        replies: list[dict[str, Any] | None] = []
        for i, move in enumerate(self.moves.tolist()):
            reply = None if math.isnan(move[0]) else keyed(move)
            if reply and self.policies and (rows := self.policies[i]) is not None:
                reply["policy"] = [[*short(move), chance] for *move, chance in rows.tolist()]
            if reply and self.values and self.values[i] is not None:
                reply["value"] = self.values[i]
            replies.append(reply)
        return replies


def short(move: Sequence[float]) -> tuple[int, ...]:
    """A move without a `rest` of 0."""
    return tuple(map(int, move if any(move[2:]) else move[:2]))


def keyed(move: Sequence[float] | None) -> dict[str, Any] | None:
    """A move as the engine and the line protocol have it."""
    return dict(zip(_KEYS, short(move), strict=False)) if move else None


def sparse(probabilities: NDArray[Any]) -> list[NDArray[np.float64]]:
    """Probabilities indexed [history, heap, to] or [history, heap, to, rest], as `Replies.policies` has them."""
    history, *move = places = np.nonzero(probabilities)
    rows = np.column_stack([*move, probabilities[places]]).astype(np.float64)
    ends = np.searchsorted(history, np.arange(len(probabilities) + 1)).tolist()
    return [rows[start:end] for start, end in itertools.pairwise(ends)]


class Agent:
    """What the engine can ask for moves. `traits` are the keys of the line protocol's greeting."""

    traits: dict[str, Any]
    family: Any = None
    """The starts that it is scored on if the caller names none."""

    def replies(self, histories: Histories, full: bool) -> Replies:
        """`full` asks for policies and values too."""
        raise NotImplementedError

    def subject(self) -> dict[str, Any]:
        """How a request names it: see bridge/jobs.ts."""
        return self.traits

    def answer(self, question: Frame) -> bytes:
        histories = question.take(np.int32, *question.value["shape"]).astype(np.int64)
        return self.replies(histories, question.value["full"]).frame()


def name_of(function: object) -> str:
    function = getattr(function, "func", function)
    return str(getattr(function, "__name__", type(function).__name__))


class Function(Agent):
    """A function of one history, or of an array of them."""

    def __init__(self, function: Callable[[Any], Any], frames: int | None, batched: bool) -> None:
        self._function, self._batched = function, batched
        self.traits = {"name": name_of(function), "frames": frames}

    def replies(self, histories: Histories, full: bool) -> Replies:
        if not self._batched:
            return self._from_rows([self._function(history) for history in histories.tolist()], histories, full)
        answer = self._function(histories.copy())
        if isinstance(answer, list) and len(answer) == len(histories):
            return self._from_rows(answer, histories, full)
        return self._from_columns(answer, len(histories), full)

    def _from_rows(self, rows: Sequence[Any], histories: Histories, full: bool) -> Replies:
        moves: list[tuple[float, ...]] = []
        policies: list[NDArray[np.float64] | None] = []
        values: list[float | None] = []
        for i, reply in enumerate(rows):
            try:
                moves.append(as_move(reply) or (np.nan,) * 3)
                if full:
                    policy, value = (
                        (reply.get("policy"), reply.get("value")) if isinstance(reply, Mapping) else [None] * 2
                    )
                    policies.append(None if policy is None else _entries(policy))
                    values.append(None if value is None else float(value + 0))
            except (TypeError, ValueError):
                raise InputError(
                    f"{self.traits['name']} answered {reprlib.repr(histories[i].tolist())} with {reprlib.repr(reply)}; "
                    "return (heap, to) in whole numbers, (heap, to, rest) for a split, None, or a dict of heap, to, "
                    "policy=[(heap, to, probability), …] and value"
                ) from None
        return Replies(np.array(moves, np.float64), policies or None, values or None)

    def _from_columns(self, answer: Any, count: int, full: bool) -> Replies:
        def column(key: str, kinds: str, wanted: str, fits: Callable[[tuple[int, ...]], bool]) -> NDArray[Any]:
            array = as_array(answer.get(key))
            if array.dtype.kind in kinds and fits(array.shape):
                return array
            raise InputError(
                f"{self.traits['name']} answered a batch of {count} with {key} of {array.dtype} "
                f"and shape {array.shape}; it must be {wanted}"
            )

        if isinstance(answer, tuple) and len(answer) in (2, 3):
            answer = dict(zip(_KEYS, answer, strict=False))
        if not isinstance(answer, Mapping):
            answer = {"moves": answer}
            wanted = f"integers of shape ({count}, 2), or a tuple of the heaps and their new sizes"
            return Replies(column("moves", "iu", wanted, lambda shape: shape in ((count, 2), (count, 3))))
        wanted = f"integers of shape ({count},)"
        keys = _KEYS if "rest" in answer else _KEYS[:2]
        replies = Replies(np.column_stack([column(key, "iu", wanted, lambda shape: shape == (count,)) for key in keys]))
        if full and answer.get("policy") is not None:
            wanted = f"probabilities of shape ({count}, heaps, sizes), with a last axis for rest where heaps split"
            chances = column("policy", "fiu", wanted, lambda shape: len(shape) in (3, 4) and shape[0] == count)
            replies.policies = sparse(chances)
        if full and answer.get("value") is not None:
            wanted = f"numbers of shape ({count},)"
            replies.values = (
                column("value", "fiu", wanted, lambda shape: shape in ((count,), (count, 1))).ravel().tolist()
            )
        return replies


def _entries(policy: Any) -> NDArray[np.float64]:
    rows = [(*entry[:2], 0, entry[2]) if len(entry) == 3 else entry for entry in policy]
    return np.array(rows, np.float64).reshape(len(policy), 4)


def as_agent(given: Any, frames: int | None, batched: bool) -> Agent:
    if isinstance(given, Agent):
        return given
    if hasattr(given, "predict"):
        raise InputError(f"wrap {name_of(given)} with the environment that it reads: nimgym.policy(model, env)")
    if not callable(given):
        raise InputError(f"an agent is a function of a history, a policy, a name or a path, not {reprlib.repr(given)}")
    return Function(given, frames, batched)
