//! Removes what is too old to be needed.

use anyhow::Result;
use rusqlite::params;

use super::Store;

/// Enough for the merging window of a very large set of sources.
const EMBEDDINGS_KEPT: i64 = 100_000;

const TRACE_DAYS: u32 = 90;

impl Store {
    /// An old item loses its text but keeps its row, so that it is known if it comes round again.
    pub fn prune(&self, keep_days: u32) -> Result<()> {
        self.atomically(|| {
            self.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", params![EMBEDDINGS_KEPT])?;
            self.execute("DELETE FROM stories WHERE draft IN (SELECT id FROM drafts WHERE state != 'open')", &[])?;
            if let Some(cutoff) = self.days_back(keep_days.min(TRACE_DAYS))? {
                for table in ["trace", "reasons"] {
                    self.execute(&format!("DELETE FROM {table} WHERE run IN (SELECT id FROM runs WHERE window_to < ?)"), params![cutoff])?;
                }
            }
            let Some(cutoff) = self.days_back(keep_days)? else { return Ok(()) };
            for sql in [
                "DELETE FROM documents WHERE coalesce((SELECT last_seen FROM items WHERE items.id = item), unixepoch(published), 0) < ?
                   AND id NOT IN (SELECT leaf.atom FROM drafts JOIN revisions ON draft = drafts.id, json_tree(content) AS leaf
                                  WHERE state IN ('approved', 'open') AND leaf.key = 'document')
                   AND id NOT IN (SELECT leaf.atom FROM stories, json_tree(content) AS leaf WHERE leaf.type = 'integer')",
                "UPDATE articles SET text = '', links = '[]' WHERE text != '' AND item IN (SELECT id FROM items WHERE last_seen < ?)",
                "UPDATE items SET text = '', links = '[]' WHERE last_seen < ? AND text != ''",
                "DELETE FROM polls WHERE at < ?",
            ] {
                self.execute(sql, params![cutoff])?;
            }
            Ok(())
        })
    }

    /// Age is counted in days on which a poll was made, so a wrong clock cannot make things old.
    fn days_back(&self, days: u32) -> Result<Option<i64>> {
        let sql = "SELECT DISTINCT at / 86400 * 86400 AS day FROM polls ORDER BY day DESC LIMIT 1 OFFSET ?";
        self.first(sql, params![days], |row| row.get(0))
    }
}
