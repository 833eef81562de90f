//! Lays an issue or a notice out as chat messages, in as many as the service's size limit asks for.

mod dialects;
mod escape;
mod line;
mod packing;
mod webhook;

use std::collections::BTreeSet;

use serde_json::Value;

use self::{dialects::Dialect, line::Line, packing::packed};
use super::{
    layout::{Audience, Layout},
    view::{EntryView, LinkView, SourceView, View},
};
use crate::{
    config::ChannelKind,
    model::{draft::Draft, ids::DraftId, letter::Letter},
    text,
};

/// In characters. It keeps an issue to few messages.
const LONGEST_QUOTE: usize = 200;

/// The messages of an issue. `id` and `briefing` are for a webhook's receiver.
pub fn issue(kind: ChannelKind, draft: &Draft, id: DraftId, briefing: &str) -> Vec<Value> {
    let lines = issue_lines(draft);
    match Dialect::for_channel(kind) {
        Some(dialect) => packed(&dialect, &draft.title, lines),
        None => vec![webhook::issue(draft, id, briefing, &lines)],
    }
}

/// The words of a message as they are sent, with the service's own markup.
pub fn words_of(message: &Value) -> String {
    match message {
        Value::Array(parts) => {
            parts.iter().map(words_of).filter(|words| !words.is_empty()).collect::<Vec<_>>().join("\n")
        }
        // Slack's own `text` only stands in for the blocks in a notification.
        Value::Object(fields) => {
            let inside = ["blocks", "text", "markdown", "content", "post", "zh_cn"];
            let words = inside.iter().find_map(|&name| fields.get(name)).map(words_of).unwrap_or_default();
            // Feishu keeps a title, and a link's address, beside the words.
            match (message["title"].as_str(), message["href"].as_str()) {
                (Some(title), _) if message["content"].is_array() => format!("{title}\n{words}"),
                (_, Some(address)) => format!("{words} {address}"),
                _ => words,
            }
        }
        Value::String(words) => words.clone(),
        _ => String::new(),
    }
}

/// The messages of a notice to the owner.
pub fn notice(kind: ChannelKind, notice: &Letter) -> Vec<Value> {
    let lines: Vec<Line> = notice
        .text
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| Line::plain(line.replace('`', "\"")))
        .collect();
    match Dialect::for_channel(kind) {
        Some(dialect) => packed(&dialect, &notice.subject, lines),
        None => vec![webhook::notice(&notice.subject, &lines)],
    }
}

fn issue_lines(draft: &Draft) -> Vec<Line> {
    let view = View::new(draft, &Layout::new(Audience::Readers));
    let mut lines = vec![Line::plain(&view.dateline)];
    if let Some(note) = &view.note {
        let mut paragraphs = note.lines();
        lines.extend(paragraphs.next().map(Line::apart));
        lines.extend(paragraphs.map(Line::plain));
    }
    for (number, entry) in (1..).zip(&view.entries) {
        lines.extend(entry_lines(number, entry, &view));
    }
    if !view.also.is_empty() {
        lines.push(Line { is_heading: true, ..Line::apart(view.also_heading) });
    }
    for LinkView { title, outlet, link } in &view.also {
        lines.push(Line { link: Some(link.clone()), ..Line::plain(format!("{title} · {outlet}")) });
    }
    if let Some(shortfall) = &view.shortfall {
        lines.push(Line::apart(shortfall));
    }
    lines.push(Line::apart(&view.footer));
    lines
}

/// An entry with its own sources under it, as it may be read in a message of its own.
fn entry_lines(number: usize, entry: &EntryView, view: &View) -> Vec<Line> {
    let heading = format!("{number}. {}", entry.title);
    let mut date_and_flags = vec![entry.date.clone()];
    date_and_flags.extend_from_slice(&entry.flags);
    let mut lines = vec![
        Line { link: entry.link.clone(), is_heading: true, ..Line::apart(&heading) },
        Line::plain(date_and_flags.join(" · ")),
    ];
    let mut cited = BTreeSet::new();
    for paragraph in &entry.paragraphs {
        let label = paragraph.label.as_ref().map(|label| format!("{label}{}", view.gap)).unwrap_or_default();
        let citations: String = paragraph.sources.iter().map(|number| format!("[{number}]")).collect();
        lines.push(Line::plain(format!("{label}{} {citations}", paragraph.text)));
        cited.extend(paragraph.sources.iter().copied());
    }
    for number in cited {
        lines.extend(source_lines(number, &view.sources[number - 1]));
    }
    lines.extend(entry.coverage.as_ref().map(Line::plain));
    for more in &entry.more_links {
        lines.push(Line { link: Some(more.link.clone()), ..Line::plain(&more.outlet) });
    }
    lines
}

/// A source, with those of its quotes that the entry does not already give word for word.
fn source_lines(number: usize, source: &SourceView) -> Vec<Line> {
    let name = format!("[{number}] {}", source.name);
    let mut lines = vec![Line { link: source.link.clone(), ..Line::plain(name) }];
    for quote in &source.differing_quotes {
        lines.push(Line::plain(format!("“{}”", text::shortened(&quote.text, LONGEST_QUOTE))));
        if let Some(translation) = &quote.translation {
            lines.push(Line::plain(text::shortened(translation, LONGEST_QUOTE)));
        }
    }
    lines
}
