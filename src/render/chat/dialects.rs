//! What a message looks like to each service, and how large it may be.

use serde_json::{Value, json};

use super::{
    escape,
    line::{Line, joined},
};
use crate::config::ChannelKind;

/// Slack's limits on the text of one block, in UTF-16 units, and on the blocks of one message.
const SLACK_SECTION: usize = 3000;
const SLACK_BLOCKS: usize = 50;
/// Slack does not document it, but refuses blocks of about 13,000 characters in all.
const SLACK_BYTES: usize = 12_000;
/// Telegram's limit on a message's text, in UTF-16 units.
const TELEGRAM_UNITS: usize = 4096;
/// WeCom's limit on a message's Markdown.
const WECOM_BYTES: usize = 4096;
/// The 20 KB of Feishu and DingTalk, less room for a signature.
const BODY_BYTES: usize = 19_800;

pub struct Dialect {
    /// Makes a message of a title and lines.
    pub message: fn(&str, &[Line]) -> Value,
    /// Whether the service takes a message of this size.
    pub fits: fn(&Value) -> bool,
}

impl Dialect {
    /// None for a plain webhook, which takes data.
    pub fn for_channel(kind: ChannelKind) -> Option<Self> {
        match kind {
            ChannelKind::Slack => Some(Self { message: slack, fits: slack_fits }),
            ChannelKind::Telegram => Some(Self { message: telegram, fits: telegram_fits }),
            ChannelKind::Feishu => Some(Self { message: feishu, fits: body_fits }),
            ChannelKind::Dingtalk => Some(Self { message: dingtalk, fits: body_fits }),
            ChannelKind::Wecom => Some(Self { message: wecom, fits: wecom_fits }),
            ChannelKind::Webhook => None,
        }
    }
}

/// The text of one block of a Slack message.
struct SlackSection {
    text: String,
    has_markup: bool,
}

fn slack(title: &str, lines: &[Line]) -> Value {
    let mut sections: Vec<SlackSection> = Vec::new();
    for line in under_title(title, lines) {
        let next = SlackSection::from_line(&line);
        match sections.last_mut() {
            Some(last) if !line.opens_group && last.can_take(&next) => {
                last.text.push('\n');
                last.text += &next.text;
            }
            _ => sections.push(next),
        }
    }
    let blocks: Vec<Value> = sections.iter().map(SlackSection::block).collect();
    json!({"text": escape::angled(title), "blocks": blocks, "unfurl_links": false, "unfurl_media": false})
}

impl SlackSection {
    /// Only a heading or a link has markup. Prose goes without, since Slack has no escape for `*` and `_`.
    fn from_line(line: &Line) -> Self {
        let has_markup = line.is_heading || line.link.is_some();
        let mut text = escape::angled(&line.text);
        if has_markup {
            text = escape::widened(&text, &['*', '`']);
        }
        if let Some(link) = &line.link {
            text = format!("<{}|{text}>", escape::entities(&escape::address(link)));
        }
        if line.is_heading {
            text = format!("*{text}*");
        }
        Self { text, has_markup }
    }

    fn can_take(&self, next: &Self) -> bool {
        self.has_markup == next.has_markup
            && utf16_units(&self.text) + utf16_units(&next.text) < SLACK_SECTION
    }

    fn block(&self) -> Value {
        let text = if self.has_markup {
            json!({"type": "mrkdwn", "text": self.text, "verbatim": true})
        } else {
            json!({"type": "plain_text", "text": self.text, "emoji": false})
        };
        json!({"type": "section", "text": text})
    }
}

fn slack_fits(message: &Value) -> bool {
    let blocks = message["blocks"].as_array().map_or(&[][..], Vec::as_slice);
    blocks.len() <= SLACK_BLOCKS
        && blocks.iter().all(|block| utf16_units(text_of(&block["text"]["text"])) <= SLACK_SECTION)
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

fn telegram_fits(message: &Value) -> bool {
    utf16_units(text_of(&message["text"])) <= TELEGRAM_UNITS
}

fn feishu(title: &str, lines: &[Line]) -> Value {
    let mut content = Vec::new();
    for line in lines {
        if line.opens_group && !content.is_empty() {
            content.push(json!([{"tag": "text", "text": " "}]));
        }
        let text = escape::without_mentions(&line.text);
        content.push(match &line.link {
            Some(link) => json!([{"tag": "a", "text": text, "href": escape::address(link)}]),
            None => json!([{"tag": "text", "text": text}]),
        });
    }
    let post = json!({"title": escape::without_mentions(title), "content": content});
    // A client shows this locale's text whatever its own language is, when there is no other.
    json!({"msg_type": "post", "content": {"post": {"zh_cn": post}}})
}

fn dingtalk(title: &str, lines: &[Line]) -> Value {
    let text = joined(&under_title(title, lines), "\n\n", markdown);
    json!({"msgtype": "markdown", "markdown": {"title": escape::markdown(title), "text": text}})
}

fn body_fits(message: &Value) -> bool {
    message.to_string().len() <= BODY_BYTES
}

fn wecom(title: &str, lines: &[Line]) -> Value {
    let content = joined(&under_title(title, lines), "\n", markdown);
    json!({"msgtype": "markdown", "markdown": {"content": content}})
}

fn wecom_fits(message: &Value) -> bool {
    text_of(&message["markdown"]["content"]).len() <= WECOM_BYTES
}

fn markdown(line: &Line) -> String {
    let heading = if line.is_heading { "### " } else { "" };
    let text = escape::markdown(&line.text);
    match &line.link {
        Some(link) => format!("{heading}[{text}]({})", escape::address(link)),
        None => format!("{heading}{text}"),
    }
}

/// The lines, with the title as a heading above them.
fn under_title(title: &str, lines: &[Line]) -> Vec<Line> {
    [&[Line { is_heading: true, ..Line::plain(title) }], lines].concat()
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn utf16_units(text: &str) -> usize {
    text.encode_utf16().count()
}
