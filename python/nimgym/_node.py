"""Finds Node.js and the engine's files."""

import functools
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from .errors import EngineError

_HERE = Path(__file__).resolve().parent
# A wheel carries the engine, and a checkout has it two folders up. Both have the same layout.
_ROOT = _HERE / "engine" if (_HERE / "engine").is_dir() else _HERE.parent.parent
_MANIFEST = json.loads((_ROOT / "package.json").read_text("utf-8"))

VERSION: str = _MANIFEST["version"]
_RANGES = [
    (sign, int(major), int(minor or 0))
    for sign, major, minor in re.findall(r"(\^|>=)(\d+)(?:\.(\d+))?", _MANIFEST["engines"]["node"])
]
_VERSIONS = ", ".join(f"{major}.{minor}" for _, major, minor in _RANGES)
_ADVICE = f"install Node.js ({_VERSIONS} or later) from https://nodejs.org, or with `conda install nodejs`"


def folder() -> str:
    """The working directory; empty if it has been deleted."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return ""


def node_command(part: str) -> list[str]:
    """Runs `bridge` or `cli`."""
    name = os.environ.get("NIMGYM_NODE", "node")
    node = shutil.which(name)
    if node is None:
        raise EngineError(f"nimgym needs Node.js, and found no program {name!r}: {_ADVICE}")
    _check_version(node)
    if not (main := _ROOT / "dist" / part / "main.js").exists():
        raise EngineError(f"the engine is not built: run `npm install` in {_ROOT}")
    return [node, str(main)]


def engine_command() -> list[str]:
    command = [*node_command("bridge"), str(os.getpid())]
    # The shell moves the pipes to descriptors 3 and 4, so users' code reads nothing and prints to standard error.
    return command if os.name == "nt" else ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", *command]


@functools.cache
def _check_version(node: str) -> None:
    said = subprocess.run([node, "--version"], stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout.strip()
    found = re.match(r"v(\d+)\.(\d+)", said)
    if not found:
        raise EngineError(f"{node} does not run as Node.js: {_ADVICE}")
    version = int(found[1]), int(found[2])
    if not any(version >= (major, minor) and (sign == ">=" or version[0] == major) for sign, major, minor in _RANGES):
        raise EngineError(f"nimgym does not run on Node.js {said} ({node}): {_ADVICE}")
