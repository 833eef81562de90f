//! The gate. Every way to approve ends in [`Gate::approve`]; no setting, timeout or model gets there.

pub mod change;
pub mod command;
mod feedback;
mod letters;
pub mod replies;

use std::fmt;

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Duration, Utc};

use crate::{
    config::{BadInput, Config},
    domain::{
        draft::Draft,
        language::say,
        letter::{Letter, Posts},
    },
    store::{Actor, DraftId, DraftState, Offer, Revision, Store, Subscriber},
};

/// The owner acted on something other than what now stands.
#[derive(Debug)]
pub struct Refused(pub String);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

#[derive(Clone, Copy, PartialEq)]
pub enum Approved {
    Now,
    Before,
}

/// An offer held against the config as it is now.
pub struct Reach {
    pub offer: Option<Offer>,
    /// Those on the offer who are still in the config.
    pub recipients: Vec<String>,
    pub channels: Vec<Posts>,
    /// Recipients and channels that the offer does not cover.
    pub added: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub config: &'a Config,
    pub store: &'a Store,
    pub now: DateTime<Utc>,
}

impl<'a> Gate<'a> {
    pub fn new(config: &'a Config, store: &'a Store) -> Self {
        Self { config, store, now: Utc::now() }
    }

    /// Mails the owner, unless nothing may leave before approval.
    pub fn notify(&self, letter: &Letter) -> Result<()> {
        if self.config.mails_owner() { self.store.queue_notice(letter, self.now) } else { Ok(()) }
    }

    /// Posts to the owner's channel, under the same condition. Others may read there, so it gets no draft and no token.
    fn nudge(&self, notice: &Letter) -> Result<()> {
        let is_wanted = self.config.review.channel.is_some() && self.config.review.email_draft;
        if is_wanted { self.store.queue_chat_notice(notice, self.now) } else { Ok(()) }
    }

    /// Tells the owner of a fault, by mail and on their channel.
    pub fn alert(&self, notice: &Letter) -> Result<()> {
        self.notify(notice).and_then(|()| self.nudge(notice))
    }

    fn recipients(&self, briefing: &str) -> Result<Vec<String>> {
        let mut recipients: Vec<String> = Vec::new();
        for address in &self.config.briefing(Some(briefing))?.recipients {
            recipients.extend(
                recipients.iter().all(|known| !known.eq_ignore_ascii_case(address)).then(|| address.clone()),
            );
        }
        Ok(if recipients.is_empty() { vec![self.config.owner().to_owned()] } else { recipients })
    }

    /// Freezes what would be sent and to whom, and puts it before the owner.
    pub fn offer(&self, revision: &Revision, preface: Option<String>, pings: bool) -> Result<Offer> {
        self.store.atomically(|| {
            let issue = letters::issue(&revision.draft, self.config)?;
            let (recipients, channels) =
                (self.recipients(&revision.briefing)?, letters::posts(revision, self.config)?);
            let offer = self.store.save_offer(revision, recipients, issue, channels, self.now)?;
            // A later revision is the owner's own doing.
            if preface.is_none() {
                self.nudge(&letters::waiting(revision, self.config))?;
            }
            self.notify(&Letter { pings, ..letters::draft(revision, &offer, preface, self.config)? })?;
            Ok(offer)
        })
    }

    pub fn report_empty(&self, revision: &Revision, pings: bool) -> Result<()> {
        let letter = letters::empty(&revision.draft, self.config)?;
        self.nudge(&Letter::plain(
            letter.subject.clone(),
            revision.draft.shortfall.clone().unwrap_or_default(),
        ))?;
        self.notify(&Letter { pings, ..letter })
    }

    pub fn latest(&self, id: DraftId) -> Result<Revision> {
        Ok(self
            .store
            .revision(id, None)?
            .ok_or_else(|| BadInput(format!("there is no draft {id}; `briefd drafts` lists them")))?)
    }

    /// The draft, if it can still be acted on and `number` is its latest revision.
    pub fn open(&self, id: DraftId, number: u32) -> Result<Revision> {
        let revision = self.latest(id)?;
        let (language, current) = (revision.draft.language, revision.number);
        let why = match revision.state {
            DraftState::Open if number == current => return Ok(revision),
            DraftState::Open => say!(
                language,
                "{id}@{number} is not the current revision; look at {id}@{current}",
                "{id}@{number} 不是最新版本，请查看 {id}@{current}"
            ),
            DraftState::Approved => say!(
                language,
                "draft {id} was approved as {id}@{current}, and cannot change",
                "第 {id} 号草稿已按 {id}@{current} 批准，不能再改"
            ),
            DraftState::Rejected => say!(language, "draft {id} was rejected", "第 {id} 号草稿已被拒绝"),
            DraftState::Replaced => match self
                .store
                .open_draft(&revision.briefing)?
                .map(|open| format!("{}@{}", open.id, open.number))
            {
                Some(open) => say!(
                    language,
                    "draft {id} was replaced; look at {open}",
                    "第 {id} 号草稿已被替换，请查看 {open}"
                ),
                None => say!(language, "draft {id} was replaced", "第 {id} 号草稿已被替换"),
            },
            DraftState::Standalone => bail!(BadInput(format!(
                "draft {id} came from a run with its own sources or interests, and cannot be approved or changed"
            ))),
            DraftState::Empty => {
                bail!(BadInput(format!("draft {id} is empty, and cannot be approved or changed")))
            }
        };
        bail!(Refused(why))
    }

    /// Makes `draft` the next revision, provided that `base` is still the current one.
    pub fn revise(&self, base: &Revision, draft: Draft, preface: String) -> Result<Revision> {
        self.store.atomically(|| {
            let revision = self.store.save_revision(&self.open(base.id, base.number)?, draft)?;
            self.offer(&revision, Some(preface), false)?;
            Ok(revision)
        })
    }

    pub fn reach(&self, revision: &Revision) -> Result<Reach> {
        let offer = self.store.offer(revision.id, revision.number)?;
        let was_offered = |address: &String| {
            offer.iter().flat_map(|offer| &offer.recipients).any(|known| known.eq_ignore_ascii_case(address))
        };
        let (recipients, mut added): (Vec<_>, Vec<_>) =
            self.recipients(&revision.briefing)?.into_iter().partition(was_offered);
        let mut channels = Vec::new();
        for channel in &self.config.briefing(Some(&revision.briefing))?.channels {
            match offer
                .iter()
                .flat_map(|offer| &offer.channels)
                .find(|posts| posts.destination == channel.destination)
            {
                Some(posts) => channels.push(posts.clone()),
                None => {
                    let label = &channel.label;
                    added.push(say!(
                        revision.draft.language,
                        "the channel {label} is new, or has a new address",
                        "频道 {label} 是新增的，或地址已更改"
                    ));
                }
            }
        }
        Ok(Reach { offer, recipients, channels, added })
    }

    pub fn approve(&self, id: DraftId, number: u32, actor: &Actor) -> Result<Approved> {
        // The refusal is returned inside Ok, so that the new revision that goes with it is committed.
        self.store.atomically(|| {
            if self.store.approval(id)?.is_some_and(|approval| approval.revision == number) {
                return Ok(Ok(Approved::Before));
            }
            let revision = self.open(id, number)?;
            let Reach { offer, recipients, channels, added } = self.reach(&revision)?;
            let Some(offer) = offer.filter(|_| added.is_empty()) else {
                let (language, names, next) = (revision.draft.language, added.join(", "), number + 1);
                let why = say!(language, "recipients were added since the draft was made ({names}); {id}@{next} has the new list", "草稿生成后新增了收件人（{names}），{id}@{next} 已使用新名单");
                self.revise(&revision, revision.draft.clone(), letters::not_done(&why, language))?;
                return Ok(Err(Refused(why)));
            };
            self.store.save_approval(&offer, &recipients, &channels, actor, self.now)?;
            Ok(Ok(Approved::Now))
        })?
        .map_err(Into::into)
    }

    pub fn reject(&self, id: DraftId, number: u32, reason: &str, actor: &Actor) -> Result<()> {
        self.store.atomically(|| {
            self.note_reason(&self.open(id, number)?, reason, None)?;
            self.store.save_rejection(id, reason, actor, self.now)
        })
    }

    /// Mails the current revision again, under a line that says why.
    pub fn offer_again(&self, revision: &Revision, preface: String) -> Result<()> {
        let offer = self.store.offer(revision.id, revision.number)?.context("the draft was never offered")?;
        self.notify(&letters::draft(revision, &offer, Some(preface), self.config)?)
    }

    /// Each draft gets one reminder at most.
    pub fn remind(&self) -> Result<()> {
        for offer in
            self.store.unanswered_offers(self.now - Duration::hours(self.config.review.remind_after_hours))?
        {
            let revision = self.latest(offer.draft)?;
            let preface = say!(
                revision.draft.language,
                "Reminder: this draft is still waiting for you.",
                "提醒：这份草稿仍在等你审阅。"
            );
            self.store.atomically(|| {
                self.nudge(&letters::waiting(&revision, self.config))?;
                self.offer_again(&revision, preface).and_then(|()| self.store.mark_reminded(offer.draft))
            })?;
        }
        Ok(())
    }

    /// `why` is "unsubscribed" or "suspended". The owner is told, and can undo it.
    pub fn stop_mail_to(&self, subscriber: &Subscriber, why: &str) -> Result<()> {
        if subscriber.stopped.as_deref().is_some_and(|before| before == why || before == "unsubscribed") {
            return Ok(());
        }
        let Subscriber { briefing, address, .. } = subscriber;
        let language =
            self.config.briefing(Some(briefing)).map(|briefing| briefing.language).unwrap_or_default();
        let subject = match why {
            "unsubscribed" => {
                say!(language, "{briefing}: {address} unsubscribed", "{briefing}：{address} 已退订")
            }
            _ => say!(
                language,
                "{briefing}: {address} does not exist, and is suspended",
                "{briefing}：{address} 不存在，已暂停发送"
            ),
        };
        let text = say!(
            language,
            "No more issues go to {address}. To undo this: briefd outbox resubscribe {address}",
            "此后不再发送给 {address}。如需撤销：briefd outbox resubscribe {address}"
        );
        self.store.atomically(|| {
            self.store.set_stopped(subscriber, Some(why))?;
            self.config
                .mail
                .as_ref()
                .map_or(Ok(()), |_| self.store.queue_notice(&Letter::plain(subject, text), self.now))
        })
    }
}
