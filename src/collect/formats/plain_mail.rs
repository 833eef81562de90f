//! Gives a plain-text mail the markup that its layout implies: paragraphs, headings and links.

use regex::Captures;
use rustc_hash::FxHashMap;

use crate::text::{self, pattern};

/// A line of this [`text::weight`] was broken by the mail program, if its sentence goes on.
const WRAPPED_WEIGHT: usize = 55;

pub fn as_html(mail: &str) -> String {
    // "[1] https://…" at the end of the mail gives the link for a "[1]" in the text.
    let listed_link = pattern!(r"(?m)^\[([0-9]{1,3})\]:? +(https?://\S+)\s*$");
    let listed: FxHashMap<&str, &str> =
        listed_link.captures_iter(mail).map(|found| found.extract().1.into()).collect();
    let lines: Vec<&str> = mail.lines().map(str::trim).filter(|line| !listed_link.is_match(line)).collect();
    let mut html = String::new();
    for (index, &line) in lines.iter().enumerate().filter(|(_, line)| !is_rule(line)) {
        let before = if index == 0 { "" } else { lines[index - 1] };
        let next = lines.get(index + 1).copied().unwrap_or_default();
        let is_alone = before.is_empty() || is_rule(before);
        if is_alone && is_heading(line, next) {
            let number = pattern!(r" ?\[([0-9]{1,3})\]$").captures(line);
            let link = number.as_ref().and_then(|number| listed.get(&number[1]).copied());
            let title = &line[..number.map_or(line.len(), |number| number.get_match().start())];
            let title = escaped(title.trim_matches(['*', '#', ' ']));
            html += &match link.or(Some(next).filter(|next| is_address(next))) {
                Some(link) => format!("<h3><a href=\"{}\">{title}</a></h3>", escaped(link)),
                None => format!("<h3>{title}</h3>"),
            };
            continue;
        }
        let linked = |found: &Captures| format!("<a href=\"{0}\">{0}</a>", &found[0]);
        html += &pattern!(r"https?://(?:[[:graph:]--[()&]]|&amp;)*[\w/=--\p{Han}]")
            .replace_all(&escaped(line), linked);
        html += if goes_on(line, next) { " " } else { "<br>" };
    }
    html
}

/// It is underlined, marked with stars or hashes, in capitals, or has its address under it.
fn is_heading(line: &str, next: &str) -> bool {
    let is_in_capitals = line.contains(char::is_uppercase) && !line.contains(char::is_lowercase);
    let is_marked = pattern!(r"^(?:\*\*|#{1,4}) ").is_match(line);
    let is_sentence = line.ends_with(['.', '。', ':', '：']);
    !line.is_empty()
        && !is_sentence
        && (is_marked
            || is_rule(next)
            || is_address(next)
            || (is_in_capitals && !line.contains(text::is_cjk)))
}

fn goes_on(line: &str, next: &str) -> bool {
    let starts_anew =
        pattern!(r"^(?:$|[>*•-]|[0-9]{1,2}[.)、]|https?://|[\w-]{2,12}[:：]|\p{Han})").is_match(next);
    let ends = pattern!(r#"[.!?:。！？：]["”’)]?$"#).is_match(line);
    let is_header = pattern!(r"^\*?(?:From|Date|Sent|Subject|To|Cc):").is_match(line);
    text::weight(line) >= WRAPPED_WEIGHT && !starts_anew && !ends && !is_header
}

fn is_rule(line: &str) -> bool {
    pattern!(r"^[-=_~*─]{3,}$").is_match(line)
}

fn is_address(line: &str) -> bool {
    pattern!(r"^https?://\S+$").is_match(line)
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
