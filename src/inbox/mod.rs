//! Acts on mail that comes in: the owner's replies, requests to unsubscribe, and bounces.

mod bounces;
mod command;
mod replies;

use anyhow::Result;
use chrono::Utc;

use crate::{
    clients::mail::{Login, imap::Mailbox, incoming::Incoming},
    config::{Config, Imap, Mail},
    deliver::subscribers,
    model::{outbox::Stopped, review::Offer},
    notify::token_in_subject,
    review::Change,
    store::Store,
    text::pattern,
};

/// Reads the mail that came since the last look. `make_change` edits a draft, which is heavy work that the caller
/// may want done elsewhere.
pub async fn read(
    mail: &Mail,
    imap: &Imap,
    config: &Config,
    store: &Store,
    make_change: impl AsyncFn(&Offer, &Change) -> Result<()>,
) -> Result<()> {
    let login = Login::for_account(&imap.account, mail, Some(store)).await?;
    let mut mailbox = Mailbox::open(imap, mail, &login).await?;
    for folder in folders(&mut mailbox, imap, config).await? {
        let cursor_name = format!("imap {} {} {}", imap.account.host, login.username, folder.name);
        let reached = store.value(&cursor_name)?.unwrap_or_default();
        for (cursor, headers) in mailbox.headers_after(&folder.name, reached, Utc::now()).await? {
            if Incoming::parse(&headers).is_some_and(|headers| concerns_us(&headers))
                && let Some(incoming) = Incoming::parse(&mailbox.mail(cursor.uid).await?)
            {
                receive(&incoming, &folder, config, store, &make_change).await?;
            }
            store.set_value(&cursor_name, &cursor)?;
        }
    }
    mailbox.close().await;
    Ok(())
}

struct Folder {
    name: String,
    /// Only the owner can put mail here, so its sender needs no other proof.
    is_sent: bool,
}

/// The inbox, and before it the Sent folder if briefd and the owner share one mailbox.
async fn folders(mailbox: &mut Mailbox, imap: &Imap, config: &Config) -> Result<Vec<Folder>> {
    let mut folders = Vec::new();
    if config.is_one_mailbox() {
        let sent = match &imap.sent_folder {
            Some(configured) => Some(configured.clone()),
            None => mailbox.sent_folder().await?,
        };
        if let Some(name) = sent {
            folders.push(Folder { name, is_sent: true });
        }
    }
    folders.push(Folder { name: imap.folder.clone().unwrap_or("INBOX".into()), is_sent: false });
    Ok(folders)
}

/// The mail is a bounce, or has one of our tokens in its subject. Only such mail is fetched beyond its headers.
fn concerns_us(headers: &Incoming) -> bool {
    let subject = headers.subject();
    let has_token = token_in_subject(subject).is_some() || unsubscribe_token(subject).is_some();
    !headers.is_own() && (headers.is_bounce() || has_token)
}

async fn receive(
    incoming: &Incoming<'_>,
    folder: &Folder,
    config: &Config,
    store: &Store,
    make_change: &impl AsyncFn(&Offer, &Change) -> Result<()>,
) -> Result<()> {
    if incoming.is_bounce() {
        return bounces::receive(incoming, config, store);
    }
    if incoming.is_automatic() || incoming.is_forward() || store.was_handled(&incoming.identity())? {
        return Ok(());
    }
    if let Some(token) = unsubscribe_token(incoming.subject())
        && let Some(subscriber) = store.subscriber_with(token)?
    {
        subscribers::stop(&subscriber, Stopped::Unsubscribed, config, store)?;
        return store.mark_handled(&incoming.identity());
    }
    replies::receive(incoming, folder.is_sent, config, store, make_change).await
}

fn unsubscribe_token(subject: &str) -> Option<&str> {
    Some(pattern!(r"(?i)unsubscribe[ +]([0-9a-f]{24})").captures(subject)?.get(1)?.as_str())
}
