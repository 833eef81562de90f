//! Gives texts their vectors, and computes each only once if there is a store.

use anyhow::Result;

use super::topics::vectors::VECTORS;
use crate::{
    clients::local_models::{Models, Vector, files::EMBEDDING},
    store::Store,
    text::language::Language,
};

pub struct Embedder<'a> {
    pub models: &'a Models,
    pub store: Option<&'a Store>,
}

impl Embedder<'_> {
    /// Unrelated texts have a cosine near 0, in one language or two. All None without the model.
    pub fn vectors(&self, texts: &[&str]) -> Result<Vec<Option<Vector>>> {
        let centred =
            |(text, vector): (&&str, Option<Vector>)| Some(VECTORS.centred(vector?, Language::detect(text)));
        Ok(texts.iter().zip(self.raw_vectors(texts)?).map(centred).collect())
    }

    /// As the model gives them.
    pub fn raw_vectors(&self, texts: &[&str]) -> Result<Vec<Option<Vector>>> {
        let store = self.store.filter(|_| self.models.can_embed());
        let mut known = Vec::new();
        let mut missing = Vec::new();
        for &text in texts {
            let stored = match store {
                Some(store) => store.embedding(EMBEDDING.repository, text)?,
                None => None,
            };
            if stored.is_none() {
                missing.push(text);
            }
            known.push(stored);
        }
        missing.sort_unstable();
        missing.dedup();
        let Some(computed) = self.models.embed(&missing)? else { return Ok(known) };
        if let Some(store) = store {
            store.save_embeddings(EMBEDDING.repository, &missing, &computed)?;
        }
        let computed_for = |text| Some(computed[missing.binary_search(text).ok()?].clone());
        Ok(texts.iter().zip(known).map(|(text, known)| known.or_else(|| computed_for(text))).collect())
    }
}
