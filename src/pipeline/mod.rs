//! One run, from polling the sources to a stored draft.

mod account;
pub mod files;
pub mod sample;
mod shortlist;

use anyhow::Result;
use chrono::{DateTime, Utc};

use self::account::Account;
use crate::{
    collect::{Collector, Expect},
    config::{Briefing, Config, Source},
    domain::{
        draft::{Draft, Outcome, Review, SourceReport},
        item::Item,
        language::counted,
        time::Window,
        trace::Step,
    },
    editor::{self, Candidate, Desk, library::Library},
    nlp::{Job, Models},
    select::{Criteria, profile::Embedder, voices::Publishers},
    store::{DraftState, Revision, RunId, Store},
    verify::Verifier,
};

pub struct Request {
    pub briefing: Briefing,
    pub sources: Vec<Source>,
    pub expect: Expect,
    pub now: DateTime<Utc>,
    pub allow_undated: bool,
    /// It has its own sources or interests, so it replaces nothing and cannot be approved.
    pub standalone: bool,
    pub sample: bool,
    pub notes: Vec<String>,
}

pub struct Report {
    pub run: RunId,
    pub window: Window,
    pub outcome: Outcome,
    pub editor: String,
    /// Why the model was stopped. It is also the first of the notes.
    pub warning: Option<String>,
    pub notes: Vec<String>,
    pub sources: Vec<SourceReport>,
    pub shortlist: Vec<Candidate>,
    /// None if the run failed.
    pub revision: Option<Revision>,
}

pub async fn run(request: &Request, config: &Config, store: &Store) -> Result<Report> {
    let _lock = store.take_run_lock()?;
    let briefing = &request.briefing;
    let window = Window::ending(request.now, briefing.window_days, config.timezone);
    let run = store.begin_run(&briefing.name, &window)?;

    eprintln!("Reading {}", counted(request.sources.len(), "source"));
    let collector = Collector::new(config, store, request.now);
    let sources = collector.poll(&request.sources, request.expect).await?;
    let mut items: Vec<Item> = Vec::new();
    for source in &request.sources {
        items.extend(store.items_for(source, &window)?);
    }

    let jobs: &[Job] = if items.is_empty() { &[] } else { &[Job::Embedding, Job::Entailment] };
    let models = Models::prepare(&config.local_models, jobs).await;
    eprintln!("Merging and ranking {}", counted(items.len(), "item"));
    let told = if request.standalone {
        Vec::new()
    } else {
        store.told_since(&briefing.name, window.merge_from())?
    };
    let criteria = Criteria { briefing, window, allow_undated: request.allow_undated, told: &told };
    let embedder = Embedder { models: &models, store: Some(store) };
    let reader = config.fetch.articles.then_some((&collector, request.sources.as_slice()));
    let selection = shortlist::select_and_read(&mut items, &criteria, &embedder, reader).await?;
    let publishers = Publishers::of(&items);
    let library = Library {
        store,
        run,
        sources: &request.sources,
        items: &items,
        publishers: &publishers,
        reasons: &selection.reasons,
        collector: reader.map(|(collector, _)| collector),
        zone: window.zone,
    };
    store.atomically(|| unread(&sources, &items).try_for_each(|step| library.trace(&step)))?;
    let shortlist = shortlist::candidates(&selection, &library)?;

    eprintln!("Writing and checking");
    let verifier = Verifier { models: &models, zone: window.zone };
    let desk = Desk { briefing, window, shortlist: &shortlist, told: &told, verifier };
    let edited = editor::edit(&desk, &library, config.model.as_ref()).await?;

    let account = Account {
        request,
        window,
        items: &items,
        selection: &selection,
        shortlist: &shortlist,
        edited: &edited,
        sources: &sources,
    };
    let outcome = account.outcome(store)?;
    let review = Review { run, ..account.review(config, &models, store)? };
    let (editor, notes) =
        (review.editor.clone(), review.warning.iter().chain(&review.notes).cloned().collect());
    let draft = Draft {
        title: briefing.title.clone().unwrap_or_else(|| briefing.name.clone()),
        language: briefing.language,
        window,
        sample: request.sample,
        entries: edited.entries.clone(),
        shortfall: account.shortfall(),
        review,
    };
    let state = match (draft.entries.is_empty(), request.standalone) {
        (true, _) => DraftState::Empty,
        (_, true) => DraftState::Standalone,
        _ => DraftState::Open,
    };
    let revision = store.atomically(|| {
        store.end_run(run, outcome, &account.reasons())?;
        (outcome != Outcome::Failed).then(|| store.save_draft(run, &briefing.name, state, draft)).transpose()
    })?;
    Ok(Report {
        run,
        window,
        outcome,
        editor,
        warning: edited.warning.clone(),
        notes,
        sources,
        shortlist,
        revision,
    })
}

/// The sources, files and articles that gave no text.
fn unread<'a>(sources: &'a [SourceReport], items: &'a [Item]) -> impl Iterator<Item = Step> + 'a {
    let of_sources = sources.iter().flat_map(|source| {
        source.error.iter().chain(&source.warnings).map(|problem| (&source.name, problem))
    });
    let of_articles =
        items.iter().filter_map(|item| Some((&item.posting.link, item.article.as_ref()?.problem.as_ref()?)));
    of_sources
        .chain(of_articles)
        .map(|(place, problem)| Step::Unread { place: place.clone(), problem: problem.clone() })
}
