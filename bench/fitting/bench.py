"""Runs briefd on labelled data, and reads the signals that it prints."""

from __future__ import annotations

import functools
import hashlib
import importlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Json = dict[str, Any]
LABELS = Path(__file__).parents[1] / "labels"
# The week that all but the ranking is fitted on. It is not part of the season.
OUTSIDE_WEEK = "2026-W05"
WRITTEN_ON = datetime(2026, 6, 12, 10, tzinfo=UTC)
WRITTEN_READ_ON = "2026-06-15T09:00:00Z"


def labels(name: str) -> Any:
    text = (LABELS / name).read_text()
    return [json.loads(line) for line in text.splitlines()] if name.endswith(".jsonl") else json.loads(text)


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


@dataclass
class Week:
    """Items that are in a state folder, with their vectors."""

    folder: Path
    sources: str
    now: str


class Bench:
    def __init__(self, briefd: Path, corpora: Path, work: Path) -> None:
        self.briefd, self.corpora, self.work = briefd.resolve(), corpora.resolve(), work.resolve()
        self.weights_file = self.work / "weights.json"
        self.work.mkdir(parents=True, exist_ok=True)
        sys.path.insert(0, str(self.corpora))
        self.scorer = importlib.import_module("run_season")
        self.season = self.work / "season"
        if not self.season.exists():
            shutil.unpack_archive(self.corpora / "season.tar.xz", self.work)

    @functools.cache  # noqa: B019
    def key(self, link: str) -> str:
        """How the label files name a link, as they may hold nothing of the corpora."""
        return hashlib.sha256(self.scorer.address(link).encode()).hexdigest()[:8]

    def run(self, week: Week, briefings: Json, has_model: bool, *arguments: str) -> str:
        tables = [f"[local_models]\nenabled = {toml(has_model)}"]
        for name, settings in briefings.items():
            tables += ["[[briefing]]", f"name = {toml(name)}"]
            tables += [f"{key} = {toml(value)}" for key, value in settings.items()]
        config = week.folder / "briefd.toml"
        config.write_text("\n".join([week.sources, *tables]))
        command: list[str | Path] = [
            self.briefd,
            "--config",
            config,
            "--state-dir",
            week.folder / "state",
            *arguments,
        ]
        environment = os.environ | {"BRIEFD_WEIGHTS": str(self.weights_file)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def signals(self, week: Week, stage: str, has_model: bool, briefings: Json | None = None) -> list[Json]:
        printed = self.run(week, briefings or {}, has_model, "inspect", "signals", stage, "--now", week.now)
        return [json.loads(line) for line in printed.splitlines()]

    def real_week(self, source: Path, name: str) -> Week:
        """Weeks of one name share a state, as they do in a season."""
        now = json.loads((source / "week.json").read_text())["now"]
        week = Week(self.work / name, self.scorer.config(source, {}), now)
        collected = week.folder / f"{source.name}.collected"
        if not collected.exists():
            shutil.copytree(
                source / "feeds", week.folder / "feeds", dirs_exist_ok=True, copy_function=shutil.copyfile
            )
            self.run(week, {}, False, "run", "--now", now)
            collected.touch()
        return week

    def outside_week(self) -> Week:
        return self.real_week(self.corpora / "weeks" / OUTSIDE_WEEK, "outside")

    def written_week(self, name: str, texts: list[tuple[str, str]], ages: Sequence[int] = ()) -> Week:
        """Titles and texts as one feed, each `ages` days old if that is given. A link ends in its text's number."""
        week = Week(
            self.work / name, '[fetch]\narticles = false\n[[source]]\npath = "feed.json"', WRITTEN_READ_ON
        )
        week.folder.mkdir(exist_ok=True)
        items = [
            {"id": str(number), "url": f"https://site{number}.example/{number}", "title": title}
            | {"content_text": text, "date_published": (WRITTEN_ON - timedelta(days=age)).isoformat()}
            for number, ((title, text), age) in enumerate(zip(texts, ages or [0] * len(texts), strict=True))
        ]
        feed = {"version": "https://jsonfeed.org/version/1.1", "title": name, "items": items}
        (week.folder / "feed.json").write_text(json.dumps(feed))
        self.run(week, {}, False, "run", "--now", week.now)
        return week


def number_of(row: Json) -> int:
    """Of a row from a written week."""
    return int(row["link"].rpartition("/")[2])
