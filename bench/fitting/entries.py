"""The whole entries on which it is fitted whether a subscriber would forward one."""

from __future__ import annotations

import json

import numpy as np

from .bench import Bench, Json, labels
from .logistic import Table
from .openings import WEEKS, key

PENALTY = 1e-3
STORIES_TOLD = 16


def key_of(telling: Json) -> str:
    return key("\n".join([telling["headline"] or "", *telling["sentences"]]))


def measured(bench: Bench) -> list[Json]:
    """Drafts the first weeks for each labelled reader, and has the leading stories told in every way."""
    readers = json.loads((bench.season / "readers.json").read_text()) | labels("readers.json")
    readers = {name: readers[name] for name in labels("entries.json")["readers"]}
    for source in sorted(bench.season.glob("*-W*"))[:WEEKS]:
        week = bench.real_week(source, "entries")
        drafted = week.folder / f"{source.name}.drafted"
        for name in [] if drafted.exists() else readers:
            bench.run(week, readers, True, "run", "--briefing", name, "--now", week.now)
        drafted.touch()
    printed = bench.run(week, readers, False, "inspect", "entries", "--first", str(STORIES_TOLD))
    return [json.loads(line) for line in printed.split("\n") if line]


def table(bench: Bench) -> Table:
    """An entry that nobody read is left out. Entries are grouped by the week in which they first came up."""
    read = labels("entries.json")
    fit, unfit = set(read["fit"].split()), set(read["unfit"].split())
    found: dict[str, tuple[list[tuple[str, float]], str]] = {}
    for story in measured(bench):
        for telling in story["tellings"]:
            if key_of(telling) in fit | unfit:
                found.setdefault(key_of(telling), (telling["signals"], story["week"]))
    rows = list(found.values())
    return Table(
        [name for name, _ in rows[0][0]],
        np.array([[value for _, value in signals] for signals, _ in rows]),
        np.array([name in fit for name in found]) * 1.0,
        np.ones(len(rows)),
        np.array([week for _, week in rows]),
    )
