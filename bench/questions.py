#!/usr/bin/env python3
"""Ask briefd questions about a folder of notices, with a season of news stored beside it.

usage: questions.py BRIEFD FOLDER SEASON [--kept DIR] [--weeks N] [--words-only] [--show]

FOLDER holds notices/*.md and questions.jsonl, with rows {id, question, file, expect}. `file` is the
notice that answers and `expect` a piece of its answering sentence; both are null where nothing
answers. A question about the news has no `file`, and a list of pieces, any of which will do.
A first answer is right when the first quote comes from that file and holds that piece.

The weeks are collected, and no draft is made. With --kept, the state of `run_season.py --keep` is
copied first, so its sent issues are searched too. The last line is the score.
"""

from __future__ import annotations

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote

Json = dict[str, Any]

# After the notices, which are dated February or March 2026.
EARLIEST_NOW = "2026-04-01T08:00:00+08:00"
NEEDS_INPUT = 4


class Home:
    """A config and a state in `work`, with the season's weeks collected."""

    def __init__(self, briefd: Path, work: Path, season: Path, weeks: int | None, kept: Path | None) -> None:
        self.work = work.resolve()
        self.command = [
            str(briefd),
            "--config",
            f"{self.work}/briefd.toml",
            "--state-dir",
            f"{self.work}/state",
        ]
        if kept:
            weeks = weeks or len({run.name.split(".")[0] for run in kept.glob("*-W*.json")})
        chosen = sorted(season.glob("*-W*"))[:weeks]
        self.now = max(EARLIEST_NOW, json.loads((chosen[-1] / "week.json").read_text())["now"])
        if (self.work / "state").exists():
            return
        if kept:
            shutil.copytree(kept / "state", self.work / "state")
        # A source is known by its path, so a kept state's items have to be collected again from here.
        for week in chosen:
            shutil.copytree(
                week / "feeds", self.work / "feeds", dirs_exist_ok=True, copy_function=shutil.copyfile
            )
            self.configure(None, with_models=False)
            self.run("collect")

    def configure(self, notices: Path | None, with_models: bool, with_news: bool = True) -> None:
        lines = ['timezone = "Asia/Shanghai"', "[fetch]", "articles = false"]
        lines += ["[local_models]", f"enabled = {json.dumps(with_models)}"]
        if notices:
            lines += ["[ask]", f"folders = [{json.dumps(str(notices.resolve()), ensure_ascii=False)}]"]
        feeds = sorted((self.work / "feeds").iterdir())
        if not feeds:
            sys.exit("the season has no feeds")
        if not with_news:
            # A config with no source would stand for the starter feeds.
            (self.work / "nothing").mkdir(exist_ok=True)
            feeds, lines = [], [*lines, "[[source]]", 'path = "nothing"']
        for feed in feeds:
            lines += ["[[source]]", f'name = "{feed.stem}"', f'path = "feeds/{feed.name}"']
        (self.work / "briefd.toml").write_text("\n".join(lines) + "\n")

    def run(self, *arguments: str) -> str:
        done = subprocess.run([*self.command, *arguments], capture_output=True, text=True, check=False)
        if done.returncode not in (0, NEEDS_INPUT):
            sys.exit(f"briefd exited with {done.returncode}: {done.stderr[-300:]}")
        return done.stdout


def read_questions(folder: Path) -> list[Json]:
    return [
        json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines() if line.strip()
    ]


def is_from_file(row: Json, link: str) -> bool:
    return bool(row["file"]) and unquote(link).endswith("/" + Path(row["file"]).name)


def answers(row: Json, link: str, quote: str) -> bool:
    """Whether a passage is the answer that the row expects."""
    if row["expect"] is None or (row["file"] and not is_from_file(row, link)):
        return False
    pieces = [row["expect"]] if isinstance(row["expect"], str) else row["expect"]
    return any(" ".join(piece.split()) in " ".join(quote.split()) for piece in pieces)


def verdict(row: Json, answer: Json) -> str:
    evidence = answer["evidence"]
    if not evidence:
        return "nothing_found"
    right = [answers(row, quoted["link"], quoted["quote"]) for quoted in evidence]
    if right[0]:
        return "right"
    if any(right):
        return "right_further_down"
    return "right_file_only" if is_from_file(row, evidence[0]["link"]) else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("briefd", "folder", "season"):
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--kept", type=Path, help="a folder that run_season.py --keep left; it is not changed"
    )
    parser.add_argument("--work", type=Path, help="keep the state here, and start from it the next time")
    parser.add_argument("--weeks", type=int, help="only the first N; by default all, or those of --kept")
    parser.add_argument("--words-only", action="store_true", help="without the local models")
    parser.add_argument("--show", action="store_true", help="print each question that went wrong")
    args = parser.parse_args()
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in ("notices", "news", "unanswerable")}
    seconds = []
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(args.briefd, args.work or Path(scratch), args.season, args.weeks, args.kept)
        home.configure(args.folder / "notices", not args.words_only)
        for row in read_questions(args.folder):
            started = time.perf_counter()
            answer = json.loads(home.run("ask", "--json", "--now", home.now, "--", row["question"]))
            seconds.append(time.perf_counter() - started)
            kind = "notices" if row["file"] else "news" if row["expect"] else "unanswerable"
            result = verdict(row, answer)
            counts[kind][result] += 1
            if args.show and result != ("nothing_found" if kind == "unanswerable" else "right"):
                print(
                    f"{row['id']} {kind} {result}: {row['question']}\n    {answer['answer'][:200]!r}",
                    flush=True,
                )
    for kind, count in counts.items():
        print(kind, json.dumps(dict(count.most_common())))
    print(f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")
    answerable, unanswerable = counts["notices"] + counts["news"], counts["unanswerable"]
    print(
        f"first answer right: {answerable['right']} of {answerable.total()}; "
        f"nothing found: {unanswerable['nothing_found']} of {unanswerable.total()} unanswerable"
    )


if __name__ == "__main__":
    main()
