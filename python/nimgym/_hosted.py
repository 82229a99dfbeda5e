"""What the single, the vector and the two-player environment share."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from ._remote import Remote
from .errors import InputError
from .options import Family

RENDER_MODES = ["ansi", "human", "rgb_array"]

_CELL = 16
# As in the text, a picture shows only so many heaps and stones.
_MOST_HEAPS, _MOST_STONES = 100, 32
_COLOURS = np.array([[255, 255, 255], [40, 70, 120]], np.uint8)


def _picture(board: Sequence[int], heaps: int, bits: int) -> NDArray[np.uint8]:
    """A row of discs for each heap. Its size depends on the spaces alone, as a video's frames must."""
    sizes = np.pad(board, (0, heaps - len(board)))[:_MOST_HEAPS]
    stones = np.arange(min(2**bits - 1, _MOST_STONES)) < sizes[:, None]
    offsets = np.arange(_CELL) - (_CELL - 1) / 2
    disc = np.hypot(offsets, offsets[:, None]) < 0.4 * _CELL
    return _COLOURS[np.kron(stones, disc).astype(np.intp)]


class Hosted:
    """An environment whose games are in the engine."""

    _ENGINE_ID = "Nim-v0"
    render_mode: str | None

    def _host(self, render_mode: str | None, options: Mapping[str, Any], **vector: Any) -> Remote:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise InputError(f"unknown render_mode {render_mode!r}; use {', '.join(RENDER_MODES)}")
        self._remote = Remote(self._ENGINE_ID, options, **vector)
        self.render_mode, self.bits = render_mode, self._remote.bits
        return self._remote

    def _first_seed(self: Any) -> int:
        """In Gymnasium `np_random_seed` gives the first episode again. A second engine must not repeat it."""
        seed = self.np_random_seed
        return int(seed if seed >= 0 and not self._remote.was_reset else self.np_random.integers(2**52))

    def state(self) -> list[Any]:
        """The board; for a vector, each environment's."""
        return list(self._remote.call("state").value)

    def set_family(self, **family: Unpack[Family]) -> None:
        """Changes the starts from the next episode on. `max_heaps` and `max_bits` leave room for larger ones."""
        self._remote.set_family(family)

    def render(self) -> Any:
        """For a vector a tuple, with an entry for each environment."""
        remote, mode = self._remote, self.render_mode
        if mode is None:
            gymnasium.logger.warn('render() shows nothing without a mode, such as gym.make(…, render_mode="ansi")')
            return None
        shown = remote.call("state" if mode == "rgb_array" else "render").value
        frames = shown if "numEnvs" in remote.options else [shown]
        if mode == "human":
            print(*frames, sep="\n\n", end="\n\n")
            return None
        if mode == "rgb_array":
            frames = [_picture(board, remote.heaps, remote.bits) for board in frames]
        return tuple(frames) if "numEnvs" in remote.options else frames[0]

    def close(self, **_: Any) -> None:
        self._remote.close()
        self.closed = True
