//! An issue or a notice as data. A receiver may pass it on to a chat, so it calls nobody either.

use serde_json::{Value, json};

use super::{Line, dialects::joined, escape::without_calls};
use crate::{
    model::{
        draft::{Claim, Draft, Entry, Evidence},
        ids::DraftId,
    },
    render::live,
};

fn text(title: &str, lines: &[Line]) -> String {
    let written = |line: &Line| {
        let link =
            line.link.as_ref().map(|link| format!(" {}", link.replace("/@", "/%40"))).unwrap_or_default();
        without_calls(&format!("{}{link}", line.text.trim_end()))
    };
    format!("{}\n{}", without_calls(title), joined(lines, "\n", written))
}

pub fn issue(draft: &Draft, id: DraftId, briefing: &str, lines: &[Line]) -> Value {
    let evidence = |evidence: &Evidence| {
        json!({"link": live(&evidence.link), "quote": without_calls(&evidence.quote),
               "publisher": without_calls(&evidence.publisher), "against": evidence.against})
    };
    let claim = |claim: &Claim| {
        json!({"text": without_calls(&claim.text), "status": claim.status, "by_owner": claim.by_owner,
               "evidence": claim.evidence.iter().map(evidence).collect::<Vec<_>>()})
    };
    let entry = |entry: &Entry| {
        json!({"title": without_calls(&entry.title), "link": entry.links.first().and_then(|link| live(link)),
               "published": entry.published.map(|date| date.in_zone(draft.window.zone)), "act_by": entry.act_by,
               "claims": entry.claims.iter().map(claim).collect::<Vec<_>>()})
    };
    json!({"type": "issue", "briefing": briefing, "draft": id.to_string(), "title": without_calls(&draft.title),
           "text": text(&draft.title, lines), "entries": draft.entries.iter().map(entry).collect::<Vec<_>>()})
}

pub fn notice(title: &str, lines: &[Line]) -> Value {
    json!({"type": "notice", "title": without_calls(title), "text": text(title, lines)})
}
