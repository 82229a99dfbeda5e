import functools
import itertools
import json
import sys

import gymnasium as gym
import numpy as np
import pytest
from conftest import ROOT, command, need

import nimgym

KEYS = ["move", "mass", "valueWinning", "valueLost", "win"]
BOARDS = list(itertools.product(range(8), repeat=2))
DRAW = np.random.default_rng(0)
CHANCES, VALUES = DRAW.dirichlet([0.5] * 16, (8, 8)).reshape(8, 8, 2, 8), DRAW.uniform(-1, 1, (8, 8))


def brute_force(chances, takes, misere):
    """The five scores on all boards of 2 heaps of 3 bits, by a plain search of the game tree."""

    def moves(board):
        pairs = [(heap, to) for heap in (0, 1) for to in range(board[heap]) if board[heap] - to in takes]
        return {(heap, to): (to, board[1]) if heap == 0 else (board[0], to) for heap, to in pairs}

    @functools.cache
    def wins(board):
        return any(not wins(after) for after in moves(board).values()) if moves(board) else misere

    @functools.cache
    def chance(board, to_move):
        if not moves(board):
            return float(misere == to_move)
        if to_move:
            return sum(
                chances(board, moves(board))[move] * chance(after, False) for move, after in moves(board).items()
            )
        return min(chance(after, True) for after in moves(board).values())

    winning, lost = ([board for board in BOARDS if moves(board) and wins(board) == side] for side in (True, False))
    good = {board: [move for move, after in moves(board).items() if not wins(after)] for board in winning}
    return [
        np.mean([divmod(chances(board, moves(board)).argmax(), 8) in good[board] for board in winning]),
        np.mean([sum(chances(board, moves(board))[move] for move in good[board]) for board in winning]),
        np.mean([VALUES[board] > 0 for board in winning]),
        np.mean([VALUES[board] < 0 for board in lost]),
        np.mean([chance(board, wins(board)) for board in BOARDS]),
    ]


def masked(board, legal):
    kept = CHANCES[board] * [[(heap, to) in legal for to in range(8)] for heap in (0, 1)]
    return kept / kept.sum()


def single(history):
    chances = CHANCES[tuple(history[-1])]
    heap, to = divmod(chances.argmax(), 8)
    policy = [(*move, chance) for move, chance in np.ndenumerate(chances)]
    return {"heap": heap, "to": to, "policy": policy, "value": VALUES[tuple(history[-1])]}


def batched(histories):
    places = tuple(histories[:, -1].T)
    heap, to = divmod(CHANCES[places].reshape(-1, 16).argmax(1), 8)
    return {"heap": heap, "to": to, "policy": CHANCES[places], "value": VALUES[places]}


def observed(board):
    return CHANCES[tuple(board)].ravel(), VALUES[tuple(board)]


@pytest.mark.parametrize(
    ("rules", "takes"), [("nim", range(8)), ("misere", range(8)), ("subtract:2,3", (2, 3)), ("squares", (1, 4))]
)
def test_every_form_equals_a_brute_force(rules, takes, squares):
    game = {"heaps": 2, "bits": 3, "rules": squares if rules == "squares" else rules}
    env = gym.make("nimgym/Nim-v0", observation="board", **game)
    plain = brute_force(lambda board, legal: CHANCES[board], takes, rules == "misere")
    # A policy brings its environment's rules along.
    results = [nimgym.accuracy(nimgym.policy(observed, env))]
    if rules == "misere":
        results += [nimgym.accuracy(single, **game), nimgym.accuracy(batched, batched=True, **game)]
    for result in results:
        assert (result["method"], [result[key] for key in KEYS]) == ("exact", pytest.approx(plain))
    result = nimgym.accuracy(nimgym.policy(observed, env, masked=True))
    assert [result[key] for key in KEYS] == pytest.approx(brute_force(masked, takes, rules == "misere"))
    assert "masked" in result["assumes"][-1]


def test_a_served_function_gets_the_same_json_from_the_command(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}/python:{ROOT}/python/tests")
    code = "import nimgym, test_accuracy as t; nimgym.serve(t.batched, frames=1, batched=True)"
    printed = command("accuracy", f"exec:{sys.executable} -c {json.dumps(code)}", "--heaps=2", "--bits=3")
    assert {**nimgym.accuracy(batched, heaps=2, bits=3, batched=True), "producedBy": 0} == {**printed, "producedBy": 0}


@pytest.mark.parametrize(
    ("extras", "quoted"),
    [
        ({"policy": [(0, 0, 0.5)]}, "0.5"),
        ({"policy": [(0, 0, 2), (0, 1, -1)]}, "-1"),
        ({"policy": [(0, 0, float("nan"))]}, "NaN"),
        ({"policy": [(0.5, 0, 1)]}, "0.5"),
        ({"policy": [0.5, 0.25, 0.25]}, "0.25"),
        ({"value": float("nan")}, "NaN"),
        ({"value": 3}, "3"),
        ({"value": "1"}, "'1'"),
    ],
)
def test_a_bad_policy_or_value_is_quoted(extras, quoted):
    with pytest.raises(nimgym.InputError, match=quoted):
        nimgym.accuracy(lambda history: {"heap": 0, "to": 0, **extras}, boards=[[2]])


@pytest.mark.parametrize("masked", [False, True])
def test_logits_serve_for_mastery_and_not_for_accuracy(masked):
    agent = nimgym.policy(
        lambda _: np.array([3.0, 1.0]), nimgym.NimEnv(boards=[[1]], observation="board"), masked=masked
    )
    assert nimgym.mastery(agent)["strong"]["verdict"] == "proved"
    with pytest.raises(nimgym.InputError, match="sum"):
        nimgym.accuracy(agent)


def test_a_policy_over_tokens_is_told_which_observation_serves():
    with pytest.raises(nimgym.InputError, match='observation="board"'):
        nimgym.accuracy(nimgym.policy(lambda _: 0, nimgym.NimEnv()))


def test_a_stable_baselines_model_gives_its_probabilities_and_values():
    sb3, torch = need("stable_baselines3"), need("torch")
    model = sb3.PPO("MlpPolicy", gym.make("nimgym/Nim-v0", boards=[[2]], observation="board"), seed=0)
    with torch.no_grad():
        model.policy.action_net.weight.zero_()
        model.policy.action_net.bias.copy_(torch.tensor([0.3, 0.1, 0.2, 0.4]).log())
        model.policy.value_net.bias.fill_(50)
    scores = [nimgym.accuracy(nimgym.policy(model, masked=masked)) for masked in (False, True)]
    # On (2) and on (1), only the action 0 wins.
    assert [[result[key] for key in KEYS[:3]] for result in scores] == [
        pytest.approx([0, 0.3, 1]),
        pytest.approx([1, (0.75 + 1) / 2, 1]),
    ]
