//! Reads one mail as an item, or as one for each of its stories.

use anyhow::{Context, Result};
use chrono_tz::Tz;
use encoding_rs::Encoding;
use mail_parser::{Message, MessageParser, PartType};

use super::{
    forwarded::{self, FirstMail},
    html::{self, Layout, Line},
    plain_mail,
    stories::roundup::{self, Medium},
};
use crate::{
    model::item::Posting,
    text::{self, charset, dates, pattern},
};

/// Bounds how many mails, one attached to another, are opened.
const MOST_FORWARDINGS: usize = 3;

/// The links in its text are left out: in a newsletter they often sign its subscriber in, or out.
/// `zone` stands in for that of a forwarded mail's date.
pub fn read(raw: &[u8], link: String, zone: Tz) -> Result<Vec<Posting>> {
    // A mail names the charset of each part itself, unless an editor has saved it anew.
    let as_utf8 = charset::decode(raw, None);
    let names_utf8 = pattern!(r#"(?i-u)charset\s*=\s*"?utf-8"#).is_match(&as_utf8);
    let is_saved_anew =
        names_utf8 || !as_utf8.to_lowercase().contains("charset") || Encoding::for_bom(raw).is_some();
    let mail = MessageParser::default()
        .parse(if is_saved_anew { as_utf8.as_bytes() } else { raw })
        .filter(|mail| mail.subject().is_some())
        .context("it is not a mail with a subject")?;
    let mut mail = &mail;
    for _ in 0..MOST_FORWARDINGS {
        let is_forwarded = mail.subject().and_then(forwarded::first_subject).is_some();
        match mail.attachments().find_map(|part| part.message()).filter(|_| is_forwarded) {
            Some(attached) => mail = attached,
            None => break,
        }
    }
    stories(mail, link, zone)
}

fn stories(mail: &Message, link: String, zone: Tz) -> Result<Vec<Posting>> {
    let markup = match mail.html_part(0).map(|part| &part.body) {
        Some(PartType::Text(plain)) => plain_mail::as_html(plain).into(),
        _ => mail.body_html(0).unwrap_or_default(),
    };
    let html = html::parse(&markup)?;
    let layout = Layout::from_html(&html);
    let subject = mail.subject().unwrap_or_default();
    let first_subject = forwarded::first_subject(subject);
    let own_date = mail.date().map(mail_parser::DateTime::to_rfc3339);
    let own_sender =
        mail.from().and_then(|from| from.first()).and_then(|from| from.name().or(from.address()));
    let first = first_subject.and_then(|_| forwarded::first_mail(&layout.lines)).unwrap_or(FirstMail {
        sender: own_sender,
        date: own_date.as_deref(),
        first_line: 0,
    });
    let lines: Vec<&Line> = layout.lines[first.first_line..].iter().collect();
    let mut text = html::joined(&lines, None).text;
    if first.first_line > 0 {
        text = text::paragraphs(&pattern!(r"(?m)^(?:> ?)+").replace_all(&text, ""));
    }
    let whole = Posting {
        link,
        title: text::one_line(first_subject.unwrap_or(subject)),
        text,
        published: first.date.and_then(|date| dates::parse(date, zone)).map(|stamp| stamp.published(zone)),
        publisher: first.sender.map(text::one_line),
        ..Posting::default()
    };
    Ok(roundup::stories(whole, &layout, first.first_line, "newsletter", Medium::Mail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_that_cannot_be_true_is_no_date() {
        let date = |day: &str| {
            read(
                format!("Subject: A\nDate: {day} 10:00:00 +0800\n\nText.").as_bytes(),
                String::new(),
                Tz::UTC,
            )
            .unwrap()[0]
                .published
        };
        assert_eq!(date("12 Jun 2026").unwrap().to_string(), "2026-06-12T02:00:00+00:00");
        assert_eq!(["12 Jun 6965", "1 Jan 1970", "31 Feb 2026"].map(date), [None; 3]);
    }
}
