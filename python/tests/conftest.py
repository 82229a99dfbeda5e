import json
import os
import subprocess
import sys
from functools import reduce
from operator import xor
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
os.environ["OMP_NUM_THREADS"] = "1"


def need(package):
    """Skips the test where an optional package is missing, unless every test has to run."""
    return __import__(package) if os.environ.get("NIMGYM_ALL_TESTS") else pytest.importorskip(package)


def command(*arguments):
    """The JSON that the command line prints."""
    line = ["node", ROOT / "dist/cli/main.js", *arguments, "--json"]
    return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE, cwd=ROOT).stdout)


def python(*arguments, **options):
    """Starts another Python, which finds the package in the checkout."""
    env = {**os.environ, "PYTHONPATH": str(ROOT / "python"), **options.pop("env", {})}
    return subprocess.Popen([sys.executable, *arguments], env=env, text=True, stdout=subprocess.PIPE, **options)


def perfect(history):
    board = history[-1]
    total = reduce(xor, board)
    moves = [(heap, size ^ total) for heap, size in enumerate(board) if size ^ total < size]
    return (moves or [(heap, size - 1) for heap, size in enumerate(board) if size] or [None])[0]


def counts(result):
    return [f"{result[name]['passed']}/{result[name]['total']}" for name in ("strong", "weak", "restoration")]


def verdicts(result):
    return [result[name]["verdict"] for name in ("strong", "weak", "restoration")]


@pytest.fixture
def squares(tmp_path):
    """A rules module, under which a move takes a square number of stones."""
    path = tmp_path / "squares.mjs"
    path.write_text(
        "export default { name: 'squares', allows: (a, b) => Number.isInteger(Math.sqrt(a - b)) && b < a };"
    )
    return path
