//! SentencePiece Unigram, as the entailment model uses it. The `tokenizers` crate holds a vocabulary of this
//! size in several hundred megabytes, which a small server cannot spare.

use std::path::Path;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;
use spm_precompiled::Precompiled;

const UNKNOWN: u32 = 3;
const UNKNOWN_SCORE: f32 = -40.0;
const LONGEST_PIECE: usize = 16;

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
    pieces: FxHashMap<Box<str>, (u32, f32)>,
}

impl Tokenizer {
    pub fn load(folder: &Path) -> Result<Self> {
        let stored: Stored = serde_json::from_slice(&std::fs::read(folder.join("tokenizer.json"))?)?;
        let mut steps =
            stored.normalizer["normalizers"].as_array().into_iter().flatten().chain([&stored.normalizer]);
        let table =
            steps.find(|step| step["type"] == "Precompiled").context("its tokenizer has no character map")?;
        // The first pieces are markers such as [SEP], which text must not be able to spell.
        let pieces =
            (0..).zip(stored.model.vocab).skip(4).map(|(id, (piece, score))| (piece, (id, score))).collect();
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
        // For each end: the best score, and the start and id of its last piece.
        let mut best = vec![(0.0, 0, UNKNOWN)];
        for end in 1..bounds.len() {
            let known = (end.saturating_sub(LONGEST_PIECE)..end).filter_map(|start| {
                let &(id, score) = self.pieces.get(&word[bounds[start]..bounds[end]])?;
                Some((best[start].0 + score, start, id))
            });
            let unknown = (best[end - 1].0 + UNKNOWN_SCORE, end - 1, UNKNOWN);
            best.push(known.fold(unknown, |kept, other| if other.0 > kept.0 { other } else { kept }));
        }
        let (mut ids, mut end) = (Vec::new(), best.len() - 1);
        while end > 0 {
            ids.push(best[end].2);
            end = best[end].1;
        }
        ids.dedup_by(|a, b| *a == UNKNOWN && *b == UNKNOWN);
        ids.reverse();
        ids
    }
}
