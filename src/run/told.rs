//! Finds the reports behind what readers were sent, so that they count as told under any source or path.

use anyhow::Result;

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
pub fn reports(entries: &[Entry], store: &Store) -> Result<Vec<Item>> {
    let ids: Vec<ItemId> = entries.iter().flat_map(|entry| &entry.items).copied().collect();
    let mut reports = store.items_by_id(&ids)?;
    let evidence = entries.iter().flat_map(|entry| &entry.claims).flat_map(|claim| &claim.evidence);
    let cited: Vec<DocumentId> = evidence.map(|evidence| evidence.passage.document).collect();
    let documents = store.documents(&cited)?;
    let lost =
        documents.iter().filter(|document| document.item.is_none() && document.link.starts_with("file:"));
    reports.extend(lost.map(as_item));
    Ok(reports)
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
