//! The pages beside a draft's own: its preview, its history, an entry's evidence, and the search for a story.

use axum::{
    extract::{Path, Query},
    http::{StatusCode, header},
    response::{Html, IntoResponse},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::visit::{Page, Visit};
use crate::{
    model::{
        draft::MOST_ENTRIES,
        ids::DraftId,
        letter::UNSUBSCRIBE_PLACEHOLDER,
        review::{DraftState, Revision},
    },
    ops,
    render::{self, chat, day_name, differences, verdict_name},
    review::{ITEM, story_of},
    text::{link, sentences},
};

/// The mail brings its own styles, runs no script, and may stand in a frame of ours.
const MAIL_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'; sandbox";
/// Bounds the sentences of one report that are offered.
const SENTENCES_OFFERED: usize = 30;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asked {
    words: String,
    mailed: bool,
}

/// Renders a page of the draft's latest revision, with `content` and what every such page has.
fn tool_page(
    visit: &Visit,
    id: DraftId,
    (path, template): (&str, &str),
    content: impl FnOnce(&Revision) -> anyhow::Result<Option<Value>>,
) -> Page {
    if visit.session.is_none() {
        return visit.ask_to_sign_in(StatusCode::FORBIDDEN, &format!("/drafts/{id}/{path}"));
    }
    let Some(revision) = visit.store.revision(id, None)? else { return visit.gone() };
    let Some(mut content) = content(&revision)? else { return visit.gone() };
    content["id"] = json!(id);
    content["revision"] = json!(revision.number);
    content["title"] = json!(revision.draft.title);
    content["can_act"] = json!(revision.state == DraftState::Open);
    visit.page(StatusCode::OK, template, revision.draft.language, content)
}

pub async fn preview(Path(id): Path<DraftId>, Query(asked): Query<Asked>, visit: Visit) -> Page {
    tool_page(&visit, id, ("preview", "preview.html"), |revision| {
        let Some(offer) = visit.store.offer(id, revision.number)? else { return Ok(None) };
        let mut channels = Vec::new();
        for posts in &offer.channels {
            let messages: Vec<String> = posts.messages.iter().map(chat::words_of).collect();
            channels.push(json!({"name": posts.channel, "messages": messages}));
        }
        let sender = visit.config.mail.as_ref().map(|mail| mail.from_name.as_ref().unwrap_or(&mail.from));
        Ok(Some(json!({
            "sender": sender,
            "subject": offer.issue.subject,
            "text": offer.issue.text.replace(UNSUBSCRIBE_PLACEHOLDER, "…"),
            "channels": channels,
            "mailed": asked.mailed,
        })))
    })
}

/// The very HTML that was frozen for readers.
pub async fn mail(Path((id, number)): Path<(DraftId, u32)>, visit: Visit) -> Page {
    if visit.session.is_none() {
        return visit.ask_to_sign_in(StatusCode::FORBIDDEN, &format!("/drafts/{id}/preview"));
    }
    let Some(html) = visit.store.offer(id, number)?.and_then(|offer| offer.issue.html) else {
        return visit.gone();
    };
    let html = html.replace(UNSUBSCRIBE_PLACEHOLDER, "#");
    Ok(([(header::CONTENT_SECURITY_POLICY, MAIL_POLICY)], Html(html)).into_response())
}

pub async fn history(Path(id): Path<DraftId>, visit: Visit) -> Page {
    tool_page(&visit, id, ("history", "history.html"), |_| {
        Ok(Some(json!({"steps": differences::history(&visit.store.revisions(id)?)})))
    })
}

pub async fn evidence(Path((id, number)): Path<(DraftId, usize)>, visit: Visit) -> Page {
    tool_page(&visit, id, (&format!("entries/{number}"), "evidence.html"), |revision| {
        let draft = &revision.draft;
        let Some(entry) = number.checked_sub(1).and_then(|place| draft.entries.get(place)) else {
            return Ok(None);
        };
        let lead = entry
            .claims
            .first()
            .and_then(|claim| claim.evidence.first())
            .map(|evidence| evidence.passage.document);
        let mut reports = Vec::new();
        for (place, report) in (1..).zip(story_of(entry, revision, &visit.store)?.documents) {
            let mut offered = Vec::new();
            for (own, sentence) in
                report.body().filter(|(_, said)| sentences::is_statement(said)).take(SENTENCES_OFFERED)
            {
                let is_used = entry.claims.iter().any(|claim| claim.text == sentences::tidied(sentence));
                offered.push(json!({"number": own, "text": sentence, "is_used": is_used}));
            }
            reports.push(json!({
                "number": place,
                "title": report.title(),
                "publisher": report.attribution.publisher,
                "link": render::live(&report.link),
                "date": report.published.map(|date| day_name(date.day(draft.window.zone), draft.language)),
                "is_lead": lead == Some(report.id),
                "sentences": offered,
            }));
        }
        Ok(Some(json!({"number": number, "headline": entry.title, "reports": reports})))
    })
}

pub async fn find(Path(id): Path<DraftId>, Query(asked): Query<Asked>, visit: Visit) -> Page {
    tool_page(&visit, id, ("find", "find.html"), |revision| {
        let (draft, words) = (&revision.draft, asked.words.trim());
        let is_link = link::web_url(words).is_some();
        let mut found = Vec::new();
        let searched = if is_link { "" } else { words };
        for (item, reason) in
            ops::why::search(searched, Some(&revision.briefing), &visit.config, &visit.store)?
        {
            let day = item.published(draft.window.zone).map(|date| date.day(draft.window.zone));
            found.push(json!({
                "name": format!("{ITEM}{}", item.id),
                "title": item.posting.title,
                "link": render::live(&item.public_link()),
                "source": item.origin.name,
                "date": day.map(|day| day_name(day, draft.language)),
                "verdict": reason.map(|reason| verdict_name(reason.kind, draft.language)),
                "is_entry": draft.entries.iter().any(|entry| entry.items.contains(&item.id)),
            }));
        }
        Ok(Some(json!({
            "words": words,
            "is_link": is_link,
            "found": found,
            "entries": draft.entries.iter().map(|entry| json!({"title": entry.title})).collect::<Vec<_>>(),
            "has_room": draft.entries.len() < MOST_ENTRIES,
        })))
    })
}
