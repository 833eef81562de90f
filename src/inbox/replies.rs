//! Carries out the command in the owner's reply to a draft.

use anyhow::{Context, Result};

use super::{
    command::Command,
    obstacle::{Obstacle, check_sender},
};
use crate::{
    clients::mail::incoming::Incoming,
    config::Config,
    error::{self, Refused},
    model::review::{Actor, DraftState, Offer, Revision, Way},
    notify::{notices, reply_help, tell_owner},
    review::{Approved, Change, Gate, current, feedback, not_done, preview},
    store::Store,
    text::{self, language::say},
};

/// The reason for a rejection is cut to this many characters.
const LONGEST_REASON: usize = 1000;

pub async fn receive(
    incoming: &Incoming<'_>,
    offer: Offer,
    is_in_sent_folder: bool,
    config: &Config,
    store: &Store,
    make_change: &impl AsyncFn(&Offer, &Change) -> Result<()>,
) -> Result<()> {
    let reply = Reply { latest: current::latest_revision(store, offer.draft)?, offer, config, store };
    match check_sender(incoming, is_in_sent_folder, config) {
        Ok(()) => {}
        Err(obstacle @ Obstacle::Unproven(_)) => return reply.answer_unproven(&obstacle),
        // A program or a stranger gets no answer, and what the owner wrote to someone else is not meant for briefd.
        Err(_) => return Ok(()),
    }
    let actor = Actor { who: config.owner().to_lowercase(), how: Way::Mail };
    match reply.carry_out(incoming, &actor, make_change).await {
        Err(refusal) if error::is_for_user(&refusal) => reply.answer_refusal(&refusal)?,
        done => done?,
    }
    store.mark_handled(&incoming.identity())
}

struct Reply<'a> {
    /// The offer that it answers.
    offer: Offer,
    /// The draft as it stood when the reply came.
    latest: Revision,
    config: &'a Config,
    store: &'a Store,
}

impl Reply<'_> {
    async fn carry_out(
        &self,
        incoming: &Incoming<'_>,
        actor: &Actor,
        make_change: &impl AsyncFn(&Offer, &Change) -> Result<()>,
    ) -> Result<()> {
        let Offer { draft, revision, .. } = self.offer;
        let language = self.latest.draft.language;
        let gate = Gate::new(self.config, self.store);
        let lines = incoming.own_lines();
        match Command::from_lines(&lines) {
            None => {
                let help = reply_help(language);
                let first_line = lines.into_iter().next().unwrap_or_default();
                let why = Obstacle::NoCommand(first_line).worded(language, self.config);
                self.answer(say!(language, "replies.reply_not_understood", why, help))
            }
            Some(Command::Approve) => match gate.approve(draft, revision, actor)? {
                // The report on the delivery is the answer.
                Approved::Now => Ok(()),
                Approved::Before => self.answer(say!(language, "replies.already_approved_nothing")),
            },
            Some(Command::Reject(reason)) => {
                gate.reject(draft, revision, text::head(&reason, LONGEST_REASON), actor)?;
                self.answer(say!(language, "replies.rejected_nothing_sent"))
            }
            Some(Command::Feedback { kind, entry }) => {
                let offered =
                    self.store.revision(draft, Some(revision))?.context("an offer has lost its revision")?;
                let id = feedback::remember_wish(&offered, entry, kind, actor.how, self.store)?.id;
                self.answer(say!(language, "replies.saved_as_memory", id))
            }
            Some(Command::Change(change)) => {
                current::open_revision(self.store, draft, revision)?;
                make_change(&self.offer, &change).await?;
                // The mail is the only answer that a reply gets.
                self.store.release_changed_draft(draft)
            }
            Some(Command::Preview) => preview::mail_to_owner(&self.latest, self.config, self.store),
        }
    }

    /// Says why nothing was done. After a reply to an outdated draft, the current one goes with it.
    fn answer_refusal(&self, refusal: &anyhow::Error) -> Result<()> {
        let why = not_done(&refusal.to_string(), self.latest.draft.language);
        match self.store.open_draft(&self.latest.briefing)? {
            // The refusal itself made a new revision, and mailed it.
            Some(open) if open.id == self.latest.id && open.number > self.latest.number => Ok(()),
            Some(open) if refusal.is::<Refused>() => {
                let offer = self.store.offer(open.id, open.number)?.context("the draft was never offered")?;
                self.store.withdraw_changed_draft(open.id)?;
                tell_owner(&notices::draft_again(&open, &offer, why, self.config)?, self.config, self.store)
            }
            _ => self.answer(why),
        }
    }

    /// Says that the reply was ignored, once for each offer, so that a forger cannot flood the owner.
    fn answer_unproven(&self, obstacle: &Obstacle) -> Result<()> {
        let once = format!("unproven {}", self.offer.token);
        // In one mailbox, the copy that counts may still be on its way to the Sent folder.
        if self.config.is_one_mailbox()
            || self.latest.state != DraftState::Open
            || self.store.was_handled(&once)?
        {
            return Ok(());
        }
        self.store.mark_handled(&once)?;
        let language = self.latest.draft.language;
        let why = obstacle.worded(language, self.config);
        self.answer(say!(language, "replies.reply_your_name", why))
    }

    fn answer(&self, text: String) -> Result<()> {
        tell_owner(&notices::answer_to_reply(&self.offer, text), self.config, self.store)
    }
}
