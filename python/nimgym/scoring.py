"""The evaluator: the three masteries, the scores of a policy and its values, and comparisons."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from typing_extensions import Unpack

from ._agent import Agent
from ._jobs import UNSAID, Subject, score, subject_of
from ._options import engine_options
from .errors import InputError
from .options import CompareOptions, MasteryOptions, Path, ScoreOptions
from .result import Result


def mastery(
    agent: Callable[[Any], Any] | Path,
    *,
    frames: int | None = UNSAID,
    batched: bool = False,
    **options: Unpack[MasteryOptions],
) -> Result:
    """Scores strong, weak and restoration mastery on `boards=[…]`, or on `heaps=N, bits=B`.

    `agent` is a function `move(history) -> (heap, to) | None`, a `nimgym.policy`, or anything that the command takes:
    `"optimal"`, `"learned"`, a machine file, a run's folder.

    The function is given the last `frames` boards, oldest first; by default all of them. `frames=1` is by far the
    cheapest to score. With `batched`, it is given an array indexed [history, board, heap], and returns an array of
    shape (n, 2), or a tuple of the heaps and their new sizes.
    """
    return score_on_starts("mastery", subject_of(agent, frames, batched), options)


def accuracy(
    agent: Callable[[Any], Any] | Path,
    *,
    frames: int | None = UNSAID,
    batched: bool = False,
    **options: Unpack[ScoreOptions],
) -> Result:
    """Scores the moves, policy and values of an agent that reads one board: `move`, `mass`, `win` and so on.

    It takes what `mastery` takes, and `frames` is 1. A function may return a dict of `heap`, `to`, `value` and
    `policy`, a list of (heap, to, probability). With `batched` each is an array, and `policy` is indexed
    [history, heap, to].
    """
    if isinstance(agent, Agent) and agent.traits["frames"] != 1:
        raise InputError(
            'accuracy is for a policy that reads one board, as under observation="board" or "bits" with one frame; '
            "tokens also tell it whether the game has just begun"
        )
    return score_on_starts("accuracy", subject_of(agent, frames, batched, 1), options)


def compare(
    agents: Mapping[str, Any] | Sequence[Any] = (),
    *,
    out: Path,
    frames: int | None = UNSAID,
    batched: bool = False,
    **options: Unpack[CompareOptions],
) -> Result:
    """Scores agents side by side, and writes the command's report into the folder `out`.

    `agents` is a list of what `mastery` takes, or a dict of them by name. `frames` and `batched` describe the plain
    functions among them. The starts default to those of the first policy, or else to 20 heaps. With no agents, it
    trains the default learners.
    """
    if not isinstance(agents, Mapping | list | tuple):
        raise InputError('compare takes a list of agents, or a dict of them: {"mine": move, "exact": "replay"}')
    given = list(agents.values() if isinstance(agents, Mapping) else agents)
    names = list(map(str, agents)) if isinstance(agents, Mapping) else [None] * len(given)
    subjects = [
        subject_of(each, frames, batched) if callable(each) and not isinstance(each, Agent) else subject_of(each)
        for each in given
    ]
    return score("compare", _with_starts({**options, "out": out}, subjects, bits_alone=True), subjects, names=names)


def _with_starts(options: Mapping[str, Any], subjects: Sequence[Subject], bits_alone: bool = False) -> dict[str, Any]:
    """The engine's options, in which the starts default to those of the first policy."""
    families = [each.family for each in subjects if isinstance(each, Agent) and each.family]
    return ({"family": families[0]} if families else {}) | engine_options(options, bits_alone)


def score_on_starts(name: str, subject: Subject, options: Mapping[str, Any], **request: Any) -> Result:
    given = _with_starts(options, [subject])
    if "family" not in given:
        raise InputError("name the starts: boards=[[1, 3, 5, 7]], boards=FILE, or heaps=N, bits=B")
    if isinstance(given.get("only"), str):
        given["only"] = [given["only"]]
    return score(name, given, [subject], **request)
