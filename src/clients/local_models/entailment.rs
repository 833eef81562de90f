//! Entailment: a DeBERTa-v3 classifier. All texts pass one layer before the next is loaded, so
//! that a twelfth of the model is in memory.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, Softmax};
use serde::{Deserialize, Serialize};

use super::{
    layer::{self, HEADS, LAYERS, packs, spans},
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
    let norm = Norm::load(weights, "deberta.embeddings")?;
    let mut states = Vec::new();
    for pack in &packs {
        let ids = pack.iter().flatten().map(|&id| id as usize);
        states.push(norm.apply(weights.rows("deberta.embeddings.word_embeddings.weight", ids)?));
    }
    let reach = bucket(texts.iter().map(Vec::len).max().unwrap_or(1) - 1);
    let distances =
        weights.rows("deberta.encoder.rel_embeddings.weight", BUCKETS - reach..=BUCKETS + reach)?;
    let distances = Norm::load(weights, "deberta.encoder")?.apply(distances);
    for number in 0..LAYERS {
        let layer = Layer::load(weights, &format!("deberta.encoder.layer.{number}"))?;
        let relative =
            Relative { queries: layer.query.apply(&distances)?, keys: layer.key.apply(&distances)?, reach };
        states
            .par_iter_mut()
            .zip(&packs)
            .try_for_each(|(rows, pack)| layer.apply(rows, pack, &relative).map(|next| *rows = next))?;
    }

    let mut first_rows = Vec::new();
    for (rows, pack) in states.iter().zip(&packs) {
        first_rows.extend(spans(pack).flat_map(|(start, _)| &rows[start * WIDTH..][..WIDTH]));
    }
    let mut pooled = Linear::load(weights, "pooler.dense")?.apply(&first_rows)?;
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

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    mix_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

impl Layer {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let linear = |part: &str| Linear::load(weights, &format!("{name}.{part}"));
        Ok(Self {
            query: linear("attention.self.query_proj")?,
            key: linear("attention.self.key_proj")?,
            value: linear("attention.self.value_proj")?,
            mix: linear("attention.output.dense")?,
            mix_norm: Norm::load(weights, &format!("{name}.attention.output"))?,
            widen: linear("intermediate.dense")?,
            narrow: linear("output.dense")?,
            norm: Norm::load(weights, &format!("{name}.output"))?,
        })
    }

    fn apply(&self, rows: &[f32], pack: &[Vec<u32>], relative: &Relative) -> Result<Vec<f32>> {
        let attended = self.attend(rows, pack, relative)?;
        let rows = self.mix_norm.apply(added(self.mix.apply(&attended)?, rows));
        let mut wide = self.widen.apply(&rows)?;
        Gelu {}.map_mut(&mut wide);
        Ok(self.norm.apply(added(self.narrow.apply(&wide)?, &rows)))
    }

    /// What each token takes from the others of its text.
    fn attend(&self, rows: &[f32], pack: &[Vec<u32>], relative: &Relative) -> Result<Vec<f32>> {
        let queries = self.query.apply(rows)?;
        let keys = self.key.apply(rows)?;
        let values = self.value.apply(rows)?;
        let mut attended = vec![0.0; rows.len()];
        for (start, length) in spans(pack) {
            let buckets: Vec<usize> = (0..length).map(bucket).collect();
            for head in 0..HEADS {
                let [queries, keys, values] =
                    [&queries, &keys, &values].map(|all| one_head(all, start, length, head));
                let mut attention = relative.scores(queries, keys, head, &buckets)?;
                for row in attention.chunks_exact_mut(length) {
                    Softmax::new_mut(row).dispatch();
                }
                let taken = product(NdTensorView::from_data([length, length], &attention[..]), values)?;
                let rows = attended[start * WIDTH..].chunks_exact_mut(WIDTH);
                for (row, taken) in rows.zip(taken.chunks_exact(HEAD)) {
                    row[head * HEAD..][..HEAD].copy_from_slice(taken);
                }
            }
        }
        Ok(attended)
    }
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
        let distances = |all| one_head(all, self.reach - reach, columns, head);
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

struct Linear {
    weights: PackedBMatrix<f32>,
    biases: Vec<f32>,
    inputs: usize,
}

impl Linear {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let biases = weights.values(&format!("{name}.bias"))?;
        let weights = weights.values(&format!("{name}.weight"))?;
        let inputs = weights.len() / biases.len();
        let matrix = NdTensorView::from_data([biases.len(), inputs], &weights[..]);
        Ok(Self { weights: GemmExecutor::<f32>::new().prepack_b(matrix.transposed()), biases, inputs })
    }

    fn apply(&self, rows: &[f32]) -> Result<Vec<f32>> {
        let count = rows.len() / self.inputs;
        let mut outputs = vec![0.0; count * self.biases.len()];
        GemmExecutor::<f32>::new().gemm(
            &mut outputs,
            GemmInputA::Unpacked(NdTensorView::from_data([count, self.inputs], rows)),
            GemmInputB::Packed(&self.weights),
            GemmOptions { bias: Some(BiasVector::Row(&self.biases)), ..GemmOptions::default() },
        )?;
        Ok(outputs)
    }
}

struct Norm {
    gains: Vec<f32>,
    biases: Vec<f32>,
}

impl Norm {
    fn load(weights: &Weights, parent: &str) -> Result<Self> {
        let part = |part| weights.values(&format!("{parent}.LayerNorm.{part}"));
        Ok(Self { gains: part("weight")?, biases: part("bias")? })
    }

    fn apply(&self, mut rows: Vec<f32>) -> Vec<f32> {
        layer::normalize(&mut rows, &self.gains, Some(&self.biases), EPSILON);
        rows
    }
}

type Matrix<'a> = NdTensorView<'a, f32, 2>;

/// One head's part of `count` rows.
fn one_head(rows: &[f32], start: usize, count: usize, head: usize) -> Matrix<'_> {
    NdTensorView::from_data([count, HEADS, HEAD], &rows[start * WIDTH..][..count * WIDTH]).slice((.., head))
}

fn product(left: Matrix, right: Matrix) -> Result<Vec<f32>> {
    let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
    let mut product = vec![0.0; left.rows() * right.cols()];
    GemmExecutor::<f32>::new().gemm(&mut product, left, right, GemmOptions::default())?;
    Ok(product)
}

fn added(mut rows: Vec<f32>, more: &[f32]) -> Vec<f32> {
    rows.iter_mut().zip(more).for_each(|(value, more)| *value += more);
    rows
}
