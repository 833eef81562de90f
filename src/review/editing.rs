//! A draft while it is being changed, and the stories behind it.

use anyhow::{Result, bail};

use super::current::entry_place;
use crate::{
    config::Config,
    editor::Candidate,
    error::BadInput,
    model::{
        draft::{Draft, Entry},
        ids::DocumentId,
        review::Revision,
    },
    store::Store,
    text::language::{Language, say},
};

/// In characters.
const LONGEST_TEXT: usize = 600;

pub(super) struct Editing<'a> {
    pub base: &'a Revision,
    /// The next revision, so far.
    pub draft: Draft,
    pub config: &'a Config,
    pub store: &'a Store,
}

impl Editing<'_> {
    pub fn language(&self) -> Language {
        self.draft.language
    }

    pub fn entry(&self, number: usize) -> Result<&Entry> {
        Ok(&self.draft.entries[entry_place(&self.draft, number)?])
    }

    pub fn replace_entry(&mut self, number: usize, entry: Entry) -> Result<Entry> {
        let place = entry_place(&self.draft, number)?;
        Ok(std::mem::replace(&mut self.draft.entries[place], entry))
    }

    pub fn within_limit(&self, text: String) -> Result<String> {
        if text.chars().count() > LONGEST_TEXT {
            bail!(BadInput(say!(self.language(), "review.too_long", limit = LONGEST_TEXT)));
        }
        Ok(text)
    }
}

/// The draft's shortlist, and the stories that the owner has added, each with the ids of its documents.
pub fn stored_stories(revision: &Revision, store: &Store) -> Result<Vec<(Candidate, Vec<DocumentId>)>> {
    store.stories(revision.id)
}

/// The first stored story that `is_meant`, with its documents.
pub(super) fn find_story(
    revision: &Revision,
    store: &Store,
    is_meant: impl Fn(&Candidate) -> bool,
) -> Result<Option<Candidate>> {
    let found = stored_stories(revision, store)?.into_iter().find(|(story, _)| is_meant(story));
    found.map(|(story, ids)| Ok(Candidate { documents: store.documents(&ids)?, ..story })).transpose()
}

/// The entry's story, with every document that the entry cites among its own. The owner numbers those from 1.
pub fn story_of(entry: &Entry, revision: &Revision, store: &Store) -> Result<Candidate> {
    let is_meant = |story: &Candidate| story.items.iter().any(|item| entry.items.contains(item));
    let alone =
        || Candidate { items: entry.items.clone(), published: entry.published, ..Candidate::default() };
    let mut story = find_story(revision, store, is_meant)?.unwrap_or_else(alone);
    let evidence = entry.claims.iter().flat_map(|claim| &claim.evidence);
    let mut missing: Vec<DocumentId> = evidence.map(|evidence| evidence.passage.document).collect();
    missing.retain(|&id| story.document(id).is_none());
    missing.sort();
    missing.dedup();
    story.documents.extend(store.documents(&missing)?);
    Ok(story)
}
