//! Every notice that the owner can get. Add a new one here, and pass it to [`super::tell_owner`].

use anyhow::Result;

use super::{Notice, draft_mail};
use crate::{
    config::{Briefing, Config},
    model::{
        draft::Draft,
        fault::{FaultKind, ServiceFault, Ways},
        letter::Letter,
        outbox::{OutboxRow, Stopped, Subscriber},
        review::{Offer, Revision},
    },
    render::{Audience, Layout, delivery, faults, time_name},
    text::language::{Language, say},
};

/// A draft's first revision. `is_scheduled` has the monitor pinged once the mail is accepted.
pub fn new_draft(revision: &Revision, offer: &Offer, is_scheduled: bool, config: &Config) -> Result<Notice> {
    let mail = Letter { pings: is_scheduled, ..draft_mail::letter(revision, offer, None, config)? };
    Ok(Notice::MailAndChat { mail, chat: draft_is_waiting(revision, config) })
}

/// A revision that follows from something the owner did, under a line that says what.
pub fn draft_again(revision: &Revision, offer: &Offer, why: String, config: &Config) -> Result<Notice> {
    Ok(Notice::Mail(draft_mail::letter(revision, offer, Some(why), config)?))
}

pub fn reminder(revision: &Revision, offer: &Offer, config: &Config) -> Result<Notice> {
    let preface = say!(revision.draft.language, "notices.reminder_draft_still");
    let mail = draft_mail::letter(revision, offer, Some(preface), config)?;
    Ok(Notice::MailAndChat { mail, chat: draft_is_waiting(revision, config) })
}

pub fn empty_draft(draft: &Draft, is_scheduled: bool, config: &Config) -> Result<Notice> {
    let title = &draft.title;
    let subject = say!(draft.language, "notices.no_entries_time", title);
    let layout = Layout { templates: config.review.templates.as_deref(), ..Layout::new(Audience::Owner) };
    Ok(Notice::MailAndChat {
        mail: Letter { pings: is_scheduled, ..layout.letter(subject.clone(), draft)? },
        chat: Letter::plain(subject, draft.shortfall.clone().unwrap_or_default()),
    })
}

/// The mail that readers would get. It has no token, so a reply to it does nothing.
pub fn readers_copy(offer: &Offer) -> Notice {
    Notice::Mail(offer.issue.clone())
}

pub fn answer_to_reply(offer: &Offer, text: String) -> Notice {
    Notice::Mail(Letter::plain(draft_mail::reply_subject(offer), text))
}

/// How the delivery of an approved issue stands.
pub fn delivery_report(revision: &Revision, rows: &[OutboxRow], is_done: bool) -> Notice {
    let Revision { id, draft: Draft { title, language, .. }, .. } = revision;
    let summary = delivery::summary(rows, *language);
    let mut lines = vec![say!(language, "notices.draft_approved", id, summary)];
    if !is_done {
        lines.push(say!(language, "notices.you_will_hear"));
    }
    lines.extend(delivery::details(rows, *language));
    let subject = say!(language, "notices.title_summary", title, summary);
    Notice::MailOrChat(Letter::plain(subject, lines.join("\n")))
}

pub fn reader_stopped(subscriber: &Subscriber, why: Stopped, language: Language) -> Notice {
    let Subscriber { briefing, address, .. } = subscriber;
    let subject = match why {
        Stopped::Unsubscribed => {
            say!(language, "notices.briefing_address_unsubscribed", briefing, address)
        }
        Stopped::Suspended => say!(language, "notices.does_not_exist", briefing, address),
    };
    let text = say!(language, "notices.no_more_issues", address);
    Notice::Mail(Letter::plain(subject, text))
}

pub fn sign_in_link(link: &str, language: Language) -> Notice {
    let text = say!(language, "notices.open_within_minutes", link);
    Notice::Mail(Letter::plain(say!(language, "notices.sign_briefd"), text))
}

pub fn run_failed(briefing: &Briefing, why: &str) -> Notice {
    let (title, language) = (briefing.title(), briefing.language);
    let subject = say!(language, "notices.run_failed", title);
    let text = format!("{why}\n\n{}", faults::remedy(FaultKind::Run, language));
    Notice::By(Ways::ALL, Letter::plain(subject, text))
}

pub fn fault_began(fault: &ServiceFault, ways: Ways, config: &Config) -> Notice {
    let language = config.language();
    let text = faults::described(fault, language, config.timezone);
    Notice::By(ways, Letter::plain(faults::headline(fault, language), text))
}

/// It says what the fault was, as the owner may not have heard of it.
pub fn fault_ended(fault: &ServiceFault, ways: Ways, config: &Config) -> Notice {
    let language = config.language();
    let what = faults::headline(fault, language);
    let from = time_name(fault.since, config.timezone, language);
    let to = time_name(fault.ended.unwrap_or(fault.since), config.timezone, language);
    let mut lines = vec![say!(language, "notices.fault_duration", from, to)];
    if !fault.told.any() {
        lines.push(fault.detail.clone());
    }
    Notice::By(ways, Letter::plain(say!(language, "notices.mended_what", what), lines.join("\n")))
}

/// What `briefd check` sends. With a `token`, it asks for a reply, which is judged as one to a draft would be.
pub fn test_mail(token: Option<&str>, language: Language) -> Notice {
    let mut subject = say!(language, "notices.test_from_briefd");
    let mut text = say!(language, "notices.mail_from_briefd");
    if let Some(token) = token {
        subject += &format!(" {}", draft_mail::subject_tag(token));
        text += &say!(language, "notices.see_whether_you");
    }
    Notice::Mail(Letter::plain(subject, text))
}

/// `obstacle` says why the reply to a test would not have counted.
pub fn test_result(obstacle: Option<String>, language: Language) -> Notice {
    let text = match obstacle {
        None => say!(language, "notices.reply_would_have"),
        Some(why) => {
            say!(language, "notices.test_reply_refused", why)
        }
    };
    Notice::Mail(Letter::plain(say!(language, "notices.result_your_test"), text))
}

/// For the owner's channel, so it holds neither the draft nor its token.
fn draft_is_waiting(revision: &Revision, config: &Config) -> Letter {
    let Revision { id, draft: Draft { title, language, .. }, .. } = revision;
    let mut lines = vec![say!(language, "notices.nothing_sent_until", id)];
    if config.web.enabled {
        let page = format!("{}/drafts/{id}", config.web.base_url());
        lines.push(say!(language, "notices.review_page", page));
    }
    lines.push(say!(language, "notices.terminal_briefd_approve", id));
    Letter::plain(say!(language, "notices.draft_waiting", title), lines.join("\n"))
}
