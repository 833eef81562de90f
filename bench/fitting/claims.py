"""The claims that the checker is fitted on, and its errors on those that were left out."""

from __future__ import annotations

import hashlib
import json
from collections import Counter

import numpy as np

from .bench import WRITTEN_READ_ON, Bench, Json, Week, labels
from .logistic import Flags, Table, chance

PENALTY = 5e-4
# As in src/verify/support.rs.
LEAST_CHANCE, LEAST_CHANCE_BY_WORDS = 0.6, 0.65
PUBLIC = ["summedits_news", "ragtruth_news", "citecheck", "ocnli_news_gov"]
# What each set counts for in all. The first two are closest to what an editor writes.
SHARES = {"edits": 3.0, "written": 3.0, "traps": 0.5} | dict.fromkeys(PUBLIC, 1.0)


def labelled(bench: Bench) -> list[Json]:
    cases = []
    for name, file in (("edits", "claim_edits"), ("traps", "claim_traps"), (None, "claims")):
        lines = (bench.corpora / f"claims/{file}.jsonl").read_text().split("\n")
        cases += [case | {"set": name or case["set"]} for case in map(json.loads, filter(None, lines))]
    for text in labels("claims.jsonl"):
        for number, claim in enumerate(text["claims"]):
            cases.append(
                claim | {"id": f"{text['id']}-{number}", "set": "written", "document": text["document"]}
            )
    return cases


class Claims:
    def __init__(self, bench: Bench, has_model: bool) -> None:
        self.cases = labelled(bench)
        self.least_chance = LEAST_CHANCE if has_model else LEAST_CHANCE_BY_WORDS
        week = Week(bench.work / "claims", '[[source]]\npath = "claims.jsonl"', WRITTEN_READ_ON)
        week.folder.mkdir(exist_ok=True)
        file, answers = week.folder / "claims.jsonl", week.folder / "answers.json"
        file.write_text("".join(json.dumps(case) + "\n" for case in self.cases))
        printed = bench.run(week, {}, has_model, "inspect", "claims", str(file), "--signals", str(answers))
        rows = [json.loads(line) for line in printed.split("\n") if line]

        self.sets = np.array([case["set"] for case in self.cases])
        self.truth = np.array([case["supported"] for case in self.cases])
        self.by_rules = np.array([row["supported"] for row in rows])
        # The claims that the rules left to the weights.
        self.weighed = np.array(["signals" in row for row in rows])
        signals = [dict(row["signals"]) for row in rows if "signals" in row]
        sizes = Counter(self.sets)
        shares = np.array([SHARES[name] / sizes[name] for name in self.sets])
        documents = np.array([hashlib.sha256(case["document"].encode()).hexdigest() for case in self.cases])
        values = np.array([list(row.values()) for row in signals])
        columns = (self.truth * 1.0, shares, documents)
        self.table = Table(list(signals[0]), values, *(column[self.weighed] for column in columns))

    def passed(self, chances: np.ndarray) -> Flags:
        passed: Flags = self.by_rules.copy()
        passed[self.weighed] = chances >= self.least_chance
        return passed

    def errors(self, passed: Flags, names: list[str]) -> str:
        rows = np.isin(self.sets, names)
        through, refused = passed[rows & ~self.truth].mean(), (~passed[rows & self.truth]).mean()
        balanced = 1 - (through + refused) / 2
        return f"let through {through:.1%}, refused {refused:.1%}, balanced accuracy {balanced:.1%}"

    def report(self) -> str:
        by_document = self.passed(self.table.held_out(PENALTY))
        lines = []
        for names in [[name] for name in SHARES] + [PUBLIC]:
            others = ~np.isin(self.sets[self.weighed], names)
            by_set = self.passed(chance(self.table.signals @ self.table.fit(PENALTY, others)))
            lines.append(f"  {'+'.join(names)}")
            lines.append(f"    its document left out: {self.errors(by_document, names)}")
            lines.append(f"    its whole set left out: {self.errors(by_set, names)}")
        return "\n".join(lines)
