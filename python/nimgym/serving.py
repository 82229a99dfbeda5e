"""The line protocol, through which the commands and sweeps ask an outside agent."""

import contextlib
import json
import os
import sys
from collections.abc import Callable
from typing import Any

from ._agent import Agent, as_agent, as_histories
from ._frames import to_plain


def serve(
    agent: Callable[[Any], Any], *, frames: int | None = None, batched: bool = False, bits: int | None = None
) -> None:
    """Answers for a function or a `nimgym.policy` on standard input and output, until the input ends.

    A script that ends with this call is the agent `exec:python3 script.py`. Requests that have arrived are answered as
    one batch, and what the agent prints goes to standard error. `bits` is the widest heaps that a function reads.
    """
    player = as_agent(agent, frames, batched)
    greeting = {"protocol": 1, **player.traits, **({} if bits is None else {"bits": bits})}
    # The protocol gets private copies of both streams, out of reach of native code and of children too.
    with open(os.dup(0), "rb", 0) as requests, open(os.dup(1), "w") as output, open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        print(json.dumps(to_plain(greeting)), file=output, flush=True)
        rest = b""
        with contextlib.redirect_stdout(sys.stderr):
            while arrived := requests.read(1 << 16):
                *lines, rest = (rest + arrived).split(b"\n")
                replies = _answer(player, [json.loads(line) for line in lines if line.strip()])
                output.write("".join(f"{json.dumps(reply)}\n" for reply in replies))
                output.flush()


def _answer(agent: Agent, requests: list[dict[str, Any]]) -> list[Any]:
    groups: dict[tuple[int, int], list[int]] = {}
    for i, request in enumerate(requests):
        groups.setdefault((len(request["history"]), len(request["history"][-1])), []).append(i)
    replies: dict[int, Any] = {}
    for places in groups.values():
        histories = as_histories([requests[i]["history"] for i in places])
        replies.update(zip(places, agent.replies(histories, agent.traits["frames"] == 1).plain(), strict=True))
    return [replies[i] for i in range(len(requests))]
