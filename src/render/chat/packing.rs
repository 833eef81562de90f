//! Spreads lines over as many messages as a service's size limit asks for.

use serde_json::Value;

use super::{
    dialects::Dialect,
    line::{Line, groups},
};
use crate::text;

/// In characters. Every message repeats the title, so it must leave room for the lines.
const LONGEST_TITLE: usize = 80;
/// Stands for a message's number while it is measured, as the count is not known yet.
const WIDEST_NUMBER: &str = "(100/100)";

/// The lines as messages, numbered if there are several. No text is lost.
pub fn packed(dialect: &Dialect, title: &str, mut lines: Vec<Line>) -> Vec<Value> {
    for line in &mut lines {
        line.text = text::one_line(&line.text);
    }
    lines.retain(|line| !line.text.is_empty());
    let title = text::shortened(&text::one_line(title), LONGEST_TITLE);
    let widest_title = format!("{title} {WIDEST_NUMBER}");
    let parts = split_to_fit(&lines, |lines| (dialect.fits)(&(dialect.message)(&widest_title, lines)));

    let count = parts.len();
    let mut messages = Vec::new();
    for (number, part) in (1..).zip(parts) {
        let title = if count == 1 { title.clone() } else { format!("{title} ({number}/{count})") };
        messages.push((dialect.message)(&title, &part));
    }
    messages
}

/// Keeps a group in one part where it fits in one. If not, it is taken line by line, and a line that is
/// still too long by halves.
fn split_to_fit(lines: &[Line], fits: impl Fn(&[Line]) -> bool) -> Vec<Vec<Line>> {
    // A stack, with the next group on top.
    let mut pending: Vec<Vec<Line>> = groups(lines).rev().map(<[Line]>::to_vec).collect();
    let mut parts = Vec::new();
    let mut current: Vec<Line> = Vec::new();
    while let Some(group) = pending.pop() {
        if fits(&[current.as_slice(), &group].concat()) {
            current.extend(group);
            continue;
        }
        let is_too_long = !fits(&group);
        // A message with no more than the dateline in it would be a waste.
        let is_nearly_empty = current.len() == 1;
        match group.as_slice() {
            [_, _, ..] if is_too_long || is_nearly_empty => {
                pending.extend(group.into_iter().rev().map(|line| vec![line]));
            }
            [line] if is_too_long && line.text.chars().count() > 1 => {
                pending.extend(line.halves().into_iter().rev().map(|half| vec![half]));
            }
            [line] if is_too_long && line.link.is_some() => {
                pending.push(vec![Line { link: None, ..line.clone() }]);
            }
            _ => {
                parts.push(current);
                current = group;
            }
        }
    }
    parts.push(current);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::ChannelKind;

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
            for dialect in
                [Slack, Telegram, Feishu, Dingtalk, Wecom].into_iter().filter_map(Dialect::for_channel)
            {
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
