//! Says what changed between two revisions of a draft.

use serde::Serialize;

use crate::{
    model::{
        draft::{Draft, Entry},
        review::Revision,
    },
    text::language::{Language, say},
};

/// One revision in a draft's history.
#[derive(Serialize)]
pub struct Step {
    pub revision: u32,
    /// What the owner did.
    pub done: String,
    pub differences: Vec<String>,
}

/// `revisions` are all of one draft, oldest first.
pub fn history(revisions: &[Revision]) -> Vec<Step> {
    let mut steps = Vec::new();
    for (place, Revision { number, draft, .. }) in revisions.iter().enumerate() {
        let before = revisions[..place].last();
        let done = match (&draft.review.change, before) {
            (Some(change), _) => change.done.clone(),
            (None, None) => say!(draft.language, "history.first_draft"),
            (None, Some(_)) => say!(draft.language, "history.draft_changed"),
        };
        let differences = before.map(|before| between(&before.draft, draft)).unwrap_or_default();
        steps.push(Step { revision: *number, done, differences });
    }
    steps
}

fn between(old: &Draft, new: &Draft) -> Vec<String> {
    let language = new.language;
    let mut lines = Vec::new();
    let is_same =
        |a: &Entry, b: &Entry| a.items.iter().any(|item| b.items.contains(item)) || a.title == b.title;
    for Entry { title, .. } in
        old.entries.iter().filter(|gone| !new.entries.iter().any(|entry| is_same(gone, entry)))
    {
        lines.push(say!(language, "history.out_title", title));
    }
    let mut earlier_places = Vec::new();
    for entry in &new.entries {
        match old.entries.iter().position(|before| is_same(before, entry)) {
            Some(place) => {
                earlier_places.push(place);
                lines.extend(within_entry(&old.entries[place], entry, language));
            }
            None => lines.push(say!(language, "history.in_title", title = entry.title)),
        }
    }
    if !earlier_places.is_sorted() {
        let titles: Vec<&str> = new.entries.iter().map(|entry| entry.title.as_str()).collect();
        lines.push(say!(language, "history.order_titles", titles = titles.join(" → ")));
    }
    let also = |draft: &Draft| draft.also.iter().map(|mention| mention.title.clone()).collect();
    lines.extend(removed_and_added(also(old), also(new), language));
    let (subject, note) = (say!(language, "history.subject"), say!(language, "history.note"));
    lines.extend(replaced(&subject, old.subject.as_ref(), new.subject.as_ref(), language));
    lines.extend(replaced(&note, old.note.as_ref(), new.note.as_ref(), language));
    lines
}

fn within_entry(old: &Entry, new: &Entry, language: Language) -> Vec<String> {
    let (headline, lead) = (say!(language, "history.headline"), say!(language, "history.lead_source"));
    let sentences = |entry: &Entry| entry.claims.iter().map(|claim| claim.text.clone()).collect();
    let mut lines = Vec::new();
    lines.extend(replaced(&headline, Some(&old.title), Some(&new.title), language));
    lines.extend(replaced(&lead, old.links.first(), new.links.first(), language));
    lines.extend(removed_and_added(sentences(old), sentences(new), language));
    lines
}

fn removed_and_added(old: Vec<String>, new: Vec<String>, language: Language) -> Vec<String> {
    let removed = old.iter().filter(|text| !new.contains(text));
    let added = new.iter().filter(|text| !old.contains(text));
    let removed = removed.map(|text| say!(language, "history.removed_text", text));
    removed.chain(added.map(|text| say!(language, "history.added_text", text))).collect()
}

fn replaced(what: &str, old: Option<&String>, new: Option<&String>, language: Language) -> Option<String> {
    let shown = |text: Option<&String>| text.cloned().unwrap_or_else(|| say!(language, "history.none"));
    (old != new).then(|| say!(language, "history.what_old_new", what, old = shown(old), new = shown(new)))
}
