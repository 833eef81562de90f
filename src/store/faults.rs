//! The one record of what is wrong with the service.

use std::{fs, path::Path};

use anyhow::Result;
use chrono::DateTime;
use rusqlite::{Row, params};

use super::{Store, instant, write_whole};
use crate::{
    clock,
    model::fault::{FaultKind, ServiceFault, Ways},
};

/// Holds the fault of a database that cannot hold its own.
const UNUSABLE: &str = "database-fault.json";

impl Store {
    /// All faults, oldest first, with those that have ended and are not yet forgotten.
    pub fn faults(&self) -> Result<Vec<ServiceFault>> {
        self.all("SELECT * FROM faults ORDER BY since, kind, subject", &[], read_fault)
    }

    pub fn open_fault(&self, kind: FaultKind, subject: &str) -> Result<Option<ServiceFault>> {
        let sql = "SELECT * FROM faults WHERE kind = ? AND subject = ? AND ended IS NULL";
        self.first(sql, params![kind, subject], read_fault)
    }

    /// Opens a fault, or gives an open one its latest detail. It logs, and writes, only what is new.
    pub fn note_fault(&self, kind: FaultKind, subject: &str, detail: &str) -> Result<()> {
        match self.open_fault(kind, subject)? {
            Some(known) if known.detail == detail => return Ok(()),
            Some(_) => {}
            None => tracing::error!("Fault ({}): {detail}", format!("{kind} {subject}").trim_end()),
        }
        let sql = "INSERT INTO faults (kind, subject, detail, since) VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET detail = ?3, ended = NULL";
        self.execute(sql, params![kind, subject, detail, clock::now().timestamp()])?;
        Ok(())
    }

    /// False if no such fault was open.
    pub fn end_fault(&self, kind: FaultKind, subject: &str) -> Result<bool> {
        if self.open_fault(kind, subject)?.is_none() {
            return Ok(false);
        }
        tracing::info!("Mended ({})", format!("{kind} {subject}").trim_end());
        let sql = "UPDATE faults SET ended = ? WHERE kind = ? AND subject = ?";
        self.execute(sql, params![clock::now().timestamp(), kind, subject])?;
        Ok(true)
    }

    /// Opens the fault if there is a detail, and ends it if there is none.
    pub fn set_fault(&self, kind: FaultKind, subject: &str, detail: Option<&str>) -> Result<()> {
        match detail {
            Some(detail) => self.note_fault(kind, subject, detail),
            None => self.end_fault(kind, subject).map(|_was_open| ()),
        }
    }

    /// Ends each fault of the kind whose subject is no longer one that `stays`.
    pub fn end_faults_unless(&self, kind: FaultKind, stays: impl Fn(&str) -> bool) -> Result<()> {
        for fault in self.faults()? {
            if fault.kind == kind && !stays(&fault.subject) {
                self.end_fault(kind, &fault.subject)?;
            }
        }
        Ok(())
    }

    pub fn mark_fault_told(&self, kind: FaultKind, subject: &str, ways: Ways) -> Result<()> {
        let sql = "UPDATE faults SET told_by_mail = ?, told_by_chat = ? WHERE kind = ? AND subject = ?";
        self.execute(sql, params![ways.mail, ways.chat, kind, subject])?;
        Ok(())
    }

    pub fn forget_fault(&self, fault: &ServiceFault) -> Result<()> {
        self.execute(
            "DELETE FROM faults WHERE kind = ? AND subject = ?",
            params![fault.kind, fault.subject],
        )?;
        Ok(())
    }

    /// Enters the database's own fault as ended, now that it works again.
    pub fn end_own_fault(&self, fault: &ServiceFault) -> Result<()> {
        let ServiceFault { kind, detail, since, told, .. } = fault;
        let values = params![kind, detail, since.timestamp(), clock::now().timestamp(), told.mail, told.chat];
        // An earlier one whose end is still untold is taken to have lasted until now.
        let sql = "INSERT INTO faults VALUES (?1, '', ?2, ?3, ?4, ?5, ?6)
                   ON CONFLICT DO UPDATE SET detail = ?2, ended = ?4, told_by_mail = told_by_mail OR ?5,
                                             told_by_chat = told_by_chat OR ?6";
        self.execute(sql, values)?;
        let _ = fs::remove_file(self.folder.join(UNUSABLE));
        Ok(())
    }
}

/// Keeps the database's own fault across restarts. On a full disk this fails too, and a restart tells it again.
pub fn save_database_fault(folder: &Path, fault: &ServiceFault) -> Result<()> {
    write_whole(&folder.join(UNUSABLE), &serde_json::to_vec(fault)?)
}

pub fn saved_database_fault(folder: &Path) -> Option<ServiceFault> {
    serde_json::from_slice(&fs::read(folder.join(UNUSABLE)).ok()?).ok()
}

fn read_fault(row: &Row) -> rusqlite::Result<ServiceFault> {
    let ended: Option<i64> = row.get("ended")?;
    Ok(ServiceFault {
        kind: row.get("kind")?,
        subject: row.get("subject")?,
        detail: row.get("detail")?,
        since: instant(row, "since")?,
        ended: ended.and_then(|seconds| DateTime::from_timestamp(seconds, 0)),
        told: Ways { mail: row.get("told_by_mail")?, chat: row.get("told_by_chat")? },
    })
}
