//! Drafts and their revisions.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::{Row, params};

use super::{Json, Store, json};
use crate::model::{
    draft::{Draft, Entry, Mention},
    ids::{DraftId, RunId},
    review::{DraftState, Revision},
};

const REVISIONS: &str = "SELECT id, number, run, briefing, state, content
                         FROM drafts JOIN revisions ON revisions.draft = drafts.id";
const IS_LATEST: &str = "number = (SELECT max(number) FROM revisions WHERE draft = drafts.id)";

impl Store {
    /// An open draft replaces the briefing's earlier one.
    pub fn save_draft(
        &self,
        run: RunId,
        briefing: &str,
        state: DraftState,
        draft: Draft,
    ) -> Result<Revision> {
        self.atomically(|| {
            if state == DraftState::Open {
                let sql = "UPDATE drafts SET state = 'replaced' WHERE briefing = ? AND state = 'open'";
                self.execute(sql, params![briefing])?;
            }
            let sql = "INSERT INTO drafts (run, briefing, state) VALUES (?, ?, ?)";
            let id = DraftId(self.insert(sql, params![run, briefing, state])?);
            let values = params![id, draft.window.to.timestamp(), Json(&draft)];
            self.execute(
                "INSERT INTO revisions (draft, number, created, content) VALUES (?, 1, ?, ?)",
                values,
            )?;
            Ok(Revision { id, number: 1, run, briefing: briefing.to_owned(), state, draft })
        })
    }

    pub fn save_revision(&self, base: &Revision, draft: Draft) -> Result<Revision> {
        let values = params![base.id, base.number + 1, draft.window.to.timestamp(), Json(&draft)];
        self.execute("INSERT INTO revisions (draft, number, created, content) VALUES (?, ?, ?, ?)", values)?;
        Ok(Revision { number: base.number + 1, draft, ..base.clone() })
    }

    pub fn open_draft(&self, briefing: &str) -> Result<Option<Revision>> {
        self.first(
            &format!("{REVISIONS} WHERE state = 'open' AND briefing = ? ORDER BY number DESC"),
            params![briefing],
            read_revision,
        )
    }

    /// The latest revision, unless `number` names another.
    pub fn revision(&self, id: DraftId, number: Option<u32>) -> Result<Option<Revision>> {
        let sql = format!("{REVISIONS} WHERE id = ?1 AND (?2 IS NULL OR number = ?2) ORDER BY number DESC");
        self.first(&sql, params![id, number], read_revision)
    }

    /// All of a draft's revisions, oldest first.
    pub fn revisions(&self, id: DraftId) -> Result<Vec<Revision>> {
        self.all(&format!("{REVISIONS} WHERE id = ? ORDER BY number"), params![id], read_revision)
    }

    /// The latest revision of each draft, newest first.
    pub fn drafts(&self, briefing: Option<&str>) -> Result<Vec<Revision>> {
        let sql = format!("{REVISIONS} WHERE {IS_LATEST} AND (?1 IS NULL OR briefing = ?1) ORDER BY id DESC");
        self.all(&sql, params![briefing], read_revision)
    }

    /// The entries that readers were sent. A story that only had its headline is an entry without claims.
    pub fn told_since(&self, briefing: &str, since: DateTime<Utc>) -> Result<Vec<Entry>> {
        let sql =
            format!("{REVISIONS} WHERE {IS_LATEST} AND state = 'approved' AND briefing = ? AND created >= ?");
        let revisions = self.all(&sql, params![briefing, since.timestamp()], read_revision)?;
        let mut told = Vec::new();
        for Revision { draft, .. } in revisions {
            told.extend(draft.entries);
            for Mention { title, link, items, .. } in draft.also {
                told.push(Entry { title, links: vec![link], items, ..Entry::default() });
            }
        }
        Ok(told)
    }
}

fn read_revision(row: &Row) -> rusqlite::Result<Revision> {
    Ok(Revision {
        id: row.get("id")?,
        number: row.get("number")?,
        run: row.get("run")?,
        briefing: row.get("briefing")?,
        state: row.get("state")?,
        draft: json(row, "content")?,
    })
}
