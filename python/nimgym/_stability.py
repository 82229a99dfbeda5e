"""The stability loss: one step of interval arithmetic from a box around each state that a cell visits."""

import math
from typing import Any

import torch
from torch.nn.functional import linear, relu

from ._torch import Layer, layers_of, stack_of
from .errors import InputError
from .networks import Diagonal

# A box is a tensor whose first axis has its low end and its high end.
_STEPS = {"tanh": torch.rnn_tanh_cell, "relu": torch.rnn_relu_cell, "gru": torch.gru_cell, "lstm": torch.lstm_cell}


def loss(cell: Any, tokens: Any, radius: float, ceiling: float) -> Any:
    cells = stack_of(cell)
    if any(isinstance(each, Diagonal) for each in cells):
        raise InputError("a Diagonal that shrinks its state forgets it; make each of its a 0, 1 or -1 instead")
    if not (isinstance(tokens, torch.Tensor) and tokens.ndim in (2, 3) and tokens.numel()):
        raise InputError("tokens is the tensor that the cell reads: [heap, board, unit], unless it is batch_first")
    if tokens.ndim == 2:
        tokens = tokens[:, None]
    elif getattr(cells[0], "batch_first", False):
        tokens = tokens.transpose(0, 1)
    total, fed = 0, torch.stack([tokens, tokens])
    for layer in (layer for each in cells for layer in layers_of(each)):
        states = _visit(layer, tokens)
        image, carry = image_of(layer, fed, torch.stack([states[:-1] - radius, states[:-1] + radius]))
        growth = (image[1] - image[0]) / (2 * radius or math.inf)
        total += 0.3 * (relu(growth - 0.1) + relu(growth - 0.5) ** 2).sum(2).mean()
        # A gate that is saturated open has no gradient to shrink by. Shut, it makes the cell rebuild its state.
        total += 0 if carry is None else 0.5 * relu(carry - ceiling).sum(2).mean()
        units = layer.stateWeight.shape[1]
        tokens, fed = states[1:, :, :units], image[..., :units]
    return total


def _visit(layer: Layer, inputs: Any) -> Any:
    """The first state, and that after each input. An LSTM's is h and then c."""
    weights = layer.inputWeight, layer.stateWeight, layer.inputBias, layer.stateBias
    is_pair = layer.cell == "lstm"
    states = [inputs.new_zeros(inputs.shape[1], layer.stateWeight.shape[1] * (1 + is_pair))]
    for each in inputs:
        after = _STEPS[layer.cell](each, states[-1].chunk(2, 1) if is_pair else states[-1], *weights)
        states.append(torch.cat(after, 1) if is_pair else after)
    return torch.stack(states)


def image_of(layer: Layer, inputs: Any, state: Any) -> tuple[Any, Any]:
    """A box that holds every next state, and the high end of the gate that carries the state, before its sigmoid."""
    units = layer.stateWeight.shape[1]
    fed = _affine(inputs, layer.inputWeight, layer.inputBias)
    held = _affine(state[..., :units], layer.stateWeight, layer.stateBias)
    sums = (fed + held).split(units, -1)
    if layer.cell == "gru":
        new = (fed[..., 2 * units :] + _times(sums[0].sigmoid(), held[..., 2 * units :])).tanh()
        ends = new + sums[1].sigmoid()[:, None] * (state - new)
        return torch.stack([ends[:, 0].amin(0), ends[:, 1].amax(0)]), sums[1][1]
    if layer.cell == "lstm":
        c = _times(sums[1].sigmoid(), state[..., units:]) + _times(sums[0].sigmoid(), sums[2].tanh())
        return torch.cat([_times(sums[3].sigmoid(), c.tanh()), c], -1), sums[1][1]
    return getattr(torch, layer.cell)(sums[0]), None


def _affine(box: Any, weight: Any, bias: Any) -> Any:
    centre, radius = linear(box.mean(0), weight, bias), linear((box[1] - box[0]) / 2, weight.abs())
    return torch.stack([centre - radius, centre + radius])


def _times(gate: Any, box: Any) -> Any:
    """The gate is not negative."""
    return torch.stack([(gate * box[0]).amin(0), (gate * box[1]).amax(0)])
