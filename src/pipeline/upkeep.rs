//! The work between runs: collect, embed what is new, and prune what is old.

use anyhow::Result;
use chrono::Utc;

use crate::{
    collect::{Collector, Expect},
    config::Config,
    domain::{
        draft::SourceReport,
        time::{Timing, Window},
    },
    nlp::{Job, Models},
    select::profile::{Embedder, gist_of},
    store::Store,
};

/// Feeds keep only their newest items, so this is done far more often than a run.
pub async fn collect(config: &Config, store: &Store) -> Result<Vec<SourceReport>> {
    let _lock = store.take_run_lock()?;
    let (now, mut sources) = (Utc::now(), config.sources.clone());
    sources.retain(|source| {
        config
            .briefings
            .iter()
            .any(|briefing| briefing.sources.is_empty() || briefing.sources.contains(&source.name))
    });
    let reports = Collector::new(config, store, now).poll(&sources, Expect::Feed).await?;
    let window = Window::ending(
        now,
        config.briefings.iter().map(|briefing| briefing.window_days).max().unwrap_or(7),
        config.timezone,
    );
    let mut gists = Vec::new();
    for source in sources.iter().filter(|_| config.local_models.enabled) {
        let items = store.items_for(source, &window)?;
        gists.extend(
            items
                .iter()
                .filter(|item| window.timing(item.published(window.zone)) == Timing::Inside)
                .map(gist_of),
        );
    }
    if !gists.is_empty() {
        let models = Models::prepare(&config.local_models, &[Job::Embedding]).await;
        Embedder { models: &models, store: Some(store) }
            .vectors(&gists.iter().map(String::as_str).collect::<Vec<_>>())?;
    }
    store.prune(config.service.keep_days)?;
    Ok(reports)
}
