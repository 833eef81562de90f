"""Joins signals to labels, for every model but the ranking. Only the retellings are from the season."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator

import numpy as np

from .bench import OUTSIDE_WEEK, Bench, Json, Week, labels, number_of
from .logistic import Table

# A row of signals, its label, its share and its group.
Labelled = tuple[Json, float, float, str]
EVENT_SETS = ["ai-2026-W05", "ecb-plus"]
# Written cases are few, but they are the only ones on most topics, and their misses are hard ones.
WRITTEN_SHARE = 3.0
# The real week has hardly any interests of these kinds.
HARD_KINDS = ("narrow", "everyday", "sense")
# Another interest's case is an ordinary miss. It counts little, as it may fit by chance.
OTHERS_CASE_SHARE = 0.1


def table(labelled: list[Labelled], printed: list[Json], model: str | None = None) -> Table:
    names = next(row["names"] for row in printed if "names" in row and row.get("model") == model)
    rows, *columns = zip(*labelled, strict=True)
    label, share, group = map(np.array, columns)
    return Table(names, np.array([row["signals"] for row in rows]), label * 1.0, share * 1.0, group)


def of_model(rows: list[Json], model: str) -> list[Json]:
    return [row for row in rows if row["model"] == model]


def kinds(bench: Bench, has_model: bool) -> dict[str, Table]:
    cases = labels("kinds.jsonl") + labels("harms.jsonl")
    week = bench.written_week("kinds", [(case["title"], case["text"]) for case in cases])
    written, real = (bench.signals(one, "kinds", has_model) for one in (week, bench.outside_week()))
    marked = {kind: set(keys.split()) for kind, keys in labels("week/kinds.json").items()}
    tables = {}
    for kind in ("roundup", "preview", "harm"):
        labelled: list[Labelled] = []
        for row in of_model(written, kind):
            case = cases[number_of(row)]
            if ("harm" in case) == (kind == "harm"):
                labelled.append(
                    (row, case.get("harm") or case.get("kind") == kind, WRITTEN_SHARE, row["link"])
                )
        for row in of_model(real, kind):
            if kind in marked and row["in_window"]:
                labelled.append((row, bench.key(row["link"]) in marked[kind], 1, row["link"]))
        tables[kind] = table(labelled, written, kind)
    return tables


def events(bench: Bench, has_model: bool) -> dict[str, Table]:
    """Each set weighs the same, whatever its size."""
    labelled: list[Labelled] = []
    for name in EVENT_SETS:
        file = bench.corpora / "events" / name / "items.jsonl"
        event = {row["id"]: row["event"] for row in map(json.loads, file.read_text().splitlines())}
        printed = bench.run(bench.outside_week(), {}, has_model, "inspect", "events", "--signals", str(file))
        rows = [json.loads(line) for line in printed.splitlines()]
        labelled += [
            (row, event[row["a"]] == event[row["b"]], 1 / len(rows), event[row["a"]]) for row in rows
        ]
    return {"same_event": table(labelled, rows)}


def stories(bench: Bench, has_model: bool) -> dict[str, Table]:
    story_of = {
        key: str(number)
        for number, story in enumerate(labels("week/stories.json")["stories"])
        for event in story["events"]
        for key in event.split()
    }
    rows = bench.signals(bench.outside_week(), "stories", has_model)
    labelled: list[Labelled] = []
    for row in rows:
        if row["in_window"]:
            a, b = (Counter(story_of.get(bench.key(link), link) for link in row[side]) for side in "ab")
            story = a.most_common(1)[0][0]
            labelled.append((row, story == b.most_common(1)[0][0], 1, story))
    return {"same_story": table(labelled, rows, "same_story")}


def retellings(bench: Bench, has_model: bool) -> dict[str, Table]:
    """A week holds few, so all weeks are used. A row's group is its week."""
    marked = labels("retellings.json")
    weeks = {source.name: bench.real_week(source, "weeks") for source in sorted(bench.season.glob("*-W*"))}
    printed: list[Json] = []
    labelled: list[Labelled] = []
    for name, week in (weeks | {OUTSIDE_WEEK: bench.outside_week()}).items():
        rows = bench.signals(week, "retellings", has_model)
        printed += rows
        for kind, keys in marked[name].items():
            labelled += [(row, kind == "retold", 1, name) for row in rows if bench.key(row["link"]) in keys]
    # Real weeks seldom retell a thing weeks later, but when one does, it must be seen.
    cases = labels("retellings.jsonl")
    texts = [tuple(case[side]) for case in cases for side in ("old", "later")]
    week = bench.written_week("retellings", texts, [age for case in cases for age in (case["days"], 0)])
    for row in bench.signals(week, "retellings", has_model):
        case = number_of(row) // 2
        if [number_of({"link": link}) for link in row["known"]] == [2 * case]:
            labelled.append((row, cases[case]["retold"], WRITTEN_SHARE, f"written {case}"))
    return {"retells": table(labelled, printed, "retells")}


def week_interests() -> Json:
    judged: Json = {}
    for part in "abc":
        judged |= labels(f"week/interests-{part}.json")
    return {name: {kind: set(keys.split()) for kind, keys in lists.items()} for name, lists in judged.items()}


def judged_rows(bench: Bench, rows: list[Json]) -> Iterator[Labelled]:
    """Rows of the outside week. An interest with many items counts for little more than one with few."""
    judged = week_interests()
    for row in rows:
        name = row["briefing"].partition("#")[0]
        lists, key = judged[name], bench.key(row["link"])
        if key not in lists["unsure"] and key in lists.get("among", [key]):
            yield row, key in lists["on"], min(1, (25 / max(1, len(lists["on"]))) ** 0.5), name


def written_interests(bench: Bench) -> tuple[Week, list[Json], list[tuple[Json, bool]]]:
    """The week, the cases, and for each item its case and whether it fits."""
    cases = [case for part in "abc" for case in labels(f"interests-{part}.jsonl")]
    items = [(case, side, text) for case in cases for side in ("fits", "misses") for text in case[side]]
    week = bench.written_week("interests", [tuple(text) for _, _, text in items])
    return week, cases, [(case, side == "fits") for case, side, _ in items]


def written_rows(rows: list[Json], items: list[tuple[Json, bool]]) -> Iterator[Labelled]:
    for row in rows:
        case, fits = items[number_of(row)]
        if case["interest"] != row["briefing"]:
            yield row, False, OTHERS_CASE_SHARE, row["briefing"]
        else:
            yield row, fits, WRITTEN_SHARE * (2 if case["kind"] in HARD_KINDS else 1), row["briefing"]


def fit(bench: Bench, has_model: bool) -> dict[str, Table]:
    """An item has a row for each reading of the interest. The row that counts is the one that fits best."""
    week, cases, items = written_interests(bench)
    asked = {case["interest"]: {"interests": [case["interest"]]} for case in cases}
    written = bench.signals(week, "fit", has_model, asked)
    asked = {name: {"interests": [name]} for name in week_interests()}
    real = bench.signals(bench.outside_week(), "fit", has_model, asked)
    labelled = [*written_rows(written, items), *judged_rows(bench, real)]
    whole = table(labelled, real, "fit")
    pair = np.unique([row["briefing"] + row["link"] for row, *_ in labelled], return_inverse=True)[1]
    best = np.unique(pair, return_index=True)[1]
    for _ in range(3):
        weights = whole.rows(best).fit(1e-6)
        order = np.lexsort((-(whole.signals @ weights), pair))
        best = order[np.unique(pair[order], return_index=True)[1]]
    return {"fit": whole.rows(best)}


def examples(bench: Bench, has_model: bool) -> dict[str, Table]:
    """Each interest is tried with one, three and ten written examples."""
    asked = {
        f"{name}#{start}-{end}": {"interests": [{"name": name, "examples": headlines[start:end]}]}
        for name, headlines in labels("week/examples.json").items()
        for start, end in ((0, 1), (1, 2), (2, 5), (0, 10))
    }
    rows = bench.signals(bench.outside_week(), "fit", has_model, asked)
    with_examples = list(judged_rows(bench, of_model(rows, "fit_by_examples")))
    # Two stories are alike when they share a topic, not a mere field or company.
    too_wide = labels("week/wide.json")
    alike = [one for one in judged_rows(bench, of_model(rows, "alike")) if one[3] not in too_wide]
    return {
        "fit_by_examples": table(with_examples, rows, "fit_by_examples"),
        "alike": table(alike, rows, "alike"),
    }
