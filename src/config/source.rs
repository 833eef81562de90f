//! The settings of one source, and the feeds that stand in when there is none.

use std::{collections::BTreeMap, path::PathBuf};

use chrono_tz::Tz;
use serde::Deserialize;

use super::{short_forms, zone};
use crate::{
    model::item::{Origin, Selectors},
    text::{self, link, link_keys},
};

/// Each line is `name | address`, then any parties that the source speaks for.
const STARTER_FEEDS: &str = include_str!("starter_feeds.txt");

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Source {
    pub name: String,
    pub url: Option<String>,
    pub path: Option<PathBuf>,
    pub primary: bool,
    pub speaks_for: Vec<String>,
    /// Multiplies the odds of its stories.
    pub weight: Option<f32>,
    pub muted: bool,
    #[serde(deserialize_with = "zone::deserialize_optional")]
    pub timezone: Option<Tz>,
    pub proxy: Option<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub headers: BTreeMap<String, String>,
    /// Makes `url` a SearXNG endpoint.
    pub search: Option<String>,
    pub selectors: Option<Selectors>,
}

impl Source {
    pub fn address(&self) -> Option<url::Url> {
        let mut url = short_forms::address(self.url.as_ref()?)?;
        if let Some(query) = &self.search {
            url.query_pairs_mut().extend_pairs([
                ("q", query.as_str()),
                ("format", "json"),
                ("time_range", "month"),
            ]);
            // Results of the other categories seldom have a date.
            if url.query_pairs().all(|(name, _)| name != "categories" && name != "engines") {
                url.query_pairs_mut().append_pair("categories", "news");
            }
        }
        Some(url)
    }

    pub fn is_subreddit(&self) -> bool {
        self.url.as_ref().is_some_and(|url| url.starts_with("reddit:"))
    }

    pub fn mail_folder(&self) -> Option<&str> {
        self.url.as_ref()?.strip_prefix(short_forms::MAIL_FOLDER)
    }

    /// A source as named on the command line.
    pub fn at(place: &str) -> Self {
        if short_forms::is_address(place) {
            Self { url: Some(place.to_owned()), ..Self::default() }
        } else {
            Self { path: Some(place.into()), ..Self::default() }
        }
    }

    /// A feed that comes with briefd. One with a Chinese name is taken to write China's time.
    pub(super) fn shipped(name: String, url: &str, speaks_for: Vec<String>) -> Self {
        let timezone = name.contains(text::is_cjk).then_some(Tz::Asia__Shanghai);
        Self { name, primary: !speaks_for.is_empty(), speaks_for, timezone, ..Self::at(url) }
    }

    /// Identifies the source in the store. It outlasts a new name, and holds no secret from the address.
    pub fn key(&self) -> String {
        let path = self.path.as_ref().map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()));
        let place = self.url.clone().or(path.map(|path| path.display().to_string())).unwrap_or_default();
        text::fingerprint(&(place + self.search.as_deref().unwrap_or_default()))
    }

    pub fn origin(&self) -> Origin {
        let Self { name, primary, speaks_for, include, exclude, weight, muted, .. } = self.clone();
        Origin {
            name,
            title: None,
            primary,
            speaks_for,
            include,
            exclude,
            weight,
            muted: muted || weight == Some(0.0),
            keys: link_keys::keys_in(self.url.as_deref().unwrap_or_default()),
        }
    }

    fn default_name(&self) -> String {
        let host =
            || Some(link::web_url(self.url.as_ref()?)?.host_str()?.trim_start_matches("www.").to_owned());
        let file = || Some(self.path.as_ref()?.file_name()?.to_string_lossy().into_owned());
        host().or_else(file).or(self.url.clone()).unwrap_or_else(|| "files".into())
    }
}

/// Names each unnamed source after its host or file, and keeps the names distinct.
pub fn name_sources(sources: &mut [Source]) {
    for index in 0..sources.len() {
        if sources[index].name.is_empty() {
            let base = sources[index].default_name();
            sources[index].name =
                text::distinct(&base, |name| sources.iter().any(|source| source.name == name));
        }
    }
}

pub fn starter_feeds() -> Vec<Source> {
    STARTER_FEEDS.lines().filter(|line| !line.starts_with('#')).filter_map(starter_feed).collect()
}

fn starter_feed(line: &str) -> Option<Source> {
    let mut fields = line.split(" | ");
    let name = fields.next()?.to_owned();
    let url = fields.next()?;
    Some(Source::shipped(name, url, fields.map(str::to_owned).collect()))
}
