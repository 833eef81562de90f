//! The work between runs: collect, embed what is new, prune what is old, and look for damage.

use anyhow::Result;

use super::health;
use crate::{
    clients::local_models::{Job, Models},
    clock,
    collect::{Collector, Expect},
    config::Config,
    model::{
        draft::SourceReport,
        fault::FaultKind,
        time::{Timing, Window},
    },
    select::{embedder::Embedder, profile::gist_of},
    store::Store,
    text,
};

/// For each source, at each poll.
const UNDATED_READ: usize = 20;

/// Feeds keep only their newest items, so this is done far more often than a run.
pub async fn collect(config: &Config, store: &Store) -> Result<Vec<SourceReport>> {
    let _lock = store.take_run_lock()?;
    let now = clock::now();
    let mut sources = config.sources.clone();
    sources.retain(|source| {
        config
            .briefings
            .iter()
            .any(|briefing| briefing.sources.is_empty() || briefing.sources.contains(&source.name))
    });
    let collector = Collector::new(config, store, now);
    let reports = collector.poll(&collector.rested(sources.clone())?, Expect::Feed).await?;
    for report in &reports {
        if let Some(error) = &report.error {
            tracing::warn!("{} could not be read: {error}", text::one_line(&report.name));
        }
    }
    health::observe_sources(&sources, config, store)?;
    let window = Window::ending(
        now,
        config.briefings.iter().map(|briefing| briefing.window_days).max().unwrap_or(7),
        config.timezone,
    );
    let mut gists = Vec::new();
    for source in &sources {
        let mut items = store.items_for(source, &window)?;
        // Listings and aggregators give no dates, and a run alone could not read all their pages.
        let undated = items.iter_mut().rev().filter(|item| {
            config.fetch.articles && item.article.is_none() && item.published(window.zone).is_none()
        });
        collector.read_articles(undated.take(UNDATED_READ).collect(), &sources).await?;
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
    store.index_new_items()?;
    store.check_whole()?;
    store.end_fault(FaultKind::Collection, "")?;
    Ok(reports)
}
