//! Embeddings that were already computed.

use anyhow::Result;
use half::f16;
use rusqlite::params;

use super::Store;
use crate::text::fingerprint;

impl Store {
    pub fn embedding(&self, model: &str, text: &str) -> Result<Option<Vec<f32>>> {
        let sql = "SELECT vector FROM vectors WHERE model = ? AND text_hash = ?";
        let bytes: Option<Vec<u8>> = self.first(sql, params![model, fingerprint(text)], |row| row.get(0))?;
        Ok(bytes.as_deref().map(from_half_floats))
    }

    pub fn save_embeddings(&self, model: &str, texts: &[&str], vectors: &[Vec<f32>]) -> Result<()> {
        self.atomically(|| {
            for (text, vector) in texts.iter().zip(vectors) {
                self.execute(
                    "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)",
                    params![model, fingerprint(text), to_half_floats(vector)],
                )?;
            }
            Ok(())
        })
    }
}

/// Vectors are stored as 16-bit floats, which halves their size.
fn to_half_floats(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect()
}

fn from_half_floats(bytes: &[u8]) -> Vec<f32> {
    let (pairs, _) = bytes.as_chunks();
    pairs.iter().map(|&pair| f16::from_le_bytes(pair).to_f32()).collect()
}
