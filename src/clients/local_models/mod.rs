//! The local models. Each is loaded for one batch and dropped, so only one is ever in memory.

mod bert;
mod byte_pairs;
mod entailment;
pub mod files;
mod granite;
mod layer;
mod quantized;
mod relevance;
mod unigram;
mod weights;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use self::files::{EMBEDDING, ENTAILMENT, ModelFiles, RELEVANCE};
use crate::config::LocalModels;

pub use self::entailment::Entailment;

/// Of length one, so that a dot product is a cosine.
pub type Vector = Vec<f32>;
pub const WIDTH: usize = 384;

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    Embedding,
    Entailment,
    Relevance,
}

/// The models that could be had. The default has none: words alone.
#[derive(Clone, Default)]
pub struct Models {
    embedding: Option<PathBuf>,
    entailment: Option<PathBuf>,
    relevance: Option<PathBuf>,
    /// Why a model that was wanted is missing.
    pub problem: Option<String>,
}

impl Models {
    /// Fetches what `jobs` need and is not there yet.
    pub async fn prepare(settings: &LocalModels, jobs: &[Job]) -> Self {
        let mut models = Self::default();
        if !settings.enabled {
            return models;
        }
        for job in jobs {
            let (files, slot): (&ModelFiles, _) = match job {
                Job::Embedding => (&EMBEDDING, &mut models.embedding),
                Job::Entailment => (&ENTAILMENT, &mut models.entailment),
                Job::Relevance => (&RELEVANCE, &mut models.relevance),
            };
            // After one failure the network is not tried again, but a model that is there is still used.
            if models.problem.is_some() {
                *slot = files.folder(settings).ok().filter(|folder| files.is_ready(folder));
                continue;
            }
            match files.ensure(settings).await {
                Ok(folder) => *slot = Some(folder),
                Err(error) => models.problem = Some(format!("{error:#}")),
            }
        }
        models
    }

    pub fn can_embed(&self) -> bool {
        self.embedding.is_some()
    }

    pub fn can_entail(&self) -> bool {
        self.entailment.is_some()
    }

    /// None without the model.
    pub fn embed(&self, texts: &[&str]) -> Result<Option<Vec<Vector>>> {
        self.run(self.embedding.as_deref(), texts.is_empty(), |folder| granite::embed(folder, texts))
    }

    /// Whether each first text implies its second. None without the model.
    pub fn entail(&self, pairs: &[(&str, &str)]) -> Result<Option<Vec<Entailment>>> {
        self.run(self.entailment.as_deref(), pairs.is_empty(), |folder| entailment::judge(folder, pairs))
    }

    /// The log-odds that each second text answers its first, a question. None without the model.
    pub fn relevance(&self, pairs: &[(&str, &str)]) -> Result<Option<Vec<f32>>> {
        self.run(self.relevance.as_deref(), pairs.is_empty(), |folder| relevance::judge(folder, pairs))
    }

    fn run<T>(
        &self,
        folder: Option<&Path>,
        has_no_input: bool,
        work: impl FnOnce(&Path) -> Result<Vec<T>>,
    ) -> Result<Option<Vec<T>>> {
        let Some(folder) = folder else { return Ok(None) };
        if has_no_input {
            return Ok(Some(Vec::new()));
        }
        // Every process locks the same file, so a small server never holds two models at once.
        let lock = File::open(self.embedding.as_deref().unwrap_or(folder).join("config.json"))?;
        if lock.try_lock().is_err() {
            tracing::info!("Waiting for another briefd to finish with the local models");
            lock.lock()?;
        }
        work(folder).map(Some).with_context(|| {
            format!(
                "the local model in {} failed; delete that folder and run `briefd models fetch`",
                folder.display()
            )
        })
    }
}

/// The same direction, at length one.
pub fn unit(mut vector: Vector) -> Vector {
    let length = cosine(&vector, &vector).sqrt().max(f32::EPSILON);
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}

pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums let the compiler use vector instructions.
    const LANES: usize = 16;
    let mut sums = [0.0; LANES];
    let (a_chunks, _) = a.as_chunks::<LANES>();
    let (b_chunks, _) = b.as_chunks::<LANES>();
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum()
}

/// Zero if either text has no vector.
pub fn cosine_if_known(a: Option<&Vector>, b: Option<&Vector>) -> f32 {
    a.zip(b).map_or(0.0, |(a, b)| cosine(a, b))
}
