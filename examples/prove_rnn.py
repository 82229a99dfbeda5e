"""Trains a small PyTorch recurrent network, rounds it, and proves it for any number of heaps of up to 7 stones.

It is shown the winning moves. Usage: python examples/prove_rnn.py [SEED [MACHINE.json]]
"""

import functools
import operator
import sys

import torch
from torch import nn

import nimgym

BITS, UNITS = 3, 16
SIZES = 2**BITS
NO_BID = SIZES
torch.manual_seed(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
torch.set_num_threads(1)

# The cell multiplies each unit by a gate that depends on the heap's size. Rounded to ±1, it keeps or flips the unit.
gate_logits = nn.Parameter(torch.randn(SIZES, UNITS))
# From the last state and one heap, the head gives that heap's new size, or no bid.
head = nn.Sequential(nn.Linear(UNITS + SIZES, 96), nn.ReLU(), nn.Linear(96, SIZES + 1))
optimiser = torch.optim.Adam([gate_logits, *head.parameters()], lr=0.02)


def logits(states: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
    return head(torch.cat([states, torch.eye(SIZES)[sizes]], -1))


def train(heaps: int, gates: torch.Tensor) -> None:
    boards = torch.randint(SIZES, (heaps, 128))
    cancelled = boards ^ functools.reduce(operator.xor, boards)
    states = gates[boards].prod(0).expand(heaps, -1, -1)
    labels = torch.where(cancelled < boards, cancelled, NO_BID)
    optimiser.zero_grad()
    nn.functional.cross_entropy(logits(states, boards).flatten(0, 1), labels.flatten()).backward()
    optimiser.step()


# Noise pushes the gates towards ±1.
for n in range(600):
    train(2 + n % 4, torch.tanh(gate_logits + n / 400 * torch.randn(SIZES, UNITS)))

# Rounded, the state has finitely many values. The head is tuned on them.
rounded = gate_logits.detach().sign()
for n in range(300):
    train(1 + n % 8, rounded)


def step(state: torch.Tensor, size: int) -> torch.Tensor:
    return state * rounded[size]


@torch.no_grad()
def bid(state: torch.Tensor, size: int) -> tuple[int, float]:
    chances = logits(state, torch.tensor(size)).softmax(0)[:NO_BID]
    return int(chances.argmax()), float(chances.max())


print(nimgym.prove(torch.ones(UNITS), step, bid, bits=BITS, name="rnn", out=sys.argv[2] if len(sys.argv) > 2 else None))
