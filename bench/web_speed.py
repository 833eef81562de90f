#!/usr/bin/env python3
"""Time `briefd inspect` beside feedparser, and beside htmldate plus trafilatura, on one core.

usage: web_speed.py BRIEFD CORPORA
Needs: pip install feedparser htmldate trafilatura

The two sides take turns, and each one's median CPU time is printed. briefd's includes starting the
process and printing; the peers' leaves out starting Python and importing.
"""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import feedparser
import htmldate
import trafilatura

from web import unpack


def read_feed(content: bytes) -> None:
    feedparser.parse(content)


def read_page(content: bytes) -> None:
    htmldate.find_date(content, original_date=True)
    trafilatura.extract(content)


def briefd_seconds(command: list[str]) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return used() - before


def peer_seconds(read: Callable[[bytes], None], files: list[str]) -> float:
    before = time.process_time()
    for file in files:
        read(Path(file).read_bytes())
    return time.process_time() - before


def compare(briefd: str, name: str, kind: str, files: list[str]) -> None:
    read, turns = (read_feed, 9) if kind == "feed" else (read_page, 3)
    pairs = [
        (briefd_seconds([briefd, "inspect", kind, *files]), peer_seconds(read, files)) for _ in range(turns)
    ]
    own, peer = median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)
    size = sum(os.path.getsize(file) for file in files) / 1e6
    print(
        f"{name}: {len(files)} files, {size:.1f} MB: {own:.3f} s against {peer:.2f} s, {peer / own:.1f} times"
    )


def main() -> None:
    briefd, corpora = sys.argv[1], Path(sys.argv[2])
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    compare(briefd, "weeks", "feed", sorted(str(file) for file in corpora.glob("weeks/*/feeds/*")))
    for name, kind in [("feeds", "feed"), ("dates", "page"), ("extraction", "page")]:
        with tempfile.TemporaryDirectory() as scratch:
            compare(briefd, name, kind, unpack(corpora / name, scratch))


if __name__ == "__main__":
    main()
