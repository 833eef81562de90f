//! Reads the newsletters in an IMAP folder.

use anyhow::{Context, Result};

use super::{
    Collector,
    formats::{eml, isolate::isolated},
    source_state::SourceState,
};
use crate::{
    clients::mail::{Login, imap::Mailbox},
    model::item::Posting,
    text,
};

impl Collector<'_> {
    /// The mails that came since the last poll.
    pub(super) async fn read_folder(&self, folder: &str, memory: &mut SourceState) -> Result<Vec<Posting>> {
        let settings = self.config.mail.as_ref().and_then(|mail| Some((mail, mail.imap.as_ref()?)));
        let (mail, imap) = settings.context("a mail folder needs [mail] and [mail.imap]")?;
        let mut mailbox =
            Mailbox::open(imap, mail, &Login::for_account(&imap.account, mail, Some(self.store)).await?)
                .await?;
        let (mut postings, mut reached) = (Vec::new(), memory.mailbox);
        for (cursor, _) in mailbox.headers_after(folder, memory.mailbox, self.now).await? {
            let raw = mailbox.mail(cursor.uid).await?;
            let link = format!("mid:{}", text::fingerprint(&String::from_utf8_lossy(&raw)));
            postings.extend(isolated(|| eml::read(&raw, link)).ok());
            reached = cursor;
        }
        mailbox.close().await;
        memory.mailbox = reached;
        Ok(postings)
    }
}
