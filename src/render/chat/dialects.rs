//! What a message looks like to each service, and how large it may be.

use serde_json::{Value, json};

use super::{Line, escape};
use crate::config::ChannelKind;

const SLACK_SECTION: usize = 3000;
const SLACK_BLOCKS: usize = 50;
/// Slack does not document it, but refuses blocks of about 13,000 characters in all.
const SLACK_BYTES: usize = 12_000;
const TELEGRAM_UNITS: usize = 4096;
const WECOM_BYTES: usize = 4096;
/// The 20 KB of Feishu and DingTalk, less room for a signature.
const BODY_BYTES: usize = 19_800;

pub struct Dialect {
    /// Takes the title and the lines.
    pub message: fn(&str, &[Line]) -> Value,
    pub fits: fn(&Value) -> bool,
}

impl Dialect {
    /// None for a plain webhook, which takes data.
    pub fn of(kind: ChannelKind) -> Option<Self> {
        let body_fits = |message: &Value| message.to_string().len() <= BODY_BYTES;
        Some(match kind {
            ChannelKind::Slack => Self { message: slack, fits: slack_fits },
            ChannelKind::Telegram => {
                Self { message: telegram, fits: |message| units(text_of(&message["text"])) <= TELEGRAM_UNITS }
            }
            ChannelKind::Feishu => Self { message: feishu, fits: body_fits },
            ChannelKind::Dingtalk => Self { message: dingtalk, fits: body_fits },
            ChannelKind::Wecom => Self {
                message: wecom,
                fits: |message| text_of(&message["markdown"]["content"]).len() <= WECOM_BYTES,
            },
            ChannelKind::Webhook => return None,
        })
    }
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

fn under_title(title: &str, lines: &[Line]) -> Vec<Line> {
    [&[Line { is_heading: true, ..Line::plain(title) }], lines].concat()
}

pub fn joined(lines: &[Line], between: &str, written: impl Fn(&Line) -> String) -> String {
    let group = |group: &[Line]| group.iter().map(&written).collect::<Vec<_>>().join(between);
    lines.chunk_by(|_, next| !next.opens_group).map(group).collect::<Vec<_>>().join("\n\n")
}

/// Prose goes as `plain_text`, since Slack's markup has no escape for `*` and `_`.
fn slack(title: &str, lines: &[Line]) -> Value {
    let mut sections: Vec<(bool, String)> = Vec::new();
    for line in under_title(title, lines) {
        let is_marked = line.is_heading || line.link.is_some();
        let mut text = escape::angled(&line.text);
        if is_marked {
            text = escape::widened(&text, &['*', '`']);
        }
        if let Some(link) = &line.link {
            text = format!("<{}|{text}>", escape::entities(&escape::address(link)));
        }
        if line.is_heading {
            text = format!("*{text}*");
        }
        let has_room =
            |last: &&mut (bool, String)| last.0 == is_marked && units(&last.1) + units(&text) < SLACK_SECTION;
        match sections.last_mut().filter(|_| !line.opens_group).filter(has_room) {
            Some((_, last)) => *last += &format!("\n{text}"),
            None => sections.push((is_marked, text)),
        }
    }
    let block = |(is_marked, text)| match is_marked {
        true => json!({"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": true}}),
        false => json!({"type": "section", "text": {"type": "plain_text", "text": text, "emoji": false}}),
    };
    let blocks: Vec<Value> = sections.into_iter().map(block).collect();
    json!({"text": escape::angled(title), "blocks": blocks, "unfurl_links": false, "unfurl_media": false})
}

fn slack_fits(message: &Value) -> bool {
    let blocks = message["blocks"].as_array().map_or(&[][..], Vec::as_slice);
    blocks.len() <= SLACK_BLOCKS
        && blocks.iter().all(|block| units(text_of(&block["text"]["text"])) <= SLACK_SECTION)
        && message.to_string().len() <= SLACK_BYTES
}

fn telegram(title: &str, lines: &[Line]) -> Value {
    let text = joined(&under_title(title, lines), "\n", |line| {
        let mut text = escape::angled(&line.text);
        if let Some(link) = &line.link {
            text = format!("<a href=\"{}\">{text}</a>", escape::entities(&escape::address(link)));
        }
        if line.is_heading { format!("<b>{text}</b>") } else { text }
    });
    json!({"text": text, "parse_mode": "HTML", "link_preview_options": {"is_disabled": true}})
}

fn feishu(title: &str, lines: &[Line]) -> Value {
    let mut content = Vec::new();
    for line in lines {
        content
            .extend((line.opens_group && !content.is_empty()).then(|| json!([{"tag": "text", "text": " "}])));
        let text = escape::without_calls(&line.text);
        content.push(match &line.link {
            Some(link) => json!([{"tag": "a", "text": text, "href": escape::address(link)}]),
            None => json!([{"tag": "text", "text": text}]),
        });
    }
    // A client shows this locale's text whatever its own language is, when there is no other.
    json!({"msg_type": "post", "content": {"post": {"zh_cn": {"title": escape::without_calls(title), "content": content}}}})
}

fn markdown(line: &Line) -> String {
    let (mark, text) = (if line.is_heading { "### " } else { "" }, escape::markdown(&line.text));
    line.link
        .as_ref()
        .map_or(format!("{mark}{text}"), |link| format!("{mark}[{text}]({})", escape::address(link)))
}

fn dingtalk(title: &str, lines: &[Line]) -> Value {
    let text = joined(&under_title(title, lines), "\n\n", markdown);
    json!({"msgtype": "markdown", "markdown": {"title": escape::markdown(title), "text": text}})
}

fn wecom(title: &str, lines: &[Line]) -> Value {
    json!({"msgtype": "markdown", "markdown": {"content": joined(&under_title(title, lines), "\n", markdown)}})
}
