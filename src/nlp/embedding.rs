//! Sentence embeddings: a BERT encoder, averaged over the tokens.

use std::path::Path;

use anyhow::Result;
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::{
    Vector,
    layer::{LAYERS, Layer, Norm, packs, spans},
    tokenizer::Tokenizer,
    weights::Weights,
};

/// A title and its first sentence say what an item is about.
const MAX_TOKENS: usize = 54;
const START: u32 = 0;
const END: u32 = 2;
const EPSILON: f32 = 1e-12;

pub fn embed(folder: &Path, texts: &[&str]) -> Result<Vec<Vector>> {
    let tokenizer = Tokenizer::load(folder)?;
    let tokens: Vec<Vec<u32>> = texts
        .par_iter()
        .map(|text| [vec![START], tokenizer.encode(text, MAX_TOKENS), vec![END]].concat())
        .collect();
    drop(tokenizer);
    let weights = Weights::open(folder)?;
    let load = |number| Layer::load(&weights, &format!("encoder.layer.{number}"), "", EPSILON);
    let layers: Vec<Layer> = (0..LAYERS).map(load).collect::<Result<_>>()?;
    let norm = Norm::load(&weights, "embeddings", EPSILON)?;
    let segment = weights.rows("embeddings.token_type_embeddings.weight", 0..1)?;
    let progress = ProgressBar::new(texts.len() as u64);
    let embed_pack = |pack: &&[Vec<u32>]| -> Result<Vec<Vector>> {
        let ids = pack.iter().flatten().map(|&id| id as usize);
        let words = weights.rows("embeddings.word_embeddings.weight", ids)?;
        let places = weights
            .rows("embeddings.position_embeddings.weight", pack.iter().flat_map(|text| 0..text.len()))?;
        let mut rows = norm.apply(&(words + places)?.broadcast_add(&segment)?)?;
        for layer in &layers {
            rows = layer.apply(&rows, pack, |queries, keys| {
                Ok((queries.matmul(&keys.t()?)? / (keys.dim(2)? as f64).sqrt())?)
            })?;
        }
        progress.inc(pack.len() as u64);
        let pooled = |(start, length)| {
            let sum = rows.narrow(0, start, length)?.sum(0)?;
            Ok(sum.broadcast_div(&sum.sqr()?.sum_all()?.sqrt()?)?.to_vec1()?)
        };
        spans(pack).map(pooled).collect()
    };
    let vectors: Vec<Vec<Vector>> = packs(&tokens).par_iter().map(embed_pack).collect::<Result<_>>()?;
    progress.finish_and_clear();
    Ok(vectors.concat())
}
