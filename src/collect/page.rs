//! Reads a web page: its title, first publication date and article text.

use anyhow::Result;
use chrono_tz::Tz;
use scraper::Html;
use url::Url;

use super::{
    html::{self, Layout, selector},
    main_text::main_lines,
    page_date::{self, PageDate},
};
use crate::domain::{item::Posting, pattern, text};

pub struct Page {
    pub title: String,
    pub date: Option<PageDate>,
    pub text: String,
    pub links: Vec<String>,
    /// The feed that the page advertises.
    pub feed: Option<Url>,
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
        let first_prose = lines.iter().find(|line| text::weight(&line.text) > 100).or(lines.first());
        let article = first_prose
            .and_then(|first| layout.lines.iter().position(|line| std::ptr::eq(line, *first)))
            .unwrap_or(0);
        let (text, links) = html::joined(&lines, url);
        let feeds = selector!(
            "link[rel=alternate][type*='rss+xml'], link[rel=alternate][type*='atom+xml'], link[type*='feed+json']"
        );
        let feed = html.select(feeds).find_map(|link| url?.join(link.attr("href")?).ok());
        Ok(Self {
            title: title(&html),
            date: page_date::find(&html, &layout, article, url, zone),
            text,
            links,
            feed,
        })
    }

    /// A paywall, consent wall or bot check stands where the article should be.
    pub fn is_walled(&self) -> bool {
        let wall = pattern!(
            r"(?xi)enable\ (?:javascript|js|cookies)|verify(?:ing)?\ (?:that\ )?you\ are\ (?:a\ )?human|just\ a\ moment|are\ you\ a\ robot|access\ denied
            |(?:subscribe|sign\ in|log\ in)\ to\ (?:continue|read|unlock)|before\ you\ continue|checking\ your\ browser|环境异常|完成验证|登录后(?:查看|阅读)|订阅后"
        );
        text::weight(&self.text) < 700 && (wall.is_match(&self.text) || wall.is_match(&self.title))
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

fn title(html: &Html) -> String {
    let texts =
        |selector| html.select(selector).map(|element| text::one_line(&element.text().collect::<String>()));
    let stated = html.select(selector!("meta[property='og:title']")).find_map(|meta| meta.attr("content"));
    let full = stated.map(text::one_line).or_else(|| texts(selector!("title")).next()).unwrap_or_default();
    // A heading that the title repeats is the title without the site's name.
    let mut headings = texts(selector!("h1")).filter(|heading| !heading.is_empty());
    headings
        .find(|heading| full.is_empty() || (full.contains(heading) && heading.len() * 2 > full.len()))
        .unwrap_or(full)
}
