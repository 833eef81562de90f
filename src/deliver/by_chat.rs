//! Sends one outbox row to a chat channel, message by message.

use anyhow::{Context, Result};

use super::sender::Sender;
use crate::{
    clients::chat::{self, Endpoint},
    clock,
    config::{Channel, Config},
    model::{
        letter::Letter,
        outbox::{Delivery, OutboxRow},
    },
    render,
    store::Store,
    text,
};

impl<'a> Sender<'a> {
    /// None if the config no longer has the destination that was approved.
    pub(super) fn channel_of(&self, row: &OutboxRow) -> Option<&'a Channel> {
        channels_for(row, self.config).iter().find(|channel| row.draft.is_none() || leads_to(channel, row))
    }

    pub(super) async fn post(&self, row: &OutboxRow) -> Result<()> {
        let Some(channel) = self.channel_of(row) else {
            return self.give_up_without_channel(row);
        };
        let endpoint = Endpoint::for_channel(channel)?;
        let messages = match row.draft {
            Some(_) => self.store.posts_of(row.id)?.map(|posts| posts.messages),
            None => self
                .store
                .letter_of(row.id)?
                .map(|notice| render::chat::notice(channel.kind, &under_own_name(notice))),
        };
        let messages = messages.context("an outbox row has lost its content")?;
        for (index, message) in messages.iter().enumerate().skip(row.parts_sent as usize) {
            self.wait_for_turn(channel).await?;
            if !(self.goes_on)() {
                return self.advance(row, Delivery::Claimed, Delivery::Queued, None);
            }
            self.advance(row, Delivery::Claimed, Delivery::Sending, None)?;
            match endpoint.post(message, &text::fingerprint(&format!("{} {index}", row.nonce))).await {
                Ok(()) => self.store.count_part(row.id)?,
                Err(refusal) => return self.record_refusal(row, Delivery::Sending, &refusal, None),
            }
        }
        if row.draft.is_none() {
            self.note_owner_reached(row)?;
        }
        self.advance(row, Delivery::Claimed, Delivery::Sent, None)
    }

    /// The approved destination is gone. If the channel now leads elsewhere, the owner may retry the row.
    fn give_up_without_channel(&self, row: &OutboxRow) -> Result<()> {
        if successor(row, self.config, self.store)?.is_none() {
            let why = "the channel is no longer in the config";
            return self.advance(row, Delivery::Claimed, Delivery::Cancelled, Some(why));
        }
        let why = format!(
            "the channel was changed after the approval; `briefd outbox retry {}` posts to where it leads now",
            row.id
        );
        self.advance(row, Delivery::Claimed, Delivery::Failed, Some(&why))
    }

    /// Waits out the pause between two posts. The last time is stored, as the next sender may be another process.
    async fn wait_for_turn(&self, channel: &Channel) -> Result<()> {
        let last_posted = format!("posted {}", channel.destination);
        loop {
            let now = clock::now().timestamp_millis();
            let since = self.store.value::<i64>(&last_posted)?.map_or(u64::MAX, |last| now.abs_diff(last));
            let left = chat::pause(channel.kind).saturating_sub(std::time::Duration::from_millis(since));
            if left.is_zero() {
                return self.store.set_value(&last_posted, &now);
            }
            tokio::time::sleep(left).await;
        }
    }
}

/// The channel that has the row's label and another address, unless that address has a row of its own.
pub fn successor<'a>(row: &OutboxRow, config: &'a Config, store: &Store) -> Result<Option<&'a Channel>> {
    let channels = channels_for(row, config);
    let Some(namesake) = channels.iter().find(|channel| Some(&channel.label) == row.recipient.as_ref())
    else {
        return Ok(None);
    };
    let is_served = store.outbox(row.draft)?.iter().any(|other| leads_to(namesake, other));
    let still_exists = channels.iter().any(|channel| leads_to(channel, row));
    if is_served || still_exists { Ok(None) } else { Ok(Some(namesake)) }
}

/// Starts the subject with "briefd", as a robot may take only messages that hold a keyword.
pub(super) fn under_own_name(notice: Letter) -> Letter {
    let lead = if notice.subject.starts_with("briefd") { "" } else { "briefd · " };
    Letter { subject: format!("{lead}{}", notice.subject), ..notice }
}

/// The channels that a row may go to: its briefing's, or for a notice the owner's.
fn channels_for<'a>(row: &OutboxRow, config: &'a Config) -> &'a [Channel] {
    match &row.briefing {
        Some(name) => config.briefing(Some(name)).map_or(&[], |briefing| &briefing.channels),
        None => config.review.channel.as_slice(),
    }
}

fn leads_to(channel: &Channel, row: &OutboxRow) -> bool {
    Some(&channel.destination) == row.channel.as_ref()
}
