//! What a mail that came in says, and who can be shown to have sent it.

use mail_parser::{Message, MessageParser};

use super::compose::OWN_HEADER;
use crate::text::{self, pattern};

pub struct Incoming<'a>(Message<'a>);

fn site(domain: &str) -> String {
    let domain = domain.to_lowercase();
    psl::domain_str(&domain).unwrap_or(&domain).to_owned()
}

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
        let only = senders.next().filter(|_| senders.next().is_none() && self.headers("From").len() == 1)?;
        Some(only.address()?.to_lowercase())
    }

    pub fn is_addressed_to(&self, address: &str) -> bool {
        self.0.to().is_some_and(|to| {
            to.iter().any(|one| one.address().is_some_and(|one| one.eq_ignore_ascii_case(address)))
        })
    }

    /// The same for the copies of one mail in two folders.
    pub fn identity(&self) -> String {
        format!("{:?} {} {}", self.0.date(), self.subject(), self.first_line())
    }

    pub fn is_own(&self) -> bool {
        !self.headers(OWN_HEADER).is_empty()
    }

    pub fn is_bounce(&self) -> bool {
        self.headers("Content-Type").iter().any(|kind| kind.to_lowercase().contains("multipart/report"))
            || self.sender().is_some_and(|sender| {
                sender.starts_with("mailer-daemon@") || sender.starts_with("postmaster@")
            })
    }

    pub fn is_automatic(&self) -> bool {
        let has = |name| !self.headers(name).is_empty();
        self.is_bounce()
            || self.headers("Auto-Submitted").iter().any(|value| !value.eq_ignore_ascii_case("no"))
            || self
                .headers("Precedence")
                .iter()
                .any(|value| pattern!(r"(?i)bulk|junk|list|auto").is_match(value))
            || self.headers("Return-Path").iter().any(|path| path == "<>")
            || has("X-Autoreply")
            || has("X-Autorespond")
            || has("X-QQ-AUTO-REPLY")
            || pattern!(r"(?i)^\W*(automatic reply|auto.?reply|auto:|out of (the )?office|自动回复|自動回覆)")
                .is_match(self.subject())
    }

    pub fn is_forward(&self) -> bool {
        pattern!(r"(?i)^\s*(fwd?|转发|轉寄)\s*[:：]").is_match(self.subject())
    }

    /// The lines that the sender wrote, up to where quoted text or a signature starts.
    pub fn own_lines(&self) -> Vec<String> {
        let body = match self
            .0
            .text_part(0)
            .filter(|part| part.is_text_html())
            .and_then(|part| part.text_contents())
        {
            Some(html) => {
                let own = pattern!(r#"(?i)<blockquote|<hr|class="?[\w ]*quote"#)
                    .split(html)
                    .next()
                    .unwrap_or_default();
                mail_parser::decoders::html::html_to_text(
                    &pattern!(r"(?i)</?(div|p)(\s[^>]*)?>").replace_all(own, "<br>"),
                )
            }
            None => self.0.body_text(0).unwrap_or_default().into_owned(),
        };
        let quoting =
            pattern!(r"(?i)^(>|--|__|on .{5,200}(wrote:)?$|在.{4,120}写道|from:|发件人|sent from|发自)");
        body.lines()
            .map(text::one_line)
            .filter(|line| !line.is_empty())
            .take_while(|line| !quoting.is_match(line))
            .take(20)
            .collect()
    }

    pub fn first_line(&self) -> String {
        self.own_lines().into_iter().next().unwrap_or_default()
    }

    /// Only the topmost result can be the receiving provider's own; anyone may have written the others.
    pub fn is_proven(&self, sender: &str, trusted: &[String]) -> bool {
        let Some(results) = self.headers("Authentication-Results").into_iter().next() else { return false };
        let results = pattern!(r#""(?:[^"\\]|\\.)*"|\([^()]*(?:\([^()]*\)[^()]*)*\)"#)
            .replace_all(&results, " ")
            .to_lowercase();
        let signer = results.split([';', ' ']).find(|word| !word.is_empty()).unwrap_or_default();
        // Microsoft alone leaves its name out.
        let signer = if signer.contains('=') { "microsoft.com" } else { signer };
        let domain = sender.rsplit('@').next().unwrap_or_default();
        let passes = |result: &str| {
            let words: Vec<&str> = result.split_whitespace().collect();
            let about = |key: &str| words.iter().find_map(|word| word.strip_prefix(key)?.rsplit('@').next());
            match words.first().copied() {
                Some("dmarc=pass") => about("header.from=").is_some_and(|checked| checked == domain),
                Some("dkim=pass") => about("header.d=")
                    .or(about("header.i="))
                    .is_some_and(|signed| site(signed) == site(domain)),
                _ => false,
            }
        };
        trusted.iter().any(|name| site(name) == site(signer))
            && !results.contains("dmarc=fail")
            && results.split(';').any(passes)
    }

    /// Of a bounce: the nonce of the mail that came back, and what was said about it.
    pub fn bounced(&self) -> Option<(String, String)> {
        let raw = String::from_utf8_lossy(self.0.raw_message());
        let whole = format!("{raw}\n{}", self.0.body_text(0).unwrap_or_default());
        let nonce = pattern!(r"(?i)X-Briefd: ([0-9a-f]{24})|<([0-9a-f]{24})\.briefd@")
            .captures(&whole)?
            .iter()
            .skip(1)
            .flatten()
            .next()?
            .as_str()
            .to_owned();
        if pattern!(r"(?im)^Action: (delayed|delivered|relayed|expanded)").is_match(&whole) {
            return None;
        }
        let fields = pattern!(r"(?im)^(?:Status|Diagnostic-Code): (.+)")
            .captures_iter(&whole)
            .map(|field| field[1].to_owned());
        let said = Some(fields.collect::<Vec<_>>().join(" ")).filter(|said| !said.is_empty());
        Some((
            nonce,
            text::shortened(
                &text::one_line(
                    &said.unwrap_or_else(|| self.0.body_text(0).unwrap_or_default().into_owned()),
                ),
                300,
            ),
        ))
    }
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
            "mx.host.org; spf=none (x; dkim=pass header.d=a.org ) smtp.mailfrom=\"; dkim=pass header.d=a.org \"@evil.org",
        ] {
            assert!(!proven(&[forged]), "{forged}");
        }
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
