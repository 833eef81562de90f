//! Full-text search over the items, in English and Chinese.

use anyhow::Result;
use rusqlite::params;

use super::{Json, Store};
use crate::{
    config::Source,
    model::{ids::ItemId, item::Item},
    text::{self, terms::search_terms},
};

const INDEXED_CHARACTERS: usize = 20_000;
const MOST_QUERY_TERMS: usize = 32;

/// Terms hold only letters, digits and the dots of versions, which the index must not split at.
fn tokens(text: &str) -> Vec<String> {
    search_terms(text).into_iter().map(|term| term.replace(['.', ' '], "x")).collect()
}

impl Store {
    pub fn index_new_items(&self) -> Result<()> {
        let sql = "SELECT id, title, items.text || ' ' || coalesce(articles.text, '') FROM unindexed_items
                   JOIN items ON id = unindexed_items.item LEFT JOIN articles ON articles.item = id LIMIT 500";
        loop {
            let batch: Vec<(ItemId, String, String)> = self.all(sql, &[], |row| row.try_into())?;
            if batch.is_empty() {
                return Ok(());
            }
            self.atomically(|| {
                batch.iter().try_for_each(|(id, title, body)| {
                    let [title, body] =
                        [title, text::head(body, INDEXED_CHARACTERS)].map(|text| tokens(text).join(" "));
                    self.execute(
                        "INSERT OR REPLACE INTO item_terms (rowid, title, text) VALUES (?, ?, ?)",
                        params![id, title, body],
                    )?;
                    self.execute("DELETE FROM unindexed_items WHERE item = ?", params![id]).map(drop)
                })
            })?;
        }
    }

    /// The items of `sources` that match best. Those with every term come first.
    pub fn search(&self, query: &str, sources: &[Source], limit: usize) -> Result<Vec<Item>> {
        self.index_new_items()?;
        let terms: Vec<String> =
            tokens(query).iter().take(MOST_QUERY_TERMS).map(|term| format!("\"{term}\"")).collect();
        let keys: Vec<String> = sources.iter().map(Source::key).collect();
        let mut found: Vec<(ItemId, String)> = Vec::new();
        for joiner in [" AND ", " OR "] {
            if terms.is_empty() || found.len() >= limit {
                break;
            }
            let matches: Vec<(ItemId, String)> = self.all(
                "SELECT id, source FROM item_terms JOIN items ON id = item_terms.rowid
                 WHERE item_terms MATCH ? AND source IN (SELECT value FROM json_each(?))
                 ORDER BY bm25(item_terms, 4.0, 1.0) LIMIT ?",
                params![terms.join(joiner), Json(&keys), limit as i64],
                |row| row.try_into(),
            )?;
            let new: Vec<_> = matches.into_iter().filter(|hit| !found.contains(hit)).collect();
            found.extend(new);
        }
        let with_source = found
            .iter()
            .take(limit)
            .filter_map(|(id, key)| Some((*id, &sources[keys.iter().position(|known| known == key)?])));
        with_source.filter_map(|(id, source)| self.item(id, source).transpose()).collect()
    }
}
