//! Reads all sources at once. What goes wrong with one is reported, and stops no other.

use anyhow::Result;
use futures_util::{StreamExt, stream};

use super::{
    collector::Collector,
    formats::walls,
    harvest::{Extent, Harvest},
    health, identity,
    pace::Pace,
    response::Expect,
    source_kinds::read_source,
    source_state::SourceState,
};
use crate::{config::Source, model::draft::SourceReport, text};

/// Bounds the open connections, and the answers held in memory.
const SOURCES_AT_ONCE: usize = 12;
/// Bounds the characters of an error that is stored and shown.
const LONGEST_ERROR: usize = 400;

impl Collector<'_> {
    /// Reads the sources, stores their items, and reports on each in the order given. Fails only if the
    /// store does.
    pub async fn poll(&self, sources: &[Source], expect: Expect) -> Result<Vec<SourceReport>> {
        let polls = sources
            .iter()
            .enumerate()
            .map(async |(index, source)| (index, self.poll_one(source, expect).await));
        let finished: Vec<_> = stream::iter(polls).buffer_unordered(SOURCES_AT_ONCE).collect().await;
        let mut reports = Vec::new();
        for (index, report) in finished {
            reports.push((index, report?));
        }
        reports.sort_by_key(|&(index, _)| index);
        Ok(reports.into_iter().map(|(_, report)| report).collect())
    }

    /// Leaves out the sources that asked for a pause, or that keep failing and were tried lately.
    pub fn rested(&self, sources: Vec<Source>) -> Result<Vec<Source>> {
        let mut rested = Vec::new();
        for source in sources {
            if !SourceState::load(&source, self.store)?.is_resting(self.now) {
                rested.push(source);
            }
        }
        Ok(rested)
    }

    async fn poll_one(&self, source: &Source, expect: Expect) -> Result<SourceReport> {
        let mut state = SourceState::load(source, self.store)?;
        if state.must_wait(self.now) {
            let error = "the site asked to be left alone for a while; it is tried again later";
            return Ok(failure_report(source, error.to_owned()));
        }
        let read = read_source(self, source, expect, &mut state).await;
        state.record_try(read.as_ref().err(), self.now);
        self.store.atomically(|| self.save_poll(source, read, state))
    }

    /// Stores what a poll gave together with the source's new state, and reports on it.
    fn save_poll(
        &self,
        source: &Source,
        read: Result<Option<Harvest>>,
        mut state: SourceState,
    ) -> Result<SourceReport> {
        match read {
            Ok(Some(harvest)) => self.save_harvest(source, harvest, &mut state)?,
            Ok(None) => self.store.save_unchanged(source, self.now)?,
            Err(error) => {
                state.is_dead = health::is_dead(&error);
                let error = text::shortened(&text::one_line(&format!("{error:#}")), LONGEST_ERROR);
                self.store.record_poll(source, Some(&error), self.now)?;
                state.save(source, self.store)?;
                return Ok(SourceReport { is_dead: state.is_dead, ..failure_report(source, error) });
            }
        }
        state.save(source, self.store)?;
        let mut warnings = state.warnings.clone();
        warnings.extend(health::gaps(source, &state, self.store, self.now, self.config.timezone)?);
        Ok(SourceReport {
            name: source.name.clone(),
            items: state.items,
            warnings,
            ..SourceReport::default()
        })
    }

    fn save_harvest(&self, source: &Source, harvest: Harvest, state: &mut SourceState) -> Result<()> {
        let Harvest { mut postings, warnings, extent } = harvest;
        postings.retain(|posting| !(posting.title.is_empty() && posting.link.is_empty()));
        for posting in postings.iter_mut().filter(|posting| walls::stands_for_text(posting)) {
            posting.text.clear();
        }
        identity::recognise(&mut postings, source, self.store)?;
        if extent == Extent::Feed {
            state.pace = Pace::measure(&postings);
            if health::has_turned_over(source, &postings, state, self.store)? {
                state.turned_over = Some(self.now);
            }
        }
        state.items = postings.len();
        state.warnings = warnings;
        match extent {
            Extent::Documents => self.store.save_files(source, &postings, self.now),
            Extent::Feed | Extent::List => self.store.save_feed(source, &postings, self.now),
        }
    }
}

fn failure_report(source: &Source, error: String) -> SourceReport {
    SourceReport { name: source.name.clone(), error: Some(error), ..SourceReport::default() }
}
