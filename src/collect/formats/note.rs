//! Reads a Markdown or plain-text document, with its date from the front matter or the text.

use chrono_tz::Tz;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{
    date_lines::{date_in_text, is_date_line},
    html,
};
use crate::{
    model::item::Posting,
    text::{self, dates, link, pattern, word_list},
};

pub struct Note {
    pub posting: Posting,
    /// Why a date that was given could not be used.
    pub problem: Option<String>,
    /// What was left unread.
    pub cut: Option<String>,
}

/// Reads Markdown.
pub fn read(content: &str, link: String, zone: Tz) -> Note {
    read_with(markdown_text, content, link, zone)
}

/// Reads plain text. Its headings and lists are taken as Markdown's, but no sign inside a line is markup.
pub fn read_plain(content: &str, link: String, zone: Tz) -> Note {
    let plain_text = |body: &str| {
        // A bullet, a rule and an address in angle brackets are matched first, to be left as they are.
        let signs =
            pattern!(r"(?m)(?<kept>^\s*\* |^[*_]{3,}$|<https?://[^\s>]+>|https?://[^\s<>]+)|[\\<*_`&]");
        let escaped = signs.replace_all(body, |found: &regex::Captures| match found.name("kept") {
            Some(kept) => kept.as_str().to_owned(),
            None => format!("\\{}", &found[0]),
        });
        // Markdown takes an indented line for code, in which it would not undo the escapes.
        markdown_text(&pattern!(r"(?m)^[ \t]+|(?m)^~~~.*").replace_all(&escaped, ""))
    };
    read_with(plain_text, content, link, zone)
}

fn read_with(
    text_and_links: impl Fn(&str) -> (String, Vec<String>),
    content: &str,
    link: String,
    zone: Tz,
) -> Note {
    let content = content.replace("\r\n", "\n").replace('\r', "\n");
    let front = pattern!(r"(?s)\A\s*(?:---|\+\+\+)[ \t]*\n(.*?)\n(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\z)")
        .captures(&content);
    let (fields, body) = front.map_or(("", &*content), |found| {
        (found.get(1).map_or("", |m| m.as_str()), &content[found[0].len()..])
    });
    let (plain, links) = text_and_links(body);
    from_paragraphs(&plain, fields, links, link, zone)
}

/// Reads text whose lines were broken to fit a page.
pub fn read_printed(printed: &str, link: String, zone: Tz) -> Note {
    let lines: Vec<String> = printed.lines().map(text::one_line).collect();
    let mut plain = String::new();
    for block in lines.split(String::is_empty) {
        let width = block.iter().map(|line| text::weight(line)).max().unwrap_or(0).max(45);
        for (line, next) in block.iter().zip(block.iter().skip(1).map(Some).chain([None])) {
            let is_full = text::weight(line) * 5 >= width * 4 && !line.ends_with(['.', '。', ':', '：']);
            // A heading is set larger, so it fills a line with fewer characters.
            let is_heading = plain.is_empty() && !line.contains([',', '，', '。']);
            let runs_on = next.is_some_and(|next| {
                next.starts_with(char::is_lowercase)
                    || (is_full && !is_heading && !is_date_line(line) && !is_date_line(next))
            });
            plain += line;
            plain += match runs_on {
                true if line.ends_with(|c: char| text::is_cjk(c) || "，、-".contains(c)) => "",
                true => " ",
                false => "\n",
            };
        }
    }
    from_paragraphs(&plain, "", Vec::new(), link, zone)
}

fn from_paragraphs(plain: &str, front_matter: &str, links: Vec<String>, link: String, zone: Tz) -> Note {
    let field = |names: &[&str]| names.iter().find_map(|name| front_matter_field(front_matter, name));
    let mut lines: Vec<&str> = plain.lines().collect();
    let given = field(&[
        "published",
        "date",
        "pubdate",
        "publishdate",
        "published_at",
        "created",
        "发布日期",
        "日期",
    ]);
    let stamp = match &given {
        Some(given) => dates::parse(given, zone),
        None => date_in_text(&lines, zone),
    };
    let ambiguous = |line: &str| {
        dates::mentions(line).find(|date| date.or.is_some()).map(|date| line[date.span].to_owned())
    };
    let problem =
        match (given.as_deref().into_iter().chain(lines.iter().copied().take(5)).find_map(ambiguous), &given)
        {
            _ if stamp.is_some() => None,
            (Some(date), _) => {
                Some(format!("the date {date} can be read in two ways; write it as YYYY-MM-DD"))
            }
            (None, given) => {
                given.as_ref().map(|given| format!("\"{given}\" is not a date; write it as YYYY-MM-DD"))
            }
        };
    lines.retain(|line| !is_date_line(line));
    let title = field(&["title", "标题"])
        .or(lines.first().map(|line| text::shortened(line, 160)))
        .unwrap_or_default();
    // A first line that is a whole sentence is part of the body too.
    let skip = usize::from(lines.first() == Some(&title.as_str()) && !title.ends_with(['.', '。']));
    let posting = Posting {
        link: field(&["url", "link"]).filter(|address| link::web_url(address).is_some()).unwrap_or(link),
        text: lines[skip..].join("\n"),
        title,
        links,
        published: stamp.map(|stamp| stamp.published(zone)),
        publisher: field(&["publisher", "source", "author", "来源", "作者"])
            .map(|name| link::site(&name).unwrap_or(name)),
        ..Posting::default()
    };
    Note { posting, problem, cut: None }
}

fn front_matter_field(fields: &str, name: &str) -> Option<String> {
    fields.lines().filter_map(|line| line.split_once([':', '：', '='])).find_map(|(key, value)| {
        let value = text::one_line(value.trim().trim_matches(['"', '\'', '“', '”']));
        (key.trim_end().eq_ignore_ascii_case(name) && !matches!(&*value, "" | "true" | "false"))
            .then_some(value)
    })
}

fn markdown_text(markdown: &str) -> (String, Vec<String>) {
    let mut plain = String::new();
    let mut links = Vec::new();
    let mut events = Parser::new(markdown).peekable();
    while let Some(event) = events.next() {
        match event {
            Event::Text(words) | Event::Code(words) => plain.push_str(&words),
            Event::InlineHtml(tag) if is_placeholder(&tag) => plain.push_str(&tag),
            Event::Html(line) if is_placeholder(&line) => plain.push_str(&line),
            Event::Html(markup) => plain += &html::flattened(&markup, None).unwrap_or_default().text,
            Event::Start(Tag::Link { dest_url, .. }) => {
                links.extend(link::web_url(&dest_url).map(String::from))
            }
            Event::SoftBreak => {
                // A long line was wrapped, and a short one was meant to end.
                let last = plain.rsplit('\n').next().unwrap_or_default();
                let runs_on =
                    matches!(events.peek(), Some(Event::Text(next)) if next.starts_with(char::is_lowercase));
                if !runs_on && (text::weight(last) < 60 || is_date_line(last)) {
                    plain.push('\n');
                } else if !last.ends_with(text::is_cjk) {
                    plain.push(' ');
                }
            }
            Event::HardBreak
            | Event::Start(Tag::List(_))
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::HtmlBlock) => {
                plain.push('\n')
            }
            _ => {}
        }
    }
    (text::paragraphs(&plain), links)
}

/// Whether a text that Markdown takes for HTML opens with a word in angle brackets that is no tag, as `<name>` is.
fn is_placeholder(markup: &str) -> bool {
    pattern!(r"^\s*<[A-Za-z][\w -]*>").is_match(markup)
        && !word_list!("note.words.toml", "html_tag").is_match(markup)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn date(content: &str) -> Option<String> {
        read(content, String::new(), Tz::UTC).posting.published.map(|date| date.to_string())
    }

    #[test]
    fn the_date_comes_from_front_matter_a_date_line_or_a_signature() {
        for content in [
            "---\r\nDate: \"10 Sep 2026\"\r\n---\r\n# Notice\r\nText.",
            "# Notice\nPublished: September 10, 2026\n\nSign-up closes on 20 September 2026.",
            "通知\n报名于2026年9月20日截止。\n\n组委会\n2026年9月10日",
            "Notice\n\nBerlin, 10 September 2026 — Sign-up has opened for the autumn course and its workshops.",
        ] {
            assert_eq!(date(content).as_deref(), Some("2026-09-10"), "{content}");
        }
    }

    #[test]
    fn a_deadline_or_an_update_is_not_the_publication_date() {
        assert_eq!(
            date("# Notice\nDeadline: 2026-09-20\n\nLast updated 2026-09-11\n\nIt starts on 1 October 2026."),
            None
        );
    }

    #[test]
    fn a_word_in_angle_brackets_is_text_and_a_tag_is_not() {
        let note = read(
            "# Notice\n\nName it <name>-<team id>.pdf, <b>not</b> Vec<T>.\n\n<name>\n",
            String::new(),
            Tz::UTC,
        );
        assert_eq!(note.posting.text, "Name it <name>-<team id>.pdf, not Vec<T>.\n<name>");
    }

    #[test]
    fn plain_text_is_not_markup() {
        let line = r"Put <title> and <b> in C:\_new_, at 2*3*4 m &amp; `more`.";
        let note = read_plain(&format!("Notice\n\n    {line}\n\n* One more."), String::new(), Tz::UTC);
        assert_eq!(note.posting.text, format!("{line}\nOne more."));
    }

    #[test]
    fn a_printed_heading_does_not_run_into_the_salutation() {
        let note = read_printed("关于举办人工智能研讨会的通知\n各学院：", String::new(), Tz::UTC);
        assert_eq!(note.posting.title, "关于举办人工智能研讨会的通知");
    }

    #[test]
    fn a_date_with_two_readings_is_reported() {
        let note = read("---\ndate: 03/04/2026\n---\nText.", String::new(), Tz::UTC);
        assert_eq!(note.posting.published, None);
        assert!(note.problem.unwrap().contains("two ways"));
    }
}
