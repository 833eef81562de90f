//! `briefd run`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use chrono::{DateTime, Datelike, Utc};
use serde_json::json;

use super::{Context, drafts::draft_json, print, print_json};
use crate::{
    collect::Expect,
    config::{BadInput, Briefing, Source, name_sources, starter_interests},
    domain::{draft::Outcome, language::say, text, time::Published},
    pipeline::{self, Report, Request, files, sample},
    render::{Audience, Format, render},
    store::Store,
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
    let mut briefing: Briefing = match args.sample {
        true => {
            sample::briefing(config.briefing(context.briefing.as_deref()).unwrap_or(&config.briefings[0]))
        }
        false => config.briefing(context.briefing.as_deref())?.clone(),
    };
    if args.interests.iter().any(|interest| interest.trim().is_empty()) {
        bail!(BadInput("an --interest is empty; give it a few words, or leave it out".into()));
    }
    if !args.interests.is_empty() {
        briefing.interests = args.interests.clone();
    }
    let mut sources: Vec<Source> = args.sources.iter().map(|place| Source::at(place)).collect();
    let mut seen = std::collections::HashSet::new();
    sources.retain(|source| seen.insert(source.key()));
    name_sources(&mut sources);
    let mut notes = Vec::new();
    if sources.is_empty() && !args.sample {
        sources = config.sources_of(&briefing);
        if config.uses_starter_feeds {
            notes.push(say!(
                briefing.language,
                "No source is configured, so the starter feeds of AI news were read.",
                "未配置来源，因此读取了内置的 AI 新闻源。"
            ));
            briefing.interests =
                Some(briefing.interests).filter(|own| !own.is_empty()).unwrap_or_else(starter_interests);
        }
    }
    Ok(Request {
        briefing,
        sources,
        expect: if args.sources.is_empty() { Expect::Feed } else { Expect::FeedOrPage },
        now: args.now.unwrap_or_else(Utc::now),
        allow_undated: args.allow_undated,
        standalone: args.sample || !args.sources.is_empty() || !args.interests.is_empty(),
        sample: args.sample,
        notes,
    })
}

pub async fn run(args: Args, mut context: Context) -> Result<u8> {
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
    let report = pipeline::run(&request, &context.config, &store).await?;
    let saved = match report.revision.as_ref().filter(|_| !args.dry_run) {
        Some(revision) if args.sample => {
            files::save(revision, &tempfile::Builder::new().prefix("briefd-sample-").tempdir()?.keep())?
        }
        Some(revision) => files::save(revision, store.folder())?,
        None => Vec::new(),
    };
    if context.json {
        print_json(&report_json(&report, &request, &saved))?;
    } else if let Some(revision) = &report.revision {
        print(&render(&revision.draft, Format::Text, Audience::Owner)?)?;
        let heading = match (args.dry_run, args.sample) {
            (true, _) => "Dry run: nothing was stored.".to_owned(),
            (_, true) => "The sample is saved as:".to_owned(),
            _ => format!("Draft {} is saved as:", revision.id),
        };
        print(
            &saved.iter().fold(format!("\n{heading}"), |all, file| format!("{all}\n  {}", file.display())),
        )?;
    }
    if report.outcome == Outcome::Failed {
        let unread = || "Most sources could not be read:".to_owned();
        eprintln!(
            "briefd: there is no draft. {}",
            text::one_line(&report.warning.clone().unwrap_or_else(unread))
        );
        for (source, error) in
            report.sources.iter().filter_map(|source| Some((source, source.error.as_ref()?)))
        {
            eprintln!("  {}: {error}", text::one_line(&source.name));
        }
    }
    Ok(match report.outcome {
        Outcome::Failed => 1,
        Outcome::Limit => 3,
        Outcome::Complete | Outcome::Short | Outcome::Empty => 0,
    })
}

fn report_json(report: &Report, request: &Request, files: &[PathBuf]) -> serde_json::Value {
    let [from, to] = [report.window.from, report.window.to]
        .map(|instant| Published::At(instant).in_zone(report.window.zone));
    let shortlist: Vec<_> = report
        .shortlist
        .iter()
        .map(|story| json!({"title": story.title, "links": story.links, "why": story.why}))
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
        "draft": report.revision.as_ref().map(|revision| draft_json(revision, files)),
    })
}
