//! The home page, with its drafts, past issues and sources, and the list of feedback.

use anyhow::Result;
use axum::http::StatusCode;
use serde::Serialize;
use serde_json::json;

use super::visit::{Page, Visit};
use crate::{
    clock,
    collect::{Trouble, trouble},
    config::Source,
    model::{
        ids::DraftId,
        memory::MemoryKind,
        review::{DraftState, Revision},
    },
    render::{day_name, delivery, state_name, time_name},
    text::{language::say, published::Published},
};

/// The home page lists this many of the latest drafts.
const DRAFTS_LISTED: usize = 200;

pub async fn home(visit: Visit) -> Page {
    if visit.session.is_none() {
        return visit.ask_to_sign_in(StatusCode::OK, "/");
    }
    let (language, zone) = (visit.language(), visit.config.timezone);
    let revisions = visit.store.drafts(None)?;
    let drafts = revisions.iter().take(DRAFTS_LISTED).map(|revision| draft_row(revision, &visit));
    let sources = visit.config.sources.iter().map(|source| source_row(source, &visit));
    let mut runs = Vec::new();
    for briefing in &visit.config.briefings {
        if let Some(next) = briefing.schedule().and_then(|schedule| schedule.next_after(clock::now(), zone)) {
            runs.push(json!({"title": briefing.title(), "at": time_name(next, zone, language)}));
        }
    }
    let content = json!({
        "drafts": drafts.collect::<Result<Vec<_>>>()?,
        "sources": sources.collect::<Result<Vec<_>>>()?,
        "runs": runs,
    });
    visit.page(StatusCode::OK, "home.html", language, content)
}

pub async fn feedback(visit: Visit) -> Page {
    if visit.session.is_none() {
        return visit.ask_to_sign_in(StatusCode::FORBIDDEN, "/feedback");
    }
    feedback_page(&visit, None)
}

/// `back` is the draft on whose page the newest was given.
pub fn feedback_page(visit: &Visit, back: Option<DraftId>) -> Page {
    let language = visit.language();
    let mut rows = Vec::new();
    for memory in visit.store.memories(None)?.into_iter().rev() {
        let kind = match memory.kind {
            MemoryKind::More => language.words("page.more_like"),
            MemoryKind::Less => language.words("page.less_like"),
            MemoryKind::Note => language.words("history.note"),
        };
        let day = day_name(Published::At(memory.at).day(visit.config.timezone), language);
        rows.push(json!({"id": memory.id, "kind": kind, "text": memory.text, "day": day, "briefing": memory.briefing}));
    }
    visit.page(StatusCode::OK, "feedback.html", language, json!({"memories": rows, "back": back}))
}

#[derive(Serialize)]
struct DraftRow<'a> {
    id: DraftId,
    title: &'a str,
    date: String,
    state: DraftState,
    state_name: &'static str,
    entries: Vec<&'a str>,
    delivery: Option<String>,
}

fn draft_row<'a>(revision: &'a Revision, visit: &Visit) -> Result<DraftRow<'a>> {
    let (language, day) = (visit.language(), revision.draft.window.today());
    let delivery = match revision.state {
        DraftState::Approved => Some(delivery::summary(&visit.store.outbox(Some(revision.id))?, language)),
        _ => None,
    };
    Ok(DraftRow {
        id: revision.id,
        title: &revision.draft.title,
        date: say!(language, "issue.name_year", name = day_name(day, language), year = day.format("%Y")),
        state: revision.state,
        state_name: state_name(revision.state, language),
        entries: revision.draft.entries.iter().map(|entry| entry.title.as_str()).collect(),
        delivery,
    })
}

#[derive(Serialize)]
struct SourceRow<'a> {
    name: &'a str,
    last_read: Option<String>,
    /// What is wrong, and the remedy.
    trouble: Option<String>,
    /// In the words of the server or the parser.
    error: Option<String>,
}

fn source_row<'a>(source: &'a Source, visit: &Visit) -> Result<SourceRow<'a>> {
    let (language, name) = (visit.language(), &source.name);
    let described = |trouble| match trouble {
        Trouble::Dead => say!(language, "page.there_no_feed", name),
        Trouble::Failing => say!(language, "page.cannot_read_briefd"),
        Trouble::Quiet { days } => say!(language, "page.has_published_nothing", days),
    };
    Ok(SourceRow {
        name,
        last_read: visit
            .store
            .last_good_poll(source)?
            .map(|at| time_name(at, visit.config.timezone, language)),
        trouble: trouble(source, &visit.store, clock::now())?.map(described),
        error: visit.store.last_poll_error(source)?,
    })
}
