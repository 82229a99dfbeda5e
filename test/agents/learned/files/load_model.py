"""Plays a recurrent model from what docs/formats.md says. Usage: load_model.py BOARDS MODEL...; prints the moves."""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

Tensors = dict[str, Any]


def load(path: str) -> tuple[dict[str, Any], Tensors]:
    raw = Path(path).read_bytes()
    start = 8 + int.from_bytes(raw[:8], "little")
    header = json.loads(raw[8:start])
    metadata = header.pop("__metadata__")

    def compact(value: object) -> bytes:
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()

    texts = sorted(item for item in metadata.items() if item[0] not in ("format", "version", "sha256"))
    checksum, tensors = hashlib.sha256(compact(texts)), {}
    for name, entry in sorted(header.items()):
        data = raw[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]]
        checksum.update(compact([name, entry["shape"]]) + data)
        tensors[name] = np.frombuffer(data, {"F32": "<f4", "I32": "<i4"}[entry["dtype"]]).reshape(entry["shape"])
    if checksum.hexdigest() != metadata["sha256"]:
        raise ValueError("the checksum does not match")
    return json.loads(metadata["config"]), tensors


def sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def switch(h: Any, logits: Any) -> Any:
    odds = np.exp(2 * logits.reshape(4, -1))
    keep, flip, one, reset = odds / odds.sum(0)
    return (keep - flip) * h + one - reset


def step(cell: str, tensors: Tensors, h: Any, x: Any) -> Any:
    w = {name.removeprefix("cell."): values for name, values in tensors.items()}
    if "gate" in w:
        g = np.maximum(x @ w["hidden"] + w["hiddenBias"], 0) @ w["gate"] + w["gateBias"]
        if cell != "switch2":
            return h * np.tanh(3 * g) if cell == "product" else switch(h, g)
        lower, upper = np.split(h, [len(w["upperState"])])
        hidden = np.maximum(x @ w["upperRow"] + w["upperRowBias"] + lower @ w["upperState"], 0)
        return np.concatenate([switch(lower, g), switch(upper, hidden @ w["upperGate"] + w["upperGateBias"])])
    units = len(w["stateWeight"])
    a = (x @ w["inputWeight"] + w["inputBias"]).reshape(-1, units)
    b = (h[:units] @ w["stateWeight"] + w["stateBias"]).reshape(-1, units)
    if cell == "gru":
        reset, update = sigmoid(a[:2] + b[:2])
        return (1 - update) * np.tanh(a[2] + reset * b[2]) + update * h
    if cell == "lstm":
        i, f, g, o = a + b
        c = sigmoid(f) * h[units:] + sigmoid(i) * np.tanh(g)
        return np.concatenate([sigmoid(o) * np.tanh(c), c])
    return np.tanh(a[0] + b[0])


def move(config: dict[str, Any], w: Tensors, board: list[int]) -> dict[str, int]:
    if "machine.step" in w:
        state = 0
        for row in board:
            state = w["machine.step"][state, row]
        bidders = [heap for heap, row in enumerate(board) if w["machine.to"][state, row] >= 0]
        heap = max(bidders, key=lambda heap: w["machine.score"][state, board[heap]])
        return {"heap": heap, "to": int(w["machine.to"][state, board[heap]])}
    cell, bits, units, streams = config["cell"], config["bits"], config["units"], config["readout"] == "stream"
    rows = [np.array([2 * (row >> bit & 1) - 1 for bit in range(bits)] + [1, 0]) for row in board]
    h = np.full(2 * units if cell == "lstm" else units, -1.0 if "cell.gate" in w else 0.0)
    for x in rows + [np.array([0] * bits + [0, 1])] * streams:
        h = step(cell, w, h, x)
    logits = []
    for x in rows:
        h = step(cell, w, h, x) if streams else h
        hidden = np.maximum(h[:units] @ w["bid.state"] + x @ w["bid.row"] + w["bid.rowBias"], 0)
        logits.append(hidden @ w["bid.out"] + w["bid.outBias"])
    heap, to = divmod(int(np.argmax(logits)), 2**bits)
    return {"heap": heap, "to": to}


print(json.dumps([[move(*model, board) for board in json.loads(sys.argv[1])] for model in map(load, sys.argv[2:])]))
