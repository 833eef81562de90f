//! Reads tensors from a safetensors file on demand. Most of either model is its vocabulary, of
//! which a batch needs few rows.

use std::{fs::File, os::unix::fs::FileExt, path::Path};

use anyhow::{Context, Result, bail};
use candle_core::{Device, Tensor};
use half::{f16, slice::HalfFloatSliceExt};
use safetensors::{
    Dtype,
    tensor::{Metadata, TensorInfo},
};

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
        let values = self.values(info, 0, info.shape.iter().product())?;
        Ok(Tensor::from_vec(values, info.shape.clone(), &Device::Cpu)?)
    }

    pub fn rows(&self, name: &str, rows: impl Iterator<Item = usize>) -> Result<Tensor> {
        let info = self.info(name)?;
        let width = info.shape[1];
        let mut values = Vec::new();
        for row in rows {
            values.extend(self.values(info, row * width, width)?);
        }
        let count = values.len() / width;
        Ok(Tensor::from_vec(values, (count, width), &Device::Cpu)?)
    }

    fn info(&self, name: &str) -> Result<&TensorInfo> {
        self.index.info(name).with_context(|| format!("it has no tensor {name}"))
    }

    fn values(&self, info: &TensorInfo, skip: usize, count: usize) -> Result<Vec<f32>> {
        let size = info.dtype.bitsize() / 8;
        let mut bytes = vec![0; count * size];
        self.file.read_exact_at(&mut bytes, self.data_start + (info.data_offsets.0 + skip * size) as u64)?;
        Ok(match info.dtype {
            Dtype::F32 => bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Dtype::F16 => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f16::from_le_bytes(bytes))
                .collect::<Vec<_>>()
                .to_f32_vec(),
            other => bail!("it holds numbers of type {other:?}"),
        })
    }
}
