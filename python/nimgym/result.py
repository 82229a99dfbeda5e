"""Results, and the progress towards them."""

from __future__ import annotations

import html
import sys
import time
from collections.abc import Iterable, Mapping
from typing import Any


class Result(dict[str, Any]):
    """The keys that the command prints with `--json`. It prints as a table; `dict(result)` shows the keys."""

    def __init__(self, keys: Mapping[str, Any] | Iterable[tuple[str, Any]] = (), text: str | None = None) -> None:
        super().__init__(keys)
        self._text = text

    def __repr__(self) -> str:
        return self._text or super().__repr__()

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(repr(self))}</pre>'


class ProgressLine:
    """Progress on standard error, once a job has taken two seconds: one line, redrawn, or a log's plain lines."""

    def __init__(self) -> None:
        self._redraws = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._due = time.monotonic() + 2
        self._width = 0

    def __call__(self, progress: Mapping[str, Any]) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (0.2 if self._redraws else 5)
        line = f"{progress['task']}: {progress['done']:,}/{progress['total']:,} {progress.get('note', '')}".rstrip()
        if self._redraws:
            self._width = max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr, flush=True)

    def __enter__(self) -> ProgressLine:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
