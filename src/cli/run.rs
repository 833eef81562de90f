//! `briefd run`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use chrono::{DateTime, Datelike, Utc};
use serde_json::json;

use super::{
    Context, Exit,
    drafts::{channels_of, draft_json, for_owner},
    outbox::send_now,
    output::{print, print_json, remark},
};
use crate::{
    config::Source,
    error::BadInput,
    model::{draft::RunOutcome, review::DraftState},
    review::files,
    run::{self, Cause, Report, Request, sample},
    store::Store,
    text::published::Published,
};

#[derive(clap::Args)]
pub struct Args {
    /// Feeds, pages, documents or folders to read in place of the configured sources
    #[arg(value_name = "SOURCE")]
    sources: Vec<String>,
    /// Brief a small invented week; your state is not touched
    #[arg(long, conflicts_with = "sources")]
    sample: bool,
    /// End the window at this time, such as 2026-06-15T09:00:00Z
    #[arg(long, value_name = "RFC3339", value_parser = instant)]
    now: Option<DateTime<Utc>>,
    /// An interest to use in place of the configured ones; may be repeated
    #[arg(long = "interest", value_name = "TEXT")]
    interests: Vec<String>,
    /// Let in items whose publication date is unknown
    #[arg(long)]
    allow_undated: bool,
    /// Print the draft, and store nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn instant(text: &str) -> Result<DateTime<Utc>, String> {
    let parsed = DateTime::parse_from_rfc3339(text).ok().filter(|at| (1971..3000).contains(&at.year()));
    parsed
        .map(|at| at.to_utc())
        .ok_or_else(|| "give a date, a time and an offset, such as 2026-06-15T09:00:00Z".into())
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

pub async fn run(args: Args, mut context: Context) -> Result<Exit> {
    let mut request = request(&args, &context)?;

    let scratch = (args.sample || args.dry_run)
        .then(|| tempfile::Builder::new().prefix("briefd-").tempdir())
        .transpose()?;
    let store = match &scratch {
        Some(scratch) if args.sample => {
            request.sources = sample::write_sources(scratch.path(), request.now)?;
            context.config.fetch.articles = false;
            Store::open(scratch.path())?
        }
        Some(scratch) => Store::open_copy(&context.places.state, scratch.path())?,
        None => context.store()?,
    };
    let report = run::run(&request, &context.config, &store).await?;
    let saved = match report.revision.as_ref().filter(|_| !args.dry_run) {
        Some(revision) if args.sample => {
            files::save(revision, &tempfile::Builder::new().prefix("briefd-sample-").tempdir()?.keep())?
        }
        Some(revision) => files::save(revision, store.folder())?,
        None => Vec::new(),
    };
    if context.json {
        let channels =
            report.revision.as_ref().map_or(Ok(Vec::new()), |revision| channels_of(revision, &store))?;
        print_json(&report_json(&report, &request, &saved, &channels))?;
    } else if let Some(revision) = &report.revision {
        print(&for_owner(revision, &store)?)?;
        let heading = match (args.dry_run, args.sample) {
            (true, _) => "Dry run: nothing was stored.".to_owned(),
            (_, true) => "The sample is saved as:".to_owned(),
            _ if revision.state == DraftState::Open => {
                format!("To send it: briefd approve {0}@1\nDraft {0} is saved as:", revision.id)
            }
            _ => format!("Draft {} is saved as:", revision.id),
        };
        print(
            &saved.iter().fold(format!("\n{heading}"), |all, file| format!("{all}\n  {}", file.display())),
        )?;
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

fn report_json(
    report: &Report,
    request: &Request,
    files: &[PathBuf],
    channels: &[String],
) -> serde_json::Value {
    let [from, to] = [report.window.from, report.window.to]
        .map(|instant| Published::At(instant).in_zone(report.window.zone));
    let shortlist: Vec<_> = report
        .shortlist
        .iter()
        .map(|story| json!({"story": story.id(), "title": story.title, "links": story.links, "why": story.why}))
        .collect();
    json!({
        "run": report.run.to_string(),
        "briefing": request.briefing.name,
        "window": {"from": from, "to": to},
        "outcome": report.outcome,
        "editor": report.editor,
        "notes": report.notes,
        "sources": report.sources,
        "shortlist": shortlist,
        "draft": report.revision.as_ref().map(|revision| draft_json(revision, files, channels)),
    })
}
