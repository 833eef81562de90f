//! Reads a web page: its title, first publication date and article text.

use anyhow::Result;
use chrono_tz::Tz;
use scraper::ElementRef;
use url::Url;

use super::{
    html::{self, Layout, Line},
    main_text::main_lines,
    page_date::{self, Outline, PageDate},
};
use crate::{
    model::item::Posting,
    text::{self, pattern},
};

pub struct Page {
    pub title: String,
    pub date: Option<PageDate>,
    pub text: String,
    pub links: Vec<String>,
    /// The feed that the page advertises.
    pub feed: Option<Url>,
    /// A paywall, consent wall or bot check stands where the article should be.
    pub is_walled: bool,
}

pub fn is_html(content: &str) -> bool {
    pattern!(r"(?is)^\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*<(?:!doctype\s+html|html|head|body|meta|title|div|p|h1|article|script)[\s>]")
        .is_match(text::head(content, 4000))
}

impl Page {
    /// `zone` stands in where the page gives a time without one.
    pub fn read(markup: &str, url: Option<&Url>, zone: Tz) -> Result<Self> {
        let html = html::parse(markup)?;
        let layout = Layout::of(&html);
        let lines = main_lines(&layout);
        let place = |line: &Line| layout.lines.iter().position(|other| std::ptr::eq(other, line));
        let first_prose = lines.iter().find(|line| text::weight(&line.text) > 100).or(lines.first());
        let [start, end] = [first_prose, lines.last()].map(|line| place(line?));
        let (text, links) = html::joined(&lines, url);
        let is_feed = |link: &ElementRef| {
            let kind = link.attr("type").unwrap_or_default();
            kind.contains("feed+json")
                || (link.attr("rel") == Some("alternate")
                    && (kind.contains("rss+xml") || kind.contains("atom+xml")))
        };
        let feed = layout.named("link").filter(is_feed).find_map(|link| url?.join(link.attr("href")?).ok());
        let title = title(&layout);
        let outline = Outline {
            layout: &layout,
            title: &title,
            article: start.unwrap_or(0)..end.map_or(0, |end| end + 1),
        };
        // A wall's own words are often dropped as boilerplate, which leaves no text.
        let is_walled = match text.is_empty() {
            true => tells_of_wall(&title) || layout.lines.iter().any(|line| tells_of_wall(&line.text)),
            false => {
                text::weight(text::head(&text, 700)) < 700 && (tells_of_wall(&text) || tells_of_wall(&title))
            }
        };
        Ok(Self { date: page_date::find(&outline, url, zone), title, text, links, feed, is_walled })
    }

    /// For a link that leads to a document and not to a web page.
    pub fn of_document(Posting { title, text, links, published, .. }: Posting, zone: Tz) -> Self {
        let date =
            published.map(|published| PageDate { published, day: published.day(zone), is_stated: false });
        Self { title, date, text, links, feed: None, is_walled: false }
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

fn title(layout: &Layout) -> String {
    let texts = |name| layout.named(name).map(|element| text::one_line(&element.text().collect::<String>()));
    let stated = layout
        .named("meta")
        .filter(|meta| meta.attr("property") == Some("og:title"))
        .find_map(|meta| meta.attr("content"));
    let full = stated.map(text::one_line).or_else(|| texts("title").next()).unwrap_or_default();
    // A heading that the title repeats is the title without the site's name.
    let mut headings = texts("h1").filter(|heading| !heading.is_empty());
    headings
        .find(|heading| full.is_empty() || (full.contains(heading) && heading.len() * 2 > full.len()))
        .unwrap_or(full)
}

fn tells_of_wall(text: &str) -> bool {
    pattern!(
            r"(?xi)enable\ (?:javascript|js|cookies)|verify(?:ing)?\ (?:that\ )?you\ are\ (?:a\ )?human|just\ a\ moment|are\ you\ a\ robot|access\ denied
            |(?:subscribe|sign\ in|log\ in)\ to\ (?:continue|read|unlock)|before\ you\ continue|checking\ your\ browser|环境异常|完成验证|登录后(?:查看|阅读)|订阅后"
        ).is_match(text)
}
