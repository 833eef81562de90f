//! Works out what a source's address answered with, and reads it.

use anyhow::{Result, bail};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use url::Url;

use super::{
    files,
    formats::{
        aggregators, changelog_file, feed,
        feed_links::NamedFeed,
        feed_stories, listing, note,
        page::{Page, is_html},
        search_results,
    },
    harvest::Harvest,
    health::NoFeed,
    pdf,
};
use crate::{
    clients::http::Fetched,
    model::item::{Posting, Selectors},
    text::{self, pattern},
};

/// A line of more than this [`text::weight`] is taken for a paragraph, and not for a teaser.
const PARAGRAPH_WEIGHT: usize = 200;

/// Reads the answer of one source.
pub struct ResponseReader {
    pub zone: Tz,
    pub now: DateTime<Utc>,
    pub expect: Expect,
    /// The address gave a feed at the last poll.
    pub was_feed: bool,
    pub selectors: Option<Selectors>,
}

/// What an address is taken for when it gives a web page.
#[derive(Clone, Copy, PartialEq)]
pub enum Expect {
    /// A page in place of a feed is usually an error page.
    Feed,
    FeedOrPage,
}

pub enum Response {
    Items(Harvest),
    /// Items from a page that lists them, to which robots.txt applies.
    Listed(Vec<Posting>),
    /// The page names its feed.
    FeedAt(NamedFeed),
}

impl ResponseReader {
    /// Tells the format of the answer, and calls the parser for it.
    pub fn read(&self, mut fetched: Fetched) -> Result<Response> {
        remove_login(&mut fetched.url);
        let url = &fetched.url;
        if pdf::is_pdf(&fetched.bytes) {
            let note = pdf::read(&fetched.bytes, url.to_string(), self.zone)?;
            let mut harvest = Harvest::from_document(note.posting);
            harvest.warnings.extend(note.cut);
            return Ok(Response::Items(harvest));
        }
        let content_type = fetched.content_type.as_deref().unwrap_or_default();
        let content = files::as_text(&fetched.bytes, Some(content_type))?;
        if let Some(selectors) = &self.selectors {
            let postings = listing::by_selectors(&content, url, selectors, self.zone, self.now)?;
            return Ok(Response::Listed(postings));
        }
        if feed::is_feed(&content) {
            return self.read_feed(&content, url);
        }
        if names_text_file(url) {
            if let Some(entries) = changelog_file::read(&content, url.as_str()) {
                return Ok(Response::Items(Harvest::from_list(entries)));
            }
            let read =
                if url.path().to_lowercase().ends_with(".txt") { note::read_plain } else { note::read };
            let note = read(&content, url.to_string(), self.zone);
            return Ok(Response::Items(Harvest::from_document(note.posting)));
        }
        if let Some(results) = search_results::read(&content) {
            let warnings = results.warning.into_iter().collect();
            return Ok(Response::Items(Harvest { warnings, ..Harvest::from_list(results.postings) }));
        }
        if is_html(&content) || content_type.contains("html") {
            return self.read_page(&content, url);
        }
        // The feed parser has the last try, and says what is wrong.
        self.read_feed(&content, url)
    }

    fn read_feed(&self, content: &str, url: &Url) -> Result<Response> {
        let mut harvest = Harvest::from_feed(feed_stories::read(content, Some(url), self.zone, self.now)?);
        aggregators::drop_listing_dates(&mut harvest.postings, url);
        if let Some(warning) = aggregators::warning(url) {
            harvest.warnings.push(warning);
        }
        Ok(Response::Items(harvest))
    }

    /// A web page may name a feed, list articles, or be an article itself.
    fn read_page(&self, markup: &str, url: &Url) -> Result<Response> {
        let mut page = Page::read(markup, Some(url), self.zone)?;
        if page.is_walled {
            bail!("it answered with a paywall, a consent wall or a bot check");
        }
        let feed = page.feed.take().filter(|feed| feed.address != *url);
        let is_changelog = listing::is_named_as_changelog(&page.title, url.as_str());
        let has_own_feed = feed.as_ref().is_some_and(|feed| {
            !is_changelog || listing::is_named_as_changelog("", feed.address.as_str()) || url.path() == "/"
        });
        let is_article = url.path() != "/" && page.date.is_some_and(|date| date.is_stated) && !self.was_feed;
        let may_have_sections = is_changelog || (!is_article && self.expect == Expect::Feed);
        if may_have_sections && !has_own_feed && !self.was_feed {
            let sections = listing::by_dates(markup, url, &page.title)?;
            if !sections.is_empty() {
                return Ok(Response::Listed(sections));
            }
        }
        if !is_article {
            let is_wanted_as_text = self.expect == Expect::FeedOrPage && has_paragraphs(&page);
            if feed.as_ref().map_or(!is_wanted_as_text, |feed| feed.is_wider) && !self.was_feed {
                let listed = listing::by_layout(markup, url, self.zone, self.now)?;
                if !listed.is_empty() {
                    return Ok(Response::Listed(listed));
                }
            }
            if let Some(feed) = feed {
                return Ok(Response::FeedAt(feed));
            }
            if self.expect == Expect::Feed {
                bail!(NoFeed(
                    "it answered with a web page, not a feed or a list of articles; \
                     check the address, or give `selectors`"
                ));
            }
        }
        Ok(Response::Items(Harvest::from_document(page.into_posting(url.to_string()))))
    }
}

/// Relative links would inherit the login, and show it to readers.
fn remove_login(url: &mut Url) {
    // These fail only for an address that cannot hold a login.
    let _ = url.set_username("");
    let _ = url.set_password(None);
}

fn names_text_file(url: &Url) -> bool {
    pattern!(r"(?i)\.(md|markdown|txt)$").is_match(url.path())
}

fn has_paragraphs(page: &Page) -> bool {
    page.text.lines().filter(|line| text::weight(line) > PARAGRAPH_WEIGHT).count() > 1
}
