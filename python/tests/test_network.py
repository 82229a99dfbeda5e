import itertools
import json
import pickle
import subprocess
import sys

import pytest
from conftest import ROOT, command, counts, need, verdicts

import nimgym

torch = need("torch")
nn = torch.nn
CURVES = [nn.Tanh(), nn.Sigmoid(), nn.SiLU(), nn.GELU(), nn.GELU("tanh"), nn.ELU(0.5), nn.Softplus()]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def parts(**others):
    head = nn.Sequential(nn.Linear(8, 6), nn.ReLU(), nn.Linear(6, 4))
    return {"cell": nn.GRU(3, 5), "embed": nn.Embedding(4, 3), "head": head, "bits": 2, **others}


def bouton():
    """Unit k is -1 where the nim-sum has a bit in common with k an odd number of times. The head decodes that."""
    signs = torch.tensor([[(-1.0) ** (k & size).bit_count() for k in range(4)] for size in range(4)])
    pairs = list(itertools.product(range(4), repeat=2))
    head = nn.Sequential(nn.Linear(8, 16), nn.ReLU(), nn.Linear(16, 4, bias=False))
    head[0].weight.data = torch.stack([torch.cat([signs[total] / 4, torch.eye(4)[size]]) for total, size in pairs])
    head[0].bias.data.fill_(-1.5)
    head[2].weight.data = torch.tensor([[float(to == a ^ size < size) for a, size in pairs] for to in range(4)])
    cell = nimgym.Diagonal(signs, 0, 1)
    return {"cell": cell, "embed": lambda sizes: nn.functional.one_hot(sizes, 4), "head": head, "bits": 2}


def test_a_perfect_network_is_proved_saved_and_checked_and_a_planted_leak_is_found(tmp_path):
    modules = bouton()
    agent = nimgym.network(**modules)
    result = nimgym.mastery(agent, heaps="any")
    assert (verdicts(result), result["strong"]["method"]) == (["proved"] * 3, "boxes")
    assert "float32" in result["assumes"][-1]
    assert nimgym.accuracy(agent, heaps=2)["assumes"] == result["assumes"]
    agent.save(tmp_path / "mine.safetensors")
    assert counts(command("mastery", tmp_path / "mine.safetensors", "--heaps=3")) == ["48/48", "64/64", "72/72"]
    export = ["node", ROOT / "dist/cli/main.js", "export", "mine.safetensors", "--out", "boxes.json"]
    subprocess.run(export, cwd=tmp_path, check=True)
    subprocess.run([sys.executable, "-I", ROOT / "checker/check_machine.py", tmp_path / "boxes.json"], check=True)
    env = nimgym.NimEnv(boards=[[1, 2, 3]], opponent=agent)
    env.reset()
    env.step((2, 1))
    assert env.state() == [1, 0, 1]

    # The same agent is scored on the weights that it has now.
    modules["cell"].a[0] *= 0.99
    witness = nimgym.mastery(agent, heaps="any", only="strong")["strong"]["witness"]
    assert len(witness["history"][-1]) > 50
    assert agent(witness["history"]) == (witness["move"]["heap"], witness["move"]["to"])


def stacks():
    return [
        [nn.RNN(3, 5, 2)],
        [nn.RNN(3, 5, nonlinearity="relu", bias=False)],
        [nn.GRU(3, 5, 2, batch_first=True, dropout=0.5).eval()],
        [nn.LSTM(3, 5, 3)],
        [nn.LSTMCell(3, 4), nn.GRUCell(4, 4, bias=False), nn.RNNCell(4, 5)],
        [nimgym.Diagonal(torch.randn(4, 2), torch.randn(4, 2), torch.randn(2)), nn.GRU(2, 5)],
    ]


def test_every_cell_and_activation_scores_as_its_modules_play():
    for cell, curve in zip([*stacks(), nn.GRU(3, 5)], CURVES, strict=True):
        rules, logits = ("kayles", 8) if curve is CURVES[-1] else ("misere", 4)
        inner = nn.Sequential(nn.Linear(8, 6), curve, nn.LeakyReLU(0.3), nn.Dropout().eval(), nn.Identity())
        agent = nimgym.network(**parts(cell=cell, head=nn.Sequential(inner, nn.Linear(6, logits))), rules=rules)
        own = nimgym.mastery(pickle.loads(pickle.dumps(agent)).__call__, heaps=2, bits=2, frames=1, rules=rules)
        result = nimgym.mastery(agent, heaps=2, method="exact")
        assert (result["rules"], counts(result)) == (rules, counts(own))


def hooked(module):
    module.register_forward_hook(lambda *_: None)
    return module


def patched(module):
    module.forward = module.forward
    return module


class Mine(nn.GRU):
    def forward(self, tokens):
        return super().forward(tokens.flip(0))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: {"cell": Mine(3, 5)}, "Mine in cell: it has its own forward"),
        (lambda: {"cell": patched(nn.GRUCell(3, 5))}, "GRUCell in cell: it has its own forward"),
        (lambda: {"cell": hooked(nn.GRU(3, 5))}, "GRU in cell: a forward hook"),
        (lambda: {"cell": nn.GRU(3, 5, bidirectional=True)}, "bidirectional"),
        (lambda: {"cell": nn.LSTM(3, 6, proj_size=5)}, "proj_size"),
        (lambda: {"cell": nn.GRU(3, 5, 2, dropout=0.1)}, "GRU in cell: its dropout is on"),
        (lambda: {"cell": nn.GRU(3, 5).double()}, "float64"),
        (lambda: {"cell": nn.GRU(2, 5)}, r"inputWeight\[0\] must be a list of 3"),
        (lambda: {"cell": nn.Linear(3, 5)}, "Linear in cell: it is none of"),
        (lambda: {"cell": nimgym.Diagonal(torch.ones(3, 5), 0, 1)}, "scale must be a list of 4"),
        (lambda: {"head": nn.Sequential(hooked(nn.Linear(8, 4)))}, "Linear in head: a forward hook"),
        (lambda: {"head": nn.utils.parametrizations.weight_norm(nn.Linear(8, 4))}, "ParametrizedLinear"),
        (lambda: {"head": nn.Sequential(nn.Linear(8, 4), nn.Dropout())}, "Dropout in head: its dropout is on"),
        (lambda: {"head": nn.Sequential(nn.Linear(8, 4), nn.LayerNorm(4))}, "LayerNorm in head"),
        (lambda: {"head": nn.Sequential(nn.Linear(8, 4), nn.Softplus(2))}, "beta=2"),
        (lambda: {"head": nn.Linear(5, 4)}, "the last state and a heap's token are 8"),
        (lambda: {"head": nn.Linear(8, 5)}, "must give 4 logits"),
        (lambda: {"embed": lambda sizes: torch.eye(4)[sizes, :3].cumsum(0)}, "on its size alone"),
        (lambda: {"embed": lambda sizes: torch.eye(4)[sizes, :3] / 0}, "not finite"),
        (lambda: {"embed": nn.Embedding(3, 3)}, "embed failed on the sizes 0 to 3"),
    ],
)
def test_what_cannot_be_known_is_refused_by_name(make, message):
    with pytest.raises(nimgym.InputError, match=message):
        nimgym.network(**parts(**make()))


def test_modules_that_play_otherwise_than_their_weights_get_no_verdict(monkeypatch):
    agent = nimgym.network(**parts())
    monkeypatch.setattr(nn.ReLU, "forward", lambda _, x: x.abs())
    with pytest.raises(nimgym.InputError, match="away from what its weights give"):
        nimgym.mastery(agent, heaps=2)


def step(cells, state, size, token):
    """One step of PyTorch's own modules, from states in the order that a network's data has."""
    after = []

    def take(units):
        return state[:, sum(part.shape[1] for part in after) :][:, :units]

    for cell in cells:
        if isinstance(cell, nimgym.Diagonal):
            token = cell.a[size] * take(len(cell.start)) + cell.b[size]
            after.append(token)
            continue
        kinds, depth = 1 + isinstance(cell, nn.LSTM | nn.LSTMCell), getattr(cell, "num_layers", 1)
        held = take(depth * kinds * cell.hidden_size).unflatten(1, (depth, kinds, -1)).permute(2, 1, 0, 3)
        if isinstance(cell, nn.RNNBase):
            new = cell(token.unsqueeze(int(cell.batch_first)), tuple(held) if kinds == 2 else held[0])[1]
        else:
            new = cell(token, tuple(held[:, 0]) if kinds == 2 else held[0, 0])
        new = torch.stack(new if kinds == 2 else [new]).reshape(held.shape)
        token = new[0, -1]
        after.append(new.permute(2, 1, 0, 3).flatten(1))
    return torch.cat(after, 1)


@pytest.fixture
def intervals(monkeypatch):
    """The independent checker's arithmetic."""
    monkeypatch.syspath_prepend(ROOT / "checker")
    return __import__("intervals")


def checkers_images(intervals, network, low, high, largest):
    fed, box, images = [[(x, x) for x in token] for token in network["tokens"]], list(zip(low, high, strict=True)), []
    for layer in network["layers"]:
        is_diagonal = layer["cell"] == "diagonal"
        cell = intervals.Diagonal(layer, 4) if is_diagonal else intervals.Cell(layer, len(fed[0]))
        tolerance = cell.error(intervals.magnitudes(fed), [largest] * len(cell.start))
        own, box = box[: len(cell.start)], box[len(cell.start) :]
        images.append(cell.images(own, [] if is_diagonal else list(map(cell.from_input, fed)), tolerance))
        fed = [image[: cell.units] for image in images[-1]]
    return torch.cat([torch.tensor(each, dtype=torch.float64) for each in images], 1).mT


@torch.no_grad()
def test_states_in_a_box_land_inside_its_image(intervals):
    from nimgym._torch import Modules

    cases, landed = [], []
    for radius, gain in [(0, 1), (0, 8), (1e-3, 8), (0.3, 3)]:
        for cells, units in zip(stacks(), [10, 5, 10, 30, 17, 7], strict=True):
            for weight in nn.ModuleList(cell for cell in cells if isinstance(cell, nn.Module)).parameters():
                weight *= gain
            modules, centre = parts(cell=cells), torch.rand(units) * 2 - 1
            low, high = centre - radius, centre + radius
            states = torch.lerp(low, high, torch.cat([torch.rand(100, units), torch.rand(100, units).round()]))
            after = torch.stack([step(cells, states, n, modules["embed"].weight[n].expand(200, -1)) for n in range(4)])
            landed.append(after.double())
            box = {"low": low.tolist(), "high": high.tolist(), "largest": max(after.abs().max().item(), 1.3)}
            cases.append({"network": Modules(**modules).data(), **box})
    printed = subprocess.check_output(["node", ROOT / "python/tests/images.js"], input=json.dumps(cases), text=True)
    for case, after, images in zip(cases, landed, json.loads(printed), strict=True):
        for bounds in torch.tensor(images, dtype=torch.float64), checkers_images(intervals, **case):
            low, high = bounds[:, :, None].unbind(1)
            assert ((low <= after) & (after <= high)).all()
            assert case["low"] != case["high"] or (high - low).max() < 0.2


@torch.no_grad()
def test_the_checker_bounds_each_activation_tightly(intervals):
    from nimgym._torch import Modules

    for curve in [nn.ReLU(), nn.LeakyReLU(0.3), *CURVES]:
        head = nn.Sequential(curve, nn.Linear(8, 4))
        bounds = intervals.Head(Modules(**parts(head=head)).data()["head"][:1], 8)
        for radius in 0, 0.5:
            centre = torch.linspace(-4, 5, 8)
            values = curve(centre + radius * torch.linspace(-1, 1, 201)[:, None]).double()
            box = [(x - radius - 1e-6, x + radius + 1e-6) for x in centre.tolist()]
            low, high = torch.tensor(bounds(box), dtype=torch.float64).T
            gaps = torch.stack([values.amin(0) - low, high - values.amax(0)])
            assert 0 <= gaps.min() <= gaps.max() < 1e-4, curve


@pytest.mark.parametrize("kind", [nn.RNNCell, nn.GRUCell, nn.LSTMCell])
def test_the_stability_loss_bounds_a_step_and_teaches_a_cell_to_shrink(kind):
    from nimgym._stability import image_of
    from nimgym._torch import layers_of

    cell, tokens = kind(3, 5), torch.randn(4, 8, 3)
    box = torch.randn(10 if kind is nn.LSTMCell else 5) + torch.tensor([[-0.2], [0.2]])
    states = torch.lerp(*box, torch.rand(200, box.shape[1]).round())

    def spread():
        after = step([cell], states, 0, tokens[0, 0].expand(200, -1))
        low, high = image_of(next(layers_of(cell)), tokens[0, 0].expand(2, 1, -1), box[:, None])[0]
        assert ((low - 1e-6 <= after) & (after <= high + 1e-6)).all()
        return (after.amax(0) - after.amin(0)).max() / 0.4

    before = spread()
    for _ in range(60):
        cell.zero_grad()
        nimgym.stability_loss(cell, tokens).backward()
        for weight in cell.parameters():
            weight.data -= 0.1 * weight.grad
    assert spread() < 0.25 < before
