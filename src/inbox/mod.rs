//! Acts on mail that comes in: the owner's replies, requests to unsubscribe, and bounces.

mod bounces;
mod command;
mod obstacle;
mod replies;
pub mod trial;

use anyhow::Result;

use crate::{
    clients::mail::{
        Login,
        imap::{Cursor, Mailbox},
        incoming::Incoming,
    },
    clock,
    config::{Config, Imap, Mail},
    deliver::subscribers,
    model::{outbox::Stopped, review::Offer},
    notify::token_in_subject,
    review::Change,
    store::Store,
    text::pattern,
};

pub use self::obstacle::Obstacle;

/// The start of a reply is all that counts, so the rest of a long mail is not fetched.
const MOST_BYTES: usize = 300_000;

/// One connection to the mailbox, kept from look to look, as providers throttle frequent logins.
pub struct Inbox {
    mailbox: Mailbox,
    folders: Vec<Folder>,
}

struct Folder {
    name: String,
    /// Only the owner can put mail here, so its sender needs no other proof.
    is_sent: bool,
    /// Names the stored value that says how far it was read.
    cursor_name: String,
    /// How far [`Inbox::test_reply`] has read it.
    searched: Cursor,
}

impl Inbox {
    /// Logs in, and finds the folders: the inbox, and before it the Sent folder if briefd and the owner share one
    /// mailbox.
    pub async fn open(mail: &Mail, imap: &Imap, config: &Config, store: &Store) -> Result<Self> {
        let login = Login::for_account(&imap.account, mail, Some(store)).await?;
        let mut mailbox = Mailbox::open(imap, mail, &login).await?;
        let folder = |name: String, is_sent| Folder {
            cursor_name: format!("imap {} {} {name}", imap.account.host, login.username),
            name,
            is_sent,
            searched: Cursor::default(),
        };
        let mut folders = Vec::new();
        if config.is_one_mailbox() {
            let sent = match &imap.sent_folder {
                Some(configured) => Some(configured.clone()),
                None => mailbox.sent_folder().await?,
            };
            folders.extend(sent.map(|name| folder(name, true)));
        }
        folders.push(folder(imap.folder.clone().unwrap_or("INBOX".into()), false));
        Ok(Self { mailbox, folders })
    }

    pub fn sent_folder(&self) -> Option<&str> {
        self.folders.iter().find(|folder| folder.is_sent).map(|folder| folder.name.as_str())
    }

    /// Fails if a folder cannot be read.
    pub async fn try_folders(&mut self) -> Result<()> {
        for folder in &self.folders {
            self.mailbox.headers_after(&folder.name, Cursor::default(), clock::now()).await?;
        }
        Ok(())
    }

    /// Acts on the mail that came since the last look. `make_change` edits a draft, which is heavy work that the
    /// caller may want done elsewhere.
    pub async fn read(
        &mut self,
        config: &Config,
        store: &Store,
        make_change: &impl AsyncFn(&Offer, &Change) -> Result<()>,
    ) -> Result<()> {
        for folder in &self.folders {
            let reached = store.value(&folder.cursor_name)?.unwrap_or_default();
            for (cursor, headers) in self.mailbox.headers_after(&folder.name, reached, clock::now()).await? {
                if Incoming::parse(&headers).is_some_and(|headers| concerns_us(&headers))
                    && let Some(incoming) = Incoming::parse(&self.mailbox.mail(cursor.uid, MOST_BYTES).await?)
                {
                    receive(&incoming, folder.is_sent, config, store, make_change).await?;
                }
                store.set_value(&folder.cursor_name, &cursor)?;
            }
        }
        Ok(())
    }

    /// Judges the replies to a test mail that have come since the last call: by one that would count, else by
    /// the latest. It acts on nothing.
    pub async fn test_reply(&mut self, token: &str, config: &Config) -> Result<Option<Result<(), Obstacle>>> {
        let is_reply = |mail: Incoming| {
            !mail.is_own() && !mail.is_bounce() && token_in_subject(mail.subject()) == Some(token)
        };
        let mut verdict = None;
        for folder in &mut self.folders {
            loop {
                let next = self.mailbox.headers_after(&folder.name, folder.searched, clock::now()).await?;
                let Some((last, _)) = next.last() else { break };
                folder.searched = *last;
                for (cursor, headers) in next {
                    if !matches!(verdict, Some(Ok(())))
                        && Incoming::parse(&headers).is_some_and(is_reply)
                        && let Some(reply) =
                            Incoming::parse(&self.mailbox.mail(cursor.uid, MOST_BYTES).await?)
                    {
                        verdict = Some(trial::judge(&reply, folder.is_sent, config));
                    }
                }
            }
        }
        Ok(verdict)
    }

    pub async fn close(self) {
        self.mailbox.close().await;
    }
}

/// The mail is a bounce, or has one of our tokens in its subject. Only such mail is fetched beyond its headers.
fn concerns_us(headers: &Incoming) -> bool {
    let subject = headers.subject();
    let has_token = token_in_subject(subject).is_some() || unsubscribe_token(subject).is_some();
    !headers.is_own() && (headers.is_bounce() || has_token)
}

async fn receive(
    incoming: &Incoming<'_>,
    is_in_sent_folder: bool,
    config: &Config,
    store: &Store,
    make_change: &impl AsyncFn(&Offer, &Change) -> Result<()>,
) -> Result<()> {
    if incoming.is_bounce() {
        return bounces::receive(incoming, config, store);
    }
    if store.was_handled(&incoming.identity())? {
        return Ok(());
    }
    // Apple Mail marks its request as automatic. No issue has the token in its subject, so no absence reply does.
    if let Some(token) = unsubscribe_token(incoming.subject())
        && !incoming.is_forward()
        && let Some(subscriber) = store.subscriber_with(token)?
    {
        subscribers::stop(&subscriber, Stopped::Unsubscribed, config, store)?;
        return store.mark_handled(&incoming.identity());
    }
    let Some(token) = token_in_subject(incoming.subject()) else { return Ok(()) };
    match store.offer_with(token)? {
        Some(offer) => replies::receive(incoming, offer, is_in_sent_folder, config, store, make_change).await,
        None if trial::is_token(token, store)? => trial::answer(incoming, is_in_sent_folder, config, store),
        None => Ok(()),
    }
}

fn unsubscribe_token(subject: &str) -> Option<&str> {
    Some(pattern!(r"(?i)unsubscribe(?:[ +]|%20)([0-9a-f]{24})").captures(subject)?.get(1)?.as_str())
}
