//! The mail that puts a draft before its owner, with the ways to act on it.

use anyhow::Result;

use crate::{
    config::Config,
    model::{
        draft::{Draft, MOST_ENTRIES},
        letter::Letter,
        review::{Offer, Revision},
    },
    render::{Actions, Audience, Button, FIRST_NEAR_MISS, Layout, decisions, issue},
    text::{
        self,
        language::{Language, counted, say},
        link, pattern,
    },
};

const RECIPIENTS_NAMED: usize = 8;
/// How many characters of the issue's subject stand in the draft's, before the token.
const SUBJECT_LENGTH: usize = 90;

/// `preface` says why the mail is sent, if it is not the draft's first.
pub fn letter(
    revision: &Revision,
    offer: &Offer,
    preface: Option<String>,
    config: &Config,
) -> Result<Letter> {
    let draft = &revision.draft;
    let actions = Actions {
        preface,
        decisions: decisions::needed(draft),
        buttons: buttons(revision, offer, config),
        lines: explanation(revision, offer, config),
    };
    let layout = Layout {
        audience: Audience::OwnerByMail,
        actions: Some(actions),
        ..issue::fitting_layout(draft, config)?
    };
    let title = text::shortened(&offer.issue.subject, SUBJECT_LENGTH);
    let tag = subject_tag(&offer.token);
    layout.letter(say!(draft.language, "draft_mail.draft_title_tag", title, tag), draft)
}

/// The subject of a reply to the offer, and of briefd's answer to that.
pub fn reply_subject(offer: &Offer) -> String {
    format!("Re: {}@{} {}", offer.draft, offer.revision, subject_tag(&offer.token))
}

/// The token of the offer that a reply answers. It is the last, as a headline before it may look like one.
pub fn token_in_subject(subject: &str) -> Option<&str> {
    Some(pattern!(r"\[briefd\s+([0-9a-f]{24})\]").captures_iter(subject).last()?.get(1)?.as_str())
}

pub fn reply_help(language: Language) -> String {
    say!(language, "draft_mail.reply_with_one")
}

pub fn subject_tag(token: &str) -> String {
    format!("[briefd {token}]")
}

/// Says who would get the issue, and how to decide.
fn explanation(revision: &Revision, offer: &Offer, config: &Config) -> Vec<String> {
    let language = revision.draft.language;
    let name = revision.name();
    let count = offer.recipients.len();
    let all = counted(count, "recipient");
    let mut named = offer.recipients[..count.min(RECIPIENTS_NAMED)].join(", ");
    if count > RECIPIENTS_NAMED {
        named += ", …";
    }
    let mut lines = vec![say!(language, "draft_mail.nothing_sent_until", name, all, named, count)];
    if !offer.channels.is_empty() {
        let channels = offer.channel_labels().join(", ");
        lines.push(say!(language, "draft_mail.would_also_posted", channels));
    }
    let subject = &offer.issue.subject;
    lines.push(say!(language, "draft_mail.subject_subject", subject));
    if config.reads_replies() {
        lines.push(reply_help(language));
    }
    lines.push(say!(language, "draft_mail.terminal_briefd_approve", name));
    lines
}

fn buttons(revision: &Revision, offer: &Offer, config: &Config) -> Vec<Button> {
    let mut buttons = Vec::new();
    if let Some(mail) = config.mail.as_ref().filter(|_| config.reads_replies()) {
        for label in reply_commands(&revision.draft) {
            let link = link::mailto(&mail.from, &reply_subject(offer), &label);
            buttons.push(Button { link, label, is_on_top: buttons.is_empty() });
        }
    }
    if config.web.enabled {
        let label = say!(revision.draft.language, "draft_mail.open_review_page");
        let link = format!("{}/d/{}", config.web.base_url(), offer.view_token);
        buttons.push(Button { label, link, is_on_top: true });
    }
    buttons
}

fn reply_commands(draft: &Draft) -> Vec<String> {
    let language = draft.language;
    let last = draft.entries.len();
    let mut commands = vec![say!(language, "draft_mail.approve"), say!(language, "draft_mail.reject")];
    if last > 1 {
        commands.extend((1..=last).map(|number| say!(language, "draft_mail.drop_number", number)));
    }
    match (draft.review.near_misses.is_empty(), last < MOST_ENTRIES) {
        (true, _) => {}
        (false, true) => commands.push(say!(language, "draft_mail.add_number", number = FIRST_NEAR_MISS)),
        (false, false) => {
            commands.push(say!(language, "draft_mail.swap_last_number", last, number = FIRST_NEAR_MISS))
        }
    }
    commands.push(say!(language, "draft_mail.preview"));
    commands
}
