"""Calls that may take long, each in an engine of its own, and the agents that they are about."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._agent import Agent, as_agent
from ._engine import own_engine
from ._frames import CALL, Frame, pack
from ._node import folder
from .errors import InputError
from .result import Result, progress_to

UNSAID: Any = object()
"""Stands for `frames` that were left out, since None means the whole history."""

Subject = Agent | str
"""An agent that lives in Python, or what a command takes as one."""


def subject_of(given: Any, frames: Any = UNSAID, batched: bool = False, usual_frames: int | None = None) -> Subject:
    is_named = isinstance(given, str | os.PathLike)
    if (is_named or isinstance(given, Agent)) and (batched or frames is not UNSAID):
        raise InputError("frames and batched describe a plain function; this agent knows what it reads")
    return os.fspath(given) if is_named else as_agent(given, usual_frames if frames is UNSAID else frames, batched)


def run(
    name: str,
    options: Mapping[str, Any],
    subjects: Sequence[Any] = (),
    answer: Callable[[Frame], bytes] | None = None,
    **request: Any,
) -> Frame:
    """Calls `name`, a `file.function` of bridge/. Its questions go to `answer`, or else to the subject named."""
    request["options"] = dict(options)
    progress = request["options"].pop("progress", True)
    request["subjects"] = [it if isinstance(it, str) else {**it.subject(), "place": i} for i, it in enumerate(subjects)]
    call = pack(CALL, [name, request, folder()])
    # Node imports a module once, and the next call must see it as it is then.
    imports = re.search(rb'\.[cm]?[jt]s"', call, re.I)
    with own_engine(reuse=not imports) as engine, progress_to(progress) as shown:
        return engine.exchange(call, answer or (lambda asked: subjects[asked.value["place"]].answer(asked)), shown)


def score(name: str, options: Mapping[str, Any], subjects: Sequence[Subject], **request: Any) -> Result:
    done = run(f"scoring.{name}", options, subjects, **request).value
    return Result(done["result"], "\n".join(done["lines"]))
