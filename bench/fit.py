#!/usr/bin/env python3
"""Fit the weights of src/fitted/weights.json, and report on data that was left out.

usage: fit.py BRIEFD CORPORA WORK [STAGE...] [--write]        (needs: pip install numpy)

The stages are kinds, events, stories, retellings, fit, examples and rank, each of which builds on
those before it; openings and then entries; claims; and notices. WORK keeps the vectors, so only the
first trial is slow, and the trial's weights, which briefd uses when BRIEFD_WEIGHTS names them. --write
ships them. The rank stage also leaves weights without each week and without each reader in
WORK/without, for bench/season.py.
"""

from __future__ import annotations

import argparse
import json
import shutil
from pathlib import Path

from fitting import claims, entries, notices, openings, ranking, tables
from fitting.bench import Bench, Json
from fitting.logistic import Floats, Table, summary

SHIPPED = Path(__file__).parents[1] / "src/fitted/weights.json"
# Each stage's tables, and its penalty.
STAGES = {
    "kinds": (tables.kinds, 2e-4),
    "events": (tables.events, 1e-4),
    "stories": (tables.stories, 5e-5),
    "retellings": (tables.retellings, 3e-4),
    "fit": (tables.fit, 3e-6),
    "examples": (tables.examples, 1e-6),
}
WAYS = {"with_model": True, "by_words": False}


def named(names: list[str], weights: Floats) -> Json:
    return {name: round(float(weight), 3) + 0.0 for name, weight in zip(names, weights, strict=True)}


def save(weights: Json, file: Path) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(weights, indent=1) + "\n")


def fit_ranking(bench: Bench, weights: Json, way: str) -> None:
    season = ranking.ranking(bench, WAYS[way])
    weeks = {week: season.of_week(week) for week in season.weeks}
    readers = {reader: season.of_reader(reader) for reader in season.readers()}
    others = [reader for reader in readers if reader not in season.own_readers]
    for what, parts in (("week", weeks), ("reader", readers)):
        scores = season.held_out(list(parts.values()))
        print(f"rank {way}, each {what} left out: {season.estimate(scores, season.own_readers)}")
        print(f"    for {len(others)} further readers: {season.estimate(scores, others)}")
    fitted = weights.setdefault("rank", {way: {} for way in WAYS})
    if WAYS[way]:
        gather, penalty = STAGES["retellings"]
        retells = gather(bench, True)["retells"]
        for name, rows in (weeks | readers).items():
            fitted[way] = named(season.table.names, season.table.fit(ranking.PENALTY, ~rows))
            without = {way: named(retells.names, retells.fit(penalty, retells.groups != name))}
            save(weights | {"retells": weights["retells"] | without}, bench.work / "without" / f"{name}.json")
    fitted[way] = named(season.table.names, season.table.fit(ranking.PENALTY))


def fit_claims(bench: Bench, weights: Json, way: str) -> None:
    checked = claims.Claims(bench, WAYS[way])
    print(f"support {way}\n{checked.report()}", flush=True)
    fitted = weights.setdefault("support", {way: {} for way in WAYS})
    fitted[way] = named(checked.table.names, checked.table.fit(claims.PENALTY))


def by_words_alone(table: Table, penalty: float) -> Json:
    return {"with_model": {}, "by_words": named(table.names, table.fit(penalty))}


def fit_openings(bench: Bench, weights: Json) -> None:
    sentences = openings.table(bench)
    print(f"opening, each story left out: {openings.report(sentences)}", flush=True)
    weights["opening"] = by_words_alone(sentences, openings.PENALTY)


def fit_entries(bench: Bench, weights: Json) -> None:
    told = entries.table(bench)
    print(
        f"entry, {len(told.labels)} read, each week left out: {summary(told, told.held_out(entries.PENALTY))}"
    )
    weights["entry"] = by_words_alone(told, entries.PENALTY)


def fit_notices(bench: Bench, weights: Json) -> None:
    written = notices.Notices(bench)
    print(f"amends, each set left out: {written.report()}", flush=True)
    weights["amends"] = by_words_alone(written.table, notices.PENALTY)


# No model reads these texts, so each has one set of weights.
WORD_STAGES = {"openings": fit_openings, "entries": fit_entries, "notices": fit_notices}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("briefd", "corpora", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("stages", nargs="*", default=[*STAGES, "rank", "claims", *WORD_STAGES])
    parser.add_argument("--way", choices=WAYS, help="fit only these weights")
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    bench = Bench(args.briefd, args.corpora, args.work)
    if not bench.weights_file.exists():
        shutil.copyfile(SHIPPED, bench.weights_file)
    weights = json.loads(bench.weights_file.read_text())
    for stage in args.stages:
        if stage in WORD_STAGES:
            WORD_STAGES[stage](bench, weights)
            save(weights, bench.weights_file)
            continue
        for way in [args.way] if args.way else WAYS:
            if stage == "rank":
                fit_ranking(bench, weights, way)
                continue
            if stage == "claims":
                fit_claims(bench, weights, way)
                continue
            gather, penalty = STAGES[stage]
            for model, table in gather(bench, WAYS[way]).items():
                print(f"{model} {way}, left out: {summary(table, table.held_out(penalty))}", flush=True)
                fitted = weights.setdefault(model, {way: {} for way in WAYS})
                fitted[way] = named(table.names, table.fit(penalty))
        save(weights, bench.weights_file)
    if args.write:
        save(weights, SHIPPED)


if __name__ == "__main__":
    main()
