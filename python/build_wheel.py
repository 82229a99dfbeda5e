"""Builds the wheel with the standard library alone, once `npm run build` has compiled the engine.

`npm run build:python` runs this file, and `pip install ./python` calls `build_wheel`.
"""

from __future__ import annotations

import base64
import hashlib
import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent

METADATA = """\
Metadata-Version: 2.1
Name: {name}
Version: {version}
Summary: {description}
License: {license}
Classifier: Typing :: Typed
Requires-Python: >=3.10
Requires-Dist: gymnasium>=1.1
Requires-Dist: numpy>=1.23
Requires-External: node
Description-Content-Type: text/markdown

"""
WHEEL = "Wheel-Version: 1.0\nGenerator: nimgym\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def files_under(folder: Path, prefix: str) -> dict[str, bytes]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {f"{prefix}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """The hook of PEP 517. Returns the wheel's file name."""
    if not (ROOT / "dist/bridge/main.js").exists():
        raise SystemExit(f"the engine is not built: run `npm install` in {ROOT}")
    manifest = json.loads((ROOT / "package.json").read_text("utf-8"))
    stem = "{name}-{version}".format(**manifest)
    files = files_under(HERE / "nimgym", "nimgym")
    with tempfile.TemporaryDirectory() as engine:
        subprocess.run(["node", ROOT / "scripts/bundle-engine.js", engine], check=True)
        files.update(files_under(Path(engine), "nimgym/engine"))
    info = f"{stem}.dist-info"
    files[f"{info}/METADATA"] = METADATA.format(**manifest).encode() + (ROOT / "docs/python.md").read_bytes()
    files[f"{info}/WHEEL"] = WHEEL.encode()
    files[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    record = "".join(record_line(name, data) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = Path(wheel_directory, f"{stem}-py3-none-any.whl")
    wheel.parent.mkdir(parents=True, exist_ok=True)
    partial = wheel.with_suffix(".part")
    with zipfile.ZipFile(partial, "w") as archive:
        for name, data in files.items():
            # With no dates in it, the same source gives the same wheel.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    partial.replace(wheel)
    return wheel.name


if __name__ == "__main__":
    folder = sys.argv[1] if len(sys.argv) > 1 else str(HERE / "dist")
    print(Path(folder, build_wheel(folder)))
