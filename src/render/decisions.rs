//! What the owner should look at before approving a draft.

use super::wording::language_mark;
use crate::{
    model::draft::{Aside, Draft, Entry, MOST_ENTRIES, Status},
    text::{
        self,
        language::{Language, say},
    },
};

/// More stories that could not be read are left to the page.
const UNREADABLE_NAMED: usize = 2;
/// In characters.
const LONGEST_TITLE: usize = 90;

pub fn needed(draft: &Draft) -> Vec<String> {
    let language = draft.language;
    let mut lines = Vec::new();
    for (number, entry) in (1..).zip(&draft.entries) {
        for doubt in doubts(entry, language) {
            lines.push(say!(language, "notes.entry_number_doubt", number, doubt));
        }
    }
    let is_left_out =
        |story: &&Aside| draft.also.iter().all(|listed| listed.items.first().copied() != story.story);
    for story in draft.review.unreadable.iter().filter(is_left_out).take(UNREADABLE_NAMED) {
        let title = text::shortened(&story.title, LONGEST_TITLE);
        lines.push(say!(language, "notes.looked_important_but", title));
    }
    if (1..MOST_ENTRIES).contains(&draft.entries.len())
        && draft.shortfall.is_some()
        && !draft.review.near_misses.is_empty()
    {
        lines.push(say!(language, "notes.place_free_you"));
    }
    lines
}

fn doubts(entry: &Entry, language: Language) -> Vec<String> {
    let mut doubts = entry.cautions.clone();
    if language_mark(entry, language).is_some() {
        doubts.push(say!(language, "notes.not_all_english"));
    }
    if entry.claims.iter().any(|claim| claim.status == Status::Disputed) {
        doubts.push(say!(language, "notes.sources_disagree"));
    }
    if entry.title_by_owner || entry.claims.iter().any(|claim| claim.by_owner) {
        doubts.push(say!(language, "notes.wording_unsupported"));
    }
    doubts
}
