import pickle
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import nimgym


def test_the_arrays_are_those_of_the_nim_sum():
    data = nimgym.dataset(heaps=5, bits=3, count=400, seed=1, balanced=True)
    sums = np.bitwise_xor.accumulate(data.boards, axis=1)
    wanted = data.boards ^ sums[:, -1:]
    assert (data["summaries"] == sums).all() and (data.winning == (sums[:, -1] > 0)).all()
    assert (data.moves == ((np.arange(8) == wanted[..., None]) & (wanted < data.boards)[..., None])).all()
    assert data.winning.sum() == 200
    assert (pickle.loads(pickle.dumps(data)).boards == data.boards).all()
    with pytest.raises(nimgym.InputError, match="moves=False"):
        nimgym.dataset(heaps=5, bits=30, count=10)


def test_splits_have_an_axis_and_agree_with_the_solution():
    data, kayles = nimgym.dataset(heaps=2, bits=3, count=30, rules="kayles"), nimgym.solution("kayles")
    assert data.moves.shape == (30, 2, 8, 4)
    for board, winning, mask in zip(data.boards, data.winning, data.moves, strict=True):
        assert kayles.is_winning(board) == winning
        assert [(*move, 0)[:3] for move in kayles.winning_moves(board)] == [tuple(at) for at in np.argwhere(mask)]
    assert kayles.winning_moves([3]) == [(0, 1, 1)]
    with pytest.raises(nimgym.InputError, match="unknown rules"):
        nimgym.solution("chess")


def test_an_agent_can_consult_the_solution():
    nim = nimgym.solution()
    result = nimgym.mastery(lambda history: nim.winning_moves(history[-1])[0], boards=[[1, 3, 5]], frames=1)
    assert result["strong"]["verdict"] == "proved"


def test_grade_counts_each_kind_of_answer():
    replies = iter([(0, 0), (0, 1), None, "pass"])
    result = nimgym.grade(lambda history: next(replies), boards=np.array([[2, 0], [1, 1]]), repeats=4)
    assert [result[key] for key in ("passed", "total", "illegal", "unreadable")] == ["1", "4", "1", "1"]
    assert nimgym.grade("optimal", boards=[[3, 4]], rules="misere")["score"] == 1


@pytest.mark.parametrize("concurrency", [1, 3])
def test_a_stopped_run_goes_on_without_paying_twice(tmp_path, concurrency):
    calls, slots = [], threading.Semaphore(concurrency)

    def model(prompt):
        assert slots.acquire(blocking=False)
        calls.append(prompt)
        fails = len(calls) == 4
        time.sleep(0.01)
        slots.release()
        if fails:
            raise ConnectionError
        return "**Answer:** heap 0 to 0"

    options = {"boards": [[1], [2], [1, 2]], "repeats": 3, "text": True, "out": tmp_path / "answers.csv"}
    with pytest.raises(ConnectionError):
        nimgym.grade(model, concurrency=concurrency, **options)
    result = nimgym.grade(model, concurrency=concurrency, **options)
    assert (len(calls), result["passed"], result["total"]) == (10, "6", "9")
    assert [row["heaps"] for row in result.rows()] == [1, 2]
    assert nimgym.grade(answers=options["out"])["passed"] == "6"


def test_pandas_loads_both_files(tmp_path):
    pandas = pytest.importorskip("pandas")
    for name in ("data.csv", "data.jsonl"):
        flags = f"dataset --heaps 3 --bits 3 --count 20 --balanced --out {tmp_path / name}"
        subprocess.run([sys.executable, "-m", "nimgym", *flags.split()], check=True)
    table, lines = pandas.read_csv(tmp_path / "data.csv"), pandas.read_json(tmp_path / "data.jsonl", lines=True)
    assert table.winning.sum() == lines.winning.sum() == 10 and list(table.prompt) == list(lines.prompt)
    assert list(lines.board) == nimgym.dataset(heaps=3, bits=3, count=20, balanced=True).boards.tolist()
