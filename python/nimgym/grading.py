"""Scores for a player that may be random, slow or costly."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from typing import Any

from ._agent import Agent, as_move, keyed, name_of
from ._frames import RESULT, Frame, pack
from ._jobs import score, subject_of
from ._options import engine_options
from .errors import InputError
from .options import Path
from .result import Result


def grade(
    player: Callable[[Any], Any] | Path | None = None,
    *,
    boards: Any = None,
    repeats: int = 1,
    text: bool = False,
    concurrency: int = 1,
    out: Path | None = None,
    answers: Path | None = None,
    **options: Any,
) -> Result:
    """Asks about each listed winning board exactly `repeats` times, and gives a score with an interval and no verdict.

    `player(history)` gives a move on `history[-1]`, as for `mastery`; with `text`, `player(prompt)` replies in words.
    Up to `concurrency` calls run at once, in threads. The CSV file `out` gets each answer as it comes, and a run that
    stopped goes on from it. `answers` is a file of replies that were collected elsewhere, in place of a player.
    """
    options |= {"boards": boards, "repeats": repeats, "concurrency": concurrency, "out": out, "answers": answers}
    options = engine_options(options, bits_alone=True)
    options |= options.pop("family", {})
    if player is None or isinstance(player, str | os.PathLike | Agent):
        if text and player is not None:
            raise InputError("text=True needs a function from a prompt to a reply")
        return score("grade", options, [] if player is None else [subject_of(player)])
    questions: list[Any] = []
    with closing(_overlapping(_asker(player, text), questions, concurrency)) as replies:

        def answer(frame: Frame) -> bytes:
            questions.extend(frame.value)
            return pack(RESULT, next(replies))

        return score("grade", options, [], answer=answer, caller={"name": name_of(player), "inWords": bool(text)})


def _asker(player: Callable[[Any], Any], text: bool) -> Callable[[Any], dict[str, Any]]:
    def ask(question: Any) -> dict[str, Any]:
        reply = player(question if text else [list(question)])
        if text and not isinstance(reply, str):
            raise InputError(f"the player answered a prompt with a {type(reply).__name__}, which is not text")
        try:
            return {"reply": reply} if text else {"move": keyed(as_move(reply))}
        except TypeError:
            return {"move": "unreadable"}

    return ask


def _overlapping(ask: Callable[[Any], Any], questions: Sequence[Any], most: int) -> Generator[Any, None, None]:
    """Each question's index and answer, as they come. After a failure or Ctrl-C, calls under way are still given."""
    if most == 1:
        yield from ((index, ask(question)) for index, question in enumerate(questions))
    waiting, failure = enumerate(questions), None
    running: dict[Future[Any], int] = {}
    with ThreadPoolExecutor(most) as pool:
        while running or not failure:
            room = 0 if failure else most - len(running)
            running |= {pool.submit(ask, question): index for index, question in islice(waiting, room)}
            try:
                future = wait(running, return_when=FIRST_COMPLETED).done.pop()
                reply = running.pop(future), future.result()
            except BaseException as error:
                failure = failure or error
            else:
                yield reply
    raise failure
