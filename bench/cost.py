#!/usr/bin/env python3
"""Time and peak memory of a real week, beside PyTorch embedding the same items.

Each run is also held to the promises that run_week.py checks, and its picks are counted.

usage: cost.py BRIEFD CORPORA        (needs: pip install torch transformers)
"""

from __future__ import annotations

import importlib
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from typing import Any

MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
TIMES = 10


def measure(label: str, command: list[str]) -> tuple[float, dict[str, Any]]:
    """The seconds that it took, and the JSON that it printed."""
    with tempfile.TemporaryFile() as printed:
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=printed, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit(f"{label}: failed with status {status}")
        print(f"{label:<44} {seconds:6.1f} s {usage.ru_maxrss / 1024:6.0f} MB", flush=True)
        printed.seek(0)
        return seconds, json.load(printed)


def check_picks(report: dict[str, Any], week: Path, now: datetime) -> None:
    scorer = importlib.import_module("run_week")
    entries, picks = report["draft"]["entries"], scorer.reachable_picks(week)
    if faults := scorer.broken_promises(entries, now, scorer.items(week, now)):
        sys.exit("\n".join(faults))
    told, listed = (len(scorer.picks_found(stories, picks)) for stories in (entries, report["shortlist"]))
    print(f"    of the editor's {len(picks)} picks, {told} are entries and {listed} are on the shortlist")
    if not told:
        sys.exit("no entry is one of the editor's picks")


def disguised(feed: str, shift: int) -> str:
    """The same feed with other links, names and Chinese words, so that nothing merges or is cached."""

    def rename(name: re.Match[str]) -> str:
        return name[0] + "bcdfghjklm"[shift]

    def respell(content: re.Match[str]) -> str:
        text = re.sub(r"\b[A-Z][a-zA-Z]{2,}\b(?<!CDATA)", rename, content[2])
        text = re.sub(r"[一-鼀]{2}", lambda pair: pair[0][0] + chr(ord(pair[0][1]) + shift), text)
        return content[1] + text + content[3]

    texts = (
        r"(<(?:title|description|summary|content|content:encoded)\b[^>/]*>)(.*?)(</(?:title|descr|summ|cont))"
    )
    return re.sub(r"(https?://[^/<\"\s]+)/", rf"\1/{shift}/", re.sub(texts, respell, feed, flags=re.DOTALL))


def multiplied(config: str, scratch: Path) -> str:
    for shift in range(1, TIMES):
        for number, path in enumerate(
            re.findall(r'^path = "(.*)"', config.split("#copies")[0], re.MULTILINE)
        ):
            copy = scratch / f"{shift}-{number}.xml"
            copy.write_text(disguised(Path(path).read_text(errors="replace"), shift))
            config += f'\n#copies\n[[source]]\npath = "{copy}"'
    return config


def embed_with_pytorch(database: str, start: str) -> float:
    import torch
    from transformers import AutoModel, AutoTokenizer

    query = "SELECT title || ' ' || substr(text, 1, 200) FROM items WHERE published >= ?"
    texts = sorted((text for (text,) in sqlite3.connect(database).execute(query, [start])), key=len)
    tokenizer, model = (
        AutoTokenizer.from_pretrained(MODEL),
        AutoModel.from_pretrained(MODEL, dtype=torch.float32),
    )
    started = time.perf_counter()
    with torch.inference_mode():
        for first in range(0, len(texts), 32):
            batch = texts[first : first + 32]
            model(**tokenizer(batch, padding=True, truncation=True, max_length=64, return_tensors="pt"))
    seconds = time.perf_counter() - started
    print(f"{f'PyTorch, only embedding {len(texts)} items':<44} {seconds:6.1f} s")
    return seconds


def main() -> None:
    briefd, corpora = sys.argv[1], Path(sys.argv[2]).resolve()
    sys.path.insert(0, str(corpora))
    week = corpora / "weeks/2026-W05"
    now = json.loads((week / "week.json").read_text())["now"]
    asked = [sys.executable, str(corpora / "run_week.py"), briefd, str(week), "--config-only"]
    config = subprocess.check_output(asked, text=True)
    subprocess.run([briefd, "models", "fetch"], stdout=subprocess.DEVNULL, check=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        times = []
        for label, text, state in [
            ("briefd, whole job from cold", config, "week"),
            ("briefd, items already collected", config, "week"),
            ("briefd, local models off", config + "\n[local_models]\nenabled = false", "words"),
            (f"briefd, {TIMES} times the items, from cold", multiplied(config, scratch), "many"),
        ]:
            (scratch / "briefd.toml").write_text(text)
            places = ["--config", str(scratch / "briefd.toml"), "--state-dir", str(scratch / state)]
            seconds, report = measure(label, [briefd, *places, "run", "--json", "--now", now])
            times.append(seconds)
            if state != "many":
                check_picks(report, week, datetime.fromisoformat(now))
            elif len(report["draft"]["entries"]) != 3:
                sys.exit(f"{label}: the draft is not full")
        pytorch = embed_with_pytorch(str(scratch / "week/briefd.db"), "2026-01-26")
    print(f"A cold week takes {times[0] / pytorch:.2f} of PyTorch's time.")
    print(f"{TIMES} times the items take {times[-1] / times[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
