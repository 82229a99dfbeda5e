"""Gymnasium's render modes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._remote import Remote
from .errors import InputError

RENDER_MODES = ["ansi", "human", "rgb_array"]

_CELL = 16
# As in the text, a picture shows only so many heaps and stones.
_MOST_HEAPS, _MOST_STONES = 100, 32
_COLOURS = np.array([[255, 255, 255], [40, 70, 120]], np.uint8)


def check_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"unknown render_mode {mode!r}; use {', '.join(RENDER_MODES)}")
    return mode


def _picture(board: Sequence[int], heaps: int, bits: int) -> NDArray[np.uint8]:
    """A row of discs for each heap. Its size depends on the spaces alone, as a video's frames must."""
    sizes = np.pad(board, (0, heaps - len(board)))[:_MOST_HEAPS]
    stones = np.arange(min(2**bits - 1, _MOST_STONES)) < sizes[:, None]
    offsets = np.arange(_CELL) - (_CELL - 1) / 2
    disc = np.hypot(offsets, offsets[:, None]) < 0.4 * _CELL
    return _COLOURS[np.kron(stones, disc).astype(np.intp)]


def render(remote: Remote, mode: str | None) -> Any:
    """What `render()` returns. For a vector that is a tuple, with an entry for each environment."""
    if mode is None:
        gymnasium.logger.warn('render() shows nothing without a mode, such as gym.make(…, render_mode="ansi")')
        return None
    shown = remote.call("state" if mode == "rgb_array" else "render").value
    frames = shown if "numEnvs" in remote.options else [shown]
    if mode == "human":
        print(*frames, sep="\n\n", end="\n\n")
        return None
    if mode == "rgb_array":
        frames = [_picture(board, remote.actions >> remote.bits, remote.bits) for board in frames]
    return tuple(frames) if "numEnvs" in remote.options else frames[0]
