//! What a mail that came in says, and who can be shown to have sent it.

use mail_parser::{DateTime, Message, MessageParser};

use super::{
    authentication::{self, Unproven},
    bounce::{self, Bounce},
    compose::OWN_HEADER,
    own_text,
};
use crate::text::{self, word_list};

/// Any of these marks an automatic reply, whatever its value.
const AUTOMATIC_HEADERS: [&str; 5] = [
    "X-Autoreply",
    "X-Autorespond",
    "X-QQ-AUTO-REPLY",
    "X-MS-Exchange-Inbox-Rules-Loop",
    "X-MS-Exchange-Generated-Message-Source",
];

pub struct Incoming<'a>(Message<'a>);

impl<'a> Incoming<'a> {
    /// Headers alone will do for all but the body's parts.
    pub fn parse(raw: &'a [u8]) -> Option<Self> {
        MessageParser::default().parse(raw).map(Self)
    }

    /// The values of a header, from the top.
    fn headers(&self, name: &str) -> Vec<String> {
        let named = self.0.headers_raw().filter(|(other, _)| other.eq_ignore_ascii_case(name));
        named.map(|(_, value)| text::one_line(value)).collect()
    }

    pub fn subject(&self) -> &str {
        self.0.subject().unwrap_or_default()
    }

    /// None unless there is exactly one sender, as checks and readers might each take another.
    pub fn sender(&self) -> Option<String> {
        let mut senders = self.0.from()?.iter();
        let first = senders.next()?;
        if senders.next().is_some() || self.headers("From").len() != 1 {
            return None;
        }
        Some(first.address()?.to_lowercase())
    }

    pub fn is_addressed_to(&self, address: &str) -> bool {
        self.0.to().is_some_and(|to| {
            to.iter().any(|one| one.address().is_some_and(|one| one.eq_ignore_ascii_case(address)))
        })
    }

    /// The same for the copies of one mail in two folders.
    pub fn identity(&self) -> String {
        format!("{} {} {}", date_in_identity(self.0.date()), self.subject(), self.first_line())
    }

    pub fn is_own(&self) -> bool {
        !self.headers(OWN_HEADER).is_empty()
    }

    pub fn is_bounce(&self) -> bool {
        let bounce_sender = word_list!("incoming.words.toml", "bounce_sender");
        self.headers("Content-Type").iter().any(|kind| kind.to_lowercase().contains("multipart/report"))
            || self.sender().is_some_and(|sender| bounce_sender.is_match(&sender))
    }

    /// Whether a program sent it, and no person.
    pub fn is_automatic(&self) -> bool {
        let precedence = word_list!("incoming.words.toml", "automatic_precedence");
        self.is_bounce()
            || self.headers("Auto-Submitted").iter().any(|value| !value.eq_ignore_ascii_case("no"))
            || self.headers("Precedence").iter().any(|value| precedence.is_match(value))
            || self.headers("Return-Path").iter().any(|path| path == "<>")
            // A person's mail may suppress some answers, but only a program's suppresses all.
            || self.headers("X-Auto-Response-Suppress").iter().any(|value| value.eq_ignore_ascii_case("all"))
            || AUTOMATIC_HEADERS.iter().any(|name| !self.headers(name).is_empty())
            || word_list!("incoming.words.toml", "automatic_subject").is_match(self.subject())
    }

    pub fn is_forward(&self) -> bool {
        word_list!("incoming.words.toml", "forward_subject").is_match(self.subject())
    }

    /// The lines that the sender wrote, up to where quoted text or a signature starts.
    pub fn own_lines(&self) -> Vec<String> {
        own_text::lines(&self.0)
    }

    fn first_line(&self) -> String {
        self.own_lines().into_iter().next().unwrap_or_default()
    }

    /// Fails unless a `trusted` provider vouches for the sender.
    pub fn prove(&self, sender: &str, trusted: &[String]) -> Result<(), Unproven> {
        let headers = self.0.headers_raw().map(|(name, value)| (name.to_lowercase(), text::one_line(value)));
        authentication::prove(&headers.collect::<Vec<_>>(), sender, trusted)
    }

    /// The mail of ours that this one says has failed.
    pub fn bounce(&self) -> Option<Bounce> {
        let words = format!("{}\n{}", self.subject(), self.0.body_text(0).unwrap_or_default());
        let mut whole = String::from_utf8_lossy(self.0.raw_message()).into_owned();
        for part in &self.0.parts {
            whole += "\n";
            whole += &String::from_utf8_lossy(part.contents());
        }
        bounce::read(&words, &whole)
    }
}

/// The store knows handled mails by identities that hold this text. Were it to change, they would be
/// acted on again.
fn date_in_identity(date: Option<&DateTime>) -> String {
    let Some(date) = date else { return "None".to_owned() };
    let DateTime { year, month, day, hour, minute, second, tz_before_gmt, tz_hour, tz_minute } = date;
    format!(
        "Some(DateTime {{ year: {year}, month: {month}, day: {day}, hour: {hour}, minute: {minute}, \
         second: {second}, tz_before_gmt: {tz_before_gmt}, tz_hour: {tz_hour}, tz_minute: {tz_minute} }})"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_identity_has_the_form_that_stores_hold() {
        let identity = |raw: &str| Incoming::parse(raw.as_bytes()).unwrap().identity();
        assert_eq!(
            identity("Date: Mon, 15 Jun 2026 09:05:07 -0330\r\nSubject: Re: Draft\r\n\r\napprove"),
            "Some(DateTime { year: 2026, month: 6, day: 15, hour: 9, minute: 5, second: 7, \
             tz_before_gmt: true, tz_hour: 3, tz_minute: 30 }) Re: Draft approve"
        );
        assert_eq!(identity("Subject: Re: Draft\r\n\r\napprove"), "None Re: Draft approve");
    }
}
