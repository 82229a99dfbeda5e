"""The PyTorch contender: python3 contender.py JSON, given one of workloads.ts. It speaks as contender.ts does."""
import itertools
import json
import sys
import time
from types import SimpleNamespace

try:
    import torch
    from torch import nn
except ImportError:
    print("missing")
    sys.exit()

torch.set_num_threads(1)
torch.manual_seed(0)
work = SimpleNamespace(**json.loads(sys.argv[1]))

if work.network == "mlp":
    sizes = [work.inputs, *work.hidden]
    body = nn.Sequential(*[layer for a, b in itertools.pairwise(sizes) for layer in (nn.Linear(a, b), nn.ReLU())])
    features, width, shape = body, sizes[-1], (work.batch, work.inputs)
else:
    body = {"gru": nn.GRU, "lstm": nn.LSTM}[work.network](work.inputs, work.units)
    features, width, shape = lambda x: body(x)[0][-1], work.units, (work.steps, work.batch, work.inputs)

head = nn.Linear(width, work.outputs)
optimizer = torch.optim.Adam([*body.parameters(), *head.parameters()], lr=work.learningRate, fused=True)
x = torch.randint(2, shape).float()
y = torch.randint(work.outputs, (work.batch,))


def step():
    if not work.train:
        with torch.inference_mode():
            return head(features(x))
    optimizer.zero_grad()
    loss = nn.functional.cross_entropy(head(features(x)), y)
    loss.backward()
    optimizer.step()
    return loss.item()


print(torch.__version__, flush=True)
for line in sys.stdin:
    start, calls = time.process_time(), 0
    while calls == 0 or time.process_time() - start < float(line):
        step()
        calls += 1
    print(calls / (time.process_time() - start), flush=True)
