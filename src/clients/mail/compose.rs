//! Puts a letter into the form in which it travels.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use lettre::{
    Address, Message,
    message::{
        Mailbox, MultiPart, SinglePart,
        header::{ContentTransferEncoding, ContentType, HeaderName, HeaderValue},
    },
};

use crate::{
    model::letter::{Letter, UNSUBSCRIBE_PLACEHOLDER},
    text,
};

/// Marks briefd's own mail, and carries the nonce where a provider replaces the Message-ID.
pub const OWN_HEADER: &str = "X-Briefd";

pub struct Unsubscribe {
    pub mailto: String,
    /// An HTTPS address for RFC 8058 one-click.
    pub web: Option<String>,
}

pub struct Addressing<'a> {
    pub from: &'a str,
    pub from_name: Option<&'a str>,
    pub to: &'a str,
    pub reply_to: Option<&'a str>,
    pub nonce: &'a str,
    /// None for a notice.
    pub unsubscribe: Option<Unsubscribe>,
}

pub fn message(letter: &Letter, addressing: &Addressing) -> Result<Vec<u8>> {
    let from = address(addressing.from)?;
    let mut builder = Message::builder()
        .message_id(Some(format!("<{}.briefd@{}>", addressing.nonce, from.domain())))
        .from(Mailbox::new(addressing.from_name.map(str::to_owned), from))
        .to(address(addressing.to)?.into())
        .raw_header(subject_header(text::one_line(&letter.subject)));
    if let Some(reply_to) = addressing.reply_to {
        builder = builder.reply_to(address(reply_to)?.into());
    }
    for (name, value) in extra_headers(addressing) {
        builder = builder.raw_header(HeaderValue::new(HeaderName::new_from_ascii_str(name), value));
    }
    let link = match &addressing.unsubscribe {
        Some(Unsubscribe { mailto, web }) => web.as_deref().unwrap_or(mailto),
        None => "",
    };
    let plain = part(ContentType::TEXT_PLAIN, &letter.text, link);
    let message = match &letter.html {
        Some(html) => {
            let html = part(ContentType::TEXT_HTML, html, &link.replace('&', "&amp;"));
            builder.multipart(MultiPart::alternative().singlepart(plain).singlepart(html))?
        }
        None => builder.singlepart(plain)?,
    };
    Ok(message.formatted())
}

pub fn address(text: &str) -> Result<Address> {
    text.parse().with_context(|| format!("{text} is not a mail address"))
}

/// lettre passes on what looks like an encoded word, and a reader's program would decode it. Such a subject is
/// encoded whole.
fn subject_header(subject: String) -> HeaderValue {
    /// At four bytes each, this many characters still fit a line.
    const CHARACTERS_IN_A_WORD: usize = 9;
    let name = HeaderName::new_from_ascii_str("Subject");
    if !subject.contains("=?") {
        return HeaderValue::new(name, subject);
    }
    let characters: Vec<char> = subject.chars().collect();
    let encoded = |part: &[char]| format!("=?utf-8?b?{}?=", BASE64_STANDARD.encode(String::from_iter(part)));
    let words: Vec<String> = characters.chunks(CHARACTERS_IN_A_WORD).map(encoded).collect();
    HeaderValue::dangerous_new_pre_encoded(name, subject, words.join("\r\n "))
}

/// The headers that mark the mail as briefd's and as automatic, and that say how to unsubscribe.
fn extra_headers(addressing: &Addressing) -> Vec<(&'static str, String)> {
    let mut headers = vec![
        (OWN_HEADER, addressing.nonce.to_owned()),
        ("Auto-Submitted", "auto-generated".into()),
        ("X-Auto-Response-Suppress", "OOF, AutoReply".into()),
    ];
    match &addressing.unsubscribe {
        Some(Unsubscribe { mailto, web: Some(web) }) => {
            headers.push(("List-Unsubscribe", format!("<{web}>, <{mailto}>")));
            headers.push(("List-Unsubscribe-Post", "List-Unsubscribe=One-Click".into()));
        }
        Some(Unsubscribe { mailto, web: None }) => headers.push(("List-Unsubscribe", format!("<{mailto}>"))),
        None => {}
    }
    headers
}

/// One body. Base64 keeps bare line ends and dots in the text away from the SMTP dialogue.
fn part(kind: ContentType, body: &str, unsubscribe_link: &str) -> SinglePart {
    SinglePart::builder()
        .header(kind)
        .header(ContentTransferEncoding::Base64)
        .body(body.replace(UNSUBSCRIBE_PLACEHOLDER, unsubscribe_link))
}
