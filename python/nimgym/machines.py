"""Proofs for networks trained elsewhere: their finite states are tabulated, and the prover reads the tables alone."""

import functools
import math
import operator
import pathlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from typing_extensions import Unpack

from ._agent import Function, as_array, whole, within
from ._states import OnProgress, OverBudget, States, copied, reading
from .errors import InputError
from .options import MasteryOptions, Path
from .result import Result, progress_to
from .scoring import score_on_starts

Bid = tuple[int, int, float]
"""`to`, `rest` and the score."""

# The limits of the two machine formats.
_MOST_BITS, _MOST_ENTRIES, _MOST_PAIRS = 16, 2**22, 2**18


def prove(
    start: Any,
    step: Callable[[Any, int], Any],
    bid: Callable[[Any, int], Any],
    *,
    out: Path | None = None,
    max_states: int = 2**16,
    **options: Unpack[MasteryOptions],
) -> Result:
    """Proves or refutes the mastery of a bidder, on heaps of `bits` bits and by default for any number of them.

    From `start`, `step(state, size)` reads each heap. Then `bid(state, size)` gives each heap's move as `(to, score)`,
    `(to, rest, score)` or None, and the first with the highest score is played. `out` names a machine file to write.
    A state that takes more than `max_states` values is `undecided`.
    """
    bits = within("bits", options.get("bits"), most=_MOST_BITS)
    sizes, max_states = range(2**bits), within("max_states", max_states)
    bid = reading("bid", bid, _bid, "(to, score) or (to, rest, score), with sizes in whole numbers, or None")

    def offer(state: Any, size: int) -> Bid | None:
        made: Bid | None = bid(state, size)
        # No table can hold a size out of range. The heap's own size is as illegal, and stands in for it.
        return made if made is None or (made[0] in sizes and made[1] in sizes) else (size, 0, made[2])

    def tabulate(progress: OnProgress) -> dict[str, Any]:
        states = States(start, min(max_states, _MOST_ENTRIES >> bits), "the state", progress)
        steps = states.rows(lambda n: [states.number(step(states[n], size)) for size in sizes])
        bids = states.rows(lambda n: [offer(states[n], size) or (-1, 0, 0) for size in sizes])
        to, rest, scores = np.array(bids, object).transpose(2, 0, 1)
        return {"start": 0, "step": steps, "to": to, "score": _ranks(scores), **({"rest": rest} if rest.any() else {})}

    def play(board: list[int]) -> list[Bid | None]:
        state = functools.reduce(step, board, copied(start))
        return [offer(state, size) for size in board]

    return _prove(tabulate, play, out, options, bits)


def prove_bitwise(
    column: tuple[Any, Callable[[Any, int], Any]],
    heap: tuple[Any, Callable[[Any, Any, int], Any], Callable[[Any, Any, int], Any], Callable[[Any], Any]],
    *,
    out: Path | None = None,
    max_states: int = 2**12,
    **options: Unpack[MasteryOptions],
) -> Result:
    """Proves or refutes the mastery of a bitwise machine, by default for any number of heaps of any size.

    `column` is `(start, step)`, where `step(state, bit)` reads one bit position down the heaps. `heap` is
    `(start, step, out, score)`, which reads one heap from its lowest bit: `out(state, column_state, bit)` is that bit
    of the size that it bids, `step` takes the same arguments, and `score(state)` ranks the bid at the end.
    """
    if len(column) != 2 or len(heap) != 4:
        raise InputError("column is (start, step), and heap is (start, step, out, score)")
    (column_start, column_step), (heap_start, heap_step, heap_out, heap_score) = column, heap
    heap_step, max_states = reading("step", heap_step, owned=1), within("max_states", max_states)
    out_bit, worth = reading("out", heap_out, _bit, "0 or 1"), reading("score", heap_score, _number, "a number")

    def tabulate(progress: OnProgress) -> dict[str, Any]:
        columns = States(column_start, min(max_states, _MOST_PAIRS), "the column's state", progress)
        column_steps = columns.rows(lambda n: [columns.number(column_step(columns[n], bit)) for bit in (0, 1)])
        heaps = States(heap_start, min(max_states, _MOST_PAIRS // len(columns)), "the heap's state", progress)

        def table(entry: Callable[[Any, Any, int], int]) -> list[list[list[int]]]:
            pairs = range(len(columns))
            return heaps.rows(lambda n: [[entry(heaps[n], columns[c], bit) for bit in (0, 1)] for c in pairs])

        steps = table(lambda state, seen, bit: heaps.number(heap_step(state, seen, bit)))
        scores = _ranks(np.array(heaps.rows(lambda n: worth(heaps[n])), object))
        return {
            "column": {"start": 0, "step": column_steps},
            "heap": {"start": 0, "step": steps, "out": table(out_bit), "score": scores},
        }

    def play(board: list[int]) -> list[Bid | None]:
        places = range(max(1, max(board).bit_length()))
        columns = [functools.reduce(column_step, (n >> b & 1 for n in board), copied(column_start)) for b in places]

        def offer(size: int) -> Bid:
            state, to = copied(heap_start), 0
            for b in places:
                to |= out_bit(state, columns[b], size >> b & 1) << b
                state = heap_step(state, columns[b], size >> b & 1)
            return to, 0, worth(state)

        return [offer(size) for size in board]

    width = {} if {"boards", "barrier", "family"} & options.keys() else {"bits": "any"}
    return _prove(tabulate, play, out, {**width, **options}, None)


def _prove(
    tabulate: Callable[[OnProgress], dict[str, Any]],
    play: Callable[[list[int]], list[Bid | None]],
    out: Path | None,
    options: Mapping[str, Any],
    bits: int | None,
) -> Result:
    def machine(history: list[list[int]]) -> tuple[int, int, int] | None:
        bids = [(heap, bid) for heap, bid in enumerate(play(history[-1])) if bid is not None]
        best = max(bids, key=lambda each: each[1][2], default=None)
        return best and (best[0], *best[1][:2])

    if not {"boards", "barrier", "heaps", "family"} & options.keys():
        options = {"heaps": "any", **options}
    request: dict[str, Any] = {"bits": bits, "unsettled": "it is not tabulated yet", **({"out": out} if out else {})}
    prove = functools.partial(score_on_starts, "prove", Function(machine, 1, False), options)
    # This has the options and the file checked before the long work.
    prove(**request)
    try:
        with progress_to(options.get("progress", True)) as progress:
            request["tables"] = tabulate(progress)
    except OverBudget as error:
        request["unsettled"] = f"{error}; round it to fewer values, or raise max_states"
        # A machine would have replaced an earlier one, which must not pass for this call's.
        if out and (old := pathlib.Path(out).resolve()).is_file() and b'"nimgym-' in old.read_bytes():
            old.unlink()
            request["unsettled"] += f". The earlier machine in {out} was removed"
    return prove(**request)


def _bid(answer: Any) -> Bid | None:
    if answer is None:
        return None
    *parts, worth = (answer["to"], answer.get("rest", 0), answer["score"]) if isinstance(answer, Mapping) else answer
    rest, to = sorted(map(whole, [*parts, 0] if len(parts) == 1 else parts))
    return to, rest, _number(worth)


def _bit(value: Any) -> int:
    return (0, 1).index(operator.index(as_array(value).item()))


def _number(value: Any) -> float:
    number = as_array(value).item()
    if not isinstance(number, int | float) or (isinstance(number, float) and math.isnan(number)):
        raise TypeError
    return number


def _ranks(scores: Any) -> Any:
    """Only the order of the scores decides a move. They are Python's own numbers, which compare without rounding."""
    return np.vectorize({score: rank for rank, score in enumerate(sorted(set(scores.flat)))}.get)(scores)
