#!/usr/bin/env python3
"""Score a season with the corpora's own scorer, ranking by weights that were fitted without what is scored.

usage: season.py BRIEFD CORPORA WORK week|reader [ARGUMENT...]

WORK is that of a `fit.py` whose rank stage has run. Further arguments go to run_season.py.
"""

from __future__ import annotations

import json
import shlex
import subprocess
import sys
from pathlib import Path


def wrapper(briefd: Path, work: Path, left_out: str) -> str:
    """A script that stands for briefd, and chooses the weights by its arguments."""
    if left_out == "week":
        weeks = sorted((work / "season").glob("*-W*"))
        marks = {week.name: "--now " + json.loads((week / "week.json").read_text())["now"] for week in weeks}
    else:
        marks = {
            name: f"--briefing {name} " for name in json.loads((work / "season/readers.json").read_text())
        }
    lines = ["#!/bin/sh", 'case "$*" in']
    for name, mark in marks.items():
        weights = shlex.quote(str(work / "without" / f"{name}.json"))
        lines.append(f"*{shlex.quote(mark)}*) export BRIEFD_WEIGHTS={weights};;")
    return "\n".join([*lines, "esac", f'exec {shlex.quote(str(briefd))} "$@"', ""])


def main() -> None:
    if len(sys.argv) < 5 or sys.argv[4] not in ("week", "reader"):
        sys.exit(__doc__)
    briefd, corpora, work = (Path(argument).resolve() for argument in sys.argv[1:4])
    script = work / f"briefd-without-{sys.argv[4]}"
    script.write_text(wrapper(briefd, work, sys.argv[4]))
    script.chmod(0o755)
    scorer = [sys.executable, str(corpora / "run_season.py"), str(script), str(work / "season")]
    sys.exit(subprocess.run([*scorer, *sys.argv[5:]], check=False).returncode)


if __name__ == "__main__":
    main()
