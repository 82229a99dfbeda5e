import dataclasses
import itertools
import json
import random
import subprocess
import sys
from operator import xor

import numpy as np
import pytest
from conftest import ROOT, counts, verdicts

import nimgym


def cancel(total, size):
    return (size ^ total, 1) if size ^ total < size else None


COLUMN = (0, xor)
HEAP = (False, lambda able, odd, bit: bool(bit) if odd else able, lambda able, odd, bit: bit ^ odd, float)


def check(path):
    return subprocess.run([sys.executable, ROOT / "checker/check_machine.py", path], capture_output=True).returncode


def test_a_bidder_is_proved_and_its_file_is_an_agent(tmp_path):
    out = tmp_path / "machine.json"
    result = nimgym.prove(0, xor, cancel, bits=3, out=out)
    assert (verdicts(result), result["family"]["heaps"]) == (["proved"] * 3, "any")
    assert "pure" in result["assumes"][-1]
    assert check(out) == 0
    assert counts(nimgym.mastery(out, heaps=3)) == ["448/448", "512/512", "672/672"]
    env = nimgym.NimEnv(opponent=out)
    env.reset()
    env.step((3, 2))
    assert env.state() == [1, 3, 0, 2]


def test_a_machine_records_its_rules(tmp_path):
    def bid(total, size):
        return next(((to, 1) for to in range(max(0, size - 3), size) if to % 4 == total ^ size % 4), None)

    out = tmp_path / "machine.json"
    result = nimgym.prove(0, lambda total, size: total ^ size % 4, bid, bits=3, rules="subtract:1,2,3", out=out)
    assert (verdicts(result), json.loads(out.read_text())["rules"]) == (["proved"] * 3, "subtract:1,2,3")


def test_a_bidder_that_splits_heaps_is_proved(tmp_path):
    values, out = [0, 1, 2, 3, 1, 4, 3, 2], tmp_path / "machine.json"

    def step(total, size):
        return total ^ values[size]

    def bid(total, size):
        moves = [(a, size - taken - a) for taken in (1, 2) for a in range(size - taken + 1)]
        return next(((a, b, 1) for a, b in moves if values[a] ^ values[b] == step(total, size)), None)

    assert verdicts(nimgym.prove(0, step, bid, bits=3, rules="kayles", out=out)) == ["proved"] * 3
    assert check(out) == 0
    result = nimgym.prove(0, step, bid, bits=3, rules="misere:kayles", out=out, only="strong")
    assert result["strong"]["verdict"] == "refuted"
    assert check(out) == 1


@dataclasses.dataclass
class Box:
    bits: np.ndarray
    notes: dict


def test_a_step_that_changes_its_state_in_place_is_tabulated_as_it_plays():
    def step(box, size):
        box.bits ^= size >> np.arange(3) & 1
        return box

    def bid(box, size):
        move = cancel(box.bits @ 2 ** np.arange(3), size)
        return move and {"to": move[0], "score": np.float32(0.5)}

    assert verdicts(nimgym.prove(Box(np.zeros(3, int), {"a": (None,)}), step, bid, bits=3)) == ["proved"] * 3


def test_a_function_that_changes_a_state_which_later_heaps_read_is_refused():
    def bid(state, size):
        if size < state["top"]:
            return None
        state["top"] = size
        return cancel(state["sum"], size)

    with pytest.raises(nimgym.InputError, match=r"bid\(\{'sum': 0, 'top': 0\}, 1\) changed a state in place"):
        nimgym.prove({"sum": 0, "top": 0}, lambda state, size: {"sum": state["sum"] ^ size, "top": 0}, bid, bits=3)

    def out(state, column, bit):
        return bit ^ column.pop()

    parity = ([0], lambda state, bit: [state[0] ^ bit])
    with pytest.raises(nimgym.InputError, match=r"out\(0, \[0\], 0\) changed a state in place"):
        nimgym.prove_bitwise(parity, (0, lambda state, column, bit: bit if column[0] else state, out, int))


def test_a_fault_that_needs_many_heaps_is_found():
    def step(state, size):
        return state[0] ^ size, min(state[1] + 1, 50)

    def bid(state, size):
        return cancel(state[0], size) if state[1] < 50 else None

    result = nimgym.prove((0, 0), step, bid, bits=2, only="strong")
    assert (result["strong"]["verdict"], len(result["strong"]["witness"]["history"][0])) == ("refuted", 50)


def test_states_that_only_compare_equal_stay_apart():
    # After a 3 the state is a float, and the bidder has no move.
    def step(total, size):
        return (float if size == 3 else type(total))(int(total) ^ size)

    def bid(total, size):
        return None if type(total) is float else cancel(total, size)

    assert nimgym.prove(0, step, bid, bits=2, only="strong")["strong"]["verdict"] == "refuted"


@pytest.mark.parametrize("seed", range(4))
def test_random_bidders_score_as_their_code_does(seed):
    draw = random.Random(seed)
    bids = {
        key: draw.choice([cancel(*key)] * 6 + [None, (-1, 2), (9, 0.5), (0, float("inf"))])
        for key in itertools.product(range(4), repeat=2)
    }

    def move(history):
        offers = [(heap, bids[np.bitwise_xor.reduce(history[-1]), size]) for heap, size in enumerate(history[-1])]
        ranked = sorted((-bid[1], heap, bid[0]) for heap, bid in offers if bid)
        return ranked[0][1:] if ranked else None

    proved = nimgym.prove(0, xor, lambda *key: bids[key], heaps=4, bits=2)
    assert counts(proved) == counts(nimgym.mastery(move, heaps=4, bits=2, frames=1))


def test_a_state_that_does_not_close_is_undecided(tmp_path):
    out = tmp_path / "machine.json"
    nimgym.prove(0, xor, cancel, bits=2, out=out)
    result = nimgym.prove(0.0, lambda state, size: state * 0.9 + size, cancel, bits=2, max_states=100, out=out)
    assert verdicts(result) == ["undecided"] * 3
    assert "did not close within the budget of 100 states" in result["strong"]["reason"]
    assert result.keys() == nimgym.prove(0, xor, cancel, bits=2).keys()
    assert result["strong"].keys() == nimgym.prove(0, xor, cancel, bits=2)["strong"].keys()
    assert not out.exists() and f"{out} was removed" in result["strong"]["reason"]
    counting = nimgym.prove_bitwise((0, lambda count, bit: count + bit), HEAP, max_states=9, only="weak")
    assert "the column's state did not close" in counting["weak"]["reason"]


def test_hidden_state_is_never_proved(tmp_path):
    calls, out = itertools.count(), tmp_path / "machine.json"
    with pytest.raises(nimgym.InputError, match="is not pure: on"):
        nimgym.prove(0, xor, lambda total, size: cancel(total, size) if next(calls) < 200 else None, bits=2, out=out)
    with pytest.raises(nimgym.InputError, match="is not pure: on"):
        nimgym.prove_bitwise((0, lambda odd, bit: odd ^ bit if next(calls) % 5000 else 0), HEAP, out=out)
    assert not out.exists()


@pytest.mark.parametrize("answer", [3, (1.0, 1), (True, 1), (1, float("nan")), (1, "1"), {"to": 1}, (1,), (1, 1, 1, 1)])
def test_a_bad_bid_names_the_call(answer):
    with pytest.raises(nimgym.InputError, match=r"bid\(0, 0\) gave"):
        nimgym.prove(0, xor, lambda total, size: answer, bits=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"bits": None}, "bits must be"), ({"rule": "x"}, '"rule"'), ({"out": __file__ + "/x"}, "test_machines.py")],
)
def test_bad_options_are_refused_before_any_work(options, message):
    with pytest.raises(nimgym.InputError, match=message):
        nimgym.prove(0, None, None, **{"bits": 2, **options})


def test_a_state_must_be_data():
    with pytest.raises(nimgym.InputError, match="not a object"):
        nimgym.prove(object(), xor, cancel, bits=2)


def test_boutons_rule_is_proved_at_every_width(tmp_path):
    out = tmp_path / "machine.json"
    result = nimgym.prove_bitwise(COLUMN, HEAP, out=out)
    assert (verdicts(result), result["family"]["heaps"], result["family"]["bits"]) == (["proved"] * 3, "any", "any")
    assert check(out) == 0
    assert counts(nimgym.prove_bitwise(COLUMN, HEAP, heaps=3, bits=3)) == ["448/448", "512/512", "672/672"]


def test_a_wrong_bitwise_machine_is_refuted():
    any_one = (0, lambda able, odd, bit: able | odd & bit, *HEAP[2:])
    assert nimgym.prove_bitwise(COLUMN, any_one, only="strong")["strong"]["verdict"] == "refuted"
    with pytest.raises(nimgym.InputError, match=r"out\(False, 0, 0\) gave 0.0; return 0 or 1"):
        nimgym.prove_bitwise(COLUMN, (*HEAP[:2], lambda *_: 0.0, HEAP[3]))
