//! `briefd run`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use chrono::{DateTime, Utc};
use serde_json::json;

use super::{
    context::Context,
    drafts::{channels_of, draft_json, for_owner},
    exit::Exit,
    instant::instant,
    outbox::send_now,
    output::{print, print_json, remark},
};
use crate::{
    config::Source,
    error::BadInput,
    model::{
        draft::RunOutcome,
        review::{DraftState, Revision},
    },
    ops,
    review::files,
    run::{self, Cause, Report, Request, sample},
    store::{Store, TemporaryFolder},
    text::published::Published,
};

#[derive(clap::Args)]
pub struct Args {
    /// Feeds, pages, documents or folders to read in place of the configured sources
    #[arg(value_name = "SOURCE")]
    sources: Vec<String>,
    /// Brief a small invented week; it leaves no draft in your state
    #[arg(long, conflicts_with = "sources")]
    sample: bool,
    /// End the window at this time, such as 2026-06-15T09:00:00Z
    #[arg(long, value_name = "RFC3339", value_parser = instant)]
    now: Option<DateTime<Utc>>,
    /// An interest to use in place of the configured ones; may be repeated. With no sources, it chooses packs of feeds
    #[arg(long = "interest", value_name = "TEXT")]
    interests: Vec<String>,
    /// Let in items whose publication date is unknown
    #[arg(long)]
    allow_undated: bool,
    /// Print the draft, and store nothing but what a model cost
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(args: Args, mut context: Context) -> Result<Exit> {
    let mut request = request(&args, &context)?;
    if context.config.uses_starter_feeds
        && args.sources.is_empty()
        && !args.interests.is_empty()
        && !args.sample
    {
        ops::packs::stand_in_for_sources(&mut request, &context.config).await?;
    }

    let scratch = if args.sample || args.dry_run { Some(TemporaryFolder::new()?) } else { None };
    let mut store = match &scratch {
        Some(scratch) if args.sample => {
            request.sources = sample::write_sources(scratch.path(), request.now)?;
            context.config.fetch.articles = false;
            Store::open(scratch.path())?
        }
        Some(scratch) => Store::open_copy(&context.places.state, scratch.path())?,
        None => context.store()?,
    };
    let has_oauth2 = context.config.mail.as_ref().is_some_and(|mail| mail.oauth2.is_some());
    if scratch.is_some() && (context.config.model.is_some() || has_oauth2) {
        store = store.sharing_accounts_of(&context.places.state)?;
    }
    let report = run::run(&request, &context.config, &store).await?;
    let saved = match &report.revision {
        Some(revision) => save(revision, &args, &store)?,
        None => Vec::new(),
    };
    if context.json {
        print_json(&report_json(&report, &request, &saved, &store)?)?;
    } else if let Some(revision) = &report.revision {
        print(&for_owner(revision, &store)?)?;
        print(&where_saved(revision, &args, &saved))?;
    }
    if scratch.is_none() && !matches!(request.cause, Cause::Standalone) {
        send_now(&context.config, &store).await?;
    }
    if let Some(why) = report.failure() {
        remark(&format!("briefd: there is no draft. {why}"));
    }
    Ok(match report.outcome {
        RunOutcome::Failed => Exit::Failed,
        RunOutcome::Limit => Exit::Limit,
        RunOutcome::Complete | RunOutcome::Short | RunOutcome::Empty => Exit::Done,
    })
}

/// Saves the draft as files. Those of a sample go to a folder that outlasts its scratch store.
fn save(revision: &Revision, args: &Args, store: &Store) -> Result<Vec<PathBuf>> {
    if args.dry_run {
        Ok(Vec::new())
    } else if args.sample {
        files::save(revision, &tempfile::Builder::new().prefix("briefd-sample-").tempdir()?.keep())
    } else {
        files::save(revision, store.folder())
    }
}

fn where_saved(revision: &Revision, args: &Args, files: &[PathBuf]) -> String {
    let id = revision.id;
    let heading = if args.dry_run {
        "Dry run: the draft was not stored.".to_owned()
    } else if args.sample {
        "The sample is saved as:".to_owned()
    } else if revision.state == DraftState::Open {
        format!("To send it: briefd approve {id}@1\nDraft {id} is saved as:")
    } else {
        format!("Draft {id} is saved as:")
    };
    let files: String = files.iter().map(|file| format!("\n  {}", file.display())).collect();
    format!("\n{heading}{files}")
}

fn report_json(
    report: &Report,
    request: &Request,
    files: &[PathBuf],
    store: &Store,
) -> Result<serde_json::Value> {
    let local = |instant| Published::At(instant).in_zone(report.window.zone);
    let mut shortlist = Vec::new();
    for story in &report.shortlist {
        shortlist.push(json!({
            "story": story.id(),
            "title": story.title,
            "links": story.links,
            "why": story.why,
        }));
    }
    let draft = match &report.revision {
        Some(revision) => Some(draft_json(revision, files, &channels_of(revision, store)?)),
        None => None,
    };
    Ok(json!({
        "run": report.run.to_string(),
        "briefing": request.briefing.name,
        "window": {"from": local(report.window.from), "to": local(report.window.to)},
        "outcome": report.outcome,
        "editor": report.editor,
        "notes": report.notes,
        "sources": report.sources,
        "shortlist": shortlist,
        "draft": draft,
    }))
}

fn request(args: &Args, context: &Context) -> Result<Request> {
    let config = &context.config;
    if args.interests.iter().any(|interest| interest.trim().is_empty()) {
        bail!(BadInput("an --interest is empty; give it a few words, or leave it out".into()));
    }
    let now = args.now.unwrap_or_else(Utc::now);
    let chosen = config.briefing(context.briefing.as_deref());
    let mut request = if args.sample {
        Request::standalone(&sample::briefing(chosen.unwrap_or(&config.briefings[0])), Vec::new(), now)
    } else if args.sources.is_empty() {
        Request::as_configured(chosen?, config, now, Cause::Asked)
    } else {
        Request::standalone(chosen?, args.sources.iter().map(|place| Source::at(place)).collect(), now)
    };
    request.allow_undated = args.allow_undated;
    request.sample = args.sample;
    if !args.interests.is_empty() {
        request.briefing.interests = args.interests.iter().map(|name| name.as_str().into()).collect();
        request.cause = Cause::Standalone;
    }
    Ok(request)
}
