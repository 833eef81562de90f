//! Reads the newsletters in an IMAP folder.

use anyhow::{Context, Result};
use chrono_tz::Tz;

use super::{
    collector::Collector, fatal_inputs::Input, formats::eml, harvest::Harvest, source_state::SourceState,
};
use crate::{
    clients::mail::{Login, imap::Mailbox},
    text,
};

/// A newsletter's text comes before its pictures, which are not fetched beyond this.
const MOST_BYTES: usize = 300_000;
const NEEDS_SETTINGS: &str = "a mail folder needs [mail] and [mail.imap]";

/// Reads the mails that came since the last poll. One that cannot be parsed is named and skipped.
pub async fn read(
    collector: &Collector<'_>,
    folder: &str,
    zone: Tz,
    state: &mut SourceState,
) -> Result<Harvest> {
    let mail = collector.config.mail.as_ref().context(NEEDS_SETTINGS)?;
    let imap = mail.imap.as_ref().context(NEEDS_SETTINGS)?;
    let login = Login::for_account(&imap.account, mail, Some(collector.store)).await?;
    let mut mailbox = Mailbox::open(imap, mail, &login).await?;
    let mut harvest = Harvest::from_list(Vec::new());
    let mut reached = state.mailbox;
    for (cursor, _) in mailbox.headers_after(folder, state.mailbox, collector.now).await? {
        let raw = mailbox.mail(cursor.uid, MOST_BYTES).await?;
        let link = format!("mid:{}", text::fingerprint(&String::from_utf8_lossy(&raw)));
        let name = format!("mail {} in {folder}", cursor.uid);
        match Input::new(&name, &raw).parse(|| eml::read(&raw, link, zone)) {
            Ok(stories) => harvest.postings.extend(stories),
            Err(error) => harvest.warnings.push(format!("{name}: {error:#}")),
        }
        reached = cursor;
    }
    mailbox.close().await;
    // The cursor moves only now, so that a broken connection loses no mail.
    state.mailbox = reached;
    Ok(harvest)
}
