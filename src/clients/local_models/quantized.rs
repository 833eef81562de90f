//! A linear layer that multiplies in 8-bit integers, at about three times the speed of `f32`.

use anyhow::Result;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{Isa, SimdOp};
use rten_tensor::NdTensorView;
use rten_vecmath::MinMax;

/// Without VNNI, x86 adds two products in 16 bits. Weights of seven bits cannot overflow that, so
/// every processor computes the same sums.
const LARGEST_WEIGHT: f32 = 63.0;
const LARGEST_INPUT: f32 = 127.0;
/// Inputs are unsigned, and this value stands for zero.
const ZERO: u8 = 128;
/// Each value is mixed with this many before it is rounded. It divides every width of the model.
const MIXED: usize = 32;

/// Outputs are computed this many at a time, so that they are used while still in the processor's cache.
pub const BLOCK: usize = 384;

pub struct Linear {
    blocks: Vec<Block>,
    inputs: usize,
}

struct Block {
    weights: PackedBMatrix<i8>,
    /// For each output, what one step of its weights is worth.
    steps: Vec<f32>,
    /// For each output, the sum that an input of zeros gives.
    zero_sums: Vec<i32>,
}

/// Buffers that are kept from one product to the next.
#[derive(Default)]
pub struct Scratch {
    integers: GemmExecutor<u8, i8, i32>,
    rounded: Vec<u8>,
    steps: Vec<f32>,
    sums: Vec<i32>,
}

impl Linear {
    /// `weights` holds a row of `inputs` values for each output, in whole blocks.
    pub fn new(mut weights: Vec<f32>, inputs: usize) -> Self {
        let blocks = weights.chunks_exact_mut(BLOCK * inputs).map(|block| Block::new(block, inputs));
        Self { blocks: blocks.collect(), inputs }
    }

    /// Calls `take` with a row's number, a block's number and that block of the row's outputs.
    /// `rows` are overwritten on the way.
    pub fn apply(
        &self,
        rows: &mut [f32],
        scratch: &mut Scratch,
        mut take: impl FnMut(usize, usize, &mut [f32; BLOCK]),
    ) -> Result<()> {
        let Scratch { integers, rounded, steps, sums } = scratch;
        let count = rows.len() / self.inputs;
        rounded.resize(rows.len(), 0);
        steps.clear();
        for (row, bytes) in rows.chunks_exact_mut(self.inputs).zip(rounded.chunks_exact_mut(self.inputs)) {
            let step = mix(row) / LARGEST_INPUT;
            let scale = step.recip();
            vectorized(
                #[inline(always)]
                move || {
                    for (byte, value) in bytes.iter_mut().zip(row) {
                        *byte = low_byte(*value * scale + f32::from(ZERO));
                    }
                },
            );
            steps.push(step);
        }
        let packed = integers.prepack_a(NdTensorView::from_data([count, self.inputs], rounded.as_slice()));
        sums.resize(count * BLOCK, 0);
        let mut outputs = [0.0; BLOCK];
        for (number, block) in self.blocks.iter().enumerate() {
            let matrix = GemmInputA::Packed(&packed);
            let weights = GemmInputB::Packed(&block.weights);
            integers.gemm(sums, matrix, weights, GemmOptions::default())?;
            for (row, (sums, &row_step)) in sums.as_chunks().0.iter().zip(steps.iter()).enumerate() {
                block.scale(sums, row_step, &mut outputs);
                take(row, number, &mut outputs);
            }
        }
        Ok(())
    }
}

impl Block {
    fn new(weights: &mut [f32], inputs: usize) -> Self {
        let mut rounded = Vec::with_capacity(weights.len());
        let mut steps = Vec::new();
        for row in weights.chunks_exact_mut(inputs) {
            let step = mix(row) / LARGEST_WEIGHT;
            rounded.extend(row.iter().map(|weight| low_byte(weight / step).cast_signed()));
            steps.push(step / MIXED as f32);
        }
        let zero_sum = |row: &[i8]| i32::from(ZERO) * row.iter().copied().map(i32::from).sum::<i32>();
        let matrix = NdTensorView::from_data([BLOCK, inputs], rounded.as_slice());
        Self {
            weights: GemmExecutor::<u8, i8, i32>::new().prepack_b(matrix.transposed()),
            zero_sums: rounded.chunks_exact(inputs).map(zero_sum).collect(),
            steps,
        }
    }

    /// Turns one row's integer sums back into floats.
    fn scale(&self, sums: &[i32; BLOCK], row_step: f32, outputs: &mut [f32; BLOCK]) {
        let columns = sums.iter().zip(&self.zero_sums).zip(&self.steps);
        vectorized(
            #[inline(always)]
            move || {
                for (output, ((sum, zero), step)) in outputs.iter_mut().zip(columns) {
                    *output = (sum - zero) as f32 * step * row_step;
                }
            },
        );
    }
}

/// Rounds to a whole number, and keeps its lowest byte. Unlike `as`, this compiles to vector
/// instructions: next to 1.5 times 2 to the 23rd, the bits of a float count whole numbers.
#[inline(always)]
fn low_byte(value: f32) -> u8 {
    (value + 12_582_912.0).to_bits() as u8
}

/// Applies a Hadamard transform, and returns the largest size in the result. A few of a transformer's
/// values are far larger than the rest, which would round to nothing beside them; this spreads them
/// out. Weights and inputs are mixed alike, so their product only grows by the factor [`MIXED`].
fn mix(row: &mut [f32]) -> f32 {
    vectorized(
        #[inline(always)]
        || {
            let mut length = row.len();
            while length > row.len() / MIXED {
                for part in row.chunks_exact_mut(length) {
                    let (front, back) = part.split_at_mut(length / 2);
                    for (a, b) in front.iter_mut().zip(back) {
                        (*a, *b) = (*a + *b, *a - *b);
                    }
                }
                length /= 2;
            }
        },
    );
    let (least, most) = MinMax::new(row).dispatch();
    most.max(-least).max(f32::MIN_POSITIVE.sqrt())
}

/// Compiles `work` for each set of vector instructions, and runs the widest that the processor has.
pub fn vectorized(work: impl FnOnce()) {
    struct Work<F>(F);
    impl<F: FnOnce()> SimdOp for Work<F> {
        type Output = ();

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) {
            (self.0)();
        }
    }
    Work(work).dispatch();
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Weights and inputs at the very ends of their range are what would overflow 16 bits.
    #[test]
    fn the_product_agrees_with_f32_despite_outliers() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut values = |count: usize| -> Vec<f32> {
            (0..count).map(|at| random.f32() - 0.5 + if at % 384 == 7 { 20.0 } else { 0.0 }).collect()
        };
        let (weights, rows) = (values(BLOCK * 384), values(9 * 384));
        let mut outputs = Vec::new();
        let layer = Linear::new(weights.clone(), 384);
        layer.apply(&mut rows.clone(), &mut Scratch::default(), |_, _, row| outputs.extend(*row)).unwrap();
        let exact =
            rows.chunks(384).flat_map(|row| weights.chunks(384).map(|own| super::super::cosine(row, own)));
        assert_eq!(outputs.len(), 9 * BLOCK);
        for (output, exact) in outputs.iter().zip(exact) {
            assert!((output - exact).abs() < 0.01 * exact, "{output} against {exact}");
        }
    }
}
