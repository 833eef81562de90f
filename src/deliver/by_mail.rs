//! Sends one outbox row as a mail.

use std::time::Duration;

use anyhow::{Context, Result};

use super::sender::Sender;
use crate::{
    clients::{
        http,
        mail::{
            Login,
            compose::{self, Addressing, Unsubscribe},
            smtp::Connection,
        },
    },
    config::Mail,
    model::{
        fault::FaultKind,
        letter::{Letter, Refusal},
        outbox::{Delivery, OutboxRow, Subscriber},
    },
    store::write_whole,
    text::link,
};

/// A limit that this many mails meet in a row is the sender's.
const LIMITS_THAT_HOLD_ALL: u32 = 3;
/// Bounds the call to `ping_url`, which holds up the sending.
const PING_TIMEOUT: Duration = Duration::from_secs(15);

impl Sender<'_> {
    /// Sends a claimed row, over `connection` if that is still open, and records what happened.
    pub(super) async fn mail(&self, row: &OutboxRow, connection: &mut Option<Connection>) -> Result<()> {
        let subscriber = match (&row.briefing, &row.recipient) {
            (Some(briefing), Some(to)) => Some(self.store.subscriber(briefing, to)?),
            _ => None,
        };
        if let Some(why) = subscriber.as_ref().and_then(|subscriber| subscriber.stopped) {
            return self.advance(row, Delivery::Claimed, Delivery::Skipped, Some(&why.to_string()));
        }
        let letter = self.store.letter_of(row.id)?.context("an outbox row has lost its content")?;
        let message = match self.message(row, &letter, subscriber.as_ref()) {
            Ok(message) => message,
            Err(error) => {
                return self.advance(row, Delivery::Claimed, Delivery::Failed, Some(&format!("{error:#}")));
            }
        };
        let Some(mail) = &self.config.mail else { return self.write_to_file(row, &message) };

        let open = match self.begin(row, mail, connection).await {
            Ok(open) => open,
            Err(refusal) => {
                return self
                    .after_refusal(row, Delivery::Claimed, refusal, subscriber.as_ref(), connection)
                    .await;
            }
        };
        self.advance(row, Delivery::Claimed, Delivery::Sending, None)?;
        match open.finish(&message).await {
            Ok(()) => self.after_sending(row, &letter).await,
            Err(refusal) => {
                self.after_refusal(row, Delivery::Sending, refusal, subscriber.as_ref(), connection).await
            }
        }
    }

    fn message(&self, row: &OutboxRow, letter: &Letter, subscriber: Option<&Subscriber>) -> Result<Vec<u8>> {
        let owner = self.config.owner();
        let from = self.config.mail.as_ref().map_or(owner, |mail| &mail.from);
        let addressing = Addressing {
            from,
            from_name: self.config.mail.as_ref().and_then(|mail| mail.from_name.as_deref()),
            to: row.recipient.as_deref().unwrap_or(owner),
            reply_to: if subscriber.is_some() && owner != from { Some(owner) } else { None },
            nonce: &row.nonce,
            unsubscribe: subscriber.map(|subscriber| self.ways_to_unsubscribe(&subscriber.token, from)),
        };
        compose::message(letter, &addressing)
    }

    fn ways_to_unsubscribe(&self, token: &str, from: &str) -> Unsubscribe {
        let config = self.config;
        // If briefd reads no mailbox, a person must see the request.
        let mailbox = if config.reads_replies() { from } else { config.owner() };
        Unsubscribe {
            mailto: link::mailto(mailbox, &format!("unsubscribe {token}"), ""),
            web: config.web.is_public().then(|| format!("{}/unsubscribe/{token}", config.web.base_url())),
        }
    }

    /// Sends an issue that was approved with no `[mail]`, by saving it.
    fn write_to_file(&self, row: &OutboxRow, message: &[u8]) -> Result<()> {
        let name = format!("outgoing/{}-{}.eml", row.draft.unwrap_or_default(), row.id);
        let file = self.store.folder().join(name);
        write_whole(&file, message)?;
        self.advance(row, Delivery::Claimed, Delivery::Sent, Some(&format!("written to {}", file.display())))
    }

    /// Gives the server the sender and the recipient, and returns the connection, ready for the body.
    async fn begin<'c>(
        &self,
        row: &OutboxRow,
        mail: &Mail,
        connection: &'c mut Option<Connection>,
    ) -> Result<&'c mut Connection, Refusal> {
        let to = row.recipient.as_deref().unwrap_or(self.config.owner());
        if let Some(mut open) = connection.take() {
            let begun = open.begin(&mail.from, to).await;
            // Servers close idle or well-used connections, which says nothing about this mail.
            if !matches!(begun, Err(Refusal::Dropped(_))) {
                let open = connection.insert(open);
                begun?;
                return Ok(open);
            }
        }
        let opened = self.connect(mail).await.map_err(|error| Refusal::AllLater(format!("{error:#}")))?;
        let open = connection.insert(opened);
        open.begin(&mail.from, to).await?;
        Ok(open)
    }

    async fn connect(&self, mail: &Mail) -> Result<Connection> {
        let login = Login::for_account(&mail.account, mail, Some(self.store)).await?;
        Connection::open(mail, &login).await
    }

    async fn after_sending(&self, row: &OutboxRow, letter: &Letter) -> Result<()> {
        self.limits_in_a_row.set(0);
        self.store.atomically(|| {
            self.advance(row, Delivery::Sending, Delivery::Sent, None)?;
            if self.store.end_fault(FaultKind::MailServer, "")? {
                self.store.release_mail()?;
            }
            if row.draft.is_none() {
                self.note_owner_reached(row)?;
            }
            Ok(())
        })?;
        if letter.pings
            && let Some(url) = &self.config.service.ping_url
            && let Err(error) = ping(url).await
        {
            tracing::warn!("The ping_url could not be called: {error:#}");
        }
        Ok(())
    }

    /// Records the refusal, and keeps the connection only if it can take another mail.
    async fn after_refusal(
        &self,
        row: &OutboxRow,
        reached: Delivery,
        refusal: Refusal,
        subscriber: Option<&Subscriber>,
        connection: &mut Option<Connection>,
    ) -> Result<()> {
        let limits = if matches!(refusal, Refusal::Limit(_)) { self.limits_in_a_row.get() + 1 } else { 0 };
        self.limits_in_a_row.set(limits);
        let refusal = match refusal {
            Refusal::Limit(said) if limits >= LIMITS_THAT_HOLD_ALL => Refusal::AllLater(said),
            other => other,
        };
        self.store.atomically(|| self.record_refusal(row, reached, &refusal, subscriber))?;
        let is_usable = !matches!(refusal, Refusal::Dropped(_) | Refusal::Unknown(_));
        if let Some(mut open) = connection.take()
            && is_usable
            && open.reset().await
        {
            *connection = Some(open);
        }
        Ok(())
    }
}

async fn ping(url: &str) -> Result<()> {
    let response = http::configured_client(url, None)?.get(url).timeout(PING_TIMEOUT).send().await;
    response.and_then(reqwest::Response::error_for_status).map_err(http::explained)?;
    Ok(())
}
