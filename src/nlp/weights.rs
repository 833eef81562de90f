//! Reads tensors from a safetensors file on demand. Most of either model is its vocabulary, of
//! which a batch needs few rows.

use std::{fs::File, os::unix::fs::FileExt, path::Path};

use anyhow::{Context, Result};
use candle_core::{DType, Device, Tensor};
use safetensors::tensor::{Metadata, TensorInfo};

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
        let length = u64::from_le_bytes(length).min(1 << 20);
        let mut header = vec![0; length as usize];
        file.read_exact_at(&mut header, 8)?;
        Ok(Self { file, index: serde_json::from_slice(&header)?, data_start: 8 + length })
    }

    pub fn tensor(&self, name: &str) -> Result<Tensor> {
        let info = self.info(name)?;
        let mut bytes = vec![0; info.data_offsets.1 - info.data_offsets.0];
        self.file.read_exact_at(&mut bytes, self.data_start + info.data_offsets.0 as u64)?;
        as_tensor(&bytes, info, &info.shape)
    }

    pub fn values(&self, name: &str) -> Result<Vec<f32>> {
        Ok(self.tensor(name)?.flatten_all()?.to_vec1()?)
    }

    pub fn rows(&self, name: &str, rows: impl Iterator<Item = usize>) -> Result<Tensor> {
        let (info, rows) = (self.info(name)?, rows.collect::<Vec<_>>());
        let size = info.shape[1] * info.dtype.bitsize() / 8;
        let mut bytes = vec![0; rows.len() * size];
        for (row, bytes) in rows.iter().zip(bytes.chunks_exact_mut(size)) {
            self.file.read_exact_at(bytes, self.data_start + (info.data_offsets.0 + row * size) as u64)?;
        }
        as_tensor(&bytes, info, &[rows.len(), info.shape[1]])
    }

    fn info(&self, name: &str) -> Result<&TensorInfo> {
        self.index.info(name).with_context(|| format!("it has no tensor {name}"))
    }
}

fn as_tensor(bytes: &[u8], info: &TensorInfo, shape: &[usize]) -> Result<Tensor> {
    Ok(Tensor::from_raw_buffer(bytes, info.dtype.try_into()?, shape, &Device::Cpu)?.to_dtype(DType::F32)?)
}
