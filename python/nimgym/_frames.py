"""Binary frames to and from the engine. bridge/frames.ts is the other end.

A frame starts with four 32-bit numbers: its kind, an environment's handle, the bytes of a JSON text, and the bytes of
the arrays. The text and the arrays follow, each padded to a multiple of 8 bytes. Handles are even, and one more says
that the reset which came with the environment's last step was used. The engine's frames have a mark in that place.
"""

import json
import os
import struct
from collections.abc import Sequence
from io import FileIO
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import EngineError

CALL, RESULT, ERROR, ASK, PROGRESS = range(5)

_MARK = 0x9E3779B9
_HEAD = struct.Struct("<4I")
_STEP = struct.Struct("<4Id")


def _plain(value: object) -> object:
    """NumPy's and PyTorch's numbers and arrays, paths, ranges and sets, as JSON has them."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range | set | frozenset):
        return list(value)
    raise TypeError(f"nimgym takes numbers, text and lists of them, not {value!r}")


_encode = json.JSONEncoder(default=_plain, allow_nan=False).encode


def to_plain(value: object) -> Any:
    """A copy of `value` as the engine sees it."""
    return json.loads(_encode(value))


def pack(kind: int, value: object = None, arrays: Sequence[NDArray[Any]] = (), handle: int = 0) -> bytes:
    text = b"" if value is None else _encode(value).encode()
    data = b"".join(array.tobytes() + bytes(-array.nbytes % 8) for array in arrays)
    return b"".join((_HEAD.pack(kind, handle, len(text), len(data)), text, bytes(-len(text) % 8), data))


def pack_step(handle: int, action: int | NDArray[Any]) -> bytes:
    """A call that holds an action number, or one for each environment of a vector, and no text."""
    if isinstance(action, int):
        return _STEP.pack(CALL, handle, 0, 8, action)
    return _HEAD.pack(CALL, handle, 0, 8 * len(action)) + action.astype(np.float64).tobytes()


def _read(pipe: FileIO, size: int) -> bytearray:
    data = bytearray(size)
    filled = pipe.readinto(data) if size else 0
    while filled < size:
        count = pipe.readinto(memoryview(data)[filled:])
        if not count:
            raise EOFError
        filled += count
    return data


class Frame:
    """The next frame from `pipe`. It owns its memory, so later frames never change its arrays."""

    __slots__ = ("_at", "_body", "kind", "value")

    def __init__(self, pipe: FileIO) -> None:
        self.kind, mark, text, data = _HEAD.unpack(head := _read(pipe, _HEAD.size))
        if mark != _MARK:
            raise EngineError(f"nimgym's engine sent {bytes(head)!r} in place of an answer, and was stopped")
        self._at: int = text + -text % 8
        self._body = _read(pipe, self._at + data)
        self.value: Any = json.loads(self._body[:text]) if text else None

    def take(self, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        """The frame's next array."""
        array: NDArray[Any] = np.ndarray(shape, dtype, self._body, self._at)
        self._at += array.nbytes + -array.nbytes % 8
        return array
