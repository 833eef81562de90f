//! Entailment: a DeBERTa-v3 classifier. All texts pass one layer before the next is loaded, so
//! that a twelfth of the model is in memory.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::MatrixLayout;
use rten_vecmath::{Gelu, Softmax};
use serde::{Deserialize, Serialize};

use super::{
    bert::{Design, Layer, Linear, Matrix, Norm, PACK_TOKENS, PAIRS_AT_ONCE, first_rows, one_head, product},
    layer::{HEADS, LAYERS, packs},
    unigram::Tokenizer,
    weights::Weights,
};

const MAX_TOKENS: usize = 400;
const MAX_CLAIM_TOKENS: usize = 128;
const START: u32 = 1;
const SEPARATOR: u32 = 2;
const DESIGN: Design = Design { projection_suffix: "_proj", epsilon: 1e-7 };
const BUCKETS: usize = 256;
const WIDTH: usize = 768;
const HEAD: usize = WIDTH / HEADS;
/// The classes: it follows, neither, it is contradicted.
const CLASSES: usize = 3;

/// Chances from 0 to 1. What they leave is the chance that the text says neither.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Entailment {
    pub follows: f32,
    pub contradicts: f32,
}

pub fn judge(folder: &Path, pairs: &[(&str, &str)]) -> Result<Vec<Entailment>> {
    let tokenizer = Tokenizer::load(folder)?;
    let encode = |(evidence, claim): &(&str, &str)| {
        let claim = tokenizer.encode(claim, MAX_CLAIM_TOKENS);
        let evidence = tokenizer.encode(evidence, MAX_TOKENS - claim.len());
        [vec![START], evidence, vec![SEPARATOR], claim, vec![SEPARATOR]].concat()
    };
    let tokens: Vec<Vec<u32>> = pairs.iter().map(encode).collect();
    drop(tokenizer);
    let weights = Weights::open(folder)?;
    let batches = tokens.chunks(PAIRS_AT_ONCE).map(|batch| classify(&weights, batch));
    Ok(batches.collect::<Result<Vec<_>>>()?.concat())
}

fn classify(weights: &Weights, texts: &[Vec<u32>]) -> Result<Vec<Entailment>> {
    let packs = packs(texts, PACK_TOKENS);
    let norm = Norm::load(weights, "deberta.embeddings", &DESIGN)?;
    let mut states = Vec::new();
    for pack in &packs {
        let ids = pack.iter().flatten().map(|&id| id as usize);
        states.push(norm.apply(weights.rows("deberta.embeddings.word_embeddings.weight", ids)?));
    }
    let buckets: Vec<usize> = (0..texts.iter().map(Vec::len).max().unwrap_or(1)).map(bucket).collect();
    let reach = buckets[buckets.len() - 1];
    let distances =
        weights.rows("deberta.encoder.rel_embeddings.weight", BUCKETS - reach..=BUCKETS + reach)?;
    let distances = Norm::load(weights, "deberta.encoder", &DESIGN)?.apply(distances);
    for number in 0..LAYERS {
        let layer = Layer::load(weights, &format!("deberta.encoder.layer.{number}"), &DESIGN)?;
        let relative =
            Relative { queries: layer.query.apply(&distances)?, keys: layer.key.apply(&distances)?, reach };
        let scores = |queries: Matrix, keys: Matrix, head| {
            relative.scores(queries, keys, head, &buckets[..queries.rows()])
        };
        states
            .par_iter_mut()
            .zip(&packs)
            .try_for_each(|(rows, pack)| layer.apply(rows, pack, scores).map(|next| *rows = next))?;
    }

    let mut pooled = Linear::load(weights, "pooler.dense")?.apply(&first_rows(&states, &packs, WIDTH))?;
    Gelu {}.map_mut(&mut pooled);
    let mut scores = Linear::load(weights, "classifier")?.apply(&pooled)?;
    let chances = scores.chunks_exact_mut(CLASSES).map(|row| {
        Softmax::new_mut(row).dispatch();
        Entailment { follows: row[0], contradicts: row[2] }
    });
    Ok(chances.collect())
}

/// Near distances keep their own embedding; far ones share one, on a log scale.
fn bucket(distance: usize) -> usize {
    let exact = BUCKETS / 2;
    if distance <= exact {
        return distance;
    }
    let share = (distance as f32 / exact as f32).ln() / (511.0 / exact as f32).ln();
    exact + (share * (exact - 1) as f32).ceil() as usize
}

/// One layer's queries and keys for the distances from `-reach` to `reach`.
struct Relative {
    queries: Vec<f32>,
    keys: Vec<f32>,
    reach: usize,
}

impl Relative {
    /// One head's attention scores for one text: word to word, word to distance and distance to word.
    fn scores(&self, queries: Matrix, keys: Matrix, head: usize, buckets: &[usize]) -> Result<Vec<f32>> {
        let length = buckets.len();
        let reach = buckets[length - 1];
        let columns = 2 * reach + 1;
        let distances = |all| one_head(all, WIDTH, self.reach - reach, columns, head);
        let word_to_distance = product(queries, distances(&self.keys).transposed())?;
        let distance_to_word = product(keys, distances(&self.queries).transposed())?;
        let mut scores = product(queries, keys.transposed())?;
        let scale = (3.0 * HEAD as f32).sqrt().recip();
        for (from, scores) in scores.chunks_exact_mut(length).enumerate() {
            for (to, score) in scores.iter_mut().enumerate() {
                let column = if from >= to { reach + buckets[from - to] } else { reach - buckets[to - from] };
                *score += word_to_distance[from * columns + column] + distance_to_word[to * columns + column];
                *score *= scale;
            }
        }
        Ok(scores)
    }
}
