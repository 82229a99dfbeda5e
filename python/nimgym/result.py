"""Results, and the progress towards them."""

import contextlib
import html
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

Row = dict[str, Any]

_SCORES = ("strong", "weak", "restoration")
_APART = (*_SCORES, "training", "policy")
_COUNTS = ("passed", "total", "illegal", "unreadable", "winning", "lost")


class Result(dict[str, Any]):
    """The keys that the command prints with `--json`. It shows as a table; `dict(result)` shows the keys."""

    def __init__(self, keys: Mapping[str, Any] | Iterable[tuple[str, Any]] = (), text: str | None = None) -> None:
        super().__init__(keys)
        self._text = text

    def rows(self) -> list[Row]:
        """Flat records for `pandas.DataFrame`: one for each agent and mastery, or one in all for other scores."""
        if "byHeaps" in self:
            return [dict(row) for row in self["byHeaps"]]
        rows = []
        for result in self.get("agents", [self]):
            setting = _flat({key: value for key, value in result.items() if key not in _APART})
            scores = [(name, result[name]) for name in _SCORES if result.get(name)]
            for name, score in scores:
                rows.append({"agent": result["agent"], "mastery": name, **_flat(score), **setting})
            rows += [] if scores else [setting]
        return rows

    def __repr__(self) -> str:
        return self._text or super().__repr__()

    def _repr_html_(self) -> str:
        return "".join(map(_paragraph_html, repr(self).split("\n\n")))


def _flat(keys: Mapping[str, Any], prefix: str = "") -> Row:
    """Nested keys are joined by dots. Witnesses, curves and other lists fit no cell, and are left out."""
    row: Row = {}
    for key, value in keys.items():
        if key == "interval" or prefix.endswith("intervals."):
            name = prefix if key == "interval" else f"{prefix}{key}."
            row[f"{name}low"], row[f"{name}high"] = value or (None, None)
        elif key in ("family", "assumes"):
            row[prefix + key] = value["description"] if isinstance(value, Mapping) else "; ".join(value)
        elif key == "witness" or isinstance(value, list):
            continue
        elif isinstance(value, Mapping):
            row |= _flat(value, f"{prefix}{key}.")
        else:
            # pandas refuses a whole number that no float can hold, so such a count stays text.
            row[prefix + key] = int(value) if key in _COUNTS and isinstance(value, str) and len(value) < 300 else value
    return row


def _paragraph_html(text: str) -> str:
    """The notebook shows the printed cells, which never round a refuted score up to 100%."""
    head, *body = [re.split(" {2,}", html.escape(line)) for line in text.split("\n")]
    if len(head) < 2 or not body or any(len(row) > len(head) for row in body):
        return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>'
    lines = [
        "".join(f'<{tag} style="text-align: left; padding-right: 1em">{cell}</{tag}>' for cell in row)
        for tag, row in [("th", head), *(("td", row) for row in body)]
    ]
    return f"<table><thead><tr>{lines[0]}</tr></thead><tbody><tr>{'</tr><tr>'.join(lines[1:])}</tr></tbody></table>"


@contextlib.contextmanager
def progress_to(wanted: Any) -> Iterator[Callable[[Any], object] | None]:
    """What the option `progress` asks for: nothing, the user's function, or standard error.

    There it shows once a job has taken two seconds: as one line, redrawn, or as a log's plain lines.
    """
    redraws = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    due, width = time.monotonic() + 2, 0

    def show(progress: Mapping[str, Any]) -> None:
        nonlocal due, width
        if time.monotonic() < due:
            return
        line = f"{progress['task']}: {progress['done']:,}/{progress['total']:,} {progress.get('note', '')}".rstrip()
        due, width = time.monotonic() + (0.2 if redraws else 5), max(width, len(line))
        print(f"\r{line:{width}}" if redraws else f"{line}\n", end="", file=sys.stderr, flush=True)

    try:
        yield wanted if callable(wanted) else show if wanted else None
    finally:
        if redraws and width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
