"""Writes PyTorch's own answers for the tests.

python3 test/agents/learned/models/cells/pytorch.py > test/fixtures/pytorch.json
"""

import json

import torch
from torch import nn

torch.manual_seed(0)
NAMES = {
    "inputWeight": "weight_ih_l0",
    "inputBias": "bias_ih_l0",
    "stateWeight": "weight_hh_l0",
    "stateBias": "bias_hh_l0",
}


def plain(tensor):
    return {"shape": list(tensor.shape), "values": [round(x, 7) for x in tensor.flatten().tolist()]}


def weights(cell, pick=lambda weight: weight):
    return {ours: plain(pick(getattr(cell, theirs)).t()) for ours, theirs in NAMES.items()}


def case(kind, steps=4, batch=2, inputs=2, units=3):
    """The states of a scan, the gradients of a loss on them, and the weights after five steps of clipped Adam."""
    cell = kind(inputs, units)
    tokens = 2 * torch.randn(steps, batch, inputs)
    targets = torch.rand(steps * batch, units)

    def run():
        states = cell(tokens)[0].reshape(-1, units)
        loss = nn.functional.cross_entropy(states, targets)
        cell.zero_grad()
        loss.backward()
        return states, loss

    states, loss = run()
    result = {
        "tokens": plain(tokens.reshape(-1, inputs)),
        "targets": plain(targets),
        "weights": weights(cell),
        "states": plain(states),
        "loss": loss.item(),
        "gradients": weights(cell, lambda weight: weight.grad),
    }
    optimizer = torch.optim.Adam(cell.parameters(), lr=0.1)
    for _ in range(5):
        run()
        nn.utils.clip_grad_norm_(cell.parameters(), 0.1)
        optimizer.step()
    return {**result, "trained": weights(cell)}


print(json.dumps({"torch": torch.__version__, "gru": case(nn.GRU), "lstm": case(nn.LSTM), "elman": case(nn.RNN)}))
