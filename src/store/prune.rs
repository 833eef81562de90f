//! Removes what is too old to be needed.

use anyhow::Result;
use rusqlite::params;

use super::Store;

/// Enough for the merging window of a very large set of sources.
const EMBEDDINGS_KEPT: i64 = 100_000;
/// Bounds how long a run's trace and reasons are kept, however long items are.
const TRACE_DAYS: u32 = 90;

impl Store {
    /// Removes spare embeddings, the stories of closed drafts, old traces and the text of old items.
    pub fn prune(&self, keep_days: u32) -> Result<()> {
        self.atomically(|| {
            let sql = "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?";
            self.execute(sql, params![EMBEDDINGS_KEPT])?;
            let sql = "DELETE FROM stories WHERE draft IN (SELECT id FROM drafts WHERE state != 'open')";
            self.execute(sql, &[])?;
            if let Some(cutoff) = self.days_back(keep_days.min(TRACE_DAYS))? {
                self.prune_runs(cutoff)?;
            }
            if let Some(cutoff) = self.days_back(keep_days)? {
                self.prune_documents(cutoff)?;
                self.prune_items(cutoff)?;
                self.execute("DELETE FROM polls WHERE at < ?", params![cutoff])?;
            }
            Ok(())
        })
    }

    fn prune_runs(&self, cutoff: i64) -> Result<()> {
        for table in ["trace", "reasons"] {
            let sql = format!("DELETE FROM {table} WHERE run IN (SELECT id FROM runs WHERE window_to < ?)");
            self.execute(&sql, params![cutoff])?;
        }
        Ok(())
    }

    /// Deletes old documents, but none that an open or approved draft or a stored story may cite.
    fn prune_documents(&self, cutoff: i64) -> Result<()> {
        let sql = "
            DELETE FROM documents
            WHERE coalesce((SELECT last_seen FROM items WHERE items.id = item), unixepoch(published), 0) < ?
              AND id NOT IN (SELECT leaf.atom
                             FROM drafts JOIN revisions ON draft = drafts.id, json_tree(content) AS leaf
                             WHERE state IN ('approved', 'open') AND leaf.key = 'document')
              AND id NOT IN (SELECT leaf.atom FROM stories, json_tree(content) AS leaf
                             WHERE leaf.type = 'integer')";
        self.execute(sql, params![cutoff])?;
        Ok(())
    }

    /// Empties old items. Each keeps its row, so that it is known if it comes round again.
    fn prune_items(&self, cutoff: i64) -> Result<()> {
        let sql = "UPDATE articles SET text = '', links = '[]'
                   WHERE text != '' AND item IN (SELECT id FROM items WHERE last_seen < ?)";
        self.execute(sql, params![cutoff])?;
        let sql = "UPDATE items SET text = '', links = '[]' WHERE last_seen < ? AND text != ''";
        self.execute(sql, params![cutoff])?;
        Ok(())
    }

    /// The Unix time at which the day `days` back began, if the polls reach that far.
    /// Age is counted in days on which a poll was made, so a wrong clock cannot make things old.
    fn days_back(&self, days: u32) -> Result<Option<i64>> {
        let sql = "SELECT DISTINCT at / 86400 * 86400 AS day FROM polls ORDER BY day DESC LIMIT 1 OFFSET ?";
        self.first(sql, params![days], |row| row.get(0))
    }
}
