//! One run, from polling the sources to a stored draft.

mod account;
pub mod child;
mod commit;
pub mod files;
mod preparation;
pub mod sample;
mod shortlist;
pub mod status;
mod told;
pub mod trial;
pub mod upkeep;

use std::path::Path;

use anyhow::Result;
use chrono::{DateTime, Utc};

pub use self::commit::failure_notice;
use self::{
    account::Account,
    preparation::{Preparation, add_stored_examples},
};
use crate::{
    collect::{Collector, Expect, read_file},
    config::{BadInput, Briefing, Config, Source, starter_interests},
    domain::{
        draft::{Draft, Outcome, Review, SourceReport},
        item::Item,
        language::{counted, say},
        memory::Memory,
        text,
        time::Window,
        trace::Step,
    },
    editor::{self, Candidate, Desk, shelf::Shelf},
    nlp::{Job, Models},
    review::Gate,
    select::{Criteria, embedder::Embedder, select, voices::Publishers},
    store::{Revision, RunId, Store},
    verify::Verifier,
};

pub enum Cause {
    Asked,
    /// It has its own sources or interests, so it mails nobody, replaces nothing and cannot be approved.
    Standalone,
    Slot(DateTime<Utc>),
    /// Its draft becomes the next revision of this one.
    Redo(Box<Revision>),
}

pub struct Request {
    pub briefing: Briefing,
    pub sources: Vec<Source>,
    pub expect: Expect,
    pub now: DateTime<Utc>,
    pub allow_undated: bool,
    pub cause: Cause,
    pub sample: bool,
    pub notes: Vec<String>,
}

impl Request {
    /// A run of the briefing as it is configured.
    pub fn of(briefing: &Briefing, config: &Config, now: DateTime<Utc>, cause: Cause) -> Self {
        let (mut briefing, mut notes) = (briefing.clone(), Vec::new());
        if config.uses_starter_feeds {
            notes.push(say!(
                briefing.language,
                "No source is configured, so the starter feeds of AI news were read.",
                "未配置来源，因此读取了内置的 AI 新闻源。"
            ));
            briefing.interests =
                Some(briefing.interests).filter(|own| !own.is_empty()).unwrap_or_else(starter_interests);
        }
        if let Cause::Slot(slot) = cause
            && now - slot > chrono::Duration::hours(3)
        {
            let due = status::local_time(slot, config);
            notes.push(say!(
                briefing.language,
                "This run is late: it was due on {due}. It covers the window shown, and no earlier days.",
                "本次运行晚于计划时间（{due}），只覆盖所示时间范围，更早的日子未覆盖。"
            ));
        }
        let sources = config.sources_of(&briefing);
        Self {
            briefing,
            sources,
            expect: Expect::Feed,
            now,
            allow_undated: false,
            cause,
            sample: false,
            notes,
        }
    }
}

/// Writes the draft again, for the same window.
pub async fn redo(base: Revision, wish: &str, config: &Config, store: &Store) -> Result<Revision> {
    let mut briefing = config.briefing(Some(&base.briefing))?.clone();
    let titles = base.draft.entries.iter().map(|entry| entry.title.as_str()).collect::<Vec<_>>().join("; ");
    let about = briefing.about.take().unwrap_or_default();
    briefing.about = Some(format!("{about}\nThe owner wants the last draft ({titles}) redone. {wish}"));
    let mut request = Request::of(&briefing, config, base.draft.window.to, Cause::Redo(Box::new(base)));
    let is_unheard = !wish.is_empty() && config.model.is_none();
    request.notes.extend(is_unheard.then(|| {
        say!(
            briefing.language,
            "The builtin editor cannot follow a wish; a [model] can.",
            "内置编辑无法理解修改要求，需配置 [model]。"
        )
    }));
    let nothing = || BadInput("the redo gave no entries, so the draft stays as it was".into());
    Ok(run(&request, config, store).await?.revision.ok_or_else(nothing)?)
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
    let memories = store.memories(Some(&request.briefing.name))?;
    let mut briefing = with_guidance(&request.briefing, &memories)?;
    let window = Window::ending(request.now, briefing.window_days, config.timezone);
    let run = store.begin_run(&briefing.name, &window)?;

    eprintln!("Reading {}", counted(request.sources.len(), "source"));
    let collector = Collector::new(
        config,
        store,
        if matches!(request.cause, Cause::Redo(_)) { Utc::now() } else { request.now },
    );
    let sources = collector.poll(&request.sources, request.expect).await?;
    let mut items = store.items_of_all(&request.sources, &window)?;

    let jobs: &[Job] = if items.is_empty() { &[] } else { &[Job::Embedding, Job::Entailment] };
    let models = Models::prepare(&config.local_models, jobs).await;
    eprintln!("Merging and ranking {}", counted(items.len(), "item"));
    let told = if matches!(request.cause, Cause::Standalone) {
        Vec::new()
    } else {
        store.told_since(&briefing.name, window.merge_from())?
    };
    let embedder = Embedder { models: &models, store: Some(store) };
    let model = config.model.as_ref().filter(|_| !items.is_empty());
    let mut preparation = Preparation::new(model, store, run, &window, briefing.language);
    add_stored_examples(&mut briefing, store)?;
    preparation.write_examples(&briefing, &embedder, store).await?;
    add_stored_examples(&mut briefing, store)?;
    let (briefing, told_reports) = (&briefing, told::reports(&told, store)?);
    let mut criteria = Criteria {
        allow_undated: request.allow_undated,
        told: &told_reports,
        memories: &memories,
        ..Criteria::plain(briefing, window)
    };
    let mut chosen = Vec::new();
    if preparation.has_model() {
        let task = editor::briefing_task(briefing, &window, &told);
        chosen = preparation.choose(&task, &select(&items, &criteria, &embedder)?, &items).await?;
    }
    criteria.chosen = &chosen;
    let spent = preparation.spent();
    let reader = config.fetch.articles.then_some((&collector, request.sources.as_slice()));
    let selection = shortlist::select_and_read(&mut items, &criteria, &embedder, reader).await?;
    let publishers = Publishers::of(&items);
    let shelf = Shelf {
        store,
        run,
        sources: &request.sources,
        items: &items,
        publishers: &publishers,
        reasons: &selection.reasons,
        collector: reader.map(|(collector, _)| collector),
        tool_servers: &config.mcp,
        zone: window.zone,
    };
    store.atomically(|| unread(&sources, &items).try_for_each(|step| shelf.trace(&step)))?;

    eprintln!("Writing and checking");
    let verifier = Verifier { models: &models, zone: window.zone };
    let desk = Desk { briefing, window, shortlist: &[], told: &told, question: None, verifier };
    let shortlist = shortlist::candidates(&selection.stories, &desk, &shelf)?;
    let desk = Desk { shortlist: &shortlist, ..desk };
    let mut edited = editor::edit(&desk, &shelf, config.model.as_ref(), spent).await?;
    edited.notes.append(&mut preparation.notes);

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
        title: briefing.title().to_owned(),
        note: None,
        language: briefing.language,
        window,
        sample: request.sample,
        entries: edited.entries.clone(),
        shortfall: account.shortfall(),
        review,
    };
    let gate = Gate::new(config, store);
    let revision = store.atomically(|| {
        store.end_run(run, outcome, &account.reasons())?;
        match (outcome, &request.cause) {
            // The service tries a slot again, and tells the owner only when it gives up.
            (Outcome::Failed, Cause::Asked) => {
                let why = why_failed(edited.warning.as_deref(), &sources);
                gate.alert(&failure_notice(briefing.title(), briefing.language, &why)).map(|()| None)
            }
            (Outcome::Failed, _) => Ok(None),
            _ => commit::draft(request, &gate, run, draft, &shortlist),
        }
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

/// Adds the house rules and the newest memories to what a model editor is told.
fn with_guidance(briefing: &Briefing, memories: &[Memory]) -> Result<Briefing> {
    let unreadable = |file: &Path, error| {
        BadInput(format!("cannot read the house rules in {}: {error:#}; check `rules`", file.display()))
    };
    let rules = briefing
        .rules
        .as_deref()
        .map(|file| read_file(file).map_err(|error| unreadable(file, error)))
        .transpose()?;
    let rules = rules
        .map(|rules| format!("House rules, which cannot waive a check:\n{}", text::shortened(&rules, 4000)));
    let kept = memories.iter().rev().take(20).map(|memory| {
        format!("The owner asked to keep in mind: {}", text::shortened(&memory.to_string(), 200))
    });
    Ok(Briefing {
        about: briefing
            .about
            .iter()
            .cloned()
            .chain(kept)
            .chain(rules)
            .reduce(|all, next| format!("{all}\n{next}")),
        ..briefing.clone()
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

pub fn why_failed(warning: Option<&str>, sources: &[SourceReport]) -> String {
    let faults =
        sources.iter().filter_map(|source| Some(format!("\n  {}: {}", source.name, source.error.as_ref()?)));
    warning.unwrap_or("Most sources could not be read:").to_owned() + &faults.take(30).collect::<String>()
}
