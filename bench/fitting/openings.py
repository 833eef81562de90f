"""The sentences that the builtin editor's choice of an opening is fitted on."""

from __future__ import annotations

import hashlib
import json
import sqlite3

import numpy as np

from .bench import Bench, Json, labels
from .logistic import Table

PENALTY = 1e-3
# The later weeks are kept for reading the drafts.
WEEKS = 5


def key(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:8]


def measured(bench: Bench, stories: list[list[str]]) -> list[Json]:
    """A row for each sentence of the stories' reports, which are named by their keys."""
    weeks = [bench.real_week(source, "openings") for source in sorted(bench.season.glob("*-W*"))[:WEEKS]]
    stored = sqlite3.connect(weeks[0].folder / "state/briefd.db").execute(
        "SELECT link, title, text FROM items"
    )
    items = {bench.key(link): {"title": title, "text": text} for link, title, text in stored}
    reports = [
        items[name] | {"event": number, "id": {"story": number, "report": name}}
        for number, names in enumerate(stories)
        for name in names
    ]
    file = weeks[0].folder / "reports.jsonl"
    file.write_text("".join(json.dumps(report) + "\n" for report in reports))
    printed = bench.run(weeks[0], {}, False, "inspect", "openings", str(file))
    return [json.loads(line) for line in printed.split("\n") if line]


def table(bench: Bench) -> Table:
    """Each story weighs the same. A sentence that nobody read is left out."""
    stories = labels("openings.jsonl")
    rows, is_good = [], []
    for row in measured(bench, [story["reports"].split() for story in stories]):
        story = stories[row["id"]["story"]]
        if key(row["text"]) in f"{story['good']} {story['poor']}":
            rows.append(row)
            is_good.append(key(row["text"]) in story["good"])
    groups = np.array([row["id"]["story"] for row in rows])
    signals = np.array([[value for _, value in row["signals"]] for row in rows])
    names = [name for name, _ in rows[0]["signals"]]
    return Table(names, signals, np.array(is_good) * 1.0, 1 / np.bincount(groups)[groups], groups)


def report(sentences: Table) -> str:
    chances = sentences.held_out(PENALTY)
    stories = [sentences.groups == story for story in np.unique(sentences.groups)]
    chosen = [sentences.labels[rows][chances[rows].argmax()] for rows in stories]
    possible = [sentences.labels[rows].max() for rows in stories]
    return f"of {len(stories)} stories, {sum(possible):.0f} have a good opening; it is chosen in {sum(chosen):.0f}"
