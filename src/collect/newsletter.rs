//! Reads mails as items: an `.eml` file, or the newsletters in an IMAP folder.

use anyhow::{Context, Result};
use chrono::DateTime;
use mail_parser::MessageParser;

use super::{Collector, html, isolate::isolated, manners::Memory};
use crate::{
    domain::{item::Posting, text, time::Published},
    mail::{Login, imap::Mailbox},
};

/// Its links are left out: in a newsletter they often sign its subscriber in, or out.
pub fn read(raw: &[u8], link: String) -> Result<Posting> {
    let mail = MessageParser::default()
        .parse(raw)
        .filter(|mail| mail.subject().is_some())
        .context("it is not a mail with a subject")?;
    let sender = mail.from().and_then(|from| from.first());
    let (body, _) = html::flattened(&mail.body_html(0).unwrap_or_default(), None)?;
    Ok(Posting {
        link,
        title: text::one_line(mail.subject().unwrap_or_default()),
        text: body,
        published: mail
            .date()
            .and_then(|date| DateTime::from_timestamp(date.to_timestamp(), 0))
            .map(Published::At),
        publisher: sender.and_then(|sender| sender.name().or(sender.address())).map(text::one_line),
        ..Posting::default()
    })
}

impl Collector<'_> {
    /// The mails that came since the last poll.
    pub(super) async fn read_folder(&self, folder: &str, memory: &mut Memory) -> Result<Vec<Posting>> {
        let settings = self.config.mail.as_ref().and_then(|mail| Some((mail, mail.imap.as_ref()?)));
        let (mail, imap) = settings.context("a mail folder needs [mail] and [mail.imap]")?;
        let mut mailbox =
            Mailbox::open(imap, mail, &Login::of(&imap.account, mail, Some(self.store)).await?).await?;
        let (mut postings, mut reached) = (Vec::new(), memory.mailbox);
        for (cursor, _) in mailbox.headers_after(folder, memory.mailbox, self.now).await? {
            let raw = mailbox.mail(cursor.uid).await?;
            let link = format!("mid:{}", text::fingerprint(&String::from_utf8_lossy(&raw)));
            postings.extend(isolated(|| read(&raw, link)).ok());
            reached = cursor;
        }
        mailbox.close().await;
        memory.mailbox = reached;
        Ok(postings)
    }
}
