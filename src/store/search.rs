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
        self.first_items_of(hits.into_iter(), sources, limit)
    }

    /// The indexed items that hold any of the `phrases`.
    pub fn items_holding(&self, phrases: &[&str], in_title: bool) -> Result<Vec<ItemId>> {
        let mut choices = Vec::new();
        for phrase in phrases {
            let terms: Vec<String> = tokens(phrase).iter().map(|term| format!("\"{term}\"")).collect();
            if !terms.is_empty() {
                choices.push(format!("({})", terms.join(" AND ")));
            }
        }
        if choices.is_empty() {
            return Ok(Vec::new());
        }
        let columns = if in_title { "title" } else { "{title text}" };
        let expression = format!("{columns} : ({})", choices.join(" OR "));
        self.all("SELECT rowid FROM item_terms WHERE item_terms MATCH ?", params![expression], |row| {
            row.get(0)
        })
    }

    pub fn count_items(&self) -> Result<usize> {
        let count: Option<u32> = self.first("SELECT count(*) FROM items", &[], |row| row.get(0))?;
        Ok(count.unwrap_or(0) as usize)
    }

    /// The first of the items with these `ids` that belong to `sources`.
    pub fn first_items_of(
        &self,
        ids: impl Iterator<Item = ItemId>,
        sources: &[Source],
        limit: usize,
    ) -> Result<Vec<Item>> {
        let source_keys: Vec<String> = sources.iter().map(Source::key).collect();
        let mut items = Vec::new();
        for id in ids {
            if items.len() == limit {
                break;
            }
            let key: Option<String> =
                self.first("SELECT source FROM items WHERE id = ?", params![id], |row| row.get(0))?;
            if let Some(index) = source_keys.iter().position(|known| Some(known) == key.as_ref()) {
                items.extend(self.item(id, &sources[index])?);
            }
        }
        Ok(items)
    }

    /// The newest items of a source whose links begin with `link_start`.
    pub fn newest_items(&self, source: &Source, link_start: &str, limit: usize) -> Result<Vec<Item>> {
        let sql = "SELECT id FROM items WHERE source = ? AND link LIKE ? || '%'
                   ORDER BY published IS NULL DESC, published DESC, id LIMIT ?";
        let ids = self.all(sql, params![source.key(), link_start, limit as i64], |row| row.get(0))?;
        ids.into_iter().filter_map(|id| self.item(id, source).transpose()).collect()
    }

    fn best_hits(&self, expression: &str, source_keys: &[String], limit: usize) -> Result<Vec<ItemId>> {
        let sql = "SELECT id FROM item_terms JOIN items ON id = item_terms.rowid
                   WHERE item_terms MATCH ? AND source IN (SELECT value FROM json_each(?))
                   ORDER BY bm25(item_terms, ?, 1.0) LIMIT ?";
        self.all(sql, params![expression, Json(source_keys), TITLE_WEIGHT, limit as i64], |row| row.get(0))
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
