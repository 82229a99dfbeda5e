"""Python's spelling of the library's options."""

import os
import re
from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np

from .errors import InputError

_KEYS: tuple[str, ...] = ("max_heaps", "max_bits", "max_episode_steps", "num_envs", "autoreset_mode", "reset_mask")
_KEYS += ("curve_heaps", "max_calls", "test_share")
_CAMEL = {key: re.sub("_(.)", lambda found: found[1].upper(), key) for key in _KEYS}
_SNAKE = {camel: snake for snake, camel in _CAMEL.items()} | {"onProgress": "progress"}
_FAMILY = ("boards", "header", "barrier", "heaps", "bits")


def engine_options(options: Mapping[str, Any], bits_alone: bool = False) -> dict[str, Any]:
    """`options` in camel case, without those that are None, and with `heaps`, `bits` and `boards` under `family`."""
    given = {_CAMEL.get(key, key): value for key, value in options.items() if value is not None}
    family = {key: given.pop(key) for key in _FAMILY if key in given}
    boards = family.get("boards")
    is_flat = isinstance(boards, list | tuple | np.ndarray) and any(isinstance(row, Number) for row in boards[:1])
    if "board" in given or is_flat:
        raise InputError("list the starting boards, even if there is one: boards=[[1, 3, 5, 7]]")
    if family:
        ways = len({"boards", "barrier", "heaps"} & family.keys())
        if "family" in given or ways > 1 or not (ways or bits_alone):
            raise InputError("name the starts in one way: boards=[[1, 3, 5, 7]], boards=FILE, or heaps=N, bits=B")
        given["family"] = family
    return {key: os.fspath(value) if isinstance(value, os.PathLike) else value for key, value in given.items()}


def in_python_terms(message: str) -> str:
    """The engine's message, with its options and flags spelled as keyword arguments. Quoted text stays as it is."""

    def respell(found: re.Match[str]) -> str:
        if found["flag"]:
            value = found["value"]
            keyword = found["flag"].replace("-", "_") + "="
            return keyword + ('"any"' if value == "any" else value or ("True" if keyword == "force=" else ""))
        return _SNAKE.get(found[0], found[0])

    flags = "heaps|bits|rules|budget|samples|method|role|feed|cell|timeout|out|force|steps|max-calls"
    flag = rf"(?<![\w-])--(?P<flag>{flags})\b"
    return re.sub(rf'"[^"]*"|{flag}(?: (?P<value>any\b|[A-Z]+\b|\d+))?|{"|".join(_SNAKE)}', respell, message)
