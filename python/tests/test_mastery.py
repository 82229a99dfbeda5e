import itertools
import json
import pickle
import traceback

import numpy as np
import pytest
from conftest import ROOT, command, counts, perfect, python, verdicts

import nimgym
from nimgym.result import progress_to


def two_frame(history):
    """The built-in agent of that name."""
    board = history[-1]
    change = int(np.bitwise_or.reduce(np.bitwise_xor(history[0], board)))
    moves = [(heap, size ^ change) for heap, size in enumerate(board) if size ^ change < size]
    return (moves or [(heap, size - 1) for heap, size in enumerate(board) if size])[0]


def columns(histories):
    boards = histories[:, -1]
    targets = boards ^ np.bitwise_xor.reduce(boards, 1, keepdims=True)
    heaps = (targets < boards).argmax(1)
    return heaps, targets[np.arange(len(boards)), heaps]


def without(result, *keys):
    return {key: value for key, value in result.items() if key not in keys}


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        ("two-frame", {"heaps": 20, "bits": 4, "samples": 100, "seed": 3, "only": "strong"}),
        ("learned", {"heaps": "any"}),
        ("replay", {"heaps": 3, "bits": 3, "rules": "misere", "role": "second", "feed": "post-move"}),
    ],
)
def test_it_gives_the_json_of_the_command(agent, options):
    printed = command("mastery", agent, *(f"--{key}={value}" for key, value in options.items()))
    result = nimgym.mastery(agent, **options)
    assert without(result, "producedBy") == without(printed, "producedBy")
    assert result["producedBy"] == {**printed.get("producedBy", result["producedBy"]), "command": None}


def test_a_function_gets_the_json_of_the_same_program():
    printed = command("mastery", "exec:python3 examples/agent.py", "--board=1,3,5,7", "--rules=misere")
    result = nimgym.mastery(perfect, boards=[[1, 3, 5, 7]], frames=1, rules="misere")
    assert without(result, "agent", "producedBy") == without(printed, "agent", "producedBy")
    assert (result["agent"], result["strong"]["verdict"]) == ("perfect", "refuted")


def test_the_counts_of_a_brute_force():
    result = nimgym.mastery(two_frame, boards=np.array([[3, 5, 6]]), role="second", frames=np.int64(2))
    assert counts(result) == ["13/144", "1/1", "136/136"]


def test_by_default_a_function_sees_the_whole_history():
    result = nimgym.mastery(lambda history: (0, 0) if len(history) == 1 else None, boards=[[3]], role="first")
    assert verdicts(result) == ["refuted", "proved", "vacuous"]
    assert result["strong"]["witness"] == {"history": [[3], [2], [1]], "role": "first", "move": None}


@pytest.mark.parametrize(
    "function",
    [
        columns,
        lambda histories: np.stack(columns(histories), 1).astype(np.uint8),
        lambda histories: dict(zip(("heap", "to"), columns(histories), strict=True)),
        lambda histories: [perfect(history) for history in histories],
    ],
)
def test_each_batched_form(function):
    assert counts(nimgym.mastery(function, heaps=3, bits=3, frames=1, batched=True)) == [
        "448/448",
        "512/512",
        "672/672",
    ]
    # Its batches have boards of two lengths, histories of three, and sometimes exactly two rows.
    assert (
        verdicts(nimgym.mastery(function, boards=[[1, 2], [2, 1], [2, 3, 4]], frames=3, batched=True)) == ["proved"] * 3
    )


@pytest.mark.parametrize("reply", [5, (0.0, 0), (True, 0), (0, 0, 0, 0), "00", {"heap": 0}, {0, 1}])
def test_what_is_no_move_is_an_error_that_quotes_it(reply):
    with pytest.raises(nimgym.InputError, match=r"answered \[\[1\]\] with") as error:
        nimgym.mastery(lambda history: reply, boards=[[1]])
    assert repr(reply) in str(error.value)


@pytest.mark.parametrize("reply", [np.zeros((1, 2)), np.zeros(1, int), (np.zeros(2, int),) * 2, [], None])
def test_a_bad_batch_is_an_error(reply):
    with pytest.raises(nimgym.InputError, match="answered a batch of 1 with"):
        nimgym.mastery(lambda histories: reply, boards=[[1]], batched=True)


def test_an_exception_comes_back_with_its_own_traceback():
    def faulty(history):
        return {}["missing"]

    with pytest.raises(KeyError, match="missing") as error:
        nimgym.mastery(faulty, heaps=2, bits=2)
    assert traceback.extract_tb(error.tb)[-1].line == 'return {}["missing"]'
    assert error.value.__context__ is None


def test_a_function_that_changes_its_answers_is_refused():
    calls = itertools.count()
    with pytest.raises((nimgym.EngineError, nimgym.InputError), match="not deterministic"):
        nimgym.mastery(lambda history: perfect(history) if next(calls) < 20 else None, heaps=2, bits=2, frames=1)


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        (perfect, {}, "name the starts"),
        (perfect, {"heaps": 2, "bits": 2, "misere": True}, 'no option "misere"'),
        (perfect, {"heaps": 2, "bits": 2, "frames": 0}, "frames of agent .* must be"),
        (perfect, {"heaps": 2, "bits": 2, "feed": "post-move"}, "feed applies only"),
        ("replay", {"heaps": 2, "bits": 2, "frames": 1}, "plain function"),
        (7, {"heaps": 2, "bits": 2}, "an agent is"),
    ],
)
def test_bad_input_is_named(agent, options, message):
    with pytest.raises(nimgym.InputError, match=message):
        nimgym.mastery(agent, **options)


def test_an_edited_module_is_read_again(squares):
    assert nimgym.mastery("optimal", boards=[[5]], rules=squares)["rules"] == "squares"
    squares.write_text(squares.read_text().replace("squares", "edited"))
    assert nimgym.mastery("optimal", boards=[[5]], rules=squares)["rules"] == "edited"


def test_a_result_prints_as_a_table_and_stores_as_data():
    result = nimgym.mastery(perfect, heaps=3, bits=3, frames=1, name="<b>", only="strong")
    assert repr(result).splitlines()[3].split()[:4] == ["strong", "proved", "100%", "448/448"]
    assert "&lt;b&gt; on 3 heaps" in result._repr_html_()
    assert json.loads(json.dumps(result)) == result
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_progress(capsys, monkeypatch):
    reports = []
    nimgym.mastery(perfect, heaps=3, bits=3, frames=1, progress=reports.append, only="strong")
    with progress_to(True) as line:
        line(reports[0])
        assert capsys.readouterr().err == ""
        monkeypatch.setattr("time.monotonic", lambda: float("inf"))
        line(reports[0])
    assert capsys.readouterr().err.startswith("perfect: exact search: ")


@pytest.mark.parametrize("score", [nimgym.mastery, nimgym.accuracy])
def test_the_limit_on_calls_is_never_passed(score):
    asked = []
    result = score(lambda history: asked.append(history) or perfect(history), heaps=8, bits=4, frames=1, max_calls=2000)
    assert 100 < len(asked) <= 2000
    assert result.get("strong", result)["method"] == "sampled"
    with pytest.raises(nimgym.InputError, match="max_calls must be"):
        score(perfect, heaps=2, bits=2, frames=1, max_calls=0)


def test_serve_speaks_the_line_protocol():
    noise = "print('log') or os.system('echo child; cat') or os.write(1, b'native') < 0"
    code = f"import os, nimgym; nimgym.serve(lambda h: {noise} or ((0, 0) if h[-1][0] else None), frames=2)"
    child = python("-c", code, stdin=-1, cwd=ROOT)
    lines = child.communicate('{"history": [[1]]}\n{"history": [[1, 1], [0, 1]]}\n{"history": [[2]]}\n')[0].splitlines()
    move = {"heap": 0, "to": 0}
    assert list(map(json.loads, lines)) == [{"protocol": 1, "name": "<lambda>", "frames": 2}, move, None, move]


def test_the_barrier_family():
    result = nimgym.mastery("replay", barrier=3, only=["weak"])
    assert (result["weak"]["verdict"], result["weak"]["total"]) == ("proved", "8")
