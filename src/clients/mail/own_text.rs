//! Finds what the sender of a reply wrote: not a banner above it, nor the signature or the quotation below.

use mail_parser::{Message, decoders::html::html_to_text};

use crate::text::{self, pattern, word_list};

/// Bounds how much of a reply is read.
const MOST_LINES: usize = 40;
/// Mail programs wrap plain text near 72 columns, so a line of this [`text::weight`] goes on in the next.
const WRAPPED_LINE: usize = 55;

/// The sender's lines as they typed them.
///
/// The HTML part keeps those, where the plain one may wrap them or run them together. It counts only if the plain
/// part begins with the same words, as a quotation is harder to recognise in HTML.
pub fn lines(mail: &Message) -> Vec<String> {
    let html_part = mail.html_part(0).filter(|part| part.is_text_html());
    let from_html =
        html_part.and_then(|part| part.text_contents()).map(|html| own(&text_before_quote(html), false));
    let plain_part = mail.text_part(0).filter(|part| !part.is_text_html());
    let Some(plain) = plain_part.and_then(|part| part.text_contents()) else {
        return from_html.unwrap_or_default();
    };
    // QQ Mail leaves entities in the plain part.
    let from_plain = own(&plain.replace("&nbsp;", " "), true);
    let agrees = |html: &Vec<String>| {
        let opening = html.first().map(|line| text::letters(line)).unwrap_or_default();
        !opening.is_empty() && text::letters(&from_plain.concat()).starts_with(&opening)
    };
    from_html.filter(agrees).unwrap_or(from_plain)
}

fn own(body: &str, may_be_wrapped: bool) -> Vec<String> {
    let end = word_list!("own_text.words.toml", "end_of_own_text");
    let lines = body.lines().map(text::one_line).take_while(|line| !end.is_match(line));
    let lines: Vec<String> = lines.filter_map(without_picture_names).collect();
    let mut own: Vec<String> = Vec::new();
    let mut goes_on = false;
    for line in after_banners(&lines) {
        match own.last_mut() {
            _ if line.is_empty() => {}
            Some(last) if goes_on => {
                let is_chinese = !last.ends_with(|c: char| c.is_ascii()) && line.starts_with(text::is_cjk);
                *last += if is_chinese { "" } else { " " };
                *last += line;
            }
            _ => own.push(line.clone()),
        }
        goes_on = may_be_wrapped && text::weight(line) >= WRAPPED_LINE;
    }
    own.truncate(MOST_LINES);
    own
}

/// Outlook puts `[cid:…]` where the HTML has a picture.
fn without_picture_names(line: String) -> Option<String> {
    (!line.starts_with("[cid:")).then_some(line)
}

/// Skips the warnings and labels that a company's mail system puts first, and that the sender cannot remove.
fn after_banners(mut lines: &[String]) -> &[String] {
    let banner = word_list!("own_text.words.toml", "banner");
    let mut is_inside_banner = false;
    while let Some((line, rest)) = lines.split_first() {
        if !(line.is_empty() || is_inside_banner || banner.is_match(line)) {
            break;
        }
        is_inside_banner =
            text::weight(line) >= WRAPPED_LINE && !line.ends_with(['.', '!', '。', '！', ']', '>']);
        lines = rest;
    }
    lines
}

/// The text of an HTML body, up to its first quotation or rule, with each block on a line of its own.
fn text_before_quote(html: &str) -> String {
    let start_of_quote =
        pattern!(r#"(?i)<blockquote|<hr|<\w+[^<>]*(?:class|id)="?[\w -]*(?:quote|signature)"#);
    let block_tag = pattern!(r"(?i)</?(div|p|tr|li)(\s[^>]*)?>");
    let own = start_of_quote.split(html).next().unwrap_or_default();
    html_to_text(&block_tag.replace_all(own, "<br>"))
}

#[cfg(test)]
mod tests {
    use mail_parser::MessageParser;

    fn read(plain: &str, html: &str) -> Vec<String> {
        let part = |kind: &str, body: &str| match body {
            "" => String::new(),
            _ => format!("--b\nContent-Type: text/{kind}; charset=utf-8\n\n{body}\n"),
        };
        let raw = format!(
            "Content-Type: multipart/alternative; boundary=b\n\n{}{}--b--\n",
            part("plain", plain),
            part("html", html)
        );
        super::lines(&MessageParser::default().parse(&raw).unwrap())
    }

    #[test]
    fn quoted_text_is_not_the_senders_own() {
        assert_eq!(read("\n> approve\napprove", ""), [""; 0]);
        assert_eq!(read("", "<blockquote>approve</blockquote>"), [""; 0]);
        assert_eq!(read("> approve", "<div style='border-left: 1px'><a>approve</a></div>"), [""; 0]);
        assert_eq!(read("", "<div>approve</div><div>Sent from my phone</div>"), ["approve"]);
        assert_eq!(read("approve\nOn Mon, 15 Jun 2026 at 9:00 AM <b@a.example>\nwrote:", ""), ["approve"]);
    }

    #[test]
    fn a_banner_is_skipped_and_the_owners_own_words_are_not() {
        let wrapped = "CAUTION: This email originated from outside of the organization. Do not\n\
                       click links unless you recognize the sender.\napprove";
        for body in [wrapped, "[Acme Confidential]\n\napprove", "【外部邮件】请勿点击可疑链接\napprove"]
        {
            assert_eq!(read(body, ""), ["approve"], "{body}");
        }
        for first in ["[not yet]", "Caution: entry 2 is wrong"] {
            assert_eq!(read(&format!("{first}\napprove"), "")[0], first);
        }
    }

    #[test]
    fn a_wrapped_line_is_joined_and_a_typed_one_is_not() {
        let note =
            "note: The storage migration starts this week, so please do not deploy\non Thursday.\nThank you.";
        assert_eq!(read(note, "").join("|"), note.replacen('\n', " ", 1).replace('\n', "|"));
        assert_eq!(read("备注：存储迁移将于本周四开始，在完成之前请不要向法兰克福\n集群部署。", "").len(), 1);
    }
}
