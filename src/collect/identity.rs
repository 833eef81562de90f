//! Decides which stored item a posting is, where its link alone does not say.

use anyhow::Result;
use chrono_tz::Tz;

use super::formats::shared_links::are_unrelated;
use crate::{config::Source, model::item::Posting, store::Store};

/// Gives each posting the identity under which it is stored, or a new one if it is another story.
pub fn recognise(postings: &mut [Posting], source: &Source, store: &Store) -> Result<()> {
    for posting in postings.iter_mut().filter(|posting| posting.part.is_empty()) {
        let heading =
            Posting { link: posting.link.clone(), title: posting.title.clone(), ..Posting::default() };
        let as_part = heading.into_part();
        if store.known_as(source, &as_part.key())?.is_some() || replaces_another(posting, source, store)? {
            posting.part = as_part.part;
        }
    }
    follow_changed_keys(postings, source, store)
}

/// A feed may show one story at a time, each under the same link.
fn replaces_another(posting: &Posting, source: &Source, store: &Store) -> Result<bool> {
    let Some((title, Some(first))) = store.known_as(source, &posting.key())? else { return Ok(false) };
    let is_later = posting.published.is_some_and(|date| first.day(Tz::UTC) < date.day(Tz::UTC));
    Ok(is_later && !posting.link.starts_with("file:") && are_unrelated(&title, &posting.title))
}

/// An item that has left the feed, while just one with its title has come under a new key, is that one.
fn follow_changed_keys(postings: &[Posting], source: &Source, store: &Store) -> Result<()> {
    let keys: Vec<String> = postings.iter().map(Posting::key).collect();
    for gone in store.items_missing_from(source, &keys)? {
        let old = &gone.posting;
        let is_same = |new: &&Posting| {
            let has_same_date = new.published.is_some() && new.published == old.published;
            let has_same_text = !new.text.is_empty() && new.text == old.text;
            new.title == old.title && (has_same_date || (has_same_text && !new.part.is_empty()))
        };
        if old.part.is_empty()
            && let [new] = postings.iter().filter(is_same).collect::<Vec<_>>()[..]
            && store.known_as(source, &new.key())?.is_none()
        {
            store.rename_item(gone.id, new)?;
        }
    }
    Ok(())
}
