//! The pages that only display.

use anyhow::Result;
use axum::{extract::Path, http::StatusCode, response::IntoResponse};
use chrono::Utc;
use serde_json::{Value, json};

use super::visit::{Page, Visit};
use crate::{
    model::{
        document::Document,
        draft::{Claim, Entry, Evidence},
        ids::DraftId,
        review::{DraftState, Revision},
    },
    ops::status::Status,
    render::{self, FIRST_NEAR_MISS, day_name, delivery},
    review::current,
    store::Pass,
    text::published::Published,
};

const DRAFTS_LISTED: usize = 60;

fn gone(visit: &Visit) -> Page {
    visit.message(StatusCode::NOT_FOUND, "This link is not valid, or no longer.", "此链接无效或已失效。")
}

pub async fn home(visit: Visit) -> Page {
    if visit.session.is_none() {
        return visit.not_signed_in(StatusCode::OK);
    }
    let language = visit.language();
    let row = |revision: &Revision| {
        let delivery = (revision.state == DraftState::Approved)
            .then(|| visit.store.outbox(Some(revision.id)))
            .transpose()?;
        anyhow::Ok(json!({
            "id": revision.id, "title": revision.draft.title, "date": revision.draft.window.today(), "state": revision.state,
            "entries": revision.draft.entries.iter().map(|entry| &entry.title).collect::<Vec<_>>(),
            "delivery": delivery.map(|rows| delivery::summary(&rows, language)),
        }))
    };
    let drafts: Vec<Value> =
        visit.store.drafts(None)?.iter().take(DRAFTS_LISTED).map(row).collect::<Result<_>>()?;
    let status = Status::gather(&visit.config, &visit.store, Utc::now())?;
    visit.page(StatusCode::OK, "home.html", language, json!({"drafts": drafts, "status": status}))
}

/// The quote between the sentences around it.
fn in_context(evidence: &Evidence, documents: &[Document], revision: &Revision) -> Value {
    let passages = documents
        .iter()
        .find(|document| document.id == evidence.passage.document)
        .map_or(&[][..], |document| &document.passages);
    let near = |number: usize| passages.get(number).filter(|_| number > 0);
    let date = evidence
        .published
        .map(|date| day_name(date.day(revision.draft.window.zone), revision.draft.language));
    json!({
        "before": near(evidence.passage.number.saturating_sub(1)), "quote": evidence.quote, "after": near(evidence.passage.number + 1),
        "publisher": evidence.publisher, "date": date, "link": render::live(&evidence.link), "against": evidence.against, "translation": evidence.translation,
    })
}

fn draft_page(visit: &Visit, revision: &Revision, is_outdated: bool) -> Page {
    let (draft, language) = (&revision.draft, revision.draft.language);
    let cited = draft.entries.iter().flat_map(|entry| &entry.claims).flat_map(|claim| &claim.evidence);
    let documents =
        visit.store.documents(&cited.map(|evidence| evidence.passage.document).collect::<Vec<_>>())?;
    let claim = |claim: &Claim| {
        let evidence: Vec<Value> =
            claim.evidence.iter().map(|evidence| in_context(evidence, &documents, revision)).collect();
        json!({"text": claim.text, "status": claim.status, "label": render::label(claim, false, language), "evidence": evidence})
    };
    let day = |date: Published| day_name(date.day(draft.window.zone), language);
    let entry = |entry: &Entry| {
        json!({
            "title": entry.title, "by_owner": entry.title_by_owner, "date": entry.published.map(day), "act_by": entry.act_by.map(Published::Day).map(day),
            "why": entry.why, "for_us": entry.for_us, "not_known": entry.not_known, "claims": entry.claims.iter().map(claim).collect::<Vec<_>>(),
        })
    };
    let near_misses: Vec<Value> = (FIRST_NEAR_MISS..).zip(&draft.review.near_misses).map(|(number, miss)| json!({"number": number, "title": miss.title, "reason": miss.reason, "link": render::live(&miss.link)})).collect();
    // Whoever was merely shown the link learns nothing about the list.
    let offer = visit.store.offer(revision.id, revision.number)?.filter(|_| visit.session.is_some());
    let rows = visit.store.outbox(Some(revision.id))?;
    let delivery = (!rows.is_empty() && visit.session.is_some())
        .then(|| [vec![delivery::summary(&rows, language)], delivery::details(&rows, language)].concat());
    let content = json!({
        "id": revision.id, "revision": revision.number, "state": revision.state, "outdated": is_outdated,
        "can_act": revision.state == DraftState::Open && visit.session.is_some() && !is_outdated,
        "title": draft.title, "date": day(Published::At(draft.window.to)), "note": draft.note, "shortfall": draft.shortfall,
        "entries": draft.entries.iter().map(entry).collect::<Vec<_>>(), "near_misses": near_misses, "review": draft.review,
        "subject": offer.as_ref().map(|offer| &offer.issue.subject), "recipients": offer.as_ref().map(|offer| &offer.recipients),
        "channels": offer.as_ref().map(|offer| offer.channel_labels()),
        "approval": visit.store.approval(revision.id)?.filter(|_| visit.session.is_some()), "delivery": delivery,
    });
    visit.page(StatusCode::OK, "draft.html", language, content)
}

pub async fn by_secret_link(Path(token): Path<String>, visit: Visit) -> Page {
    let Some(offer) = visit.store.offer_with(&token)? else { return gone(&visit) };
    let Some(revision) = visit.store.revision(offer.draft, Some(offer.revision))? else {
        return gone(&visit);
    };
    draft_page(
        &visit,
        &revision,
        current::latest_revision(&visit.store, offer.draft)?.number != offer.revision,
    )
}

pub async fn draft(Path(id): Path<DraftId>, visit: Visit) -> Page {
    if visit.session.is_none() {
        return visit.not_signed_in(StatusCode::FORBIDDEN);
    }
    visit
        .store
        .revision(id, None)?
        .map_or_else(|| gone(&visit), |revision| draft_page(&visit, &revision, false))
}

pub async fn sign_in(Path(code): Path<String>, visit: Visit) -> Page {
    if !visit.store.is_valid_pass(Pass::Code, &code, Utc::now())? {
        return gone(&visit);
    }
    let language = visit.language();
    let question = json!({"confirm": language.pick("This is my own browser", "这是我自己的浏览器"), "button": language.pick("Sign in", "登录")});
    visit.page(StatusCode::OK, "message.html", language, question)
}

pub async fn unsubscribe(Path(token): Path<String>, visit: Visit) -> Page {
    let Some(subscriber) = visit.store.subscriber_with(&token)? else { return gone(&visit) };
    let language = visit
        .config
        .briefing(Some(&subscriber.briefing))
        .map(|briefing| briefing.language)
        .unwrap_or_default();
    let question = json!({"confirm": language.pick("Send me no more of this briefing", "不再接收这份简报"), "button": language.pick("Unsubscribe", "退订")});
    visit.page(StatusCode::OK, "message.html", language, question)
}

pub async fn health(visit: Visit) -> Page {
    Ok(match Status::gather(&visit.config, &visit.store, Utc::now())?.faults.is_empty() {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "not ok; `briefd status` says why\n"),
    }
    .into_response())
}
