//! A transformer layer in `f32`. Texts are packed end to end, so no work goes into padding.

use anyhow::Result;
use candle_core::{CpuStorage, InplaceOp2, Layout, Tensor};

use super::weights::Weights;

pub const HEADS: usize = 12;
pub const LAYERS: usize = 12;

/// Splits texts into runs of about `tokens` tokens, and into enough runs to use every core.
pub fn packs(texts: &[Vec<u32>], tokens: usize) -> Vec<&[Vec<u32>]> {
    let size = tokens.min(texts.iter().map(Vec::len).sum::<usize>() / rayon::current_num_threads());
    let mut tokens = 0;
    let goes_on = |text: &Vec<u32>, _: &Vec<u32>| {
        tokens = if tokens + text.len() >= size { 0 } else { tokens + text.len() };
        tokens > 0
    };
    texts.chunk_by(goes_on).collect()
}

/// The first row and the length of each text in a pack.
pub fn spans(pack: &[Vec<u32>]) -> impl Iterator<Item = (usize, usize)> {
    pack.iter().scan(0, |next, text| Some((std::mem::replace(next, *next + text.len()), text.len())))
}

/// From (tokens, width) to (heads, tokens, width of a head).
pub fn by_head(rows: &Tensor) -> Result<Tensor> {
    Ok(rows.reshape((rows.dim(0)?, HEADS, ()))?.transpose(0, 1)?.contiguous()?)
}

pub struct Linear {
    weight: Tensor,
    bias: Tensor,
}

impl Linear {
    pub fn load(weights: &Weights, name: &str) -> Result<Self> {
        let weight = weights.tensor(&format!("{name}.weight"))?.t()?;
        Ok(Self { weight, bias: weights.tensor(&format!("{name}.bias"))? })
    }

    pub fn apply(&self, rows: &Tensor) -> Result<Tensor> {
        self.then(rows, AddBias { gelu: false })
    }

    pub fn apply_with_gelu(&self, rows: &Tensor) -> Result<Tensor> {
        self.then(rows, AddBias { gelu: true })
    }

    fn then(&self, rows: &Tensor, finish: AddBias) -> Result<Tensor> {
        let product = rows.matmul(&self.weight)?;
        product.inplace_op2(&self.bias, &finish)?;
        Ok(product)
    }
}

/// One pass in place; candle's own operations would copy twice and call `erf` for each number.
struct AddBias {
    gelu: bool,
}

impl InplaceOp2 for AddBias {
    fn name(&self) -> &'static str {
        "add-bias"
    }

    fn cpu_fwd(
        &self,
        rows: &mut CpuStorage,
        _: &Layout,
        bias: &CpuStorage,
        _: &Layout,
    ) -> candle_core::Result<()> {
        let (CpuStorage::F32(rows), CpuStorage::F32(bias)) = (rows, bias) else {
            candle_core::bail!("expected f32")
        };
        for row in rows.chunks_exact_mut(bias.len()) {
            if self.gelu {
                row.iter_mut().zip(bias).for_each(|(value, bias)| *value = gelu(*value + bias));
            } else {
                row.iter_mut().zip(bias).for_each(|(value, bias)| *value += bias);
            }
        }
        Ok(())
    }
}

/// With the error function of Abramowitz and Stegun 7.1.28, which needs no exponential.
fn gelu(x: f32) -> f32 {
    let z = (x.abs() * std::f32::consts::FRAC_1_SQRT_2).min(6.0);
    let high = 0.000_152_014_3 + z * (0.000_276_567_2 + z * 0.000_043_063_8);
    let base = 1.0 + z * (0.070_523_08 + z * (0.042_282_01 + z * (0.009_270_527 + z * high)));
    let fourth = (base * base) * (base * base);
    let erf = 1.0 - 1.0 / ((fourth * fourth) * (fourth * fourth));
    0.5 * (x + x.abs() * erf)
}

pub struct Norm {
    weight: Tensor,
    bias: Tensor,
    epsilon: f32,
}

impl Norm {
    pub fn load(weights: &Weights, parent: &str, epsilon: f32) -> Result<Self> {
        let part = |part| weights.tensor(&format!("{parent}.LayerNorm.{part}"));
        Ok(Self { weight: part("weight")?, bias: part("bias")?, epsilon })
    }

    pub fn apply(&self, rows: &Tensor) -> Result<Tensor> {
        Ok(candle_nn::ops::layer_norm(rows, &self.weight, &self.bias, self.epsilon)?)
    }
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
    pub fn load(weights: &Weights, name: &str, epsilon: f32) -> Result<Self> {
        let linear = |part: &str| Linear::load(weights, &format!("{name}.{part}"));
        Ok(Self {
            query: linear("attention.self.query_proj")?,
            key: linear("attention.self.key_proj")?,
            value: linear("attention.self.value_proj")?,
            mix: linear("attention.output.dense")?,
            mix_norm: Norm::load(weights, &format!("{name}.attention.output"), epsilon)?,
            widen: linear("intermediate.dense")?,
            narrow: linear("output.dense")?,
            norm: Norm::load(weights, &format!("{name}.output"), epsilon)?,
        })
    }

    /// `scores` turns the queries and keys of one text into attention scores.
    pub fn apply(
        &self,
        rows: &Tensor,
        pack: &[Vec<u32>],
        scores: impl Fn(&Tensor, &Tensor) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let (queries, keys, values) =
            (self.query.apply(rows)?, self.key.apply(rows)?, self.value.apply(rows)?);
        let mut attended = Vec::with_capacity(pack.len());
        for (start, length) in spans(pack) {
            let of_text = |all: &Tensor| by_head(&all.narrow(0, start, length)?);
            let attention =
                candle_nn::ops::softmax_last_dim(&scores(&of_text(&queries)?, &of_text(&keys)?)?)?;
            attended.push(attention.matmul(&of_text(&values)?)?.transpose(0, 1)?.reshape((length, ()))?);
        }
        let rows = self.mix_norm.apply(&(self.mix.apply(&Tensor::cat(&attended, 0)?)? + rows)?)?;
        self.norm.apply(&(self.narrow.apply(&self.widen.apply_with_gelu(&rows)?)? + rows)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_agrees_with_the_exact_function() {
        let inputs: Vec<f32> = (-120..120).map(|step| step as f32 / 10.0).collect();
        let exact = Tensor::new(&*inputs, &candle_core::Device::Cpu).unwrap().gelu_erf().unwrap();
        for (x, exact) in inputs.iter().zip(exact.to_vec1::<f32>().unwrap()) {
            assert!((gelu(*x) - exact).abs() < 1e-5, "at {x}");
        }
    }
}
