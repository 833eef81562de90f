//! What all the transformers share. Texts are packed end to end, so no work goes into padding.

use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

pub const HEADS: usize = 12;
pub const LAYERS: usize = 12;

/// Splits texts into runs of about `tokens` tokens, and into enough runs to use every core.
pub fn packs(texts: &[Vec<u32>], tokens: usize) -> Vec<&[Vec<u32>]> {
    let size = tokens.min(texts.iter().map(Vec::len).sum::<usize>() / rayon::current_num_threads());
    let mut filled = 0;
    let goes_on = |text: &Vec<u32>, _: &Vec<u32>| {
        filled += text.len();
        if filled >= size {
            filled = 0;
        }
        filled > 0
    };
    texts.chunk_by(goes_on).collect()
}

/// The first row and the length of each text in a pack.
pub fn spans(pack: &[Vec<u32>]) -> impl Iterator<Item = (usize, usize)> {
    let mut next_row = 0;
    pack.iter().map(move |text| {
        let first_row = next_row;
        next_row += text.len();
        (first_row, text.len())
    })
}

/// Layer-normalises each row in place. A row is as wide as `gains`.
pub fn normalize(rows: &mut [f32], gains: &[f32], biases: Option<&[f32]>, epsilon: f32) {
    let width = gains.len() as f32;
    for row in rows.chunks_exact_mut(gains.len()) {
        let mean = Sum::new(row).dispatch() / width;
        let variance = SumSquareSub::new(row, mean).dispatch() / width;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + epsilon).sqrt().recip(),
            element_scale: Some(gains),
            element_bias: biases,
            ..Default::default()
        };
        Normalize::new_mut(row, options).dispatch();
    }
}
