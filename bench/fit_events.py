#!/usr/bin/env python3
"""Fit the weights in src/select/similarity.rs to labelled events.

usage: fit_events.py BRIEFD ITEMS.jsonl...

Each file holds {id, title, text, event}. Every file weighs the same, whatever its size.
"""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
MEANING = 1
# Holds the weights small, so that they carry over to other weeks.
PENALTY = 1e-4


def labelled_pairs(briefd: str, items: Path) -> tuple[Floats, Floats]:
    event = {row["id"]: row["event"] for row in map(json.loads, items.read_text().splitlines())}
    printed = subprocess.check_output([briefd, "inspect", "events", "--signals", str(items)], text=True)
    pairs = [json.loads(line) for line in printed.splitlines()]
    same = [float(event[pair["a"]] == event[pair["b"]]) for pair in pairs]
    return np.array([pair["signals"] for pair in pairs]), np.array(same)


def logistic_fit(signals: Floats, same: Floats, share: Floats) -> Floats:
    weights = np.zeros(signals.shape[1])
    penalty = np.diag([0.0] + [PENALTY] * (len(weights) - 1))
    for _ in range(30):
        chance = 1 / (1 + np.exp(-signals @ weights))
        slope = signals.T @ (share * (chance - same)) + penalty @ weights
        curve = (signals.T * (share * chance * (1 - chance))) @ signals + penalty
        weights -= np.linalg.solve(curve, slope)
    return weights


def main() -> None:
    sets = [labelled_pairs(sys.argv[1], Path(name)) for name in sys.argv[2:]]
    signals = np.vstack([signals for signals, _ in sets])
    same = np.concatenate([same for _, same in sets])
    share = np.concatenate([np.full(len(same), 1 / len(same) / len(sets)) for _, same in sets])
    by_words = signals.copy()
    by_words[:, MEANING] = 0
    for name, table in (("WITH_MODEL", signals), ("BY_WORDS", by_words)):
        print(name, [round(float(weight), 2) for weight in logistic_fit(table, same, share)])


if __name__ == "__main__":
    main()
