//! Reads one mail as an item.

use anyhow::{Context, Result};
use chrono::DateTime;
use encoding_rs::Encoding;
use mail_parser::MessageParser;

use super::html;
use crate::domain::{charset, item::Posting, pattern, text, time::Published};

/// Its links are left out: in a newsletter they often sign its subscriber in, or out.
pub fn read(raw: &[u8], link: String) -> Result<Posting> {
    // A mail names the charset of each part itself, unless an editor has saved it anew.
    let as_utf8 = charset::decode(raw, None);
    let names_utf8 = pattern!(r#"(?i-u)charset\s*=\s*"?utf-8"#).is_match(&as_utf8);
    let is_saved_anew =
        names_utf8 || !as_utf8.to_lowercase().contains("charset") || Encoding::for_bom(raw).is_some();
    let mail = MessageParser::default()
        .parse(if is_saved_anew { as_utf8.as_bytes() } else { raw })
        .filter(|mail| mail.subject().is_some())
        .context("it is not a mail with a subject")?;
    let sender = mail.from().and_then(|from| from.first());
    let (body, _) = html::flattened(&mail.body_html(0).unwrap_or_default(), None)?;
    Ok(Posting {
        link,
        title: text::one_line(mail.subject().unwrap_or_default()),
        text: body,
        published: mail
            .date()
            .and_then(|date| DateTime::from_timestamp(date.to_timestamp(), 0))
            .map(Published::At),
        publisher: sender.and_then(|sender| sender.name().or(sender.address())).map(text::one_line),
        ..Posting::default()
    })
}
