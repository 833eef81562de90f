#!/usr/bin/env python3
"""Time `briefd ask` with no `[model]` over 100,000 items, beside a plain scan of the same table.

usage: search.py BRIEFD CORPORA
"""

from __future__ import annotations

import json
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

ITEMS = 100_000
QUESTIONS = ["Which open-weight model was released?", "芯片", "When does the merger close?", "融资金额是多少"]


def milliseconds(work: Callable[[], object]) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - started)

    return statistics.median(once() for _ in range(5))


def main() -> None:
    rows = (Path(sys.argv[2]) / "events/ai-2026-W05/items.jsonl").read_text().splitlines()
    real, chance = [json.loads(row) for row in rows], random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        # A source that is never contacted: `ask` reads only what was stored for it.
        Path(folder, "briefd.toml").write_text("[[source]]\nurl = 'http://127.0.0.1:9/feed'\n")
        briefd = [sys.argv[1], "--config", f"{folder}/briefd.toml", "--state-dir", folder]
        subprocess.run([*briefd, "collect"], capture_output=True, check=True)
        database = sqlite3.connect(f"{folder}/briefd.db")
        (source,) = database.execute("SELECT source FROM polls").fetchone()
        insert = "INSERT INTO items VALUES (NULL, ?, ?2, ?2, ?2, ?, '2026-01-01', NULL, NULL, 0, 0, 0, '[]', ?, '')"
        for number in range(ITEMS):
            title, text = chance.choice(real)["title"], chance.choice(real)["text"][:600]
            database.execute(insert, [source, f"https://a.example/{number}", title, text])
        database.commit()
        subprocess.run([*briefd, "ask", "index"], capture_output=True, check=False)
        for question in QUESTIONS:
            asked = milliseconds(partial(subprocess.run, [*briefd, "ask", question], capture_output=True))
            scan = "SELECT count(*) FROM items WHERE title || text LIKE ?"
            scanned = milliseconds(partial(database.execute, scan, [f"%{question}%"]))
            print(f"{question}: briefd ask {asked:.0f} ms; an unranked scan for the phrase {scanned:.0f} ms")


if __name__ == "__main__":
    main()
