//! One connection's worth of sending: claim a row, send it, record what happened.

use std::ops::ControlFlow::{self, Break, Continue};

use anyhow::{Context, Result};
use chrono::{Duration, Utc};

use super::{ping, report};
use crate::{
    config::{Config, Mail},
    domain::{letter::Letter, link},
    mail::{
        Login,
        compose::{self, Addressing, Unsubscribe},
        smtp::{Connection, Refusal},
    },
    store::{Delivery, OutboxRow, Store, Subscriber, write_whole},
};

/// With waits that double from a minute to four hours, this is about three days.
const MOST_ATTEMPTS: u32 = 26;

pub struct Sender<'a> {
    pub config: &'a Config,
    pub store: &'a Store,
    pub goes_on: &'a dyn Fn() -> bool,
}

impl Sender<'_> {
    pub async fn work(&self) -> Result<()> {
        let mut connection = None;
        while (self.goes_on)() {
            report::queue_due(self.config, self.store)?;
            let now = Utc::now();
            let Some(row) = self.store.next_due(now)? else { break };
            let rate = self.config.mail.as_ref().map_or(0, Mail::rate);
            if row.draft.is_some()
                && rate > 0
                && self.store.sent_since(now - Duration::seconds(60), now)? >= rate
            {
                tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            } else if self.store.advance(row.id, Delivery::Queued, Delivery::Claimed, None, now)?
                && self.deliver(&row, &mut connection).await?.is_break()
            {
                break;
            }
        }
        if let Some(connection) = connection {
            connection.close().await;
        }
        report::queue_due(self.config, self.store)
    }

    fn set(&self, row: &OutboxRow, from: Delivery, to: Delivery, detail: Option<&str>) -> Result<()> {
        self.store.advance(row.id, from, to, detail, Utc::now()).map(drop)
    }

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

    async fn deliver(&self, row: &OutboxRow, connection: &mut Option<Connection>) -> Result<ControlFlow<()>> {
        let subscriber = row
            .briefing
            .as_ref()
            .zip(row.recipient.as_ref())
            .map(|(briefing, to)| self.store.subscriber(briefing, to))
            .transpose()?;
        if let Some(why) = subscriber.as_ref().and_then(|subscriber| subscriber.stopped.as_deref()) {
            return self.set(row, Delivery::Claimed, Delivery::Skipped, Some(why)).map(Continue);
        }
        let letter = self.store.letter_of(row.id)?.context("an outbox row has lost its content")?;
        let message = match self.message(row, &letter, subscriber.as_ref()) {
            Ok(message) => message,
            Err(error) => {
                return self
                    .set(row, Delivery::Claimed, Delivery::Failed, Some(&format!("{error:#}")))
                    .map(Continue);
            }
        };
        let Some(mail) = &self.config.mail else {
            let file =
                self.store.folder().join(format!("outgoing/{}-{}.eml", row.draft.unwrap_or(0), row.id));
            write_whole(&file, &message)?;
            return self
                .set(row, Delivery::Claimed, Delivery::Sent, Some(&format!("written to {}", file.display())))
                .map(Continue);
        };
        let (reached, result) = self.transmit(row, mail, &message, connection).await?;
        let Err(refusal) = result else {
            self.set(row, reached, Delivery::Sent, None)?;
            if let Some(url) = self.config.service.ping_url.as_ref().filter(|_| letter.pings)
                && let Err(error) = ping(url).await
            {
                eprintln!("The ping_url could not be called: {error:#}");
            }
            return Ok(Continue(()));
        };
        let flow = self.store.atomically(|| self.record(row, reached, &refusal, subscriber.as_ref()))?;
        let is_usable = !matches!(refusal, Refusal::Dropped(_) | Refusal::Unknown(_));
        if let Some(mut open) = connection.take().filter(|_| is_usable) {
            *connection = open.reset().await.then_some(open);
        }
        Ok(flow)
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
                Connection::open(mail, &Login::of(&mail.account, mail, Some(self.store)).await?).await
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

    fn record(
        &self,
        row: &OutboxRow,
        reached: Delivery,
        refusal: &Refusal,
        subscriber: Option<&Subscriber>,
    ) -> Result<ControlFlow<()>> {
        let until = Utc::now() + Duration::minutes((1 << row.attempts.min(8)).min(240));
        match refusal {
            Refusal::Later(said) | Refusal::AllLater(said) | Refusal::Dropped(said)
                if row.attempts + 1 >= MOST_ATTEMPTS =>
            {
                self.set(
                    row,
                    reached,
                    Delivery::Failed,
                    Some(&format!("given up after {MOST_ATTEMPTS} tries: {said}")),
                )?;
            }
            Refusal::Later(said) | Refusal::Dropped(said) => self.store.put_off(row.id, until, said)?,
            Refusal::AllLater(said) => {
                eprintln!("Mail cannot be sent for now: {said}");
                self.store.put_off(row.id, until, said)?;
                self.store.hold_queue(until, said)?;
                return Ok(Break(()));
            }
            Refusal::BadMailbox(said) => {
                self.set(row, reached, Delivery::Failed, Some(&format!("{said}; the address is suspended")))?;
                subscriber
                    .map(|subscriber| self.store.set_stopped(subscriber, Some("suspended")))
                    .transpose()?;
            }
            Refusal::Never(said) => self.set(row, reached, Delivery::Failed, Some(said))?,
            Refusal::Unknown(said) => self.set(row, reached, Delivery::Unknown, Some(said))?,
        }
        Ok(Continue(()))
    }
}
