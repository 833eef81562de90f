//! Reads all sources at once. What goes wrong with one is reported, and stops no other.

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use futures_util::{StreamExt, stream};

use super::{
    files,
    formats::isolate::in_background,
    health,
    response::{Reading, Response},
    source_state::{Robots, SourceState},
};
use crate::{
    clients::http::{Access, AskedToWait, Validators, Web},
    config::{Config, Source},
    model::{draft::SourceReport, item::Posting},
    store::Store,
    text,
};

const AT_ONCE: usize = 12;

#[derive(Default)]
pub struct Harvest {
    pub postings: Vec<Posting>,
    pub warnings: Vec<String>,
    pub kind: Kind,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    /// All that there is: one that is missing was deleted.
    #[default]
    Documents,
    /// The newest items, in a steady flow.
    Feed,
    /// Some items, from a listing, a search or a mail folder.
    List,
}

impl Harvest {
    pub fn of_feed(postings: Vec<Posting>) -> Self {
        let undated =
            !postings.is_empty() && postings.iter().all(|item| item.published.or(item.updated).is_none());
        let warnings =
            undated.then(|| "the feed gives no dates, so its items count only if their pages do".to_owned());
        Self { postings, warnings: warnings.into_iter().collect(), kind: Kind::Feed }
    }

    pub fn of_list(postings: Vec<Posting>) -> Self {
        Self { postings, kind: Kind::List, ..Self::default() }
    }

    pub fn of_document(posting: Posting) -> Self {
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
    pub(super) robots: Robots,
    pub(super) now: DateTime<Utc>,
}

impl<'a> Collector<'a> {
    pub fn new(config: &'a Config, store: &'a Store, now: DateTime<Utc>) -> Self {
        Self { config, store, web: Web::new(config.fetch.timeout_seconds), robots: Robots::default(), now }
    }

    pub(super) fn zone(&self, source: &Source) -> Tz {
        source.timezone.unwrap_or(self.config.timezone)
    }

    pub(super) fn access(&self, source: &Source) -> Access {
        let proxy = source.proxy.clone().or(self.config.fetch.proxy.clone());
        Access { configured: source.address(), proxy, headers: source.headers.clone() }
    }

    /// Leaves out the sources that should not be bothered yet.
    pub fn rested(&self, sources: Vec<Source>) -> Result<Vec<Source>> {
        let rested = |source| {
            SourceState::load(&source, self.store)
                .map(|memory| (!memory.is_resting(self.now)).then_some(source))
                .transpose()
        };
        sources.into_iter().filter_map(rested).collect()
    }

    /// Fails only if the store does.
    pub async fn poll(&self, sources: &[Source], expect: Expect) -> Result<Vec<SourceReport>> {
        let polls = sources
            .iter()
            .enumerate()
            .map(async |(index, source)| Ok((index, self.poll_one(source, expect).await?)));
        let mut reports: Vec<(usize, SourceReport)> = stream::iter(polls)
            .buffer_unordered(AT_ONCE)
            .collect::<Vec<Result<_>>>()
            .await
            .into_iter()
            .collect::<Result<_>>()?;
        reports.sort_by_key(|&(index, _)| index);
        Ok(reports.into_iter().map(|(_, report)| report).collect())
    }

    async fn poll_one(&self, source: &Source, expect: Expect) -> Result<SourceReport> {
        let (store, now, mut memory) = (self.store, self.now, SourceState::load(source, self.store)?);
        let failed = |error: &str| SourceReport {
            name: source.name.clone(),
            items: 0,
            error: Some(error.into()),
            warnings: Vec::new(),
        };
        if memory.must_wait(now) {
            return Ok(failed("the site asked to be left alone for a while; it is tried again later"));
        }
        let read = self.read(source, expect, &mut memory).await;
        (memory.last_try, memory.failures) = (now, if read.is_ok() { 0 } else { memory.failures + 1 });
        memory.asked_to_wait_until =
            read.as_ref().err().and_then(|error| Some(now + error.downcast_ref::<AskedToWait>()?.0));
        store.atomically(|| {
            let error =
                read.as_ref().err().map(|error| text::shortened(&text::one_line(&format!("{error:#}")), 400));
            match read {
                Ok(Some(harvest)) => self.keep(source, harvest, &mut memory)?,
                Ok(None) => store.save_unchanged(source, now)?,
                Err(_) => store.record_poll(source, error.as_deref(), now)?,
            }
            memory.save(source, store)?;
            let warnings =
                [memory.warnings.clone(), health::gaps(source, &memory, store, now, self.config.timezone)?]
                    .concat();
            Ok(error.map_or(
                SourceReport { name: source.name.clone(), items: memory.items, error: None, warnings },
                |error| failed(&error),
            ))
        })
    }

    fn keep(&self, source: &Source, mut harvest: Harvest, memory: &mut SourceState) -> Result<()> {
        let postings = &mut harvest.postings;
        postings.retain(|posting| !(posting.title.is_empty() && posting.link.is_empty()));
        if harvest.kind == Kind::Feed {
            harvest.warnings.extend(health::silence(postings, self.now));
            let has_turned_over = health::has_turned_over(source, postings, memory, self.store)?;
            memory.turned_over = has_turned_over.then_some(self.now).or(memory.turned_over);
        }
        (memory.items, memory.warnings) = (postings.len(), harvest.warnings);
        match harvest.kind {
            Kind::Documents => self.store.save_files(source, postings, self.now),
            Kind::Feed | Kind::List => self.store.save_feed(source, postings, self.now),
        }
    }

    /// None if it has not changed since the last poll.
    async fn read(
        &self,
        source: &Source,
        expect: Expect,
        memory: &mut SourceState,
    ) -> Result<Option<Harvest>> {
        let (zone, now) = (self.zone(source), self.now);
        if let Some(path) = source.path.clone() {
            return in_background(move || files::read(&path, zone, now)).await.map(Some);
        }
        if let Some(folder) = source.mail_folder() {
            return self.read_folder(folder, memory).await.map(|postings| Some(Harvest::of_list(postings)));
        }
        let (access, mut url) = (self.access(source), source.address().context("it has no address")?);
        for is_own_address in [true, false] {
            let known = Some(memory.validators.clone()).filter(|_| is_own_address).unwrap_or_default();
            let fetched = self.web.get(&url, &access, &known).await?;
            let Some(validators) = fetched.validators.clone() else { return Ok(None) };
            let reading =
                Reading { zone, now, expect, was_feed: memory.was_feed, selectors: source.selectors.clone() };
            let harvest = match in_background(move || reading.of(fetched)).await? {
                Response::Items(harvest) => harvest,
                Response::Listed(postings) => {
                    self.robots.check(&url, &self.web, &access).await.map(|()| Harvest::of_list(postings))?
                }
                Response::FeedAt(feed) => {
                    url = feed;
                    continue;
                }
            };
            // A page that has not changed says nothing about the feed that it names.
            memory.was_feed = harvest.kind == Kind::Feed && is_own_address;
            memory.validators = if memory.was_feed { validators } else { Validators::default() };
            return Ok(Some(harvest));
        }
        bail!("the feed that the page names is only another page; give the feed's own address")
    }
}
