//! One run, from polling the sources to a stored draft.

mod collecting;
mod commit;
mod editing;
mod entry_notes;
mod preparation;
mod request;
pub mod sample;
mod selecting;
mod shortfall;
mod shortlist;
mod summary;
mod told;

pub use self::{
    preparation::with_stored_examples,
    request::{Cause, Request},
    shortlist::title_of,
};
use anyhow::{Result, bail};

use crate::{
    clock,
    collect::Collector,
    config::Config,
    editor::{Candidate, Guidance},
    error::BadInput,
    model::{
        draft::{RunOutcome, SourceReport},
        ids::{DraftId, RunId},
        review::Revision,
        time::Window,
    },
    review::{Change, current, edits},
    store::Store,
    text::language::{Language, say},
};

pub async fn run(request: &Request, config: &Config, store: &Store) -> Result<Report> {
    let _lock = store.take_run_lock()?;
    let run = Run::begin(request, config, store)?;

    let mut collected = run.collect().await?;
    let selected = run.select(&mut collected).await?;
    let written = run.edit_and_verify(&collected, &selected).await?;
    let drafted = run.draft(&collected, &selected, &written)?;
    run.commit(drafted, written.shortlist)
}

/// Makes the owner's change to revision `number` of a draft. A redo is a new run for the same window.
pub async fn change_draft(
    id: DraftId,
    number: u32,
    change: &Change,
    config: &Config,
    store: &Store,
) -> Result<Revision> {
    let base = current::open_revision(store, id, number)?;
    let Change::Redo { wish } = change else { return edits::apply(change, &base, config, store).await };
    let language = base.draft.language;
    match run(&Request::redo(base, wish, config)?, config, store).await?.revision {
        Some(revision) => Ok(revision),
        None => bail!(BadInput(say!(language, "run.redo_empty"))),
    }
}

/// What a run gave.
pub struct Report {
    pub run: RunId,
    pub window: Window,
    pub language: Language,
    pub outcome: RunOutcome,
    pub editor: String,
    /// Why the model was stopped. It is also the first of the notes.
    pub warning: Option<String>,
    pub notes: Vec<String>,
    pub sources: Vec<SourceReport>,
    pub shortlist: Vec<Candidate>,
    /// None if the run failed.
    pub revision: Option<Revision>,
}

impl Report {
    /// Why there is no draft, if the run failed.
    pub fn failure(&self) -> Option<String> {
        /// Keeps a notice short when hundreds of sources fail.
        const SOURCES_NAMED: usize = 30;
        if self.outcome != RunOutcome::Failed {
            return None;
        }
        let unread = || say!(self.language, "run.most_sources_unread");
        let mut why = self.warning.clone().unwrap_or_else(unread);
        let faults = self.sources.iter().filter_map(|source| Some((&source.name, source.error.as_ref()?)));
        for (name, error) in faults.take(SOURCES_NAMED) {
            why += &format!("\n  {name}: {error}");
        }
        Some(why)
    }
}

/// What every stage of a run works with.
struct Run<'a> {
    id: RunId,
    window: Window,
    request: &'a Request,
    config: &'a Config,
    store: &'a Store,
    collector: Collector<'a>,
    guidance: Guidance<'a>,
}

impl<'a> Run<'a> {
    fn begin(request: &'a Request, config: &'a Config, store: &'a Store) -> Result<Self> {
        let window = Window::ending(request.now, request.briefing.window_days, config.timezone);
        let guidance = request.guidance(&window, store)?;
        // A redo keeps its window, but polls the sources as they are now.
        let polled_at = if matches!(request.cause, Cause::Redo { .. }) { clock::now() } else { request.now };
        let collector = Collector::new(config, store, polled_at);
        let id = store.begin_run(&request.briefing.name, &window)?;
        Ok(Self { id, window, request, config, store, collector, guidance })
    }

    /// The collector, unless the config says to follow no link.
    fn article_reader(&self) -> Option<&Collector<'a>> {
        self.config.fetch.articles.then_some(&self.collector)
    }
}
