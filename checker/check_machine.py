#!/usr/bin/env python3
"""Usage: check_machine.py MACHINE.json

Checks that a nimgym machine makes a winning move on every winning board of its game, of any number of heaps,
and for a bitwise machine of any width too.
Exit status: 0 proved, 1 refuted, 2 bad file, 3 undecided (only for a bitwise machine, or one that carries state).
"""
from __future__ import annotations

import json
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar

Tables = dict[str, Any]
Summary = tuple[int, int]
Game = tuple[Callable[[Summary, int], Summary], Callable[[Summary], bool], Callable[[Summary, int], list[int]]]
Column = tuple[int, int, tuple[int, ...]]
Readings = tuple[tuple[int, int, bool], ...]
Node = TypeVar("Node")
Row = TypeVar("Row")

NO_BID = -2**53  # Below every score.


def check_shapes(tables: Tables, shapes: list[tuple[str, tuple[int, ...], range]]) -> None:
    def fits(value: object, shape: tuple[int, ...], allowed: range) -> bool:
        if not shape:
            return type(value) is int and value in allowed
        return type(value) is list and len(value) == shape[0] and all(fits(v, shape[1:], allowed) for v in value)

    for key, shape, allowed in shapes:
        if not fits(tables[key], shape, allowed):
            raise ValueError(f"{key} has the wrong shape, or an entry out of range")


def load(path: str) -> tuple[Tables, range]:
    with open(path, encoding="utf-8-sig") as file:
        m = json.load(file)
    if m["format"] not in ("nimgym-machine", "nimgym-bitwise-machine") or m["version"] not in (1, 2):
        raise ValueError("not a nimgym-machine or nimgym-bitwise-machine file of version 1 or 2")
    if m["version"] == 1 and m.setdefault("rules", "nim") != "nim":
        raise ValueError("a machine that states rules must have version 2")
    if m["format"] == "nimgym-bitwise-machine":
        if m["rules"] != "nim":
            raise ValueError("a bitwise machine is checked for ordinary NIM alone; export it with --bits B")
        c, h = len(m["column"]["step"]), len(m["heap"]["step"])
        check_shapes(m["column"], [("start", (), range(c)), ("step", (c, 2), range(c))])
        check_shapes(m["heap"], [("start", (), range(h)), ("step", (h, c, 2), range(h)), ("out", (h, c, 2), range(2)),
                                 ("score", (h,), range(NO_BID + 1, 2**53))])
        return m, range(2)
    if not 1 <= m["bits"] <= 16:
        raise ValueError("bits is not from 1 to 16")
    n, rows = len(m["step"]), 1 << m["bits"]
    m.setdefault("latch", list(range(n)))
    m.setdefault("stream", [[state] * rows for state in range(n)])
    m.setdefault("carry", [m["start"]] * n)
    check_shapes(m, [
        ("start", (), range(n)), ("latch", (n,), range(n)), ("carry", (n,), range(n)),
        ("step", (n, rows), range(n)), ("stream", (n, rows), range(n)),
        ("to", (n, rows), range(-1, rows)), ("score", (n, rows), range(NO_BID + 1, 2**53)),
    ])
    m["game"] = game_of(m["rules"], rows)
    return m, range(rows)


def game_of(rules: object, rows: int) -> Game:
    """Three functions of a board's summary, which starts at (0, 0): the summary with one more heap, whether the mover
    has a winning move, and the sizes to which a heap of that board can be lowered to win."""
    if rules == "misere":
        # The XOR of the heaps, and 0 with no stone, 1 with heaps of one, 2 or 3 with one or more larger.
        def add(summary: Summary, row: int) -> Summary:
            xor, kind = summary
            return xor ^ row, max(kind, row) if row < 2 else 2 if kind < 2 else 3

        def winning(summary: Summary, row: int) -> list[int]:
            xor, kind = summary
            # Beside heaps of one, leave an odd number of them.
            size = xor ^ row ^ (kind < 2 or (kind == 2 and row > 1))
            return [size] if size < row else []

        return add, lambda summary: summary[1] > 0 and summary[0] != (summary[1] == 1), winning

    if rules == "nim":
        return (lambda summary, row: (summary[0] ^ row, 0), lambda summary: summary[0] != 0,
                lambda summary, row: [summary[0] ^ row] if summary[0] ^ row < row else [])

    if type(rules) is dict:
        masks = [int(mask, 16) for mask in rules["masks"]]
        if len(masks) < rows or any(mask < 0 or mask >> size for size, mask in enumerate(masks)):
            raise ValueError("rules.masks must hold one number for each size, of smaller sizes")
        moves = [[to for to in range(size) if masks[size] >> to & 1] for size in range(rows)]
    elif type(rules) is str and re.fullmatch(r"subtract:[1-9]\d*(-\d+)?(,[1-9]\d*(-\d+)?)*", rules):
        spans = [[int(end) for end in span.split("-")] for span in rules[len("subtract:"):].split(",")]
        amounts = [n for n in range(rows) if any(span[0] <= n <= span[-1] for span in spans)]
        moves = [[size - n for n in amounts if n <= size] for size in range(rows)]
    else:
        raise ValueError("rules is not nim, misere, subtract:1,3,4 or a table")
    grundy: list[int] = []  # Each size's value is the least that none of its moves leads to.
    for sizes in moves:
        grundy.append(min(set(range(len(sizes) + 1)) - {grundy[to] for to in sizes}))
    return (lambda summary, row: (summary[0] ^ grundy[row], 0), lambda summary: summary[0] != 0,
            lru_cache(None)(lambda summary, row: [to for to in moves[row] if grundy[to] == summary[0] ^ grundy[row]]))


def reach(start: Node, advance: Callable[[Node, Row], Node], rows: Sequence[Row]) -> Iterator[tuple[Node, list[Row]]]:
    """Yields each node that one or more rows lead to, breadth first, with a shortest board that does."""
    seen: set[Node] = set()
    queue: deque[tuple[Node, list[Row]]] = deque([(start, [])])
    while queue:
        node, board = queue.popleft()
        for row in rows:
            after = advance(node, row)
            if after not in seen:
                seen.add(after)
                queue.append((after, [*board, row]))
                yield after, [*board, row]


def check(m: Tables, rows: range) -> tuple[int, str]:
    step, latch, stream, to, score, carry = (m[key] for key in ("step", "latch", "stream", "to", "score", "carry"))
    add, can_win, winning = m["game"]
    origins = [m["start"]]  # The states that a decision can start from. The list grows as they are found.
    for origin in origins:
        scans = reach((origin, (0, 0)), lambda node, row: (step[node[0]][row], add(node[1], row)), rows)
        for latched, total in dict.fromkeys((latch[state], summary) for (state, summary), _ in scans):
            # Take the boards of summary `total` whose scan ends in `latched`. Their replay stays among these states.
            states = {latched} | {state for state, _ in reach(latched, lambda s, row: stream[s][row], rows)}
            bids = [(stream[s][row], row) for s in states for row in rows]
            needed = [(s, row) for s, row in bids if winning(total, row)]
            wrong = max([NO_BID, *(score[s][row] for s, row in bids if not winning(total, row) and to[s][row] >= 0)])
            safe = all(to[s][row] in winning(total, row) and score[s][row] > wrong for s, row in needed)
            if safe and all(carry[s] in origins for s in states):
                continue  # Every heap that can win bids a winning move, above every other bid.

            # The scan and the replay side by side, with the first best bid so far.
            def advance(node: tuple[Any, ...], row: int, total: Summary = total) -> tuple[Any, ...]:
                scanned, summary, s, best, right = node
                s = stream[s][row]
                if to[s][row] >= 0 and score[s][row] > best:
                    best, right = score[s][row], to[s][row] in winning(total, row)
                return step[scanned][row], add(summary, row), s, best, right

            first: tuple[Any, ...] = origin, (0, 0), latched, NO_BID, False
            for (scanned, summary, s, _, right), board in reach(first, advance, rows):
                if (latch[scanned], summary) != (latched, total):
                    continue
                if can_win(total) and not right:
                    if origin == m["start"]:
                        return 1, f"refuted: no winning move on the starting board {board}"
                    return 3, f"undecided: no winning move on {board} if a game can carry state {origin} there"
                if carry[s] not in origins:
                    origins.append(carry[s])
    name = m["rules"] if type(m["rules"]) is str else json.dumps(m["rules"].get("name"))
    game = "" if m["rules"] == "nim" else f", under the rules {name}"
    return 0, f"proved: a winning move on every winning board of {m['bits']}-bit heaps, for any number of heaps{game}"


def check_bitwise(m: Tables, bits: range) -> tuple[int, str]:
    """A heap is able if it has a 1 in the highest odd column, and right if it bids itself XOR the nim-sum."""
    column, heap = m["column"], m["heap"]

    # A column's state and parity, and the bits of up to three marked heaps.
    def add_heap(node: Column, choice: tuple[int, bool]) -> Column:
        (state, odd, marked), (bit, mark) = node, choice
        return column["step"][state][bit], odd ^ bit, (*marked, bit)[:3] if mark else marked

    # For each marked heap: its state, whether it is able, and whether it is right.
    def add_column(heaps: Readings, node: Column) -> Readings:
        state, odd, marked = node
        return tuple((heap["step"][h][state][x], x if odd else able, right and heap["out"][h][state][x] == x ^ odd)
                     for (h, able, right), x in zip(heaps, marked))

    # Columns after which a marked heap is able, and their first best bid does not win.
    def misplayed(count: int, columns: list[Column]) -> list[Column] | None:
        for heaps, word in reach(((heap["start"], 0, True),) * count, add_column, columns):
            _, able, right = max(heaps, key=lambda reading: heap["score"][reading[0]])
            if any(reading[1] for reading in heaps) and not (able and right):
                return word
        return None

    empty: Column = (column["start"], 0, ())
    columns = [node for node, _ in reach(empty, add_heap, [(bit, mark) for bit in bits for mark in (False, True)])]
    # If no one heap and no two heaps are misplayed, the best bid of any winning board is an able heap's, and right.
    if not any(misplayed(count, [node for node in columns if len(node[2]) == count]) for count in (1, 2)):
        return 0, "proved: a winning move on every winning board, for any number of heaps of any width"
    columns = [empty]
    for count in (1, 2, 3):  # With every heap marked, a word of columns is a real board.
        columns = [add_heap(node, (bit, True)) for node in columns for bit in bits]
        word = misplayed(count, columns)
        if word:
            board = [sum(node[2][i] << place for place, node in enumerate(word)) for i in range(count)]
            return 1, f"refuted: no winning move on the starting board {board} at a width of {len(word)}"
    return 3, "undecided: the proof fails, but no board of up to three heaps is misplayed"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    try:
        machine = load(sys.argv[1])
    except (OSError, ValueError, KeyError, TypeError) as error:
        print(f"cannot read {sys.argv[1]} as a machine: {type(error).__name__}: {error}", file=sys.stderr)
        sys.exit(2)
    status, verdict = (check if machine[0]["format"] == "nimgym-machine" else check_bitwise)(*machine)
    print(verdict)
    sys.exit(status)
