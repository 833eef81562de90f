//! Byte-level BPE, as the granite embedder uses it. Only the vocabulary is loaded: a piece's id is
//! also its rank among the merges, so the table of 400,000 merges need not be held in memory.

use std::{fs::File, io::BufReader, path::Path};

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::text::{self, pattern};

/// No text is read beyond this many characters for each token that is wanted.
const CHARACTERS_PER_TOKEN: usize = 12;

#[derive(Deserialize)]
struct Stored {
    model: Tokenizer,
}

#[derive(Deserialize)]
pub struct Tokenizer {
    /// It holds no markers, so text cannot spell one.
    vocab: FxHashMap<Box<str>, u32>,
}

impl Tokenizer {
    pub fn load(folder: &Path) -> Result<Self> {
        let file = BufReader::new(File::open(folder.join("tokenizer.json"))?);
        Ok(serde_json::from_reader::<_, Stored>(file)?.model)
    }

    /// The first `limit` tokens. Any run of white space counts as one space.
    pub fn encode(&self, text: &str, limit: usize) -> Vec<u32> {
        let line = text::one_line(text::head(text, limit * CHARACTERS_PER_TOKEN));
        // Cuts a line into words, groups of digits and runs of punctuation, which are encoded apart.
        let words = pattern!(
            r"(?x)[^\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+
                (?i:'s|'t|'re|'ve|'m|'ll|'d)?
            |[^\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*
                (?i:'s|'t|'re|'ve|'m|'ll|'d)?
            |\p{N}{1,3}|\ ?[^\s\p{L}\p{N}]+|\s+"
        );
        words.find_iter(&line).flat_map(|word| self.split(word.as_str())).take(limit).collect()
    }

    /// Starts from single bytes, and joins the neighbours with the lowest id until none can be joined.
    fn split(&self, word: &str) -> Vec<u32> {
        let word: String = word.bytes().map(spelling).collect();
        let id = |from: usize, to: usize| self.vocab.get(&word[from..to]).copied();
        if let Some(whole) = id(0, word.len()) {
            return vec![whole];
        }
        let mut bounds: Vec<usize> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        while let Some((_, middle)) =
            (1..bounds.len() - 1).filter_map(|at| Some((id(bounds[at - 1], bounds[at + 1])?, at))).min()
        {
            bounds.remove(middle);
        }
        bounds.windows(2).filter_map(|piece| id(piece[0], piece[1])).collect()
    }
}

/// The printable character that stands for a byte in the vocabulary.
fn spelling(byte: u8) -> char {
    let code = u32::from(byte);
    let code = match byte {
        0..=0x20 => 0x100 + code,
        0x7f..=0xa0 => 0x121 + code - 0x7f,
        0xad => 0x143,
        _ => code,
    };
    char::from_u32(code).unwrap_or_default()
}
