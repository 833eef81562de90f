//! SentencePiece Unigram, as the entailment and the relevance model use it. The `tokenizers` crate holds a
//! vocabulary of this size in several hundred megabytes, which a small server cannot spare.

use std::path::Path;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;
use spm_precompiled::Precompiled;

/// The id of `[UNK]`, which stands for a character that no piece covers.
const UNKNOWN: u32 = 3;
/// Low, so that a split with an unknown character loses to one without.
const UNKNOWN_SCORE: f32 = -40.0;
/// In characters. No longer piece is looked up.
const LONGEST_PIECE: usize = 16;
/// The first pieces are markers such as `[SEP]`, which text must not be able to spell.
const MARKERS: usize = 4;

#[derive(Deserialize)]
struct Stored {
    normalizer: Value,
    model: Vocabulary,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: Vec<(Box<str>, f32)>,
}

pub struct Tokenizer {
    normalizer: Precompiled,
    pieces: FxHashMap<Box<str>, Piece>,
}

struct Piece {
    id: u32,
    score: f32,
}

/// A way to split the start of a word.
struct Split {
    score: f32,
    /// Where its last piece starts, in characters.
    last_start: usize,
    last_id: u32,
}

impl Tokenizer {
    pub fn load(folder: &Path) -> Result<Self> {
        let stored: Stored = serde_json::from_slice(&std::fs::read(folder.join("tokenizer.json"))?)?;
        let mut steps =
            stored.normalizer["normalizers"].as_array().into_iter().flatten().chain([&stored.normalizer]);
        let table =
            steps.find(|step| step["type"] == "Precompiled").context("its tokenizer has no character map")?;
        let numbered = (0..).zip(stored.model.vocab).skip(MARKERS);
        let pieces = numbered.map(|(id, (text, score))| (text, Piece { id, score })).collect();
        Ok(Self { normalizer: serde_json::from_str(&table.to_string())?, pieces })
    }

    /// The first `limit` tokens.
    pub fn encode(&self, text: &str, limit: usize) -> Vec<u32> {
        let text = self.normalizer.normalize_string(crate::text::head(text, limit * LONGEST_PIECE));
        text.split_whitespace()
            .flat_map(|word| self.likeliest_split(&format!("▁{word}")))
            .take(limit)
            .collect()
    }

    fn likeliest_split(&self, word: &str) -> Vec<u32> {
        let bounds: Vec<usize> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        // The best split of the first 0, 1, 2… characters.
        let mut best = vec![Split { score: 0.0, last_start: 0, last_id: UNKNOWN }];
        for end in 1..bounds.len() {
            let mut kept =
                Split { score: best[end - 1].score + UNKNOWN_SCORE, last_start: end - 1, last_id: UNKNOWN };
            for start in end.saturating_sub(LONGEST_PIECE)..end {
                let Some(piece) = self.pieces.get(&word[bounds[start]..bounds[end]]) else { continue };
                let score = best[start].score + piece.score;
                if score > kept.score {
                    kept = Split { score, last_start: start, last_id: piece.id };
                }
            }
            best.push(kept);
        }
        let mut ids = Vec::new();
        let mut end = best.len() - 1;
        while end > 0 {
            ids.push(best[end].last_id);
            end = best[end].last_start;
        }
        ids.dedup_by(|a, b| *a == UNKNOWN && *b == UNKNOWN);
        ids.reverse();
        ids
    }
}
