"""Numbers the states of a user's automaton. The user's code sees only copies, so it cannot change a known state."""

import dataclasses
import enum
import reprlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from ._agent import as_array
from .errors import InputError

Row = TypeVar("Row")
OnProgress = Callable[[dict[str, Any]], object] | None


class OverBudget(Exception):
    """The message says what did not close."""


def _key(state: Any) -> Hashable:
    """Equal only for states that no pure function can tell apart, which `==` is not: it merges 1, 1.0 and True."""
    kind = type(state)
    if kind in (int, bool, str, bytes, type(None)) or isinstance(state, enum.Enum):
        return kind, state
    if kind is float:
        return kind, state.hex()
    if isinstance(state, np.ndarray | np.generic) or hasattr(state, "detach"):
        array = as_array(state)
        if not array.dtype.hasobject:
            return kind, array.dtype.str, array.shape, array.tobytes()
    if kind in (list, tuple, set, frozenset) or (isinstance(state, tuple) and hasattr(kind, "_make")):
        return kind, *map(_key, state)
    if kind is dict:
        return kind, *map(_key, state.items())
    if dataclasses.is_dataclass(state) and hasattr(state, "__dict__"):
        return kind, _key(vars(state))
    raise InputError(
        f"a state is made of numbers, text, tuples, lists, dicts, arrays and tensors, not a {kind.__name__}"
    )


def copied(state: Any) -> Any:
    """A deep copy of a state that has a key. `copy.deepcopy` refuses a tensor that has a gradient."""
    kind = type(state)
    if hasattr(state, "detach"):
        return state.detach().clone()
    if isinstance(state, np.ndarray):
        return state.copy()
    if isinstance(state, list | tuple | set):
        return getattr(kind, "_make", kind)(map(copied, state))
    if kind is dict:
        return {name: copied(part) for name, part in state.items()}
    if dataclasses.is_dataclass(state):
        clone = object.__new__(kind)
        vars(clone).update(copied(vars(state)))
        return clone
    return state


def reading(
    name: str,
    function: Callable[..., Any],
    read: Callable[[Any], Any] = lambda it: it,
    wanted: str = "",
    owned: int = 0,
) -> Callable[..., Any]:
    """`function` on copies of its arguments, of which it may change only the first `owned`. `read` checks its answer.

    In real play the next heap is handed the same state, so a change to it would make the tables untrue.
    """

    def call(*arguments: Any) -> Any:
        lent = [*arguments[:owned], *map(copied, arguments[owned:])]
        before = _key(lent[owned:])
        answer = function(*lent)
        fault = "changed a state in place; it must leave what it only reads as it is"
        if _key(lent[owned:]) == before:
            try:
                return read(answer)
            except (KeyError, TypeError, ValueError):
                fault = f"gave {reprlib.repr(answer)}; return {wanted}"
        raise InputError(f"{name}({', '.join(map(reprlib.repr, arguments))}) {fault}")

    return call


class States:
    def __init__(self, start: Any, limit: int, what: str, progress: OnProgress) -> None:
        self._limit, self._what, self._progress = limit, what, progress
        self._numbers: dict[Hashable, int] = {}
        self._states: list[Any] = []
        self.number(start)

    def number(self, state: Any) -> int:
        number = self._numbers.setdefault(_key(state), len(self._states))
        if number == len(self._states):
            if number >= self._limit:
                raise OverBudget(f"{self._what} did not close within the budget of {self._limit:,} states")
            self._states.append(copied(state))
        return number

    def rows(self, row: Callable[[int], Row]) -> list[Row]:
        """A table's rows, one for each state's number, also for the states that are found on the way."""
        rows: list[Row] = []
        while len(rows) < len(self):
            rows.append(row(len(rows)))
            if self._progress:
                self._progress({"task": "tabulating", "done": len(rows), "total": len(self), "note": "states"})
        return rows

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, number: int) -> Any:
        return copied(self._states[number])
