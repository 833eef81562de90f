//! The pages that only display.

use anyhow::Result;
use axum::{
    extract::{Path, State},
    http::StatusCode,
    response::IntoResponse,
};
use chrono::NaiveDate;
use serde::Serialize;
use serde_json::json;

use super::{
    draft_page,
    site::Site,
    visit::{Page, Visit},
};
use crate::{
    clock,
    model::{
        ids::DraftId,
        review::{DraftState, Revision},
    },
    ops::{health, status::Status},
    render::delivery,
    review::current,
    store::Pass,
};

/// The home page lists this many of the latest drafts.
const DRAFTS_LISTED: usize = 60;

pub async fn home(visit: Visit) -> Page {
    if visit.session.is_none() {
        return visit.not_signed_in(StatusCode::OK);
    }
    let language = visit.language();
    let revisions = visit.store.drafts(None)?;
    let mut drafts = Vec::new();
    for revision in revisions.iter().take(DRAFTS_LISTED) {
        drafts.push(draft_row(revision, &visit)?);
    }
    let status = Status::gather(&visit.config, &visit.store, clock::now())?;
    visit.page(StatusCode::OK, "home.html", language, json!({"drafts": drafts, "status": status}))
}

pub async fn by_secret_link(Path(token): Path<String>, visit: Visit) -> Page {
    let Some(offer) = visit.store.offer_shown_by(&token)? else { return gone(&visit) };
    let Some(revision) = visit.store.revision(offer.draft, Some(offer.revision))? else {
        return gone(&visit);
    };
    let is_outdated = current::latest_revision(&visit.store, offer.draft)?.number != offer.revision;
    draft_page::show(&visit, &revision, is_outdated)
}

pub async fn draft(Path(id): Path<DraftId>, visit: Visit) -> Page {
    if visit.session.is_none() {
        return visit.not_signed_in(StatusCode::FORBIDDEN);
    }
    match visit.store.revision(id, None)? {
        Some(revision) => draft_page::show(&visit, &revision, false),
        None => gone(&visit),
    }
}

pub async fn sign_in(Path(code): Path<String>, visit: Visit) -> Page {
    if !visit.store.is_valid_pass(Pass::Code, &code, clock::now())? {
        return gone(&visit);
    }
    let language = visit.language();
    let question = Question {
        confirm: language.pick("This is my own browser", "这是我自己的浏览器"),
        button: language.pick("Sign in", "登录"),
    };
    visit.page(StatusCode::OK, "message.html", language, question)
}

pub async fn unsubscribe(Path(token): Path<String>, visit: Visit) -> Page {
    let Some(subscriber) = visit.store.subscriber_with(&token)? else { return gone(&visit) };
    let language = visit
        .config
        .briefing(Some(&subscriber.briefing))
        .map(|briefing| briefing.language)
        .unwrap_or_default();
    let question = Question {
        confirm: language.pick("Send me no more of this briefing", "不再接收这份简报"),
        button: language.pick("Unsubscribe", "退订"),
    };
    visit.page(StatusCode::OK, "message.html", language, question)
}

pub async fn health(State(site): State<Site>) -> impl IntoResponse {
    let config = site.config.borrow().clone();
    if health::is_well(&config, &site.state, &site.database_fault) {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "not ok; `briefd status` says why\n")
    }
}

/// A box to tick and a button, in `templates/message.html`.
#[derive(Serialize)]
struct Question {
    confirm: &'static str,
    button: &'static str,
}

/// One draft in `templates/home.html`.
#[derive(Serialize)]
struct DraftRow<'a> {
    id: DraftId,
    title: &'a str,
    date: NaiveDate,
    state: DraftState,
    entries: Vec<&'a str>,
    delivery: Option<String>,
}

fn draft_row<'a>(revision: &'a Revision, visit: &Visit) -> Result<DraftRow<'a>> {
    let delivery = if revision.state == DraftState::Approved {
        Some(delivery::summary(&visit.store.outbox(Some(revision.id))?, visit.language()))
    } else {
        None
    };
    Ok(DraftRow {
        id: revision.id,
        title: &revision.draft.title,
        date: revision.draft.window.today(),
        state: revision.state,
        entries: revision.draft.entries.iter().map(|entry| entry.title.as_str()).collect(),
        delivery,
    })
}

fn gone(visit: &Visit) -> Page {
    visit.message(StatusCode::NOT_FOUND, "This link is not valid, or no longer.", "此链接无效或已失效。")
}
