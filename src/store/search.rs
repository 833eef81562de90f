//! Full-text search over the items, in English and Chinese.

use anyhow::Result;
use rusqlite::params;

use super::{Json, Store};
use crate::{
    config::Source,
    model::{ids::ItemId, item::Item},
    text::{self, terms::search_terms},
};

/// Bounds how much of one item's text goes into the index.
const INDEXED_CHARACTERS: usize = 20_000;
/// Bounds the memory that indexing takes, and how long it keeps other writers waiting.
const INDEXED_AT_ONCE: u32 = 500;
/// Bounds the work that one query can ask for.
const MOST_QUERY_TERMS: usize = 32;
/// How much more a term counts in the title than in the text.
const TITLE_WEIGHT: f64 = 4.0;

#[derive(PartialEq)]
struct Hit {
    item: ItemId,
    source_key: String,
}

struct Unindexed {
    item: ItemId,
    title: String,
    body: String,
}

impl Store {
    /// The items of `sources` that match best. Those with every term come first.
    pub fn search(&self, query: &str, sources: &[Source], limit: usize) -> Result<Vec<Item>> {
        self.index_new_items()?;
        let terms: Vec<String> =
            tokens(query).iter().take(MOST_QUERY_TERMS).map(|term| format!("\"{term}\"")).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let source_keys: Vec<String> = sources.iter().map(Source::key).collect();
        let mut hits = self.best_hits(&terms.join(" AND "), &source_keys, limit)?;
        if hits.len() < limit {
            for hit in self.best_hits(&terms.join(" OR "), &source_keys, limit)? {
                if !hits.contains(&hit) {
                    hits.push(hit);
                }
            }
        }
        let mut items = Vec::new();
        for hit in hits.iter().take(limit) {
            if let Some(index) = source_keys.iter().position(|key| *key == hit.source_key)
                && let Some(item) = self.item(hit.item, &sources[index])?
            {
                items.push(item);
            }
        }
        Ok(items)
    }

    fn best_hits(&self, expression: &str, source_keys: &[String], limit: usize) -> Result<Vec<Hit>> {
        let sql = "SELECT id, source FROM item_terms JOIN items ON id = item_terms.rowid
                   WHERE item_terms MATCH ? AND source IN (SELECT value FROM json_each(?))
                   ORDER BY bm25(item_terms, ?, 1.0) LIMIT ?";
        self.all(sql, params![expression, Json(source_keys), TITLE_WEIGHT, limit as i64], |row| {
            Ok(Hit { item: row.get("id")?, source_key: row.get("source")? })
        })
    }

    /// Adds the items that are new or changed to the index.
    pub fn index_new_items(&self) -> Result<()> {
        let sql = "SELECT id, title, items.text || ' ' || coalesce(articles.text, '') AS body
                   FROM unindexed_items JOIN items ON id = unindexed_items.item
                   LEFT JOIN articles ON articles.item = id LIMIT ?";
        loop {
            let batch = self.all(sql, params![INDEXED_AT_ONCE], |row| {
                Ok(Unindexed { item: row.get("id")?, title: row.get("title")?, body: row.get("body")? })
            })?;
            if batch.is_empty() {
                return Ok(());
            }
            self.atomically(|| batch.iter().try_for_each(|unindexed| self.index(unindexed)))?;
        }
    }

    fn index(&self, unindexed: &Unindexed) -> Result<()> {
        let title = tokens(&unindexed.title).join(" ");
        let body = tokens(text::head(&unindexed.body, INDEXED_CHARACTERS)).join(" ");
        let sql = "INSERT OR REPLACE INTO item_terms (rowid, title, text) VALUES (?, ?, ?)";
        self.execute(sql, params![unindexed.item, title, body])?;
        self.execute("DELETE FROM unindexed_items WHERE item = ?", params![unindexed.item])?;
        Ok(())
    }
}

/// The terms of a text as the index holds them: a dot or a space becomes a letter, so that none is split.
fn tokens(text: &str) -> Vec<String> {
    search_terms(text).into_iter().map(|term| term.replace(['.', ' '], "x")).collect()
}
