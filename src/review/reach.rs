//! Whom an approval would reach.

use anyhow::Result;

use crate::{
    config::{Briefing, Channel, Config},
    model::{
        letter::Posts,
        review::{Offer, Revision},
    },
    store::Store,
    text::language::say,
};

/// An offer, held against the config as it is now.
pub struct Reach {
    pub offer: Option<Offer>,
    /// Those on the offer who are still in the config.
    pub recipients: Vec<String>,
    pub channels: Vec<Posts>,
    /// Recipients and channels that the offer does not cover.
    pub added: Vec<String>,
}

pub fn compare(revision: &Revision, config: &Config, store: &Store) -> Result<Reach> {
    let briefing = config.briefing(Some(&revision.briefing))?;
    let offer = store.offer(revision.id, revision.number)?;
    let offered_to = offer.as_ref().map_or(&[][..], |offer| &offer.recipients);
    let offered_posts = offer.as_ref().map_or(&[][..], |offer| &offer.channels);
    let (recipients, mut added): (Vec<_>, Vec<_>) =
        recipients(briefing, config).into_iter().partition(|address| holds(offered_to, address));
    let mut channels = Vec::new();
    for Channel { label, destination, .. } in &briefing.channels {
        match offered_posts.iter().find(|posts| posts.destination == *destination) {
            Some(posts) => channels.push(posts.clone()),
            None => added.push(say!(revision.draft.language, "review.channel_changed", label)),
        }
    }
    Ok(Reach { offer, recipients, channels, added })
}

/// Each configured address once, or the owner if there is none.
pub fn recipients(briefing: &Briefing, config: &Config) -> Vec<String> {
    let mut recipients = Vec::new();
    for address in &briefing.recipients {
        if !holds(&recipients, address) {
            recipients.push(address.clone());
        }
    }
    if recipients.is_empty() {
        recipients.push(config.owner().to_owned());
    }
    recipients
}

fn holds(list: &[String], address: &str) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(address))
}
