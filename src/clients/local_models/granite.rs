//! Sentence embeddings: a ModernBERT encoder, read at its first token.

use std::{path::Path, sync::Mutex};

use anyhow::Result;
use indicatif::ProgressBar;
use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Silu, Softmax};

use super::{
    Vector, WIDTH,
    byte_pairs::Tokenizer,
    layer::{self, HEADS, LAYERS, packs, spans},
    quantized::{BLOCK, Linear, Scratch, vectorized},
    unit,
    weights::Weights,
};

/// A title and its first sentence say what an item is about. Two layers in three attend only 64
/// tokens to each side, so up to this length they need no mask.
const MAX_TOKENS: usize = 64;
/// The ids of the markers around each text.
const START: u32 = 179_934;
const END: u32 = 179_938;
/// Added to the variance when a row is normalised.
const EPSILON: f32 = 1e-5;
/// The width of one attention head.
const HEAD: usize = WIDTH / HEADS;
/// The width inside a feed-forward layer.
const INNER: usize = 1536;
/// A projection gives queries, keys and values, in that order.
const VALUES: usize = 2;
/// The bases of the rotary positions, in every third layer and in the others.
const GLOBAL_BASE: f32 = 150_000.0;
const LOCAL_BASE: f32 = 160_000.0;
/// Few enough tokens that a layer's values stay in the processor's cache.
const PACK_TOKENS: usize = 192;

pub fn embed(folder: &Path, texts: &[&str]) -> Result<Vec<Vector>> {
    let tokenizer = Tokenizer::load(folder)?;
    let encode = |text: &&str| [vec![START], tokenizer.encode(text, MAX_TOKENS - 2), vec![END]].concat();
    let tokens: Vec<Vec<u32>> = texts.iter().map(encode).collect();
    drop(tokenizer);
    let model = Model::load(folder)?;
    let progress = ProgressBar::new(texts.len() as u64);
    let mut vectors = vec![Vec::new(); texts.len()];
    let mut rest = vectors.as_mut_slice();
    let queue = packs(&tokens, PACK_TOKENS)
        .into_iter()
        .filter_map(|pack| Some((pack, rest.split_off_mut(..pack.len())?)));
    let queue = Mutex::new(queue);
    let next = || queue.lock().ok()?.next();
    let work = || -> Result<()> {
        let mut buffers = Buffers::default();
        while let Some((pack, vectors)) = next() {
            model.encode(pack, &mut buffers)?;
            for (vector, row) in vectors.iter_mut().zip(buffers.normed.chunks_exact(WIDTH)) {
                *vector = unit(row.to_vec());
            }
            progress.inc(pack.len() as u64);
        }
        Ok(())
    };
    // Each core takes whole packs. In a pool of one thread, a product does not split its own work too.
    let alone =
        |_: rayon::BroadcastContext| rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(work);
    rayon::broadcast(alone).into_iter().collect::<Result<()>>()?;
    progress.finish_and_clear();
    Ok(vectors)
}

struct Model {
    weights: Weights,
    first_norm: Vec<f32>,
    layers: Vec<Layer>,
    last_norm: Vec<f32>,
}

struct Layer {
    /// The first layer has none.
    attention_norm: Option<Vec<f32>>,
    /// Gives each token's query, key and value, side by side.
    project: Linear,
    /// For each position in a text.
    rotations: Vec<Rotation>,
    mix: Linear,
    norm: Vec<f32>,
    /// Each block of its outputs holds some inputs, then their gates.
    widen: Linear,
    narrow: Linear,
}

/// The angle by which each pair of a head's values is turned.
struct Rotation {
    sines: [f32; HEAD / 2],
    cosines: [f32; HEAD / 2],
}

#[derive(Default)]
struct Buffers {
    normed: Vec<f32>,
    wide: Vec<f32>,
    floats: GemmExecutor,
    scratch: Scratch,
}

impl Model {
    fn load(folder: &Path) -> Result<Self> {
        let weights = Weights::open(folder)?;
        Ok(Self {
            layers: (0..LAYERS)
                .into_par_iter()
                .map(|number| Layer::load(&weights, number))
                .collect::<Result<_>>()?,
            first_norm: weights.values("embeddings.norm.weight")?,
            last_norm: weights.values("final_norm.weight")?,
            weights,
        })
    }

    /// Leaves one row for each text in `buffers.normed`.
    fn encode(&self, pack: &[Vec<u32>], buffers: &mut Buffers) -> Result<()> {
        let ids = pack.iter().flatten().map(|&id| id as usize);
        let words = self.weights.rows("embeddings.tok_embeddings.weight", ids)?;
        let mut rows = Vec::new();
        normalize(&words, Some(&self.first_norm), &mut rows);
        for (number, layer) in (1..).zip(&self.layers) {
            layer.attend(&rows, pack, buffers)?;
            if number == LAYERS {
                // Only the first token of each text is read, so the others' work is spared.
                rows = first_rows(&rows, pack);
                buffers.normed = first_rows(&buffers.normed, pack);
            }
            layer
                .mix
                .apply(&mut buffers.normed, &mut buffers.scratch, |row, _, more| add(&mut rows, row, more))?;
            layer.feed_forward(&mut rows, buffers)?;
        }
        normalize(&rows, Some(&self.last_norm), &mut buffers.normed);
        Ok(())
    }
}

impl Layer {
    fn load(weights: &Weights, number: usize) -> Result<Self> {
        let values = |part: &str| weights.values(&format!("layers.{number}.{part}.weight"));
        let base = if number.is_multiple_of(3) { GLOBAL_BASE } else { LOCAL_BASE };
        Ok(Self {
            attention_norm: if number > 0 { Some(values("attn_norm")?) } else { None },
            project: Linear::new(values("attn.Wqkv")?, WIDTH),
            rotations: (0..MAX_TOKENS).map(|position| Rotation::at(position, base)).collect(),
            mix: Linear::new(values("attn.Wo")?, WIDTH),
            norm: values("mlp_norm")?,
            widen: Linear::new(gates_beside_inputs(&values("mlp.Wi")?), WIDTH),
            narrow: Linear::new(values("mlp.Wo")?, INNER),
        })
    }

    /// Leaves in `buffers.normed` what each token takes from the others of its text.
    fn attend(&self, rows: &[f32], pack: &[Vec<u32>], buffers: &mut Buffers) -> Result<()> {
        let Buffers { normed, wide, floats, scratch, .. } = buffers;
        normalize(rows, self.attention_norm.as_deref(), normed);
        let positions: Vec<usize> = pack.iter().flat_map(|text| 0..text.len()).collect();
        wide.resize(wide.len().max(3 * rows.len()), 0.0);
        self.project.apply(normed, scratch, |row, part, values| {
            if part != VALUES {
                self.rotations[positions[row]].turn(values);
            }
            wide[(3 * row + part) * WIDTH..][..WIDTH].copy_from_slice(values);
        })?;
        let mut scores = [0.0; MAX_TOKENS * MAX_TOKENS];
        let mut taken = [0.0; MAX_TOKENS * HEAD];
        for (start, length) in spans(pack) {
            let text = &wide[start * 3 * WIDTH..][..length * 3 * WIDTH];
            let text = NdTensorView::from_data([length, 3, HEADS, HEAD], text);
            let scores = &mut scores[..length * length];
            let taken = &mut taken[..length * HEAD];
            for head in 0..HEADS {
                let [queries, keys, values] = [0_usize, 1, 2].map(|part| text.slice((.., part, head)));
                let scaled = GemmOptions { alpha: (HEAD as f32).sqrt().recip(), ..GemmOptions::default() };
                floats.gemm(
                    scores,
                    GemmInputA::Unpacked(queries),
                    GemmInputB::Unpacked(keys.transposed()),
                    scaled,
                )?;
                for row in scores.chunks_exact_mut(length) {
                    Softmax::new_mut(row).dispatch();
                }
                let attention = GemmInputA::Unpacked(NdTensorView::from_data([length, length], &*scores));
                floats.gemm(taken, attention, GemmInputB::Unpacked(values), GemmOptions::default())?;
                for (row, taken) in
                    normed[start * WIDTH..].chunks_exact_mut(WIDTH).zip(taken.chunks_exact(HEAD))
                {
                    row[head * HEAD..][..HEAD].copy_from_slice(taken);
                }
            }
        }
        Ok(())
    }

    fn feed_forward(&self, rows: &mut [f32], buffers: &mut Buffers) -> Result<()> {
        let Buffers { normed, wide, scratch, .. } = buffers;
        normalize(rows, Some(&self.norm), normed);
        let length = rows.len() / WIDTH * INNER;
        wide.resize(wide.len().max(length), 0.0);
        self.widen.apply(normed, scratch, |row, block, values| {
            let (inputs, gates) = values.split_at_mut(BLOCK / 2);
            Silu {}.map_mut(inputs);
            let gated = &mut wide[row * INNER + block * BLOCK / 2..][..BLOCK / 2];
            vectorized(
                #[inline(always)]
                move || {
                    for (gated, (input, gate)) in gated.iter_mut().zip(inputs.iter().zip(&*gates)) {
                        *gated = input * gate;
                    }
                },
            );
        })?;
        self.narrow.apply(&mut wide[..length], scratch, |row, _, more| add(rows, row, more))
    }
}

impl Rotation {
    fn at(position: usize, base: f32) -> Self {
        let angles: [f32; HEAD / 2] =
            std::array::from_fn(|pair| position as f32 / base.powf((2 * pair) as f32 / HEAD as f32));
        Self { sines: angles.map(f32::sin), cosines: angles.map(f32::cos) }
    }

    /// Rotates one token's queries or keys.
    fn turn(&self, heads: &mut [f32; WIDTH]) {
        for head in heads.as_chunks_mut::<HEAD>().0 {
            let before = *head;
            for pair in 0..HEAD / 2 {
                let (a, b) = (before[pair], before[pair + HEAD / 2]);
                head[pair] = a * self.cosines[pair] - b * self.sines[pair];
                head[pair + HEAD / 2] = b * self.cosines[pair] + a * self.sines[pair];
            }
        }
    }
}

/// Reorders the weights of all inputs, then all gates, so that each block holds inputs with their own gates.
fn gates_beside_inputs(weights: &[f32]) -> Vec<f32> {
    let (inputs, gates) = weights.split_at(weights.len() / 2);
    let half_block = BLOCK / 2 * WIDTH;
    let halves = inputs.chunks(half_block).zip(gates.chunks(half_block));
    halves.flat_map(|(inputs, gates)| [inputs, gates]).collect::<Vec<_>>().concat()
}

/// Copies `rows`, each layer-normalised if there are `gains`.
fn normalize(rows: &[f32], gains: Option<&[f32]>, normed: &mut Vec<f32>) {
    rows.clone_into(normed);
    if let Some(gains) = gains {
        layer::normalize(normed, gains, None, EPSILON);
    }
}

fn add(rows: &mut [f32], row: usize, more: &[f32; WIDTH]) {
    rows[row * WIDTH..].iter_mut().zip(more).for_each(|(value, more)| *value += more);
}

fn first_rows(rows: &[f32], pack: &[Vec<u32>]) -> Vec<f32> {
    spans(pack).flat_map(|(start, _)| &rows[start * WIDTH..][..WIDTH]).copied().collect()
}
