"""Fits the ranking to the season's picks, and scores it on weeks and readers that were left out."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass

import numpy as np

from .bench import Bench, Json, labels
from .logistic import Flags, Floats, Table

PENALTY = 3e-4
# A story that an editor would send counts this many times one that would merely do.
TOP_SHARE = 3.0


@dataclass
class Ranking:
    table: Table
    rows: list[Json]
    weeks: list[str]
    # For each week and reader, the labelled stories.
    picks: dict[tuple[str, str], list[Json]]
    # Those of the season itself. The others are model-labelled in bench/labels.
    own_readers: list[str]

    def of_reader(self, reader: str) -> Flags:
        return np.array([row["briefing"] == reader for row in self.rows])

    def of_week(self, week: str) -> Flags:
        flags: Flags = self.table.groups == week
        return flags

    def readers(self) -> list[str]:
        return list(dict.fromkeys(reader for _, reader in self.picks))

    def held_out(self, parts: list[Flags]) -> Floats:
        scores = np.zeros(len(self.rows))
        for rows in parts:
            scores[rows] = self.table.signals[rows] @ self.table.fit(PENALTY, ~rows)
        return scores

    def estimate(self, scores: Floats, readers: list[str]) -> str:
        """By score alone, with nothing told. `run_season.py` gives the real figures."""
        ranked: dict[tuple[str, str], list[Json]] = {place: [] for place in self.picks}
        for index in np.argsort(-scores):
            row = self.rows[index]
            ranked[row["week"], row["briefing"]].append(row)
        counts: Counter[str] = Counter()
        for (week, reader), picks in self.picks.items():
            if reader in readers:
                stories = ranked[week, reader]
                entries = [row for row in stories if row["can_take_a_place"]][:3]
                told = {row["pick"] for row in entries} - {None}
                tops = {number for number, pick in enumerate(picks) if pick["grade"] == 2}
                counts.update(places=min(3, len(picks)), good=len(told), tops=len(tops), top=len(told & tops))
                counts.update(shortlisted=len(tops & {row["pick"] for row in stories[:30]}))
        shares = {"good": "places", "top": "tops", "shortlisted": "tops"}
        return ", ".join(f"{name} {counts[name] / counts[whole]:.3f}" for name, whole in shares.items())


def pick_of(keys: list[str], picks: list[Json]) -> int | None:
    """As the season's scorer: the pick that holds the lead link, or else more than half of the links."""
    by_lead = [number for number, pick in enumerate(picks) if keys[0] in pick["keys"]]
    by_most = [n for n, pick in enumerate(picks) if 2 * sum(key in pick["keys"] for key in keys) > len(keys)]
    return next(iter(by_lead + by_most), None)


def ranking(bench: Bench, has_model: bool) -> Ranking:
    own = json.loads((bench.season / "readers.json").read_text())
    readers = own | labels("readers.json")
    sources = sorted(bench.season.glob("*-W*"))
    rows: list[Json] = []
    picks: dict[tuple[str, str], list[Json]] = {}
    for source in sources:
        for reader in readers:
            picks[source.name, reader] = []
        for story in json.loads((source / "stories.json").read_text())["stories"]:
            picks[source.name, story["reader"]].append(story | {"keys": set(map(bench.key, story["links"]))})
        for reader, stories in labels(f"picks/{source.name}.json").items():
            picks[source.name, reader] = [story | {"keys": set(story["lines"].split())} for story in stories]
        for row in bench.signals(bench.real_week(source, "weeks"), "rank", has_model, readers):
            stories = picks[source.name, row["briefing"]]
            pick = pick_of([bench.key(link) for link in row["links"]], stories)
            grade = 0 if pick is None else stories[pick]["grade"]
            rows.append(row | {"week": source.name, "pick": pick, "grade": grade})
    grades = np.array([row["grade"] for row in rows])
    # A reader with a wide interest has hundreds of stories, and would drown the others.
    sizes = Counter((row["week"], row["briefing"]) for row in rows)
    crowding = np.array([max(100, sizes[row["week"], row["briefing"]]) / 100 for row in rows])
    table = Table(
        names=rows[0]["names"],
        signals=np.array([row["signals"] for row in rows]),
        labels=(grades > 0).astype(np.float64),
        shares=np.where(grades == 2, TOP_SHARE, np.where(grades == 1, 1, 1 / crowding)),
        groups=np.array([row["week"] for row in rows]),
    )
    return Ranking(table, rows, [source.name for source in sources], picks, list(own))
