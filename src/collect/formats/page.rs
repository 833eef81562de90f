//! Reads a web page: its title, first publication date and article text.

use std::ops::Range;

use anyhow::Result;
use chrono_tz::Tz;
use url::Url;

use super::{
    feed_links::{self, NamedFeed},
    html::{self, Layout, Line, PlainText},
    json_text,
    main_text::main_lines,
    page_date::{self, Outline, PageDate},
    walls,
};
use crate::{
    model::item::Posting,
    text::{self, pattern},
};

/// Bounds the characters that are searched for the first tag.
const INSPECTED_LENGTH: usize = 4000;
/// A line of more than this [`text::weight`] is taken for prose, and not for a byline or a subheading.
const PROSE_WEIGHT: usize = 100;
/// A page that shows less [`text::weight`] than this may keep its article in its scripts.
const SHELL_WEIGHT: usize = 300;

pub struct Page {
    pub title: String,
    pub date: Option<PageDate>,
    pub text: String,
    pub links: Vec<String>,
    /// The feed that the page advertises.
    pub feed: Option<NamedFeed>,
    /// A paywall, consent wall or bot check stands where the article should be.
    pub is_walled: bool,
    /// Says how much of a document was left unread.
    pub cut: Option<String>,
}

impl Page {
    /// Parses a page. `zone` stands in where it gives a time without one.
    pub fn read(markup: &str, url: Option<&Url>, zone: Tz) -> Result<Self> {
        let html = html::parse(markup)?;
        let layout = Layout::from_html(&html);
        let lines = main_lines(&layout);
        let PlainText { mut text, links } = html::joined(&lines, url);
        let title = title(&layout);
        let mut is_walled = walls::stands_on_page(&layout, &title, &text);
        let asks_for_scripts = || layout.lines.iter().any(|line| line.text.contains("JavaScript"));
        if text::weight(text::head(&text, SHELL_WEIGHT)) < SHELL_WEIGHT
            && (!is_walled || asks_for_scripts())
            && let Some(article) =
                json_text::article(&layout, &title).filter(|found| found.len() > text.len())
        {
            text = article;
            is_walled = false;
        }
        let outline = Outline { layout: &layout, title: &title, article: prose_range(&layout, &lines) };
        Ok(Self {
            date: page_date::find(&outline, url, zone),
            feed: url.and_then(|url| feed_links::best(&layout, url)),
            is_walled,
            cut: None,
            title,
            text,
            links,
        })
    }

    /// Stands for a document, where a link leads to one and not to a web page.
    pub fn from_document(document: Posting, zone: Tz) -> Self {
        let Posting { title, text, links, published, .. } = document;
        let date = published.map(|published| PageDate {
            published,
            day: published.day(zone),
            is_stated: false,
            is_byline: false,
        });
        Self { title, date, text, links, feed: None, is_walled: false, cut: None }
    }

    pub fn into_posting(self, link: String) -> Posting {
        let published = self.date.map(|date| date.published);
        Posting {
            link,
            title: self.title,
            text: self.text,
            links: self.links,
            published,
            ..Posting::default()
        }
    }
}

/// Whether the content opens with an HTML tag, after any XML declaration and comments.
pub fn is_html(content: &str) -> bool {
    let opening = pattern!(
        r"(?isx) ^\s* (?:<\?xml[^>]*>\s*)? (?:<!--.*?-->\s*)*
        <(?:!doctype\s+html|html|head|body|meta|title|div|p|h1|article|script)[\s>]"
    );
    opening.is_match(text::head(content, INSPECTED_LENGTH))
}

/// Where the article lies among the page's lines, from its first line of prose to its last line.
fn prose_range(layout: &Layout, article: &[&Line]) -> Range<usize> {
    let (Some(first), Some(last)) = (article.first(), article.last()) else { return 0..0 };
    let first_prose = article.iter().find(|line| text::weight(&line.text) > PROSE_WEIGHT).unwrap_or(first);
    let index =
        |line: &Line| layout.lines.iter().position(|other| std::ptr::eq(other, line)).unwrap_or_default();
    index(first_prose)..index(last) + 1
}

fn title(layout: &Layout) -> String {
    let texts = |name| layout.named(name).map(|element| text::one_line(&element.text().collect::<String>()));
    let stated = layout
        .named("meta")
        .filter(|meta| meta.attr("property") == Some("og:title"))
        .find_map(|meta| meta.attr("content"));
    let full = match stated {
        Some(stated) => text::one_line(stated),
        None => texts("title").next().unwrap_or_default(),
    };
    for heading in texts("h1").filter(|heading| !heading.is_empty()) {
        // A heading that makes up most of the title is the title without the site's name.
        let is_most_of_title = full.contains(&heading) && heading.len() * 2 > full.len();
        if full.is_empty() || is_most_of_title {
            return heading;
        }
    }
    full
}

#[cfg(test)]
mod tests {
    use super::Page;

    const PROSE: &str = "<p>Heron has opened a tidal power station off the northern coast, which will supply forty thousand homes when the tide is strong.</p>";

    /// `above` and `below` surround the headline, and `after` follows the article.
    fn day([head, above, below, after]: [&str; 4]) -> Option<String> {
        let markup = format!(
            "<html><head><title>Heron opens a station</title>{head}</head><body>{above}<div><h1>Heron opens a station</h1>{below}{PROSE}{PROSE}</div>{after}"
        );
        Page::read(&markup, None, chrono_tz::Tz::UTC).unwrap().date.map(|date| date.day.to_string())
    }

    #[test]
    fn the_first_publication_is_told_from_the_dates_around_it() {
        let published = |at| format!("<meta property='article:published_time' content='{at}'>");
        for parts in [
            [
                "",
                "<div><time>15 June 2026</time></div><ul><li>News<li>Sport<li>Arts<li>Travel</ul>",
                "<p>12 June 2026</p>",
                "",
            ],
            ["", "", "<p>Updated 14 June 2026. Published 12 June 2026</p>", ""],
            ["", "", "<dl><dt>Joined<dd>1 May 2020</dl><p>发布时间：2026年6月12日</p>", ""],
            ["", "", "", "<p>12.06.26</p><div class=comments><time>2026-06-14</time></div>"],
            ["", "", "<time datetime=2026-06-15>Published on 12 June 2026</time>", ""],
            ["<meta name=date content=2026-06-15>", "", "<time itemprop=datePublished>2026-06-12</time>", ""],
            [
                &(published("2026-06-15") + "<link rel=canonical href='https://a.example/2026/6/12/heron'>"),
                "",
                "",
                "",
            ],
            [&published("2026-06-13T02:00:00Z"), "", "<p>June 12, 2026</p>", ""],
            [&published("2026-06-12T23:00:00Z"), "", "<p>June 11, 2026</p>", ""],
            ["", "", "<p id=n20260612>[6月12日 11:30]</p>", ""],
            ["<script>var publishTime = '1781258400';</script>", "", "", ""],
        ] {
            assert_eq!(day(parts).as_deref(), Some("2026-06-12"), "{parts:?}");
        }
    }

    #[test]
    fn an_update_a_clock_or_a_date_in_a_sentence_leaves_the_page_undated() {
        for parts in [
            [
                "<meta property='article:modified_time' content='2026-06-12'>",
                "",
                "<p>Last updated 12 June 2026</p>",
                "",
            ],
            ["", "<div class=today>15 June 2026</div>", "", "<p>It is currently 15 Jun 2026, 09:00</p>"],
            [
                "",
                "",
                "<p>The station, which has been planned for many years, will open on 1 October 2026.</p>",
                "",
            ],
        ] {
            assert_eq!(day(parts), None, "{parts:?}");
        }
    }
}
