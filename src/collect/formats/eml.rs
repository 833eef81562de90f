//! Reads one mail as an item.

use anyhow::{Context, Result};
use chrono_tz::Tz;
use encoding_rs::Encoding;
use mail_parser::MessageParser;

use super::html;
use crate::{
    model::item::Posting,
    text::{self, charset, dates, pattern},
};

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
    let body = html::flattened(&mail.body_html(0).unwrap_or_default(), None)?.text;
    Ok(Posting {
        link,
        title: text::one_line(mail.subject().unwrap_or_default()),
        text: body,
        published: mail
            .date()
            .and_then(|date| dates::parse(&date.to_rfc3339(), Tz::UTC))
            .map(|stamp| stamp.published(Tz::UTC)),
        publisher: sender.and_then(|sender| sender.name().or(sender.address())).map(text::one_line),
        ..Posting::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_that_cannot_be_true_is_no_date() {
        let date = |day: &str| {
            read(format!("Subject: A\nDate: {day} 10:00:00 +0800\n\nText.").as_bytes(), String::new())
                .unwrap()
                .published
        };
        assert_eq!(date("12 Jun 2026").unwrap().to_string(), "2026-06-12T02:00:00+00:00");
        assert_eq!(["12 Jun 6965", "1 Jan 1970", "31 Feb 2026"].map(date), [None; 3]);
    }
}
