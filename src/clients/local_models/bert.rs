//! The layer of a BERT-like model in 32-bit floats, which the entailment and the relevance model both consist of.

use anyhow::Result;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, Softmax};

use super::{
    layer::{self, HEADS, spans},
    weights::Weights,
};

/// Bounds the states that are held between layers.
pub const PAIRS_AT_ONCE: usize = 96;
/// Enough rows to keep a matrix product efficient, and few enough to stay in the cache.
pub const PACK_TOKENS: usize = 768;

pub type Matrix<'a> = NdTensorView<'a, f32, 2>;

/// Where one model's layers differ from another's.
pub struct Design {
    /// How the names of the query, key and value tensors end.
    pub projection_suffix: &'static str,
    pub epsilon: f32,
}

pub struct Layer {
    pub query: Linear,
    pub key: Linear,
    value: Linear,
    mix: Linear,
    mix_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

impl Layer {
    pub fn load(weights: &Weights, name: &str, design: &Design) -> Result<Self> {
        let linear = |part: &str| Linear::load(weights, &format!("{name}.{part}"));
        let projection = |part: &str| linear(&format!("attention.self.{part}{}", design.projection_suffix));
        Ok(Self {
            query: projection("query")?,
            key: projection("key")?,
            value: projection("value")?,
            mix: linear("attention.output.dense")?,
            mix_norm: Norm::load(weights, &format!("{name}.attention.output"), design)?,
            widen: linear("intermediate.dense")?,
            narrow: linear("output.dense")?,
            norm: Norm::load(weights, &format!("{name}.output"), design)?,
        })
    }

    /// `scores` is given the queries and the keys of one text and the number of their head, and gives the
    /// attention scores.
    pub fn apply(
        &self,
        rows: &[f32],
        pack: &[Vec<u32>],
        scores: impl Fn(Matrix, Matrix, usize) -> Result<Vec<f32>>,
    ) -> Result<Vec<f32>> {
        let attended = self.attend(rows, pack, scores)?;
        let rows = self.mix_norm.apply(added(self.mix.apply(&attended)?, rows));
        let mut wide = self.widen.apply(&rows)?;
        Gelu {}.map_mut(&mut wide);
        Ok(self.norm.apply(added(self.narrow.apply(&wide)?, &rows)))
    }

    /// What each token takes from the others of its text.
    fn attend(
        &self,
        rows: &[f32],
        pack: &[Vec<u32>],
        scores: impl Fn(Matrix, Matrix, usize) -> Result<Vec<f32>>,
    ) -> Result<Vec<f32>> {
        let width = self.query.inputs;
        let head_width = width / HEADS;
        let queries = self.query.apply(rows)?;
        let keys = self.key.apply(rows)?;
        let values = self.value.apply(rows)?;
        let mut attended = vec![0.0; rows.len()];
        for (start, length) in spans(pack) {
            for head in 0..HEADS {
                let [queries, keys, values] =
                    [&queries, &keys, &values].map(|all| one_head(all, width, start, length, head));
                let mut attention = scores(queries, keys, head)?;
                for row in attention.chunks_exact_mut(length) {
                    Softmax::new_mut(row).dispatch();
                }
                let taken = product(NdTensorView::from_data([length, length], &attention[..]), values)?;
                let rows = attended[start * width..].chunks_exact_mut(width);
                for (row, taken) in rows.zip(taken.chunks_exact(head_width)) {
                    row[head * head_width..][..head_width].copy_from_slice(taken);
                }
            }
        }
        Ok(attended)
    }
}

pub struct Linear {
    weights: PackedBMatrix<f32>,
    biases: Vec<f32>,
    inputs: usize,
}

impl Linear {
    pub fn load(weights: &Weights, name: &str) -> Result<Self> {
        let biases = weights.values(&format!("{name}.bias"))?;
        let weights = weights.values(&format!("{name}.weight"))?;
        let inputs = weights.len() / biases.len();
        let matrix = NdTensorView::from_data([biases.len(), inputs], &weights[..]);
        Ok(Self { weights: GemmExecutor::<f32>::new().prepack_b(matrix.transposed()), biases, inputs })
    }

    pub fn apply(&self, rows: &[f32]) -> Result<Vec<f32>> {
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

pub struct Norm {
    gains: Vec<f32>,
    biases: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn load(weights: &Weights, parent: &str, design: &Design) -> Result<Self> {
        let part = |part| weights.values(&format!("{parent}.LayerNorm.{part}"));
        Ok(Self { gains: part("weight")?, biases: part("bias")?, epsilon: design.epsilon })
    }

    pub fn apply(&self, mut rows: Vec<f32>) -> Vec<f32> {
        layer::normalize(&mut rows, &self.gains, Some(&self.biases), self.epsilon);
        rows
    }
}

/// The row of each text's first token, from which the model's verdict is read.
pub fn first_rows(states: &[Vec<f32>], packs: &[&[Vec<u32>]], width: usize) -> Vec<f32> {
    let mut first_rows = Vec::new();
    for (rows, pack) in states.iter().zip(packs) {
        first_rows.extend(spans(pack).flat_map(|(start, _)| &rows[start * width..][..width]));
    }
    first_rows
}

/// One head's part of `count` rows.
pub fn one_head(rows: &[f32], width: usize, start: usize, count: usize, head: usize) -> Matrix<'_> {
    let rows = &rows[start * width..][..count * width];
    NdTensorView::from_data([count, HEADS, width / HEADS], rows).slice((.., head))
}

pub fn product(left: Matrix, right: Matrix) -> Result<Vec<f32>> {
    let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
    let mut product = vec![0.0; left.rows() * right.cols()];
    GemmExecutor::<f32>::new().gemm(&mut product, left, right, GemmOptions::default())?;
    Ok(product)
}

pub fn added(mut rows: Vec<f32>, more: &[f32]) -> Vec<f32> {
    rows.iter_mut().zip(more).for_each(|(value, more)| *value += more);
    rows
}
