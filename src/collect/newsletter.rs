//! Reads the newsletters in an IMAP folder.

use anyhow::{Context, Result};

use super::{
    collector::Collector,
    formats::{eml, isolate::isolated},
    harvest::Harvest,
    source_state::SourceState,
};
use crate::{
    clients::mail::{Login, imap::Mailbox},
    text,
};

const NEEDS_SETTINGS: &str = "a mail folder needs [mail] and [mail.imap]";

/// Reads the mails that came since the last poll. One that cannot be parsed is skipped.
pub async fn read(collector: &Collector<'_>, folder: &str, state: &mut SourceState) -> Result<Harvest> {
    let mail = collector.config.mail.as_ref().context(NEEDS_SETTINGS)?;
    let imap = mail.imap.as_ref().context(NEEDS_SETTINGS)?;
    let login = Login::for_account(&imap.account, mail, Some(collector.store)).await?;
    let mut mailbox = Mailbox::open(imap, mail, &login).await?;
    let mut postings = Vec::new();
    let mut reached = state.mailbox;
    for (cursor, _) in mailbox.headers_after(folder, state.mailbox, collector.now).await? {
        let raw = mailbox.mail(cursor.uid).await?;
        let link = format!("mid:{}", text::fingerprint(&String::from_utf8_lossy(&raw)));
        if let Ok(posting) = isolated(|| eml::read(&raw, link)) {
            postings.push(posting);
        }
        reached = cursor;
    }
    mailbox.close().await;
    // The cursor moves only now, so that a broken connection loses no mail.
    state.mailbox = reached;
    Ok(Harvest::from_list(postings))
}
