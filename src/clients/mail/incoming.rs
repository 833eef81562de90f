//! What a mail that came in says, and who can be shown to have sent it.

use mail_parser::{DateTime, Message, MessageParser};

use super::{authentication, compose::OWN_HEADER};
use crate::text::{self, pattern, word_list};

/// Bounds how much of a reply is read.
const MOST_OWN_LINES: usize = 20;
/// How much of a bounce's explanation is kept, in characters.
const LONGEST_BOUNCE_REASON: usize = 300;
/// Any of these marks an automatic reply, whatever its value.
const AUTOMATIC_HEADERS: [&str; 3] = ["X-Autoreply", "X-Autorespond", "X-QQ-AUTO-REPLY"];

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
            || AUTOMATIC_HEADERS.iter().any(|name| !self.headers(name).is_empty())
            || word_list!("incoming.words.toml", "automatic_subject").is_match(self.subject())
    }

    pub fn is_forward(&self) -> bool {
        word_list!("incoming.words.toml", "forward_subject").is_match(self.subject())
    }

    /// The lines that the sender wrote, up to where quoted text or a signature starts.
    pub fn own_lines(&self) -> Vec<String> {
        let html_part = self.0.text_part(0).filter(|part| part.is_text_html());
        let body = match html_part.and_then(|part| part.text_contents()) {
            Some(html) => text_before_quote(html),
            None => self.body_text(),
        };
        let end_of_own_text = word_list!("incoming.words.toml", "end_of_own_text");
        body.lines()
            .map(text::one_line)
            .filter(|line| !line.is_empty())
            .take_while(|line| !end_of_own_text.is_match(line))
            .take(MOST_OWN_LINES)
            .collect()
    }

    fn body_text(&self) -> String {
        self.0.body_text(0).unwrap_or_default().into_owned()
    }

    pub fn first_line(&self) -> String {
        self.own_lines().into_iter().next().unwrap_or_default()
    }

    /// Whether a trusted provider vouches for the sender. Only the topmost result can be the receiving
    /// provider's own; anyone may have written the others.
    pub fn is_proven(&self, sender: &str, trusted: &[String]) -> bool {
        let results = self.headers("Authentication-Results");
        results.first().is_some_and(|topmost| authentication::proves(topmost, sender, trusted))
    }

    /// Of a bounce: the nonce of the mail that came back, and what was said about it.
    pub fn bounced(&self) -> Option<(String, String)> {
        let body = self.body_text();
        let whole = format!("{}\n{body}", String::from_utf8_lossy(self.0.raw_message()));
        let own_header_or_id = pattern!(r"(?i)X-Briefd: ([0-9a-f]{24})|<([0-9a-f]{24})\.briefd@");
        let found = own_header_or_id.captures(&whole)?;
        let nonce = found.get(1).or(found.get(2))?.as_str().to_owned();

        let reports_no_failure = pattern!(r"(?im)^Action: (delayed|delivered|relayed|expanded)");
        if reports_no_failure.is_match(&whole) {
            return None;
        }
        let status_field = pattern!(r"(?im)^(?:Status|Diagnostic-Code): (.+)");
        let fields: Vec<String> =
            status_field.captures_iter(&whole).map(|field| field[1].to_owned()).collect();
        let said = if fields.is_empty() { body } else { fields.join(" ") };
        Some((nonce, text::shortened(&text::one_line(&said), LONGEST_BOUNCE_REASON)))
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

/// The text of an HTML body, up to its first quotation or rule, with each block on a line of its own.
fn text_before_quote(html: &str) -> String {
    let start_of_quote = pattern!(r#"(?i)<blockquote|<hr|class="?[\w ]*quote"#);
    let block_tag = pattern!(r"(?i)</?(div|p)(\s[^>]*)?>");
    let own = start_of_quote.split(html).next().unwrap_or_default();
    mail_parser::decoders::html::html_to_text(&block_tag.replace_all(own, "<br>"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_providers_own_topmost_pass_for_the_senders_domain_is_proof() {
        let proven = |results: &[&str]| {
            let raw: String =
                results.iter().map(|result| format!("Authentication-Results: {result}\r\n")).collect();
            Incoming::parse(format!("{raw}From: me@a.org\r\n\r\nx").as_bytes())
                .unwrap()
                .is_proven("me@a.org", &["imap.host.org".into()])
        };
        let pass = "mx.host.org; dmarc=pass (p=NONE) header.from=a.org";
        assert!(proven(&[pass]) && proven(&["mx.host.org;\r\n dkim=pass header.i=@mail.a.org"]));
        assert!(!proven(&[]) && !proven(&["mx.host.org; dmarc=fail header.from=a.org", pass]));
        for forged in [
            "mx.evil.org; dmarc=pass header.from=a.org",
            "mx.host.org; dkim=pass header.d=evil.org",
            "mx.host.org; spf=none (x; dkim=pass header.d=a.org ) \
             smtp.mailfrom=\"; dkim=pass header.d=a.org \"@evil.org",
        ] {
            assert!(!proven(&[forged]), "{forged}");
        }
    }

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

    #[test]
    fn quoted_text_is_not_the_senders_own() {
        let first = |kind: &str, body: &str| {
            Incoming::parse(format!("Content-Type: text/{kind}\r\n\r\n{body}").as_bytes())
                .unwrap()
                .first_line()
        };
        assert_eq!(first("plain", "\r\n> approve\r\napprove"), "");
        assert_eq!(first("html", "<blockquote>approve</blockquote>"), "");
        assert_eq!(first("html", "<div>approve</div><div>Sent from my phone</div>"), "approve");
    }
}
