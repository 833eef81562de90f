#!/usr/bin/env python3
"""Score how a later notice replaces a fact of an earlier one, through the real binary.

FILE has a JSON object on each line: {id, lang, first_title, first, later_title, later, replaced}.
`replaced` is null if the later notice replaces nothing. Otherwise it is {old, new, stays}: text that must no
longer be told as current, text that must be told, and text of an unchanged fact that must not be struck.

Each pair is run twice: with both notices in one window, and with the first told and approved a week earlier.
A line is printed for each fault. The last line is the score.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
STRUCK = ("superseded", "disputed")
# In each setting, the days from the first notice to the later one. A run follows a notice by a day.
GAPS = {"same_week": 3, "next_week": 8}


def first_day(row: Json) -> date:
    """A day in the month before those that the notices name, so that what they announce is still to come."""
    text = f"{row['first']} {row['later']}"
    months = {MONTHS.index(name) for name in re.findall(rf"\b({'|'.join(MONTHS)})[a-z]*\b", text)}
    months |= {int(number) - 1 for number in re.findall(r"(\d{1,2}) ?月", text)}
    months = months or {5}

    def free_months_before(month: int) -> int:
        return min((month - other - 1) % 12 for other in months)

    earliest = max(sorted(months), key=free_months_before)
    year = min(map(int, re.findall(r"\b(20[2-9]\d)(?!\d)", text)), default=2026)
    return (date(year, earliest + 1, 1) - timedelta(days=1)).replace(day=15)


class Home:
    """A folder of notices, with its config and state."""

    def __init__(self, folder: Path, language: str, args: argparse.Namespace) -> None:
        self.folder = folder
        self.briefd = [args.briefd, "--config", f"{folder}/briefd.toml", "--state-dir", f"{folder}/state"]
        (folder / "notices").mkdir()
        config = [
            'timezone = "UTC"',
            f"[fetch]\narticles = false\n[local_models]\nenabled = {json.dumps(not args.no_models)}",
            f'[[briefing]]\nlanguage = "{language}"\nrecipients = ["reader@example.org"]',
            f'[[source]]\npath = "notices"\nprimary = {json.dumps(not args.not_primary)}\n',
        ]
        (folder / "briefd.toml").write_text("\n".join(config))

    def post(self, row: Json, which: str, day: date) -> None:
        note = f"---\ndate: {day}\n---\n# {row[f'{which}_title']}\n\n{row[which]}\n"
        (self.folder / "notices" / f"{which}.md").write_text(note, encoding="utf-8")

    def call(self, *arguments: str) -> str:
        return subprocess.run([*self.briefd, *arguments], capture_output=True, text=True, check=True).stdout

    def draft_after(self, day: date) -> Json:
        draft: Json = json.loads(self.call("run", "--json", "--now", f"{day + timedelta(1)}T09:00:00Z"))[
            "draft"
        ]
        return draft


def entries_of(row: Json, setting: str, args: argparse.Namespace) -> list[Json]:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder), row["lang"], args)
        day = first_day(row)
        home.post(row, "first", day)
        if setting == "next_week" and (told := home.draft_after(day))["entries"]:
            home.call("approve", f"{told['id']}@{told['revision']}", "--yes")
        day += timedelta(GAPS[setting])
        home.post(row, "later", day)
        entries: list[Json] = home.draft_after(day)["entries"]
        return entries


def holds(text: str, part: str) -> bool:
    """Ignores case, spaces and a closing stop. "5 May" is not in "15 May", nor "$2" in "$25"."""
    words = r"\s*".join(map(re.escape, "".join(part.split()).rstrip(".。")))
    return bool(words) and re.search(rf"(?<!\d){words}(?!(?<=\d)\d)", text, re.IGNORECASE) is not None


def faults(row: Json, setting: str, entries: list[Json]) -> list[str]:
    claims = [claim for entry in entries for claim in entry["claims"]]
    struck = [claim["text"] for claim in claims if claim["status"] in STRUCK]
    if row["replaced"] is None:
        return ["false_alarm"] if struck else []
    old, new, stays = (row["replaced"].get(key) or "" for key in ("old", "new", "stays"))
    standing = [claim for claim in claims if claim["status"] not in STRUCK]
    # The later notice may name the old value in order to withdraw it.
    of_first = [claim["text"] for claim in standing if claim["evidence"][0]["link"].endswith("first.md")]
    of_first += [entry["title"] for entry in entries if entry["title"] == row["first_title"]]
    found = {
        "old_told": any(holds(text, old) for text in of_first),
        "new_untold": not any(holds(claim["text"], new) for claim in standing),
        "stays_struck": any(holds(text, stays) for text in struck),
        "no_update": setting == "next_week" and not any(entry["is_update"] for entry in entries),
    }
    return [fault for fault, is_found in found.items() if is_found]


def shows_replacement(row: Json, entries: list[Json]) -> bool:
    """The old value is printed as superseded, and not only left out."""
    claims = (claim for entry in entries for claim in entry["claims"])
    return any(
        claim["status"] == "superseded" and holds(claim["text"], row["replaced"]["old"]) for claim in claims
    )


def score(rows: list[Json], setting: str, args: argparse.Namespace) -> Json:
    counts: Counter[str] = Counter()
    for row in rows:
        entries = entries_of(row, setting, args)
        found = faults(row, setting, entries)
        kind = "others" if row["replaced"] is None else "changes"
        counts.update([kind, f"{kind}_{row['lang']}", *found])
        if not found:
            counts.update([f"{kind}_right", f"{kind}_{row['lang']}_right"])
        if row["replaced"] is not None:
            counts["old_shown_as_superseded"] += shows_replacement(row, entries)
        if found or args.verbose:
            print(setting, row["id"], " ".join(found) or "right", flush=True)
        if args.verbose:
            for entry in entries:
                print(f"  # {entry['title']}")
                print("\n".join(f"    [{claim['status']}] {claim['text']}" for claim in entry["claims"]))
    return dict(sorted(counts.items()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("briefd")
    parser.add_argument("file", type=Path)
    parser.add_argument("--no-models", action="store_true", help="by words alone")
    parser.add_argument("--not-primary", action="store_true", help="the folder is not a primary source")
    parser.add_argument("--only", choices=GAPS, help="one setting")
    parser.add_argument("--verbose", action="store_true", help="print every entry")
    args = parser.parse_args()
    rows = [json.loads(line) for line in args.file.read_text(encoding="utf-8").splitlines() if line.strip()]
    print(
        json.dumps({setting: score(rows, setting, args) for setting in ([args.only] if args.only else GAPS)})
    )


if __name__ == "__main__":
    main()
