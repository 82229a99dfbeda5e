"""Labelled boards, and the solution of any game."""

import os
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._engine import shared_engine
from ._jobs import run
from ._options import engine_options
from .options import Path


class Dataset(dict[str, NDArray[Any]]):
    """Arrays by name, which are attributes too."""

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def dataset(
    *,
    heaps: int | None = None,
    bits: int | None = None,
    boards: Any = None,
    count: int | None = None,
    seed: int = 0,
    rules: Path | None = None,
    balanced: bool = False,
    split: Literal["train", "test"] | None = None,
    test_share: float | None = None,
    moves: bool = True,
) -> Dataset:
    """`count` boards drawn from a family, or the listed `boards` in order, padded with empty heaps.

    `boards` and `summaries` (after each heap) are indexed [board, heap], and `winning` by board. `moves` masks the
    winning moves by [board, heap, to], with a last axis for `rest` where heaps split; `moves=False` leaves it out.
    With `balanced`, half of the boards are lost. The two parts of `split` share no board, in any order of its heaps.
    """
    drawing = {"count": count, "seed": seed, "rules": rules, "balanced": balanced, "split": split}
    options = engine_options({"heaps": heaps, "bits": bits, "boards": boards, "testShare": test_share, **drawing})
    frame = run("data.dataset", options, mask=bool(moves))
    shape = frame.value["shape"]
    data = Dataset(boards=frame.take(np.int32 if shape[2] > 256 else np.uint8, *shape[:2]).astype(np.int64))
    data["summaries"] = frame.take(np.uint32, *shape[:2]).astype(np.int64)
    data["winning"] = frame.take(np.bool_, shape[0]).copy()
    if moves:
        data["moves"] = np.zeros(shape, np.bool_)
        data["moves"].reshape(-1)[frame.take(np.uint32, frame.value["set"])] = True
    return data


class Solution:
    """Who wins a game, and how."""

    def __init__(self, rules: Path = "nim") -> None:
        self._rules = os.fspath(rules)
        module = self._rules.removeprefix("misere:")
        # Its engine is apart from all others, so that an agent or an opponent can consult it as it chooses a move.
        # Node imports a module once, so each version of one has an engine of its own.
        self._key = (os.path.abspath(module), os.path.getmtime(module)) if os.path.isfile(module) else "solutions"
        self._solve([0])

    def _solve(self, board: Iterable[int]) -> Any:
        return shared_engine(self._key).call("data.solve", [self._rules, board]).value

    def is_winning(self, board: Iterable[int]) -> bool:
        """Whether the player to move can force a win."""
        return bool(self._solve(board)[0])

    def winning_moves(self, board: Iterable[int]) -> list[tuple[int, ...]]:
        """Each is `(heap, to)`, or `(heap, to, rest)` for a split."""
        return [tuple(move) for move in self._solve(board)[1]]


solution = Solution
