//! The gate: offer, approve and reject.

use anyhow::{Result, bail};

use super::{
    corrections, current, feedback,
    reach::{self, Reach},
};
use crate::{
    clock,
    config::Config,
    error::Refused,
    model::{
        draft::{Draft, Edit},
        ids::DraftId,
        review::{Actor, Offer, Revision},
    },
    notify::{notices, tell_of_changes, tell_owner},
    render::issue,
    store::Store,
    text::language::{Language, say},
};

pub struct Gate<'a> {
    config: &'a Config,
    store: &'a Store,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Approved {
    Now,
    Before,
}

impl<'a> Gate<'a> {
    pub fn new(config: &'a Config, store: &'a Store) -> Self {
        Self { config, store }
    }

    /// Puts a new draft before the owner.
    pub fn offer(&self, revision: &Revision, is_scheduled: bool) -> Result<()> {
        self.store.atomically(|| {
            let offer = self.freeze(revision)?;
            self.store.withdraw_changed_draft(revision.id)?;
            tell_owner(
                &notices::new_draft(revision, &offer, is_scheduled, self.config)?,
                self.config,
                self.store,
            )
        })
    }

    /// Offers `draft` as the next revision, provided that `base` is still the current one. Its mail waits, and
    /// takes the place of one that still does, so that several changes in a row bring one.
    pub fn offer_revision(&self, base: &Revision, mut draft: Draft, edit: Edit) -> Result<Revision> {
        draft.review.change = Some(edit);
        draft.signature = self.config.signature();
        self.store.atomically(|| {
            let base = current::open_revision(self.store, base.id, base.number)?;
            let revision = self.store.save_revision(&base, draft)?;
            let offer = self.freeze(&revision)?;
            let first = self.store.withdraw_changed_draft(revision.id)?.unwrap_or(revision.number);
            let done = changes_since(first, &self.store.revisions(revision.id)?).join(" ");
            let notice = notices::draft_again(&revision, &offer, done, self.config)?;
            tell_of_changes(&notice, revision.id, first, self.config, self.store)?;
            Ok(revision)
        })
    }

    /// Stores the approval and its outbox rows together. If recipients were added or a source was corrected
    /// since the offer, it offers a new revision and refuses.
    pub fn approve(&self, id: DraftId, number: u32, actor: &Actor) -> Result<Approved> {
        /// A refusal that is no error yet, so that its new revision is committed.
        enum Decision {
            Approved(Approved),
            OfferedAgain(String),
        }
        let decision = self.store.atomically(|| {
            if self.store.approval(id)?.is_some_and(|approval| approval.revision == number) {
                return Ok(Decision::Approved(Approved::Before));
            }
            let revision = current::open_revision(self.store, id, number)?;
            let language = revision.draft.language;
            let next = format!("{id}@{}", number + 1);
            let mut marked = revision.draft.clone();
            if let Some(entry) = corrections::mark(&mut marked, self.store)? {
                let why = say!(language, "review.source_was_corrected", entry, next);
                return self.offer_again(&revision, marked, why).map(Decision::OfferedAgain);
            }
            match reach::compare(&revision, self.config, self.store)? {
                Reach { offer: Some(offer), recipients, channels, added } if added.is_empty() => {
                    self.store.save_approval(&offer, &recipients, &channels, actor, clock::now())?;
                    self.store.withdraw_changed_draft(id)?;
                    if self.config.mail.is_none() {
                        self.store.allow_files(id)?;
                    }
                    Ok(Decision::Approved(Approved::Now))
                }
                Reach { added, .. } => {
                    let why = say!(language, "review.recipients_were_added", names = added.join(", "), next);
                    self.offer_again(&revision, revision.draft.clone(), why).map(Decision::OfferedAgain)
                }
            }
        })?;
        match decision {
            Decision::Approved(approved) => Ok(approved),
            Decision::OfferedAgain(why) => bail!(Refused(why)),
        }
    }

    pub fn reject(&self, id: DraftId, number: u32, reason: &str, actor: &Actor) -> Result<()> {
        self.store.atomically(|| {
            let revision = current::open_revision(self.store, id, number)?;
            feedback::remember_reason(&revision, reason, None, self.store)?;
            self.store.withdraw_changed_draft(id)?;
            self.store.save_rejection(id, reason, actor, clock::now())
        })
    }

    /// Stores exactly what would be sent, and to whom.
    fn freeze(&self, revision: &Revision) -> Result<Offer> {
        let letter = issue::letter(&revision.draft, self.config)?;
        let briefing = self.config.briefing(Some(&revision.briefing))?;
        let recipients = reach::recipients(briefing, self.config);
        self.store.save_offer(revision, recipients, letter, issue::posts(revision, briefing), clock::now())
    }

    /// Mails `draft` at once, with why the approval is refused, and returns that.
    fn offer_again(&self, revision: &Revision, draft: Draft, why: String) -> Result<String> {
        let edit = Edit::described(not_done(&why, draft.language));
        self.offer_revision(revision, draft, edit)?;
        self.store.release_changed_draft(revision.id)?;
        Ok(why)
    }
}

/// What was done in the revisions from number `first` on, leaving out what was undone among them.
fn changes_since(first: u32, revisions: &[Revision]) -> Vec<&str> {
    let mut number = revisions.last().map_or(0, |revision| revision.number);
    let mut done = Vec::new();
    for revision in revisions.iter().rev().take_while(|revision| revision.number >= first) {
        let Some(change) = revision.draft.review.change.as_ref().filter(|_| revision.number == number) else {
            continue;
        };
        number = change.restores.unwrap_or(number - 1);
        if change.restores.is_none_or(|restored| restored < first) {
            done.insert(0, change.done.as_str());
        }
    }
    done
}

/// Tells the owner why something that they asked for was refused.
pub fn not_done(why: &str, language: Language) -> String {
    say!(language, "review.nothing_done", why)
}
