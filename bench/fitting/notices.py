"""The pairs of values on which it is fitted whether a later notice replaces a fact."""

from __future__ import annotations

import json
from collections import Counter

import numpy as np

from .bench import LABELS, Bench, Json, Week, labels
from .logistic import Table

PENALTY = 5e-4
# As in src/text/amendments/pairing.rs.
LEAST_CHANCE = 0.55
LEAST_CHANCE_IF_ANNOUNCED = 0.35
# A notice is also held against the later notices this many lines on, which are on other matters.
STRANGERS = (1, 7)


def pairs_of_notices() -> list[Json]:
    pairs = []
    for file in sorted((LABELS / "notices").iterdir()):
        written = [row | {"set": file.stem} for row in labels(f"notices/{file.name}")]
        pairs += [row | {"kind": "changes" if row["replaced"] else "others"} for row in written]
        for language in ("en", "zh"):
            own = [row for row in written if row["lang"] == language]
            for step in STRANGERS:
                for first, later in zip(own, own[step:] + own[:step], strict=True):
                    other = {key: later[key] for key in ("later_title", "later")}
                    pairs.append(first | other | {"replaced": None, "kind": "strangers"})
    return [pair | {"id": number} for number, pair in enumerate(pairs)]


def is_replaced(values: Json, replaced: Json | None) -> bool:
    def overlap(one: str, other: str) -> bool:
        one, other = ("".join(text.lower().split()) for text in (one, other))
        return one in other or other in one

    changes = [replaced, *replaced.get("also", [])] if replaced else []
    return any(overlap(values["old"], one["old"]) and overlap(values["new"], one["new"]) for one in changes)


class Notices:
    def __init__(self, bench: Bench) -> None:
        self.pairs = pairs_of_notices()
        home = Week(bench.work / "notices", '[[source]]\npath = "."', "")
        home.folder.mkdir(exist_ok=True)
        file = home.folder / "pairs.jsonl"
        file.write_text("".join(json.dumps(pair) + "\n" for pair in self.pairs))
        printed = bench.run(home, {}, False, "inspect", "notices", str(file))
        rows = [json.loads(line) for line in printed.split("\n") if line]
        self.owners = np.array([row["id"] for row in rows])
        self.table = Table(
            [name for name, _ in rows[0]["signals"]],
            np.array([[value for _, value in row["signals"]] for row in rows]),
            np.array([is_replaced(row, self.pairs[row["id"]]["replaced"]) for row in rows]) * 1.0,
            np.ones(len(rows)),
            np.array([self.pairs[row["id"]]["set"] for row in rows]),
        )

    def report(self) -> str:
        """By each pair of notices' likeliest values."""
        chances = self.table.held_out(PENALTY, folds=len(set(self.table.groups)))
        is_announced = self.table.signals[:, self.table.names.index("announced")]
        least = np.where(is_announced, LEAST_CHANCE_IF_ANNOUNCED, LEAST_CHANCE)
        struck: Counter[str] = Counter()
        for owner in np.unique(self.owners[chances >= least]):
            rows = self.owners == owner
            is_right = self.table.labels[rows][chances[rows].argmax()]
            struck["right" if is_right else self.pairs[owner]["kind"]] += 1
        kinds = Counter(pair["kind"] for pair in self.pairs)
        wrong = ", ".join(f"{struck[kind]} of {count} {kind}" for kind, count in sorted(kinds.items()))
        return f"the right fact is struck in {struck['right']} of {kinds['changes']} changes; a wrong one in {wrong}"
