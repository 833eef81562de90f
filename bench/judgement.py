#!/usr/bin/env python3
"""Score merging, claim checking and the picks of two real weeks, with the corpora's own scorers.

usage: judgement.py BRIEFD CORPORA [events] [traps] [edits] [claims] [weeks]
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

INSPECTED = {
    "events": ("events", ["events/ai-2026-W05/items.jsonl", "events/ecb-plus/items.jsonl"]),
    "traps": ("claims", ["claims/claim_traps.jsonl"]),
    "edits": ("claims", ["claims/claim_edits.jsonl"]),
    "claims": ("claims", ["claims/claims.jsonl"]),
}


def inspect_and_score(briefd: str, corpora: Path, stage: str, gold: str) -> None:
    print(f"== {gold}", flush=True)
    with tempfile.NamedTemporaryFile() as predictions:
        subprocess.run([briefd, "inspect", stage, corpora / gold], stdout=predictions, check=True)
        scorer = corpora / f"score_{stage}.py"
        subprocess.run([sys.executable, scorer, corpora / gold, predictions.name], check=True)


def main() -> None:
    briefd, folder, *parts = sys.argv[1:]
    corpora = Path(folder)
    for part in parts or [*INSPECTED, "weeks"]:
        if part == "weeks":
            for week in sorted((corpora / "weeks").glob("20*")):
                print(f"== {week.name}", flush=True)
                subprocess.run([sys.executable, corpora / "run_week.py", briefd, week], check=True)
        else:
            stage, files = INSPECTED[part]
            for gold in files:
                inspect_and_score(briefd, corpora, stage, gold)


if __name__ == "__main__":
    main()
