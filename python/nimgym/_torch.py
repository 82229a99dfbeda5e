"""PyTorch modules as data. A module is read only if it runs PyTorch's own code; anything else is refused by name."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import nn

from ._agent import name_of
from .errors import InputError
from .networks import Diagonal

_CELLS = {nn.RNN: "", nn.RNNCell: "", nn.GRU: "gru", nn.GRUCell: "gru", nn.LSTM: "lstm", nn.LSTMCell: "lstm"}
# What each activation is in a network's data, or None if its settings are not covered.
_ACTIVATIONS: dict[type, Callable[[Any], dict[str, Any] | None]] = {
    nn.ReLU: lambda _: {"activation": "relu"},
    nn.Tanh: lambda _: {"activation": "tanh"},
    nn.Sigmoid: lambda _: {"activation": "sigmoid"},
    nn.SiLU: lambda _: {"activation": "silu"},
    nn.GELU: lambda it: {"activation": "gelu_tanh" if it.approximate == "tanh" else "gelu"},
    nn.ELU: lambda it: {"activation": "elu", "slope": it.alpha} if 0 <= it.alpha <= 1 else None,
    nn.LeakyReLU: lambda it: (
        {"activation": "leaky_relu", "slope": it.negative_slope} if 0 <= it.negative_slope <= 1 else None
    ),
    nn.Softplus: lambda it: {"activation": "softplus"} if it.beta == 1 and it.threshold >= 20 else None,
}
_NO_PART_IN_PLAY = {"__init__", "__repr__", "extra_repr", "reset_parameters"}


class Layer(NamedTuple):
    """One recurrent layer, with its own tensors, under the names that a network's data has."""

    cell: str
    inputWeight: Any
    inputBias: Any
    stateWeight: Any
    stateBias: Any


def _refusal(place: str, module: Any, why: str) -> InputError:
    return InputError(f"nimgym cannot take the {name_of(module)} in {place}: {why}")


def _class_of(module: Any, place: str, *known: type) -> type:
    """The one of `known` whose code a module runs."""
    lineage = type(module).__mro__
    base = next((each for each in lineage if each in known), None)
    if base is None:
        raise _refusal(place, module, f"it is none of {', '.join(each.__name__ for each in known)}")
    for owner in [module, *(each for each in lineage if each not in base.__mro__)]:
        for name, value in vars(owner).items():
            replaces = callable(getattr(base, name, None)) or isinstance(value, property)
            if replaces and name not in _NO_PART_IN_PLAY:
                raise _refusal(place, module, f"it has its own {name}")
    everywhere = nn.modules.module._global_forward_hooks or nn.modules.module._global_forward_pre_hooks
    if module._forward_hooks or module._forward_pre_hooks or everywhere:
        raise _refusal(place, module, "a forward hook may change what it computes")
    return base


def _refuse_dropout(place: str, module: Any) -> None:
    for each in module.modules() if isinstance(module, nn.Module) else ():
        between_layers = isinstance(each, nn.RNNBase) and each.num_layers > 1 and each.dropout
        if each.training and (between_layers or (isinstance(each, nn.modules.dropout._DropoutNd) and each.p)):
            raise _refusal(place, each, "its dropout is on; call eval()")


def _plain(place: str, owner: Any, tensor: Any) -> Any:
    if type(tensor) not in (torch.Tensor, nn.Parameter) or (tensor.dtype, tensor.device.type) != (torch.float32, "cpu"):
        found = f"a {type(tensor).__name__} of {tensor.dtype} on {tensor.device}"
        raise _refusal(place, owner, f"it has {found}, and the proof is of float32 on the CPU; call float().cpu()")
    if not tensor.isfinite().all():
        raise _refusal(place, owner, "it has a number that is not finite")
    return tensor.tolist()


def stack_of(cell: Any) -> list[Any]:
    cells = list(cell) if isinstance(cell, list | tuple | nn.ModuleList) else [cell]
    if not cells:
        raise InputError("cell lists no layers")
    return cells


def layers_of(cell: Any) -> Iterator[Layer]:
    base = _class_of(cell, "cell", *_CELLS)
    if getattr(cell, "bidirectional", False):
        raise _refusal("cell", cell, "it is bidirectional")
    if getattr(cell, "proj_size", 0):
        raise _refusal("cell", cell, "it has a proj_size")
    for end in [f"_l{k}" for k in range(cell.num_layers)] if isinstance(cell, nn.RNNBase) else [""]:
        weights = [getattr(cell, f"weight_{side}{end}") for side in ("ih", "hh")]
        none = weights[0].new_zeros(len(weights[0]))
        biases = [getattr(cell, f"bias_{side}{end}") if cell.bias else none for side in ("ih", "hh")]
        yield Layer(_CELLS[base] or cell.nonlinearity, weights[0], biases[0], weights[1], biases[1])


def _diagonal_tensors(cell: Diagonal) -> tuple[Any, Any, Any]:
    a, b, start = (torch.as_tensor(each).float() for each in (cell.a, cell.b, cell.start))
    if a.ndim != 2 or b.shape not in (a.shape, ()) or start.shape not in (a.shape[1:], ()):
        raise InputError("a Diagonal's a and b are indexed [size, unit], and its start by unit")
    return a, b.expand_as(a), start.expand_as(a[0])


def scan_diagonal(cell: Diagonal, sizes: Any) -> Any:
    a, b, state = _diagonal_tensors(cell)
    return torch.stack([state := a[size] * state + b[size] for size in torch.as_tensor(sizes)])


def _scan(cell: Any, inputs: Any) -> Any:
    """The hidden states of a module as it is called, for inputs that are indexed [heap, board, unit]."""
    if isinstance(cell, nn.RNNBase):
        return cell(inputs.transpose(0, 1))[0].transpose(0, 1) if cell.batch_first else cell(inputs)[0]
    state, hidden = None, []
    for each in inputs:
        state = cell(each, state)
        hidden.append(state[0] if isinstance(state, tuple) else state)
    return torch.stack(hidden)


def _parts_of(head: Any) -> Iterator[tuple[type, Any]]:
    base = _class_of(head, "head", nn.Sequential, nn.Linear, nn.Identity, nn.Dropout, *_ACTIVATIONS)
    if base is nn.Sequential:
        yield from (part for each in head for part in _parts_of(each))
    elif base not in (nn.Identity, nn.Dropout):
        yield base, head


class Modules:
    def __init__(self, cell: Any, embed: Callable[[Any], Any], head: Any, bits: int) -> None:
        self._cells, self._embed, self._head, self._bits = stack_of(cell), embed, head, bits
        for place, module in [("embed", embed), ("head", head), *(("cell", each) for each in self._cells)]:
            _refuse_dropout(place, module)

    def _tokens(self, sizes: Any) -> Any:
        try:
            tokens = torch.as_tensor(self._embed(sizes.clone()))
        except IndexError as error:
            raise InputError(f"embed failed on the sizes 0 to {2**self._bits - 1}: {error}") from error
        if tokens.shape[:1] != sizes.shape or tokens.ndim > 2:
            raise InputError(f"embed must give a row for each of {len(sizes)} sizes, not {tuple(tokens.shape)}")
        return (tokens if tokens.is_floating_point() else tokens.float()).reshape(len(sizes), -1)

    def logits(self, boards: NDArray[Any]) -> Any:
        """What the modules themselves give, indexed [board, heap, action]."""
        with torch.no_grad():
            sizes = torch.tensor(boards).T
            hidden = tokens = torch.stack([self._tokens(board) for board in sizes.T], 1)
            for cell in self._cells:
                hidden = cell(sizes) if type(cell) is Diagonal else _scan(cell, hidden)
            last = hidden[-1].expand(len(tokens), -1, -1)
            return self._head(torch.cat([last, tokens], 2)).transpose(0, 1).float().numpy()

    def data(self) -> dict[str, Any]:
        sizes = 2**self._bits
        with torch.no_grad():
            tokens = self._tokens(torch.arange(sizes))
            listed = _plain("embed", self._embed, tokens)
            mixed = torch.randint(sizes, (4096,), generator=torch.Generator().manual_seed(0))
            if not torch.allclose(self._tokens(mixed), tokens[mixed], rtol=1e-5, atol=1e-6):
                raise _refusal("embed", self._embed, "a heap's token must depend on its size alone")
        layers: list[dict[str, Any]] = []
        units = 0
        for cell in self._cells:
            if type(cell) is Diagonal:
                tensors = dict(zip(("scale", "shift", "start"), _diagonal_tensors(cell), strict=True))
                found, units = [("diagonal", tensors)], len(tensors["start"])
            else:
                found = [(layer.cell, dict(list(layer._asdict().items())[1:])) for layer in layers_of(cell)]
                units = cell.hidden_size
            layers += [{"cell": kind, **{key: _plain("cell", cell, own[key]) for key in own}} for kind, own in found]
        head = self._dense(units + tokens.shape[1])
        data = {"bits": self._bits, "tokens": listed, "layers": layers, "head": head}
        if len(head[-1]["bias"]) == sizes * sizes // 2 > sizes:
            data["moves"] = [[to, rest] for to in range(sizes) for rest in range(sizes // 2)]
        return data

    def _dense(self, width: int) -> list[dict[str, Any]]:
        layers: list[dict[str, Any]] = []
        for base, module in _parts_of(self._head):
            if base is nn.Linear:
                if module.in_features != width:
                    whence = "the layer before gives" if layers else "the last state and a heap's token are"
                    raise _refusal("head", module, f"it reads {module.in_features} numbers, and {whence} {width}")
                width = module.out_features
                bias = torch.zeros(width) if module.bias is None else module.bias
                layers.append({"weight": _plain("head", module, module.weight), "bias": _plain("head", module, bias)})
                continue
            if not (activation := _ACTIVATIONS[base](module)):
                raise _refusal("head", module, f"the settings {module.extra_repr()} are not covered")
            if not layers or "activation" in layers[-1]:
                layers.append({"weight": torch.eye(width).tolist(), "bias": [0] * width})
            layers[-1] |= activation
        sizes = 2**self._bits
        if not layers or width not in (sizes, sizes * sizes // 2):
            raise InputError(f"head must give {sizes} logits, or {sizes * sizes // 2} where heaps split, not {width}")
        return layers
