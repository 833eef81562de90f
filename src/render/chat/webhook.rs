//! An issue or a notice as data. A receiver may pass it on to a chat, so it mentions nobody either.

use chrono_tz::Tz;
use serde_json::{Value, json};

use super::{
    escape::without_mentions,
    line::{Line, joined},
};
use crate::{
    model::{
        draft::{Claim, Draft, Entry, Evidence, Mention},
        entry_date::EntryDate,
        ids::DraftId,
    },
    render::wording::public,
};

pub fn issue(draft: &Draft, id: DraftId, briefing: &str, lines: &[Line]) -> Value {
    let entries: Vec<Value> =
        draft.entries.iter().map(|entry| entry_data(entry, draft.window.zone)).collect();
    json!({
        "type": "issue",
        "briefing": briefing,
        "draft": id.to_string(),
        "title": without_mentions(&draft.title),
        "text": plain_text(&draft.title, lines),
        "entries": entries,
        "also": draft.also.iter().map(mention_data).collect::<Vec<_>>(),
    })
}

pub fn notice(title: &str, lines: &[Line]) -> Value {
    json!({"type": "notice", "title": without_mentions(title), "text": plain_text(title, lines)})
}

fn entry_data(entry: &Entry, zone: Tz) -> Value {
    json!({
        "title": without_mentions(&entry.title),
        "link": entry.links.first().and_then(|link| public(link)),
        "published": entry.published.map(|date| date.in_zone(zone)),
        "day": EntryDate::for_entry(entry, zone).map(EntryDate::day),
        "language": entry.language(),
        "act_by": entry.act_by,
        "claims": entry.claims.iter().map(claim_data).collect::<Vec<_>>(),
    })
}

fn mention_data(mention: &Mention) -> Value {
    json!({
        "title": without_mentions(&mention.title),
        "link": public(&mention.link),
        "publisher": without_mentions(&mention.publisher),
    })
}

fn claim_data(claim: &Claim) -> Value {
    json!({
        "text": without_mentions(&claim.text),
        "status": claim.status,
        "by_owner": claim.by_owner,
        "evidence": claim.evidence.iter().map(evidence_data).collect::<Vec<_>>(),
    })
}

fn evidence_data(evidence: &Evidence) -> Value {
    json!({
        "link": public(&evidence.link),
        "quote": without_mentions(&evidence.quote),
        "publisher": without_mentions(&evidence.publisher),
        "origin": evidence.origin.as_deref().map(without_mentions),
        "against": evidence.against,
    })
}

fn plain_text(title: &str, lines: &[Line]) -> String {
    format!("{}\n{}", without_mentions(title), joined(lines, "\n", plain_line))
}

fn plain_line(line: &Line) -> String {
    let mut text = line.text.trim_end().to_owned();
    if let Some(link) = &line.link {
        // Once encoded, the "@" of a path is not widened, so the link still works.
        text += &format!(" {}", link.replace("/@", "/%40"));
    }
    without_mentions(&text)
}
