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
        draft::{Draft, Entry},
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
/// In [`text::weight`]: about the two lines that a phone's inbox gives a subject.
const LONGEST_SUBJECT: usize = 70;
/// The briefing's title takes no more of it than this.
const TITLE_IN_SUBJECT: usize = 24;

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

/// The owner's, or else the title, a deadline, and as many headlines as fit.
pub fn subject(draft: &Draft) -> String {
    if let Some(own) = &draft.subject {
        return own.clone();
    }
    let language = draft.language;
    let between = language.pick("; ", "；");
    let title = cut_at_a_word(&text::one_line(&draft.title), TITLE_IN_SUBJECT);
    let mut subject = say!(language, "issue.title", title);
    if let Some(deadline) = draft.entries.iter().filter_map(|entry| entry.act_by).min() {
        let day = day_name(deadline, language);
        subject += &say!(language, "issue.act_by", day);
        subject += between;
    }
    let room = |so_far: &str| LONGEST_SUBJECT.saturating_sub(text::weight(so_far));
    // The entry with the deadline is the one that the words before it speak of.
    let mut entries: Vec<&Entry> = draft.entries.iter().collect();
    entries.sort_by_key(|entry| (entry.act_by.is_none(), entry.act_by));
    for (place, entry) in entries.into_iter().enumerate() {
        if place == 0 {
            subject += &cut_at_a_word(&entry.title, room(&subject));
        } else if text::weight(between) + text::weight(&entry.title) <= room(&subject) {
            subject += &format!("{between}{}", entry.title);
        } else {
            break;
        }
    }
    text::one_line(&subject)
}

fn cut_at_a_word(words: &str, weight: usize) -> String {
    if text::weight(words) <= weight {
        return words.to_owned();
    }
    let cut = text::head_by_weight(words, weight.saturating_sub(1));
    let is_inside_word = cut.ends_with(|c: char| c.is_ascii_alphanumeric());
    let whole = if is_inside_word {
        cut.trim_end_matches(|c: char| !c.is_whitespace() && !text::is_cjk(c))
    } else {
        cut
    };
    format!("{}…", if whole.is_empty() { cut } else { whole.trim_end() })
}
