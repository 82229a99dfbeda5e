"""The keyword arguments, for readers and type checkers. The engine checks them."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

Path = str | PathLike[str]


class Family(TypedDict, total=False):
    """The starting boards: `boards`, or `heaps` and `bits`."""

    boards: Sequence[Sequence[int]] | ArrayLike | Path
    """A list of boards, or a boards file."""
    header: bool
    """Whether the file's first row of numbers is a header."""
    barrier: int
    """The boards (2, b1…bm) for this m, each b being 0 or 1."""
    heaps: int | Literal["any"]
    bits: int | Literal["any"]
    family: Mapping[str, Any]
    """The same keys in one value, as the TypeScript library takes them."""


class GameOptions(Family, total=False):
    """What every environment takes. The default family is the one board (1, 3, 5, 7)."""

    rules: Path
    """`nim` (default), `misere`, `kayles`, a JavaScript module, or whatever else `--rules` takes."""
    observation: Literal["tokens", "board", "bits"]
    protocol: Literal["replay", "single"]
    feed: Literal["decision", "post-move"]
    frames: Literal[1, 2]
    illegal: Literal["lose", "throw"]
    max_heaps: int
    max_bits: int


class EnvOptions(GameOptions, total=False):
    role: Literal["first", "second", "both", "winning"]
    opponent: Path | Callable[[Any], Any]
    """`optimal` (default), `random`, an agent argument, a function of a history, or a `nimgym.policy`."""
    epsilon: float
    """The share of the optimal opponent's moves that are random instead."""


class ScoreOptions(Family, total=False):
    rules: Path
    """Default: the agent's own, or else `nim`."""
    role: Literal["first", "second", "both"]
    method: Literal["auto", "exact", "automaton", "sampled"]
    samples: int
    seed: int
    budget: int
    """The most states that a search keeps."""
    max_calls: int
    """The most histories that `mastery` or `accuracy` asks the agent about."""
    name: str
    """What the result calls a Python function."""
    progress: bool | Callable[[dict[str, Any]], object]
    """Default: on standard error. A function is given `task`, `done`, `total` and sometimes `note`."""
    feed: Literal["decision", "post-move"]
    timeout: float
    cell: Path
    """These three are for an agent that is given by name or path, as the command's flags are."""


class MasteryOptions(ScoreOptions, total=False):
    only: str | Sequence[Literal["strong", "weak", "restoration"]]


class CompareOptions(ScoreOptions, total=False):
    curve_heaps: int
    """The most heaps in the accuracy figure: 1,000 by default, and 0 for no figure."""
    steps: int
    """The most training steps for each default learner."""
    force: bool
    """Replaces a different comparison in `out`."""
