//! Being a good guest: robots.txt, conditional requests, `Retry-After` and backoff.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use anyhow::{Result, bail};
use chrono::{DateTime, Duration, Utc};
use serde::{Deserialize, Serialize};
use texting_robots::Robot;
use tokio::sync::OnceCell;
use url::Url;

use super::formats::isolate::isolated;
use crate::{
    clients::{
        http::{Access, Validators, Web},
        mail::imap::Cursor,
    },
    config::Source,
    store::Store,
};

const LONGEST_PAUSE: Duration = Duration::hours(8);
const ROBOTS_BYTES: usize = 500 << 10;

/// What is kept about a source from one poll to the next.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceState {
    pub validators: Validators,
    /// What the last full answer gave, which an unchanged one still holds.
    pub items: usize,
    pub warnings: Vec<String>,
    /// A web page in place of a known feed is an error page, not a listing.
    pub was_feed: bool,
    pub failures: u32,
    pub last_try: DateTime<Utc>,
    pub asked_to_wait_until: Option<DateTime<Utc>>,
    pub turned_over: Option<DateTime<Utc>>,
    pub mailbox: Cursor,
}

impl SourceState {
    pub fn load(source: &Source, store: &Store) -> Result<Self> {
        Ok(store.value(&format!("source {}", source.key()))?.unwrap_or_default())
    }

    pub fn save(&self, source: &Source, store: &Store) -> Result<()> {
        store.set_value(&format!("source {}", source.key()), self)
    }

    /// No wait is honoured for longer than [`LONGEST_PAUSE`], so every source keeps being tried.
    pub fn must_wait(&self, now: DateTime<Utc>) -> bool {
        self.asked_to_wait_until
            .is_some_and(|until| (self.last_try..until.min(self.last_try + LONGEST_PAUSE)).contains(&now))
    }

    /// Between runs, a source that keeps failing is tried less and less often.
    pub fn is_resting(&self, now: DateTime<Utc>) -> bool {
        let pause = (Duration::minutes(25) * (1 << self.failures.min(5))).min(LONGEST_PAUSE);
        self.must_wait(now) || (self.failures > 1 && (self.last_try..self.last_try + pause).contains(&now))
    }
}

/// Each site's robots.txt, fetched once. A site that has none, or gives none, allows everything.
#[derive(Default)]
pub struct Robots(RefCell<HashMap<String, Rc<OnceCell<Option<Robot>>>>>);

impl Robots {
    pub async fn check(&self, url: &Url, web: &Web, access: &Access) -> Result<()> {
        let rules = self.0.borrow_mut().entry(url.origin().ascii_serialization()).or_default().clone();
        let fetch = async || {
            let bytes =
                web.get(&url.join("/robots.txt").ok()?, access, &Validators::default()).await.ok()?.bytes;
            isolated(|| Robot::new("briefd", &bytes[..bytes.len().min(ROBOTS_BYTES)])).ok()
        };
        if rules.get_or_init(fetch).await.as_ref().is_some_and(|robot| !robot.allowed(url.as_str())) {
            bail!("the site's robots.txt asks that this page not be read");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_grows_with_the_failures_and_always_ends() {
        let rests = |failures, hours| {
            SourceState { failures, ..SourceState::default() }
                .is_resting(DateTime::UNIX_EPOCH + Duration::hours(hours))
        };
        assert_eq!(
            [rests(1, 0), rests(2, 1), rests(2, 2), rests(99, 7), rests(99, 8)],
            [false, true, false, true, false]
        );
    }
}
