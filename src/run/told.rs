//! Finds the reports behind what readers were sent, so that they count as told under any source or path.

use anyhow::Result;
use chrono_tz::Tz;

use crate::{
    model::{
        document::Document,
        draft::Entry,
        ids::{DocumentId, ItemId},
        item::{Item, Posting},
    },
    store::Store,
};

/// A file that was moved or deleted has lost its item, so the entry's stored evidence stands in for it.
pub fn reports(entries: &[Entry], offered: &[Item], store: &Store) -> Result<Vec<Item>> {
    let ids: Vec<ItemId> = entries.iter().flat_map(|entry| &entry.items).copied().collect();
    let mut reports = store.items_by_id(&ids)?;
    let evidence = entries.iter().flat_map(|entry| &entry.claims).flat_map(|claim| &claim.evidence);
    let cited: Vec<DocumentId> = evidence.map(|evidence| evidence.passage.document).collect();
    let documents = store.documents(&cited)?;
    let lost =
        documents.iter().filter(|document| document.item.is_none() && document.link.starts_with("file:"));
    reports.extend(lost.map(as_item));
    let is_told_part =
        |item: &&Item| !ids.contains(&item.id) && entries.iter().any(|entry| tells(entry, item));
    reports.extend(offered.iter().filter(is_told_part).cloned());
    Ok(reports)
}

/// Whether the entry opened with a sentence of this part, taken from a text that had not been cut into its stories.
fn tells(entry: &Entry, part: &Item) -> bool {
    let Some(quoted) = entry.claims.first().and_then(|claim| claim.evidence.first()) else { return false };
    let dates = quoted.published.zip(part.posting.published);
    !part.posting.part.is_empty()
        && dates.is_some_and(|(told, own)| own.day(Tz::UTC) <= told.day(Tz::UTC))
        && part.posting.text.contains(&quoted.quote)
}

/// Its id is negative, so it is that of no stored item.
fn as_item(document: &Document) -> Item {
    let body: Vec<&str> = document.body().map(|(_, passage)| passage).collect();
    let posting = Posting {
        link: document.link.clone(),
        title: document.title().to_owned(),
        text: body.join("\n"),
        published: document.published,
        ..Posting::default()
    };
    Item { id: ItemId(-document.id.0), posting, ..Item::default() }
}
