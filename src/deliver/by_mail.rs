//! Sends one outbox row as a mail.

use std::time::Duration;

use anyhow::{Context, Result};

use super::{report, sender::Sender};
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
        letter::{Letter, Refusal},
        outbox::{Delivery, OutboxRow, Subscriber},
    },
    store::write_whole,
    text::link,
};

impl Sender<'_> {
    fn message(&self, row: &OutboxRow, letter: &Letter, subscriber: Option<&Subscriber>) -> Result<Vec<u8>> {
        let (config, owner) = (self.config, self.config.owner());
        let from = config.mail.as_ref().map_or(owner, |mail| &mail.from);
        let unsubscribe = subscriber.map(|Subscriber { token, .. }| Unsubscribe {
            // If briefd reads no mailbox, a person must see the request.
            mailto: link::mailto(
                if config.reads_replies() { from } else { owner },
                &format!("unsubscribe {token}"),
                "",
            ),
            web: config.web.is_public().then(|| format!("{}/unsubscribe/{token}", config.web.base_url())),
        });
        let reply_to = subscriber.map(|_| owner).filter(|owner| *owner != from);
        compose::message(
            letter,
            &Addressing {
                from,
                to: row.recipient.as_deref().unwrap_or(owner),
                reply_to,
                nonce: &row.nonce,
                unsubscribe,
            },
        )
    }

    pub(super) async fn mail(&self, row: &OutboxRow, connection: &mut Option<Connection>) -> Result<()> {
        let subscriber = row
            .briefing
            .as_ref()
            .zip(row.recipient.as_ref())
            .map(|(briefing, to)| self.store.subscriber(briefing, to))
            .transpose()?;
        if let Some(why) = subscriber.as_ref().and_then(|subscriber| subscriber.stopped) {
            return self.set(row, Delivery::Claimed, Delivery::Skipped, Some(&why.to_string()));
        }
        let letter = self.store.letter_of(row.id)?.context("an outbox row has lost its content")?;
        let message = match self.message(row, &letter, subscriber.as_ref()) {
            Ok(message) => message,
            Err(error) => {
                return self.set(row, Delivery::Claimed, Delivery::Failed, Some(&format!("{error:#}")));
            }
        };
        let Some(mail) = &self.config.mail else {
            let file = self.store.folder().join(format!(
                "outgoing/{}-{}.eml",
                row.draft.unwrap_or_default(),
                row.id
            ));
            write_whole(&file, &message)?;
            return self.set(
                row,
                Delivery::Claimed,
                Delivery::Sent,
                Some(&format!("written to {}", file.display())),
            );
        };
        let (reached, result) = self.transmit(row, mail, &message, connection).await?;
        let Err(refusal) = result else {
            self.set(row, reached, Delivery::Sent, None)?;
            if let Some(url) = self.config.service.ping_url.as_ref().filter(|_| letter.pings)
                && let Err(error) = ping(url).await
            {
                tracing::warn!("The ping_url could not be called: {error:#}");
            }
            return report::mail_works(self.store);
        };
        self.store.atomically(|| {
            self.record(row, reached, &refusal, subscriber.as_ref())?;
            let passes_soon =
                matches!(refusal, Refusal::Later(_) | Refusal::Dropped(_) | Refusal::Unknown(_))
                    && row.attempts < 2;
            match matches!(refusal, Refusal::AllLater(_)) || (row.draft.is_none() && !passes_soon) {
                true => report::mail_is_broken(self.config, self.store, refusal.said()),
                false => Ok(()),
            }
        })?;
        let is_usable = !matches!(refusal, Refusal::Dropped(_) | Refusal::Unknown(_));
        if let Some(mut open) = connection.take().filter(|_| is_usable) {
            *connection = open.reset().await.then_some(open);
        }
        Ok(())
    }

    /// Gives the state that the row reached, and the server's word.
    async fn transmit(
        &self,
        row: &OutboxRow,
        mail: &Mail,
        message: &[u8],
        connection: &mut Option<Connection>,
    ) -> Result<(Delivery, Result<(), Refusal>)> {
        let to = row.recipient.as_deref().unwrap_or(self.config.owner());
        // Servers close idle or well-used connections, which says nothing about this mail.
        let mut begun = match connection {
            Some(open) => open.begin(&mail.from, to).await,
            None => Err(Refusal::Dropped(String::new())),
        };
        if matches!(begun, Err(Refusal::Dropped(_))) {
            *connection = None;
            begun = match async {
                Connection::open(mail, &Login::for_account(&mail.account, mail, Some(self.store)).await?)
                    .await
            }
            .await
            {
                Ok(open) => connection.insert(open).begin(&mail.from, to).await,
                Err(error) => Err(Refusal::AllLater(format!("{error:#}"))),
            };
        }
        let (Ok(()), Some(open)) = (&begun, connection) else { return Ok((Delivery::Claimed, begun)) };
        self.set(row, Delivery::Claimed, Delivery::Sending, None)?;
        Ok((Delivery::Sending, open.finish(message).await))
    }
}

async fn ping(url: &str) -> Result<()> {
    let response = http::configured_client(None)?.get(url).timeout(Duration::from_secs(15)).send().await;
    response.and_then(reqwest::Response::error_for_status).map(drop).map_err(http::explained)
}
