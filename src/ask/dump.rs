//! Gives out what is measured on each passage, so that `bench/fit_ask.py` can fit the weights to labels.

use std::path::Path;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    WINDOW_DAYS,
    places::{Place, Places},
    question::Asked,
    read_folders,
    rereading::reread,
    scoring::{Ranking, rank},
};
use crate::{
    clients::local_models::{Job, Models},
    collect::{Collector, read_file},
    config::Config,
    model::time::Window,
    select::embedder::Embedder,
    store::Store,
};

#[derive(Deserialize)]
struct Row {
    id: Value,
    question: String,
}

/// Writes a row for each passage that is scored for each question in `file`, in every place.
pub async fn signals(
    file: &Path,
    now: DateTime<Utc>,
    config: &Config,
    store: &Store,
    write: &mut impl FnMut(Value) -> Result<()>,
) -> Result<()> {
    let questions = read_file(file).with_context(|| format!("cannot read {}", file.display()))?;
    let sources = config.sources_for_questions();
    read_folders(&sources, &Collector::new(config, store, now)).await?;
    let places = Places::new(config, &sources, store, Window::ending(now, WINDOW_DAYS, config.timezone))?;
    let models = Models::prepare(&config.local_models, &[Job::Embedding, Job::Relevance]).await;
    let embedder = Embedder { models: &models, store: Some(store) };
    let mut asked = Vec::new();
    for line in questions.lines().filter(|line| !line.trim().is_empty()) {
        let Row { id, question } = serde_json::from_str(line).context("a line is not {id, question}")?;
        asked.push((id, Asked::new(&question)));
    }
    // Stores their vectors in one batch, where each question would load the model for its own.
    embedder.raw_vectors(&asked.iter().map(|(_, asked)| asked.text.as_str()).collect::<Vec<_>>())?;
    let mut ids = Vec::new();
    let mut rankings = Vec::new();
    for (id, asked) in &asked {
        for place in [Place::Own, Place::SentIssues, Place::News] {
            ids.push(id);
            rankings.push(rank(asked, place, &places, &embedder)?);
        }
    }
    reread(&mut rankings, &models)?;
    for (id, Ranking { place, items, passages, .. }) in ids.into_iter().zip(rankings) {
        for passage in passages {
            let signals: Map<_, _> =
                passage.signals.iter().map(|&(name, value)| (name.into(), json!(value))).collect();
            let link = &items[passage.item].posting.link;
            write(json!({"id": id, "place": place, "link": link, "text": passage.text, "signals": signals}))?;
        }
    }
    Ok(())
}
