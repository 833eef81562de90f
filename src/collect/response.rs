//! Works out what a source's address answered with, and reads it.

use anyhow::{Result, bail};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde_json::Value;
use url::Url;

use super::{
    files,
    formats::{
        aggregators, feed, listing, note,
        page::{Page, is_html},
    },
    pdf,
    poll::{Expect, Harvest},
};
use crate::{
    clients::http::Fetched,
    model::item::{Posting, Selectors},
    text::{self, dates, link, pattern},
};

pub enum Response {
    Items(Harvest),
    /// From a page that lists them, so robots.txt has a say.
    Listed(Vec<Posting>),
    /// The page names its feed.
    FeedAt(Url),
}

pub struct Reading {
    pub zone: Tz,
    pub now: DateTime<Utc>,
    pub expect: Expect,
    pub was_feed: bool,
    pub selectors: Option<Selectors>,
}

impl Reading {
    pub fn of(&self, mut fetched: Fetched) -> Result<Response> {
        // Relative links would inherit the login, and show it to readers.
        let _ = fetched.url.set_username("").and(fetched.url.set_password(None));
        let (url, kind) = (&fetched.url, fetched.content_type.as_deref().unwrap_or_default());
        if pdf::is_pdf(&fetched.bytes) {
            let note = pdf::read(&fetched.bytes, url.to_string(), self.zone)?;
            return Ok(Response::Items(Harvest {
                warnings: note.cut.into_iter().collect(),
                ..Harvest::of_document(note.posting)
            }));
        }
        let content = files::as_text(&fetched.bytes, Some(kind))?;
        if let Some(selectors) = &self.selectors {
            return listing::by_selectors(&content, url, selectors, self.zone, self.now)
                .map(Response::Listed);
        }
        if !feed::is_feed(&content) {
            if pattern!(r"(?i)\.(md|markdown|txt)$").is_match(url.path()) {
                return Ok(Response::Items(Harvest::of_document(
                    note::read(&content, url.to_string(), self.zone).posting,
                )));
            } else if let Some(results) = self.search_results(&content) {
                return Ok(Response::Items(Harvest::of_list(results)));
            } else if is_html(&content) || kind.contains("html") {
                return self.page(&content, url);
            }
        }
        let mut harvest = Harvest::of_feed(feed::parse(&content, Some(url), self.zone, self.now)?);
        harvest.warnings.extend(aggregators::pass_on(&mut harvest.postings, url));
        Ok(Response::Items(harvest))
    }

    /// SearXNG's JSON.
    fn search_results(&self, content: &str) -> Option<Vec<Posting>> {
        let answer: Value = serde_json::from_str(content).ok()?;
        let result = |result: &Value| {
            let field = |name: &str| result[name].as_str().map(text::one_line);
            let published = field("publishedDate")
                .and_then(|date| dates::parse(&date, Tz::UTC))
                .map(|stamp| stamp.published(Tz::UTC));
            let link = field("url").filter(|address| link::web_url(address).is_some())?;
            Some(Posting {
                link,
                title: field("title")?,
                text: field("content").unwrap_or_default(),
                published,
                ..Posting::default()
            })
        };
        Some(answer["results"].as_array()?.iter().filter_map(result).collect())
    }

    fn page(&self, markup: &str, url: &Url) -> Result<Response> {
        let page = Page::read(markup, Some(url), self.zone)?;
        if page.is_walled {
            bail!("it answered with a paywall, a consent wall or a bot check");
        }
        let has_prose = page.text.lines().filter(|line| text::weight(line) > 200).count() > 1;
        let is_article = url.path() != "/" && page.date.is_some_and(|date| date.is_stated) && !self.was_feed;
        if let Some(feed) = page.feed.clone().filter(|feed| !is_article && feed != url) {
            return Ok(Response::FeedAt(feed));
        }
        let may_list = !(is_article || self.was_feed || (has_prose && self.expect == Expect::FeedOrPage));
        let listed =
            if may_list { listing::by_itself(markup, url, self.zone, self.now)? } else { Vec::new() };
        if !listed.is_empty() {
            return Ok(Response::Listed(listed));
        }
        if !is_article && self.expect == Expect::Feed {
            bail!(
                "it answered with a web page, not a feed or a list of articles; check the address, or give `selectors`"
            );
        }
        Ok(Response::Items(Harvest::of_document(page.into_posting(url.to_string()))))
    }
}
