//! What every reader of sources and articles needs.

use chrono::{DateTime, Utc};
use chrono_tz::Tz;

use super::robots::Robots;
use crate::{
    clients::http::{Access, Web},
    config::{Config, Source},
    store::Store,
    text::language::Language,
};

/// Polls sources (see `poll.rs`) and reads the pages that their items link to (see `articles.rs`).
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

    /// The zone of the source's times that name none.
    pub(super) fn zone(&self, source: &Source) -> Tz {
        source.timezone.unwrap_or(self.config.timezone)
    }

    /// The address, proxy and headers that requests for the source may use.
    pub(super) fn access(&self, source: &Source) -> Access {
        let proxy = source.proxy.clone().or(self.config.fetch.proxy.clone());
        let mut headers = source.headers.clone();
        // SearXNG's limiter takes a request without this header for a bot's, and answers 429.
        if source.search.is_some() && !headers.keys().any(|name| name.eq_ignore_ascii_case("accept-language"))
        {
            let language = Language::detect(source.search.as_deref().unwrap_or_default());
            headers.insert("Accept-Language".into(), language.pick("en", "zh-CN").into());
        }
        Access { configured: source.address(), proxy, headers }
    }
}
