//! Reads tensors from a safetensors file on demand. Most of each model is its vocabulary, of
//! which a batch needs few rows.

use std::{fs::File, os::unix::fs::FileExt, path::Path};

use anyhow::{Context, Result, bail};
use half::{bf16, f16, slice::HalfFloatSliceExt};
use safetensors::{
    Dtype,
    tensor::{Metadata, TensorInfo},
};

/// The models' headers take a few kilobytes. A larger length means a damaged file.
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub struct Weights {
    file: File,
    index: Metadata,
    data_start: u64,
}

impl Weights {
    pub fn open(folder: &Path) -> Result<Self> {
        let file = File::open(folder.join("model.safetensors"))?;
        let mut length = [0; 8];
        file.read_exact_at(&mut length, 0)?;
        let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
        let mut header = vec![0; length as usize];
        file.read_exact_at(&mut header, 8)?;
        Ok(Self { file, index: serde_json::from_slice(&header)?, data_start: 8 + length })
    }

    /// A whole tensor, row after row.
    pub fn values(&self, name: &str) -> Result<Vec<f32>> {
        let info = self.info(name)?;
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end - start];
        self.file.read_exact_at(&mut bytes, self.data_start + start as u64)?;
        floats(&bytes, info.dtype)
    }

    /// Some rows of a matrix, in the order asked for.
    pub fn rows(&self, name: &str, rows: impl Iterator<Item = usize>) -> Result<Vec<f32>> {
        let info = self.info(name)?;
        let rows: Vec<usize> = rows.collect();
        let (start, _) = info.data_offsets;
        let size = info.shape[1] * info.dtype.bitsize() / 8;
        let mut bytes = vec![0; rows.len() * size];
        for (row, bytes) in rows.iter().zip(bytes.chunks_exact_mut(size)) {
            self.file.read_exact_at(bytes, self.data_start + (start + row * size) as u64)?;
        }
        floats(&bytes, info.dtype)
    }

    fn info(&self, name: &str) -> Result<&TensorInfo> {
        self.index.info(name).with_context(|| format!("it has no tensor {name}"))
    }
}

fn floats(bytes: &[u8], format: Dtype) -> Result<Vec<f32>> {
    let pairs = bytes.as_chunks().0.iter().copied();
    Ok(match format {
        Dtype::F16 => pairs.map(f16::from_le_bytes).collect::<Vec<_>>().to_f32_vec(),
        Dtype::BF16 => pairs.map(|pair| bf16::from_le_bytes(pair).to_f32()).collect(),
        Dtype::F32 => bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        other => bail!("it holds {other} numbers, not floats"),
    })
}
