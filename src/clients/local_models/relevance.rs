//! Relevance: an XLM-RoBERTa cross-encoder, which reads a question and a passage together.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::{
    bert::{Design, Layer, Linear, Matrix, Norm, PACK_TOKENS, PAIRS_AT_ONCE, added, first_rows, product},
    layer::{HEADS, LAYERS, packs},
    unigram::Tokenizer,
    weights::Weights,
};

const MAX_QUESTION_TOKENS: usize = 64;
const MAX_PASSAGE_TOKENS: usize = 160;
const START: u32 = 0;
const SEPARATOR: u32 = 2;
/// The model keeps the positions below this one for padding.
const FIRST_POSITION: usize = 2;
const WIDTH: usize = 384;
const DESIGN: Design = Design { projection_suffix: "", epsilon: 1e-5 };

/// For each question and passage, the log-odds that the passage answers.
pub fn judge(folder: &Path, pairs: &[(&str, &str)]) -> Result<Vec<f32>> {
    let tokenizer = Tokenizer::load(folder)?;
    let encode = |(question, passage): &(&str, &str)| {
        let question = tokenizer.encode(question, MAX_QUESTION_TOKENS);
        let passage = tokenizer.encode(passage, MAX_PASSAGE_TOKENS);
        [vec![START], question, vec![SEPARATOR, SEPARATOR], passage, vec![SEPARATOR]].concat()
    };
    let tokens: Vec<Vec<u32>> = pairs.iter().map(encode).collect();
    drop(tokenizer);
    let weights = Weights::open(folder)?;
    let batches = tokens.chunks(PAIRS_AT_ONCE).map(|batch| score(&weights, batch));
    Ok(batches.collect::<Result<Vec<_>>>()?.concat())
}

fn score(weights: &Weights, texts: &[Vec<u32>]) -> Result<Vec<f32>> {
    let packs = packs(texts, PACK_TOKENS);
    let mut states = packs.iter().map(|pack| embed(weights, pack)).collect::<Result<Vec<_>>>()?;
    for number in 0..LAYERS {
        let layer = Layer::load(weights, &format!("roberta.encoder.layer.{number}"), &DESIGN)?;
        states.par_iter_mut().zip(&packs).try_for_each(|(rows, pack)| {
            layer
                .apply(rows, pack, |queries, keys, _| attention_scores(queries, keys))
                .map(|next| *rows = next)
        })?;
    }
    let mut pooled = Linear::load(weights, "classifier.dense")?.apply(&first_rows(&states, &packs, WIDTH))?;
    pooled.iter_mut().for_each(|value| *value = value.tanh());
    Linear::load(weights, "classifier.out_proj")?.apply(&pooled)
}

/// A row for each token: the sum of its word's vector, its position's, and the one that all tokens share.
fn embed(weights: &Weights, pack: &[Vec<u32>]) -> Result<Vec<f32>> {
    let ids = pack.iter().flatten().map(|&id| id as usize);
    let positions = pack.iter().flat_map(|text| FIRST_POSITION..FIRST_POSITION + text.len());
    let shared = pack.iter().flatten().map(|_| 0);
    let mut rows = weights.rows("roberta.embeddings.word_embeddings.weight", ids)?;
    rows = added(rows, &weights.rows("roberta.embeddings.position_embeddings.weight", positions)?);
    rows = added(rows, &weights.rows("roberta.embeddings.token_type_embeddings.weight", shared)?);
    Ok(Norm::load(weights, "roberta.embeddings", &DESIGN)?.apply(rows))
}

fn attention_scores(queries: Matrix, keys: Matrix) -> Result<Vec<f32>> {
    let scale = ((WIDTH / HEADS) as f32).sqrt().recip();
    Ok(product(queries, keys.transposed())?.into_iter().map(|score| score * scale).collect())
}
