#!/usr/bin/env python3
"""Score `briefd inspect feed` and `inspect page` on the corpora's feeds, dates and article texts.

usage: web.py BRIEFD CORPORA [SET...] [--misses]
"""

from __future__ import annotations

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

SETS = ["feeds", "dates", "dates-zh", "dates-news", "extraction"]


def unpack(folder: Path, scratch: str) -> list[str]:
    for archive in folder.glob("*.tar.xz"):
        with tarfile.open(archive) as packed:
            packed.extractall(scratch)
    return sorted(str(file) for file in Path(scratch).glob("*/*"))


def score(briefd: str, corpora: Path, name: str, flags: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        files = unpack(corpora / name, scratch)
        kind = "feed" if name == "feeds" else "page"
        printed = subprocess.check_output([briefd, "inspect", kind, *files], text=True)
        print(f"== {name}: {len(files)} files", flush=True)
        rows = [json.loads(line) for line in printed.split("\n") if line]
        for row in rows:
            row["id"] = Path(row["id"]).name if kind == "feed" else Path(row["id"]).stem
        predictions = Path(scratch) / "predictions.jsonl"
        predictions.write_text("".join(json.dumps(row) + "\n" for row in rows))
        scorer = [sys.executable, str(corpora / "score_web.py"), str(corpora / name / "gold.jsonl")]
        subprocess.run([*scorer, str(predictions), *flags], check=True)


def main() -> None:
    briefd, corpora, *rest = sys.argv[1:]
    flags = [word for word in rest if word.startswith("--")]
    for name in [word for word in rest if word not in flags] or SETS:
        score(briefd, Path(corpora), name, flags)


if __name__ == "__main__":
    main()
