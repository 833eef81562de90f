#!/usr/bin/env python3
"""Fit the weights by which `ask` scores a passage, and report on each folder of questions left out.

usage: fit_ask.py BRIEFD SEASON WORK [--kept DIR] [--weeks N] [--write]        (needs: pip install numpy)

Each question is a choice between its passages and "nothing answers", whose log-odds are 0. The floor
is then moved, by the weight of `base`, until SILENT_SHARE of the unanswerable questions are below it.
WORK keeps the state, and the trial's weights.json. --write ships them.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from fit import SHIPPED, WAYS, named, save
from fitting.logistic import Flags, Floats
from questions import Home, Json, answers, read_questions

FOLDERS = sorted((Path(__file__).parent / "labels/questions").iterdir())
# Holds the weights small, so that they carry over to other notices.
PENALTY = 0.15
SILENT_SHARE = 0.8
# A weight may only point the way that its signal's meaning does. Unlisted signals count for a passage.
AGAINST = {"is_own_title", "words_missing", "name_missing", "lacks_figure", "lacks_other_fact"}
EITHER_WAY = {"base", "is_news", "other_language", "meaning_of_title"}
REREAD = {"relevance", "relevance_alone"}
STEPS = 1500
STEP_SIZE = 0.05


@dataclass
class Question:
    row: Json
    folder: str
    # A row for each passage.
    signals: Floats
    is_right: Flags
    is_own: Flags

    def outcome(self, weights: Floats) -> str:
        """The owner's documents come before the rest. Later notices are not looked for here."""
        scores = self.signals @ weights
        for place in (self.is_own, ~self.is_own):
            if place.any() and scores[place].max() >= 0:
                return "right" if self.is_right[place][scores[place].argmax()] else "wrong"
        return "nothing_found"


def measured(home: Home, folder: Path, with_models: bool) -> list[Json]:
    """Searching the news is slow, so it is done for the questions about it and a third of the unanswerable."""
    rows = read_questions(folder)
    unanswerable = [row for row in rows if not row["expect"]]
    of_news = [row for row in rows if row["expect"] and not row["file"]] + unanswerable[::3]
    passages = []
    for with_news in (True, False):
        home.configure(folder / "notices", with_models, with_news)
        file = home.work / "questions.jsonl"
        file.write_text("".join(json.dumps(row) + "\n" for row in rows if (row in of_news) == with_news))
        dumped = home.run("inspect", "answers", str(file), "--now", home.now)
        passages += [json.loads(line) for line in dumped.split("\n") if line]
    return passages


def gather(measurements: dict[Path, list[Json]], is_reread: bool) -> tuple[list[str], list[Question]]:
    """Only the passages that the relevance model has read have its signals."""
    names: list[str] = []
    questions = []
    for folder in FOLDERS:
        passages = defaultdict(list)
        for passage in measurements[folder]:
            if not is_reread or REREAD <= set(passage["signals"]):
                passages[passage["id"]].append(passage)
                names = [name for name in passage["signals"] if is_reread or name not in REREAD]
        for row in read_questions(folder):
            if scored := passages[row["id"]]:
                signals = np.array([[passage["signals"][name] for name in names] for passage in scored])
                is_right = np.array([answers(row, passage["link"], passage["text"]) for passage in scored])
                is_own = np.array([passage["place"] == "own" for passage in scored])
                questions.append(Question(row, folder.name, signals, is_right, is_own))
    return names, questions


def fit(names: list[str], questions: list[Question]) -> Floats:
    """Maximises the chance of choosing any right passage, by Adam."""
    usable = [question for question in questions if question.is_right.any() or not question.row["expect"]]
    signals = np.concatenate([np.vstack([question.signals, np.zeros(len(names))]) for question in usable])
    is_right = np.concatenate([np.append(one.is_right, not one.row["expect"]) for one in usable])
    owner = np.concatenate([np.full(len(one.signals) + 1, number) for number, one in enumerate(usable)])
    signs = np.array([0 if name in EITHER_WAY else -1 if name in AGAINST else 1 for name in names])
    penalties = np.array([0 if name == "base" else PENALTY for name in names])
    weights, mean, spread = np.zeros((3, len(names)))
    for _ in range(STEPS):
        odds = np.exp(signals @ weights)
        chances = odds / np.bincount(owner, odds)[owner]
        wanted = odds * is_right / np.bincount(owner, odds * is_right)[owner]
        slope = (chances - wanted) @ signals + penalties * weights
        mean = 0.9 * mean + 0.1 * slope
        spread = 0.99 * spread + 0.01 * slope**2
        weights -= STEP_SIZE * mean / (np.sqrt(spread) + 1e-8)
        weights[weights * signs < 0] = 0
    best = [(question.signals @ weights).max() for question in usable if not question.row["expect"]]
    weights[names.index("base")] -= np.quantile(best, SILENT_SHARE)
    fitted: Floats = weights
    return fitted


def report(names: list[str], questions: list[Question]) -> str:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for folder in FOLDERS:
        weights = fit(names, [question for question in questions if question.folder != folder.name])
        for question in questions:
            if question.folder == folder.name:
                kind = (
                    "notices"
                    if question.row["file"]
                    else "news"
                    if question.row["expect"]
                    else "unanswerable"
                )
                counts[kind][question.outcome(weights)] += 1
    return json.dumps(counts, sort_keys=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("briefd", "season", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--kept", type=Path, help="a folder that run_season.py --keep left")
    parser.add_argument("--weeks", type=int, default=5, help="the news questions are about the first five")
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    home = Home(args.briefd, args.work, args.season, args.weeks, args.kept)
    weights = json.loads(SHIPPED.read_text())
    for way, with_models in WAYS.items():
        measurements = {folder: measured(home, folder, with_models) for folder in FOLDERS}
        for model in ["answers", "reread_answers"] if with_models else ["answers"]:
            names, questions = gather(measurements, model == "reread_answers")
            print(f"{model} {way}, each folder left out: {report(names, questions)}", flush=True)
            weights[model][way] = named(names, fit(names, questions))
    save(weights, SHIPPED if args.write else args.work / "weights.json")


if __name__ == "__main__":
    main()
