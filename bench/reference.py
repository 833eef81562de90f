#!/usr/bin/env python3
"""Write what the models' reference implementations give, for the tests that hold briefd's own to them.

usage: reference.py        (needs: pip install torch transformers)

It reads the inputs from the files in tests/reference, and rewrites their expected values.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoModelForSequenceClassification, PreTrainedTokenizerFast

Json = dict[str, Any]
FOLDER = Path(__file__).parents[1] / "tests/reference"
EMBEDDING = "ibm-granite/granite-embedding-97m-multilingual-r2"
ENTAILMENT = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
RELEVANCE = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"


def rewrite(name: str, expected: Callable[[Json], Json]) -> None:
    rows = [json.loads(line) for line in (FOLDER / name).read_text().splitlines()]
    with torch.inference_mode():
        lines = [json.dumps(row | expected(row), ensure_ascii=False) + "\n" for row in rows]
    (FOLDER / name).write_text("".join(lines))


def published_tokenizer(model: str) -> Any:
    """AutoTokenizer would swap DeBERTa's character map for its own, and keep full-width punctuation."""
    return PreTrainedTokenizerFast(tokenizer_file=hf_hub_download(model, "tokenizer.json"))


def embeddings() -> None:
    tokenizer = published_tokenizer(EMBEDDING)
    model = AutoModel.from_pretrained(EMBEDDING, dtype=torch.float32)

    def expected(row: Json) -> Json:
        tokens = tokenizer(row["text"], truncation=True, max_length=64, return_tensors="pt")
        vector = torch.nn.functional.normalize(model(tokens["input_ids"]).last_hidden_state[0, 0], dim=0)
        return {"vector": [round(value, 4) for value in vector.tolist()]}

    rewrite("vectors.jsonl", expected)


def entailment() -> None:
    tokenizer = published_tokenizer(ENTAILMENT)
    model = AutoModelForSequenceClassification.from_pretrained(ENTAILMENT, dtype=torch.float32)

    def expected(row: Json) -> Json:
        tokens = tokenizer(row["document"], row["claim"], return_tensors="pt")
        follows, _, contradicts = model(tokens["input_ids"]).logits[0].softmax(0).tolist()
        return {"follows": round(follows, 4), "contradicts": round(contradicts, 4)}

    rewrite("entailment.jsonl", expected)


def relevance() -> None:
    tokenizer = published_tokenizer(RELEVANCE)
    model = AutoModelForSequenceClassification.from_pretrained(RELEVANCE, dtype=torch.float32)

    def expected(row: Json) -> Json:
        tokens = tokenizer(row["question"], row["passage"], return_tensors="pt")
        return {"log_odds": round(model(tokens["input_ids"]).logits.item(), 4)}

    rewrite("relevance.jsonl", expected)


if __name__ == "__main__":
    embeddings()
    entailment()
    relevance()
