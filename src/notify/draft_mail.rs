//! The mail that puts a draft before its owner, with the ways to act on it.

use anyhow::Result;

use crate::{
    config::Config,
    model::{
        draft::Draft,
        letter::Letter,
        review::{Offer, Revision},
    },
    render::{Actions, Audience, Button, FIRST_NEAR_MISS, Layout, issue},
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
    layout.letter(say!(draft.language, "Draft: {title} {tag}", "待审：{title} {tag}"), draft)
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
    say!(
        language,
        "Reply with one of these as the whole first line: approve · reject: reason · drop 2 · swap 2 4 · note: text · redo",
        "回复时，第一行只写以下之一：批准 · 拒绝：原因 · 删除2 · 换 2 4 · 备注：内容 · 重做"
    )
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
    let mut lines = vec![say!(
        language,
        "Nothing is sent until you approve. Draft {name} would go to {all}: {named}",
        "你批准之前不会发出。草稿 {name} 将发给 {count} 位收件人：{named}"
    )];
    if !offer.channels.is_empty() {
        let channels = offer.channel_labels().join(", ");
        lines.push(say!(language, "It would also be posted to: {channels}", "同时将发到频道：{channels}"));
    }
    let subject = &offer.issue.subject;
    lines.push(say!(language, "Subject: {subject}", "主题：{subject}"));
    if config.reads_replies() {
        lines.push(reply_help(language));
    }
    lines.push(say!(
        language,
        "In a terminal: briefd approve {name}",
        "也可在终端运行：briefd approve {name}"
    ));
    lines
}

fn buttons(revision: &Revision, offer: &Offer, config: &Config) -> Vec<Button> {
    let mut buttons = Vec::new();
    if let Some(mail) = config.mail.as_ref().filter(|_| config.reads_replies()) {
        for label in reply_commands(&revision.draft) {
            buttons.push(Button { link: link::mailto(&mail.from, &reply_subject(offer), &label), label });
        }
    }
    if config.web.enabled {
        let label = revision.draft.language.pick("open the review page", "打开审阅页面").to_owned();
        buttons.push(Button { label, link: format!("{}/d/{}", config.web.base_url(), offer.view_token) });
    }
    buttons
}

fn reply_commands(draft: &Draft) -> Vec<String> {
    let language = draft.language;
    let last = draft.entries.len();
    let mut commands = vec![say!(language, "approve", "批准"), say!(language, "reject", "拒绝")];
    if last > 1 {
        commands.extend((1..=last).map(|number| say!(language, "drop {number}", "删除{number}")));
    }
    if !draft.review.near_misses.is_empty() {
        commands.push(say!(language, "swap {last} {FIRST_NEAR_MISS}", "换 {last} {FIRST_NEAR_MISS}"));
    }
    commands
}
