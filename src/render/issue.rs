//! The issue as readers get it: its subject, its mail and its chat messages.

use anyhow::Result;

use super::{
    chat,
    layout::{Audience, Layout},
    template::Format,
    wording::day_name,
};
use crate::{
    config::{Briefing, Config},
    model::{
        draft::Draft,
        letter::{Letter, Posts},
        review::Revision,
    },
    text::{self, language::say},
};

/// Text and HTML of an issue together. Base64 adds a third, the owner's mail adds its notes, and
/// Gmail clips near 102 KB.
const ISSUE_BYTES: usize = 48_000;
/// The lengths, in characters, to which quotes are cut in turn until the issue fits.
const QUOTE_LENGTHS: [usize; 5] = [usize::MAX, 400, 160, 60, 20];
/// How much of each headline the subject holds, in [`text::weight`].
const SUBJECT_HEADLINE: usize = 70;

/// The issue as recipients get it by mail, with its Markdown for the archive.
pub fn letter(draft: &Draft, config: &Config) -> Result<Letter> {
    let layout = fitting_layout(draft, config)?;
    let for_archive = Layout { templates: layout.templates, ..Layout::new(Audience::Readers) };
    Ok(Letter {
        markdown: Some(for_archive.render(draft, Format::Markdown)?),
        ..layout.letter(subject(draft), draft)?
    })
}

/// The issue as each of the briefing's channels gets it.
pub fn posts(revision: &Revision, briefing: &Briefing) -> Vec<Posts> {
    let posts = briefing.channels.iter().map(|channel| Posts {
        channel: channel.label.clone(),
        destination: channel.destination.clone(),
        messages: chat::issue(channel.kind, &revision.draft, revision.id, &revision.briefing),
    });
    posts.collect()
}

/// The recipients' layout, with the longest quotes that keep the mail within [`ISSUE_BYTES`].
pub fn fitting_layout<'a>(draft: &Draft, config: &'a Config) -> Result<Layout<'a>> {
    let mut layout =
        Layout { templates: config.review.templates.as_deref(), ..Layout::new(Audience::Recipients) };
    for longest_quote in QUOTE_LENGTHS {
        layout.longest_quote = longest_quote;
        let bytes = layout.render(draft, Format::Text)?.len() + layout.render(draft, Format::Html)?.len();
        if bytes <= ISSUE_BYTES {
            break;
        }
    }
    Ok(layout)
}

fn subject(draft: &Draft) -> String {
    let language = draft.language;
    let mut parts = Vec::new();
    if let Some(deadline) = draft.entries.iter().filter_map(|entry| entry.act_by).min() {
        let day = day_name(deadline, language);
        parts.push(say!(language, "act by {day}", "{day}前需处理"));
    }
    parts.extend(draft.entries.iter().map(|entry| cut_at_a_word(&entry.title)));
    let title = &draft.title;
    let parts = parts.join(language.pick("; ", "；"));
    text::one_line(&say!(language, "{title}: {parts}", "{title}：{parts}"))
}

fn cut_at_a_word(headline: &str) -> String {
    let cut = text::head_by_weight(headline, SUBJECT_HEADLINE);
    if cut.len() == headline.len() {
        return headline.to_owned();
    }
    format!("{}…", cut.rsplit_once(' ').map_or(cut, |(words, _)| words))
}
