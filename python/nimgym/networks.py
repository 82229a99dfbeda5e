"""Other people's recurrent networks, as agents that the method `boxes` can prove or refute."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._agent import Agent, Histories, Replies, short, within
from ._jobs import run
from .errors import InputError
from .options import Path

# The two arithmetics differ by about 1e-6 a step, and a network may multiply that at each heap. So boards are short.
_BOARDS, _MOST_HEAPS, _CLOSE = 32, 8, 1e-3


@dataclass(frozen=True, eq=False)
class Diagonal:
    """The linear recurrence `h ← a[size] * h + b[size]` from `h = start`, in float32. `a` is indexed [size, unit].

    It holds the tensors that it is given, and `b` and `start` may be single numbers.
    """

    a: Any
    b: Any
    start: Any

    def __call__(self, sizes: Any) -> Any:
        """The state after each heap, for sizes that are indexed [heap] or [heap, board]. Gradients pass through it."""
        from ._torch import scan_diagonal

        return scan_diagonal(self, sizes)


class Network(Agent):
    """An agent of PyTorch modules. Each verdict is on the weights that they have at that time.

    `embed` maps a tensor of heap sizes to their tokens, which `cell` reads from a state of zeros: an `RNN`, `GRU` or
    `LSTM`, one of their `Cell` forms, a `Diagonal`, or a list of these. `head` is a `Sequential` of `Linear` layers and
    activations. It reads the last hidden state followed by one heap's token, and gives a logit for each of that heap's
    actions. The first largest logit is played, be it legal or not. Calling it with a history gives the modules' move.
    """

    def __init__(
        self,
        *,
        cell: Any,
        embed: Callable[[Any], Any],
        head: Any,
        bits: int,
        rules: Path = "nim",
        name: str = "network",
    ) -> None:
        bits = within("bits", bits, most=12)
        self._parts = cell, embed, head, bits
        self.traits = {"name": str(name), "frames": 1, "bits": bits, "rules": rules}
        self.traits["rules"] = self._copy()["rules"]

    def _modules(self) -> Any:
        from ._torch import Modules

        return Modules(*self._parts)

    def _copy(self) -> dict[str, Any]:
        """The modules as data, once the engine's play from that data has agreed with theirs."""
        modules, random = self._modules(), np.random.default_rng(0)
        data = modules.data()
        boards = [random.integers(2 ** data["bits"], size=(_BOARDS, n + 1)) for n in range(_MOST_HEAPS)]
        listed = [board for batch in boards for board in batch]
        frame = run("network.checkNetwork", {"rules": self.traits["rules"]}, network=data, boards=listed)
        for batch in boards:
            logits, bids = modules.logits(batch), frame.take(np.float64, *batch.shape, 3)
            chosen = np.where((self._moves(logits) == bids[..., None, :2]).all(3), logits, -np.inf).max(2)
            gaps = np.maximum(logits.max(2) - chosen, abs(bids[..., 2] - chosen))
            if not (close := (gaps <= _CLOSE * (1 + abs(bids[..., 2]))).all(1)).all():
                raise InputError(
                    f"on the board {batch[close.argmin()].tolist()} the logits of {self.traits['name']} are "
                    f"{gaps[close.argmin()].max():.3g} away from what its weights give in float32. Its modules must "
                    "run as PyTorch defines them, with no autocast, and must not blow rounding errors up"
                )
        return {**data, **frame.value}

    def _moves(self, logits: Any) -> Any:
        """Each logit's `to` and `rest`, the larger first."""
        parts = np.divmod(np.arange(logits.shape[2]), logits.shape[2] >> self.traits["bits"])
        return np.column_stack([np.maximum(*parts), np.minimum(*parts)])

    def subject(self) -> dict[str, Any]:
        return {"network": self._copy(), "name": self.traits["name"]}

    def save(self, path: Path) -> None:
        """Writes or replaces a model file, such as `mine.safetensors`, which every command takes as an agent."""
        run("network.saveNetwork", {}, network=self._copy(), path=path)

    def replies(self, histories: Histories, full: bool) -> Replies:
        boards, sizes = histories[:, -1], 2 ** self.traits["bits"]
        if ((boards < 0) | (boards >= sizes)).any():
            raise InputError(f"{self.traits['name']} reads heaps of 0 to {sizes - 1} stones")
        logits = self._modules().logits(boards)
        heap, action = np.divmod(logits.reshape(len(boards), -1).argmax(1), logits.shape[2])
        return Replies(np.column_stack([heap, self._moves(logits)[action]]))

    def __call__(self, history: Sequence[Sequence[int]]) -> tuple[int, ...]:
        return short(self.replies(np.array([[history[-1]]], np.int64), False).moves[0].tolist())


network = Network


def stability_loss(cell: Any, tokens: Any, radius: float = 0.2, ceiling: float = -2) -> Any:
    """A training term that makes `cell` shrink a box of this radius around each state that it visits on `tokens`.

    `tokens` are laid out as `cell` reads them, and [heap, board, unit] for a `Cell` form. The term needs no labels.
    It also holds the input of each update or forget gate below `ceiling`, and with a radius of 0 does only that.
    """
    from ._stability import loss

    if not radius >= 0:
        raise InputError(f"radius must be at least 0, not {radius!r}")
    return loss(cell, tokens, radius, ceiling)
