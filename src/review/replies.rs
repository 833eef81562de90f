//! Acts on mail that comes in: the owner's replies, requests to unsubscribe, and bounces.

use anyhow::{Context, Result};

use super::{
    Approved, Gate, Refused,
    command::{Change, Command},
    letters,
};
use crate::{
    config::{BadInput, Imap, Mail},
    domain::{language::say, letter::Letter, memory::Memory, pattern, text},
    mail::{Login, imap::Mailbox, incoming::Incoming, smtp::is_bad_mailbox},
    store::{Actor, Delivery, DraftState, Offer},
};

fn offer_token(subject: &str) -> Option<&str> {
    Some(pattern!(r"\[briefd\s+([0-9a-f]{24})\]").captures(subject)?.get(1)?.as_str())
}

fn unsubscribe_token(subject: &str) -> Option<&str> {
    Some(pattern!(r"(?i)unsubscribe[ +]([0-9a-f]{24})").captures(subject)?.get(1)?.as_str())
}

/// Only such mail is fetched beyond its headers.
fn concerns_us(headers: &Incoming) -> bool {
    let subject = headers.subject();
    !headers.is_own()
        && (headers.is_bounce() || offer_token(subject).or(unsubscribe_token(subject)).is_some())
}

impl Gate<'_> {
    /// `apply` makes a change, which is heavy work that the caller may want done elsewhere.
    pub async fn read_replies(
        &self,
        mail: &Mail,
        imap: &Imap,
        apply: impl AsyncFn(&Offer, &Change) -> Result<()>,
    ) -> Result<()> {
        let login = Login::of(&imap.account, mail, Some(self.store)).await?;
        let mut mailbox = Mailbox::open(imap, mail, &login).await?;
        let mut folders = vec![(imap.folder.clone().unwrap_or("INBOX".into()), false)];
        if self.config.is_one_mailbox() {
            let sent = if imap.sent_folder.is_some() {
                imap.sent_folder.clone()
            } else {
                mailbox.sent_folder().await?
            };
            folders.splice(..0, sent.map(|sent| (sent, true)));
        }
        for (folder, is_sent) in folders {
            let mark = format!("imap {} {} {folder}", imap.account.host, login.username);
            for (cursor, headers) in
                mailbox.headers_after(&folder, self.store.mark(&mark)?.unwrap_or_default(), self.now).await?
            {
                if Incoming::parse(&headers).is_some_and(|headers| concerns_us(&headers)) {
                    let raw = mailbox.mail(cursor.uid).await?;
                    if let Some(incoming) = Incoming::parse(&raw) {
                        self.receive(&incoming, is_sent, mail, &apply).await?;
                    }
                }
                self.store.set_mark(&mark, &cursor)?;
            }
        }
        mailbox.close().await;
        Ok(())
    }

    async fn receive(
        &self,
        incoming: &Incoming<'_>,
        is_in_sent: bool,
        mail: &Mail,
        apply: &impl AsyncFn(&Offer, &Change) -> Result<()>,
    ) -> Result<()> {
        if incoming.is_bounce() {
            return incoming.bounced().map_or(Ok(()), |(nonce, said)| self.take_bounce(&nonce, &said));
        }
        if incoming.is_automatic() || incoming.is_forward() || self.store.was_handled(&incoming.identity())? {
            return Ok(());
        }
        if let Some(subscriber) = unsubscribe_token(incoming.subject())
            .map(|token| self.store.subscriber_with(token))
            .transpose()?
            .flatten()
        {
            return self
                .stop_mail_to(&subscriber, "unsubscribed")
                .and_then(|()| self.store.mark_handled(&incoming.identity()));
        }
        let offer =
            offer_token(incoming.subject()).map(|token| self.store.offer_with(token)).transpose()?.flatten();
        let owner = self.config.owner().to_lowercase();
        // A stranger gets no answer, and what the owner wrote to someone else is not meant for briefd.
        let Some(offer) = offer
            .filter(|_| incoming.sender().as_ref() == Some(&owner) && incoming.is_addressed_to(&mail.from))
        else {
            return Ok(());
        };
        if !(is_in_sent
            || self.config.review.accept_unproven_replies
            || incoming.is_proven(&owner, &self.config.trusted_authservs()))
        {
            return self.answer_unproven(&offer);
        }
        let revision = self.latest(offer.draft)?;
        let (language, id, actor) = (revision.draft.language, offer.draft, Actor { who: owner, how: "mail" });
        let answer = match Command::parse(&incoming.first_line()) {
            None => Ok(Some(
                say!(
                    language,
                    "That reply was not understood, so nothing was done.\n\n",
                    "未能理解这封回复，未执行任何操作。\n\n"
                ) + &letters::reply_help(language),
            )),
            Some(Command::Approve) => self.approve(id, offer.revision, &actor).map(|approved| {
                (approved == Approved::Before).then(|| {
                    say!(
                        language,
                        "It was already approved. Nothing is sent twice.",
                        "此前已批准，不会重复发送。"
                    )
                })
            }),
            Some(Command::Reject(reason)) => {
                let reason = Some(reason)
                    .filter(|reason| !reason.is_empty())
                    .unwrap_or_else(|| incoming.own_lines()[1..].join(" "));
                self.reject(id, offer.revision, text::head(&reason, 1000), &actor)
                    .map(|()| Some(say!(language, "Rejected. Nothing is sent.", "已拒绝，不会发送。")))
            }
            Some(Command::Feedback(kind, entry)) => {
                let offered = self
                    .store
                    .revision(id, Some(offer.revision))?
                    .context("an offer has lost its revision")?;
                self.note_feedback(&offered, entry, kind, "mail").map(|Memory { id, .. }| {
                    Some(say!(
                        language,
                        "Saved as memory {id}; `briefd forget {id}` undoes it.",
                        "已存为记忆 {id}，`briefd forget {id}` 可撤销。"
                    ))
                })
            }
            Some(Command::Change(change)) => {
                async {
                    self.open(id, offer.revision)?;
                    apply(&offer, &change).await.map(|()| None)
                }
                .await
            }
        };
        match answer {
            Ok(Some(answer)) => self.answer(&offer, answer)?,
            Ok(None) => {}
            Err(error) if error.is::<Refused>() || error.is::<BadInput>() => {
                let why = letters::not_done(&error.to_string(), language);
                match self.store.open_draft(&revision.briefing)? {
                    // The refusal itself made a new revision, and mailed it.
                    Some(open) if open.id == id && open.number > revision.number => {}
                    Some(open) if error.is::<Refused>() => self.offer_again(&open, why)?,
                    _ => self.answer(&offer, why)?,
                }
            }
            Err(error) => return Err(error),
        }
        self.store.mark_handled(&incoming.identity())
    }

    fn answer(&self, offer: &Offer, text: String) -> Result<()> {
        self.notify(&Letter::plain(
            format!("Re: {}@{} {}", offer.draft, offer.revision, letters::tag(offer)),
            text,
        ))
    }

    /// Once for each offer, so that a forger cannot flood the owner.
    fn answer_unproven(&self, offer: &Offer) -> Result<()> {
        let (revision, mark) = (self.latest(offer.draft)?, format!("unproven {}", offer.token));
        // In one mailbox, the copy that counts may still be on its way to the Sent folder.
        if self.config.is_one_mailbox()
            || revision.state != DraftState::Open
            || self.store.was_handled(&mark)?
        {
            return Ok(());
        }
        self.store.mark_handled(&mark)?;
        self.answer(offer, say!(
            revision.draft.language,
            "A reply in your name was ignored, because the mail provider did not vouch for its sender. If it was yours, use the review page or the terminal, and check [review] authserv_id.",
            "有一封以你的名义发来的回复被忽略，因为邮件服务商未能证实发件人。如果是你发的，请改用审阅页面或终端，并检查 [review] authserv_id。"
        ))
    }

    /// Only a bounce that quotes one of our own mails counts.
    fn take_bounce(&self, nonce: &str, said: &str) -> Result<()> {
        let Some(row) = self.store.mail_with(nonce)?.filter(|row| row.draft.is_some()) else { return Ok(()) };
        self.store.atomically(|| {
            if !self.store.advance(
                row.id,
                Delivery::Sent,
                Delivery::Failed,
                Some(&format!("bounced: {said}")),
                self.now,
            )? {
                return Ok(());
            }
            let (briefing, address) =
                row.briefing.as_ref().zip(row.recipient.as_ref()).context("an issue has no recipient")?;
            match is_bad_mailbox(said) {
                true => self.stop_mail_to(&self.store.subscriber(briefing, address)?, "suspended"),
                false => self.store.mark_reported(row.draft.unwrap_or_default(), "progress"),
            }
        })
    }
}
