//! Evidence, stored as it was read.

use anyhow::Result;
use rusqlite::params;

use super::{Json, Store, json};
use crate::{
    model::{document::Document, ids::DocumentId},
    text::fingerprint,
};

impl Store {
    /// The documents with these ids, each once, leaving out any that were pruned.
    pub fn documents(&self, ids: &[DocumentId]) -> Result<Vec<Document>> {
        let sql = "SELECT *, (SELECT json_group_array(text ORDER BY number) FROM passages
                              WHERE document = documents.id) AS passages
                   FROM documents WHERE id IN (SELECT value FROM json_each(?))";
        self.all(sql, params![Json(ids)], |row| {
            Ok(Document {
                id: row.get("id")?,
                item: row.get("item")?,
                link: row.get("link")?,
                published: row.get("published")?,
                attribution: json(row, "voice")?,
                passages: json(row, "passages")?,
                links: json(row, "links")?,
            })
        })
    }

    /// Gives `document` its id. The same content always gets the same one.
    pub fn save_document(&self, document: &mut Document) -> Result<()> {
        let Document { item, link, published, attribution, passages, links, .. } = &*document;
        let hash = fingerprint(&serde_json::to_string(&(item, link, published, attribution, passages))?);
        document.id = self.atomically(|| {
            let sql = "SELECT id FROM documents WHERE content_hash = ?";
            if let Some(id) = self.first(sql, params![hash], |row| row.get(0))? {
                return Ok(id);
            }
            let values = params![hash, item, link, published, Json(attribution), Json(links)];
            let id =
                DocumentId(self.insert("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)?);
            for (number, text) in (0_u32..).zip(passages) {
                self.execute("INSERT INTO passages VALUES (?, ?, ?)", params![id, number, text])?;
            }
            Ok(id)
        })?;
        Ok(())
    }
}
