//! Lays an issue or a notice out as chat messages, in as many as the service's size limit asks for.

mod dialects;
mod escape;
mod webhook;

use serde_json::Value;

use self::dialects::Dialect;
use super::{Audience, Layout, view::View};
use crate::{
    config::ChannelKind,
    model::{draft::Draft, ids::DraftId, letter::Letter},
    text,
};

const LONGEST_TITLE: usize = 80;
const LONGEST_QUOTE: usize = 200;

/// Raw text. Each dialect escapes it in its own way.
#[derive(Clone, Default)]
struct Line {
    text: String,
    link: Option<String>,
    is_heading: bool,
    /// It is set off from the line before.
    opens_group: bool,
}

impl Line {
    fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn apart(text: &str) -> Self {
        Self { opens_group: true, ..Self::plain(text) }
    }

    /// Cuts after a space or a stop near the middle, if there is one.
    fn halves(&self) -> [Self; 2] {
        let head = text::head(&self.text, self.text.chars().count() / 2);
        let mut breaks = head.match_indices([' ', '。', '，']).map(|(at, mark)| at + mark.len());
        let (first, second) =
            self.text.split_at(breaks.next_back().filter(|at| 2 * at > head.len()).unwrap_or(head.len()));
        [Self { text: first.into(), ..self.clone() }, Self::plain(second)]
    }
}

/// `id` and `briefing` are for a webhook's receiver.
pub fn issue(kind: ChannelKind, draft: &Draft, id: DraftId, briefing: &str) -> Vec<Value> {
    match Dialect::of(kind) {
        Some(dialect) => packed(&dialect, &draft.title, lines(draft)),
        None => vec![webhook::issue(draft, id, briefing, &lines(draft))],
    }
}

pub fn notice(kind: ChannelKind, notice: &Letter) -> Vec<Value> {
    let lines: Vec<Line> = notice
        .text
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| Line::plain(line.replace('`', "\"")))
        .collect();
    match Dialect::of(kind) {
        Some(dialect) => packed(&dialect, &notice.subject, lines),
        None => vec![webhook::notice(&notice.subject, &lines)],
    }
}

/// Each entry has its own sources under it, as it may be read in a message of its own.
fn lines(draft: &Draft) -> Vec<Line> {
    let view = View::of(draft, &Layout::new(Audience::Readers));
    let mut lines = vec![Line::plain(&view.dateline)];
    lines.extend(view.note.as_deref().map(Line::apart));
    for (number, entry) in (1..).zip(&view.entries) {
        lines.push(Line {
            link: entry.link.clone(),
            is_heading: true,
            ..Line::apart(&format!("{number}. {}", entry.title))
        });
        lines.push(Line::plain([std::slice::from_ref(&entry.date), &entry.flags].concat().join(" · ")));
        let mut cited = std::collections::BTreeSet::new();
        for paragraph in &entry.paragraphs {
            let label =
                paragraph.label.as_ref().map(|label| format!("{label}{}", view.gap)).unwrap_or_default();
            let marks: String = paragraph.sources.iter().map(|number| format!("[{number}]")).collect();
            lines.push(Line::plain(format!("{label}{} {marks}", paragraph.text)));
            cited.extend(paragraph.sources.iter().copied());
        }
        for (number, source) in cited.into_iter().map(|number| (number, &view.sources[number - 1])) {
            lines.push(Line {
                link: source.link.clone(),
                ..Line::plain(format!("[{number}] {}", source.name))
            });
            let is_told =
                |quote: &str| entry.paragraphs.iter().any(|paragraph| paragraph.text.contains(quote));
            for quote in source.quotes.iter().filter(|quote| !is_told(&quote.text)) {
                lines.push(Line::plain(format!("“{}”", text::shortened(&quote.text, LONGEST_QUOTE))));
                lines.extend(
                    quote
                        .translation
                        .as_ref()
                        .map(|words| Line::plain(text::shortened(words, LONGEST_QUOTE))),
                );
            }
        }
    }
    lines.extend(view.shortfall.as_deref().into_iter().chain([view.footer.as_str()]).map(Line::apart));
    lines
}

/// Keeps a group in one message where it fits in one, and loses no text.
fn packed(dialect: &Dialect, title: &str, mut lines: Vec<Line>) -> Vec<Value> {
    lines.iter_mut().for_each(|line| line.text = text::one_line(&line.text));
    lines.retain(|line| !line.text.is_empty());
    let title = text::shortened(&text::one_line(title), LONGEST_TITLE);
    let fits = |lines: &[Line]| (dialect.fits)(&(dialect.message)(&format!("{title} (100/100)"), lines));
    let mut pending: Vec<Vec<Line>> =
        lines.chunk_by(|_, next| !next.opens_group).rev().map(<[Line]>::to_vec).collect();
    let mut parts = vec![Vec::new()];
    while let Some(group) = pending.pop() {
        let last = parts.len() - 1;
        match group.as_slice() {
            _ if fits(&[parts[last].as_slice(), &group].concat()) => parts[last].extend(group),
            // A message with no more than the dateline in it would be a waste.
            [_, _, ..] if !fits(&group) || parts[last].len() == 1 => {
                pending.extend(group.into_iter().rev().map(|line| vec![line]))
            }
            [line] if !fits(&group) && line.text.chars().nth(1).is_some() => {
                pending.extend(line.halves().into_iter().rev().map(|half| vec![half]))
            }
            [line] if !fits(&group) && line.link.is_some() => {
                pending.push(vec![Line { link: None, ..line.clone() }])
            }
            _ => parts.push(group),
        }
    }
    let count = parts.len();
    let numbered =
        |number: usize| if count == 1 { title.clone() } else { format!("{title} ({number}/{count})") };
    (1..).zip(parts).map(|(number, part)| (dialect.message)(&numbered(number), &part)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_fits_loses_nothing_and_calls_nobody() {
        let pieces = [
            "@all ",
            "<@U1>",
            "<!here>",
            "<at user_id=\"all\"></at>",
            "](",
            "&",
            "&#64;",
            "😀",
            "模型发布了。",
            "word ",
            "\"",
            "\n",
            "¶",
        ];
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..12 {
            let line = |random: &mut fastrand::Rng| {
                let length = if random.u8(..6) == 0 { 3000 } else { 40 };
                let text: String =
                    (0..random.usize(..length)).filter_map(|_| random.choice(pieces)).collect();
                let link = random
                    .bool()
                    .then(|| format!("https://a.example/({})", "&|".repeat(random.usize(..290))));
                Line { text, link, is_heading: random.bool(), opens_group: random.bool() }
            };
            let lines: Vec<Line> = (0..8).map(|_| line(&mut random)).collect();
            use ChannelKind::*;
            for dialect in [Slack, Telegram, Feishu, Dingtalk, Wecom].into_iter().filter_map(Dialect::of) {
                let messages = packed(&dialect, "<!channel> @all", lines.clone());
                assert!(messages.iter().all(dialect.fits));
                let sent = Value::from(messages).to_string();
                assert_eq!(
                    sent.matches('¶').count(),
                    lines.iter().map(|line| line.text.matches('¶').count()).sum::<usize>()
                );
                assert!(["@", "<!", "<at", "&#64;"].iter().all(|call| !sent.contains(call)), "{sent}");
            }
        }
    }
}
