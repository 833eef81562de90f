//! What review sends: the issue for readers, and the draft with its actions for the owner.

use anyhow::Result;

use crate::{
    config::Config,
    domain::{
        draft::Draft,
        language::{Language, counted, say},
        letter::{Letter, Posts},
        link, text,
    },
    render::{Actions, Audience, Button, FIRST_NEAR_MISS, Format, Layout, chat, day_name},
    store::{Offer, Revision},
};

/// Text and HTML of an issue together. Base64 adds a third, the owner's mail adds its notes, and Gmail clips near 102 KB.
const ISSUE_BYTES: usize = 48_000;
const RECIPIENTS_NAMED: usize = 8;

/// The layout with the longest quotes that fit.
fn fitted<'a>(draft: &Draft, config: &'a Config) -> Result<Layout<'a>> {
    let mut layout =
        Layout { templates: config.review.templates.as_deref(), ..Layout::of(Audience::Recipients) };
    for longest_quote in [usize::MAX, 400, 160, 60, 20] {
        layout.longest_quote = longest_quote;
        if layout.render(draft, Format::Text)?.len() + layout.render(draft, Format::Html)?.len()
            <= ISSUE_BYTES
        {
            break;
        }
    }
    Ok(layout)
}

fn subject(draft: &Draft) -> String {
    let language = draft.language;
    let deadline =
        draft.entries.iter().filter_map(|entry| entry.act_by).min().map(|day| day_name(day, language));
    let titles = draft.entries.iter().map(|entry| {
        let cut = text::head_by_weight(&entry.title, 70);
        if cut.len() < entry.title.len() {
            format!("{}…", cut.rsplit_once(' ').map_or(cut, |(words, _)| words))
        } else {
            cut.to_owned()
        }
    });
    let parts: Vec<String> = deadline
        .map(|day| say!(language, "act by {day}", "{day}前需处理"))
        .into_iter()
        .chain(titles)
        .collect();
    text::one_line(&format!(
        "{}{}{}",
        draft.title,
        language.pick(": ", "："),
        parts.join(language.pick("; ", "；"))
    ))
}

fn letter(subject: String, draft: &Draft, layout: &Layout) -> Result<Letter> {
    Ok(Letter {
        html: Some(layout.render(draft, Format::Html)?),
        ..Letter::plain(subject, layout.render(draft, Format::Text)?)
    })
}

pub fn issue(draft: &Draft, config: &Config) -> Result<Letter> {
    let layout = fitted(draft, config)?;
    let markdown = Layout { templates: layout.templates, ..Layout::of(Audience::Readers) }
        .render(draft, Format::Markdown)?;
    Ok(Letter { markdown: Some(markdown), ..letter(subject(draft), draft, &layout)? })
}

pub fn posts(revision: &Revision, config: &Config) -> Result<Vec<Posts>> {
    let channels = config.briefing(Some(&revision.briefing))?.channels.iter();
    let posts = channels.map(|channel| Posts {
        channel: channel.label.clone(),
        destination: channel.destination.clone(),
        messages: chat::issue(channel.kind, &revision.draft, revision.id, &revision.briefing),
    });
    Ok(posts.collect())
}

pub fn waiting(revision: &Revision, config: &Config) -> Letter {
    let (title, language, id) = (&revision.draft.title, revision.draft.language, revision.id);
    let page = format!("{}/drafts/{id}", config.web.base_url());
    let lines = [
        Some(say!(
            language,
            "Nothing is sent until you approve draft {id}.",
            "你批准第 {id} 号草稿之前不会发出。"
        )),
        config.web.enabled.then(|| say!(language, "The review page: {page}", "审阅页面：{page}")),
        Some(say!(language, "In a terminal: briefd approve {id}", "也可在终端运行：briefd approve {id}")),
    ];
    let subject = say!(language, "{title}: a draft is waiting", "{title}：有一份草稿待审");
    Letter::plain(subject, lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

pub fn tag(offer: &Offer) -> String {
    format!("[briefd {}]", offer.token)
}

pub fn not_done(why: &str, language: Language) -> String {
    say!(language, "Nothing was done: {why}.", "未执行任何操作：{why}。")
}

pub fn reply_help(language: Language) -> String {
    say!(
        language,
        "Reply with one of these as the whole first line: approve · reject: reason · drop 2 · swap 2 4 · note: text · redo",
        "回复时，第一行只写以下之一：批准 · 拒绝：原因 · 删除2 · 换 2 4 · 备注：内容 · 重做"
    )
}

fn actions(revision: &Revision, offer: &Offer, preface: Option<String>, config: &Config) -> Actions {
    let (draft, name) = (&revision.draft, format!("{}@{}", revision.id, revision.number));
    let (language, count) = (draft.language, offer.recipients.len());
    let mut named = offer.recipients.iter().take(RECIPIENTS_NAMED).cloned().collect::<Vec<_>>().join(", ");
    named += if count > RECIPIENTS_NAMED { ", …" } else { "" };
    let (all, subject) = (counted(count, "recipient"), &offer.issue.subject);
    let mut lines = vec![say!(
        language,
        "Nothing is sent until you approve. Draft {name} would go to {all}: {named}",
        "你批准之前不会发出。草稿 {name} 将发给 {count} 位收件人：{named}"
    )];
    let channels = offer.channel_labels().join(", ");
    lines.extend(
        (!channels.is_empty())
            .then(|| say!(language, "It would also be posted to: {channels}", "同时将发到频道：{channels}")),
    );
    lines.push(say!(language, "Subject: {subject}", "主题：{subject}"));
    let mut buttons = Vec::new();
    if let Some(mail) = config.mail.as_ref().filter(|_| config.reads_replies()) {
        let mut commands =
            vec![language.pick("approve", "批准").to_owned(), language.pick("reject", "拒绝").to_owned()];
        let entries = if draft.entries.len() > 1 { draft.entries.len() } else { 0 };
        commands.extend((1..=entries).map(|number| say!(language, "drop {number}", "删除{number}")));
        let last = draft.entries.len();
        commands.extend(
            draft
                .review
                .near_misses
                .first()
                .map(|_| say!(language, "swap {last} {FIRST_NEAR_MISS}", "换 {last} {FIRST_NEAR_MISS}")),
        );
        let subject = format!("Re: {name} {}", tag(offer));
        buttons.extend(
            commands
                .into_iter()
                .map(|label| Button { link: link::mailto(&mail.from, &subject, &label), label }),
        );
        lines.push(reply_help(language));
    }
    if config.web.enabled {
        let label = language.pick("open the review page", "打开审阅页面").to_owned();
        buttons.push(Button { label, link: format!("{}/d/{}", config.web.base_url(), offer.token) });
    }
    lines.push(say!(
        language,
        "In a terminal: briefd approve {name}",
        "也可在终端运行：briefd approve {name}"
    ));
    Actions { preface, buttons, lines }
}

pub fn draft(revision: &Revision, offer: &Offer, preface: Option<String>, config: &Config) -> Result<Letter> {
    let (draft, title) = (&revision.draft, &offer.issue.subject);
    let layout = Layout {
        audience: Audience::OwnerByMail,
        actions: Some(actions(revision, offer, preface, config)),
        ..fitted(draft, config)?
    };
    let (title, tag) = (text::shortened(title, 90), tag(offer));
    letter(say!(draft.language, "Draft: {title} {tag}", "待审：{title} {tag}"), draft, &layout)
}

pub fn empty(draft: &Draft, config: &Config) -> Result<Letter> {
    let title = &draft.title;
    let layout = Layout { templates: config.review.templates.as_deref(), ..Layout::of(Audience::Owner) };
    letter(
        say!(
            draft.language,
            "{title}: no entries this time, and nothing was sent",
            "{title}：本期没有条目，未向收件人发送"
        ),
        draft,
        &layout,
    )
}
