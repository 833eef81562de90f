//! Reads all sources at once. What goes wrong with one is reported, and stops no other.

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use futures_util::{StreamExt, stream};
use url::Url;

use super::{
    feed, files,
    isolate::in_background,
    note,
    page::{Page, is_html},
};
use crate::{
    config::{Config, Source},
    domain::{draft::SourceReport, item::Posting, link, text},
    net::{Access, Web},
    store::Store,
};

const AT_ONCE: usize = 12;

#[derive(Default)]
pub struct Harvest {
    pub postings: Vec<Posting>,
    pub warnings: Vec<String>,
    pub from_feed: bool,
}

impl Harvest {
    pub fn of_feed(postings: Vec<Posting>) -> Self {
        let undated =
            !postings.is_empty() && postings.iter().all(|item| item.published.or(item.updated).is_none());
        let warnings =
            undated.then(|| "the feed gives no dates, so its items count only if their pages do".to_owned());
        Self { postings, warnings: warnings.into_iter().collect(), from_feed: true }
    }

    fn of_document(posting: Posting) -> Self {
        Self { postings: vec![posting], ..Self::default() }
    }
}

/// What an address is taken for when it gives a web page.
#[derive(Clone, Copy, PartialEq)]
pub enum Expect {
    /// A page in place of a feed is usually an error page.
    Feed,
    FeedOrPage,
}

pub struct Collector<'a> {
    pub(super) config: &'a Config,
    pub(super) store: &'a Store,
    pub(super) web: Web,
    pub(super) now: DateTime<Utc>,
}

enum Answer {
    Items(Harvest),
    Page(Page),
}

impl<'a> Collector<'a> {
    pub fn new(config: &'a Config, store: &'a Store, now: DateTime<Utc>) -> Self {
        Self { config, store, web: Web::new(config.fetch.timeout_seconds), now }
    }

    pub(super) fn zone(&self, source: &Source) -> Tz {
        source.timezone.unwrap_or(self.config.timezone)
    }

    pub(super) fn access(&self, source: &Source) -> Access {
        let proxy = source.proxy.clone().or(self.config.fetch.proxy.clone());
        Access { configured: source.url.as_deref().and_then(link::web_url), proxy }
    }

    /// Fails only if the store does.
    pub async fn poll(&self, sources: &[Source], expect: Expect) -> Result<Vec<SourceReport>> {
        let reads = sources
            .iter()
            .enumerate()
            .map(|(index, source)| async move { (index, self.read(source, expect).await) });
        let mut reads = stream::iter(reads).buffer_unordered(AT_ONCE);
        let mut reports = Vec::new();
        while let Some((index, read)) = reads.next().await {
            reports.push((index, self.keep(&sources[index], read)?));
        }
        reports.sort_by_key(|&(index, _)| index);
        Ok(reports.into_iter().map(|(_, report)| report).collect())
    }

    fn keep(&self, source: &Source, read: Result<Harvest>) -> Result<SourceReport> {
        let name = source.name.clone();
        match read {
            Ok(Harvest { mut postings, warnings, from_feed }) => {
                postings.retain(|posting| !(posting.title.is_empty() && posting.link.is_empty()));
                if from_feed {
                    self.store.save_feed(source, &postings, self.now)?;
                } else {
                    self.store.save_files(source, &postings, self.now)?;
                }
                Ok(SourceReport { name, items: postings.len(), error: None, warnings })
            }
            Err(error) => {
                let error = text::shortened(&text::one_line(&format!("{error:#}")), 400);
                self.store.record_poll(source, Some(&error), self.now)?;
                Ok(SourceReport { name, items: 0, error: Some(error), warnings: Vec::new() })
            }
        }
    }

    async fn read(&self, source: &Source, expect: Expect) -> Result<Harvest> {
        let (zone, now) = (self.zone(source), self.now);
        if let Some(path) = source.path.clone() {
            return in_background(move || files::read(&path, zone, now)).await;
        }
        let url = self.access(source).configured.context("it has no address")?;
        let page = match self.fetch(&url, source).await? {
            Answer::Items(harvest) => return Ok(harvest),
            Answer::Page(page) => page,
        };
        if page.is_walled() {
            bail!("it answered with a paywall, a consent wall or a bot check");
        }
        let is_article = url.path() != "/" && page.date.is_some_and(|date| date.is_stated);
        if let Some(feed) = page.feed.as_ref().filter(|feed| !is_article && **feed != url)
            && let Answer::Items(harvest) =
                self.fetch(feed, source).await.context("the feed that the page names")?
        {
            return Ok(harvest);
        }
        if !is_article && expect == Expect::Feed {
            bail!("it answered with a web page, not a feed; check the address");
        }
        Ok(Harvest::of_document(page.into_posting(url.into())))
    }

    async fn fetch(&self, url: &Url, source: &Source) -> Result<Answer> {
        let (zone, now) = (self.zone(source), self.now);
        let mut fetched = self.web.get(url, &self.access(source)).await?;
        // Relative links would inherit the login, and show it to readers.
        let _ = fetched.url.set_username("").and(fetched.url.set_password(None));
        in_background(move || {
            let kind = fetched.content_type.as_deref().unwrap_or_default();
            let content = files::as_text(&fetched.bytes, Some(kind))?;
            let is_document =
                crate::domain::pattern!(r"(?i)\.(md|markdown|txt)$").is_match(fetched.url.path());
            Ok(if is_document && !feed::is_feed(&content) {
                Answer::Items(Harvest::of_document(note::read(&content, fetched.url.into(), zone).posting))
            } else if !feed::is_feed(&content) && (is_html(&content) || kind.contains("html")) {
                Answer::Page(Page::read(&content, Some(&fetched.url), zone)?)
            } else {
                Answer::Items(Harvest::of_feed(feed::parse(&content, Some(&fetched.url), zone, now)?))
            })
        })
        .await
    }
}
