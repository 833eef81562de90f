//! Entailment: a DeBERTa-v3 classifier. All texts pass one layer before the next is loaded, so
//! that a twelfth of the model is in memory.

use std::path::Path;

use anyhow::Result;
use candle_core::{Device, Tensor};
use rayon::prelude::*;

use super::{
    layer::{LAYERS, Layer, Linear, Norm, by_head, packs, spans},
    unigram::Tokenizer,
    weights::Weights,
};

const MAX_TOKENS: usize = 400;
const MAX_CLAIM_TOKENS: usize = 128;
/// Bounds the states that are held between layers.
const PAIRS_AT_ONCE: usize = 96;
/// Enough rows to keep a matrix product efficient, and few enough to stay in the cache.
const PACK_TOKENS: usize = 768;
const START: u32 = 1;
const SEPARATOR: u32 = 2;
const EPSILON: f32 = 1e-7;
const BUCKETS: usize = 256;

/// Chances from 0 to 1. What they leave is the chance that the text says neither.
#[derive(Clone, Copy, Debug)]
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
    let norm = Norm::load(weights, "deberta.embeddings", EPSILON)?;
    let embed = |pack: &&[Vec<u32>]| {
        let ids = pack.iter().flatten().map(|&id| id as usize);
        norm.apply(&weights.rows("deberta.embeddings.word_embeddings.weight", ids)?)
    };
    let mut states: Vec<Tensor> = packs.iter().map(embed).collect::<Result<_>>()?;
    let reach = bucket(texts.iter().map(Vec::len).max().unwrap_or(1) - 1);
    let distances =
        weights.rows("deberta.encoder.rel_embeddings.weight", BUCKETS - reach..=BUCKETS + reach)?;
    let distances = Norm::load(weights, "deberta.encoder", EPSILON)?.apply(&distances)?;
    for number in 0..LAYERS {
        let layer = Layer::load(weights, &format!("deberta.encoder.layer.{number}"), EPSILON)?;
        let relative = Relative {
            queries: by_head(&layer.query.apply(&distances)?)?,
            keys: by_head(&layer.key.apply(&distances)?)?,
            reach,
        };
        states.par_iter_mut().zip(&packs).try_for_each(|(rows, pack)| {
            layer.apply(rows, pack, |queries, keys| relative.scores(queries, keys)).map(|next| *rows = next)
        })?;
    }
    let firsts =
        states.iter().zip(&packs).flat_map(|(rows, pack)| spans(pack).map(|(start, _)| rows.get(start)));
    let firsts = Tensor::stack(&firsts.collect::<Result<Vec<_>, _>>()?, 0)?;
    let pooled = Linear::load(weights, "pooler.dense")?.apply_with_gelu(&firsts)?;
    let chances = candle_nn::ops::softmax_last_dim(&Linear::load(weights, "classifier")?.apply(&pooled)?)?;
    Ok(chances.to_vec2()?.iter().map(|row| Entailment { follows: row[0], contradicts: row[2] }).collect())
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
    queries: Tensor,
    keys: Tensor,
    reach: usize,
}

impl Relative {
    fn scores(&self, queries: &Tensor, keys: &Tensor) -> Result<Tensor> {
        let (heads, length, width) = queries.dims3()?;
        let buckets: Vec<usize> = (0..length).map(bucket).collect();
        let reach = buckets[length - 1];
        let columns = 2 * reach + 1;
        let against = |text: &Tensor, distances: &Tensor| -> Result<Vec<f32>> {
            Ok(text
                .matmul(&distances.narrow(1, self.reach - reach, columns)?.t()?)?
                .flatten_all()?
                .to_vec1()?)
        };
        let (word_to_distance, distance_to_word) =
            (against(queries, &self.keys)?, against(keys, &self.queries)?);
        let mut scores: Vec<f32> = queries.matmul(&keys.t()?)?.flatten_all()?.to_vec1()?;
        let scale = (3.0 * width as f32).sqrt().recip();
        for (row, scores) in scores.chunks_exact_mut(length).enumerate() {
            let from = row % length;
            for (to, score) in scores.iter_mut().enumerate() {
                let column = if from >= to { reach + buckets[from - to] } else { reach - buckets[to - from] };
                *score += word_to_distance[row * columns + column]
                    + distance_to_word[(row - from + to) * columns + column];
                *score *= scale;
            }
        }
        Ok(Tensor::from_vec(scores, (heads, length, length), &Device::Cpu)?)
    }
}
