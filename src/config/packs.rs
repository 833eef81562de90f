//! The packs of feeds that give a start on a subject. They are listed in `packs.toml`.

use std::sync::LazyLock;

use anyhow::Result;
use serde::Deserialize;

use super::source::Source;
use crate::{error::BadInput, text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    pub id: String,
    pub en: String,
    pub zh: String,
    /// The ids of the topics that it covers.
    pub topics: Vec<String>,
    feeds: Vec<Feed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Feed {
    name: String,
    url: String,
    #[serde(default)]
    speaks_for: Vec<String>,
}

#[derive(Deserialize)]
struct PackFile {
    pack: Vec<Pack>,
}

static PACKS: LazyLock<PackFile> =
    LazyLock::new(|| toml::from_str(include_str!("packs.toml")).expect("a test reads the shipped packs"));

impl Pack {
    pub fn all() -> &'static [Self] {
        &PACKS.pack
    }

    /// The pack with this id, or this name in either language.
    pub fn named(name: &str) -> Result<&'static Self> {
        let ids = || Self::all().iter().map(|pack| pack.id.as_str()).collect::<Vec<_>>().join(", ");
        let unknown = || {
            BadInput(format!("there is no pack for \"{}\"; the packs are {}", text::one_line(name), ids()))
        };
        Ok(Self::all().iter().find(|pack| pack.is_called(name)).ok_or_else(unknown)?)
    }

    /// A pack that is named after two subjects answers to either.
    pub fn is_called(&self, name: &str) -> bool {
        let subjects = self.en.split(" and ").chain(self.zh.split(['与', '和']));
        [self.id.as_str(), &self.en, &self.zh]
            .into_iter()
            .chain(subjects)
            .any(|own| text::letters(own) == text::letters(name))
    }

    /// The feeds of the packs, each once, and each under a name of its own.
    pub fn sources(packs: &[&Self]) -> Vec<Source> {
        let mut sources: Vec<Source> = Vec::new();
        for feed in packs.iter().flat_map(|pack| &pack.feeds) {
            if sources.iter().all(|known| known.url.as_ref() != Some(&feed.url)) {
                let name = text::distinct(&feed.name, |name| sources.iter().any(|known| known.name == name));
                sources.push(Source::shipped(name, &feed.url, feed.speaks_for.clone()));
            }
        }
        sources
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pack_has_enough_public_feeds() {
        assert!(Pack::all().len() >= 15);
        for pack in Pack::all() {
            let sources = Pack::sources(&[pack]);
            assert!((12..=25).contains(&sources.len()), "{} has {}", pack.id, sources.len());
            let is_public =
                |source: &Source| source.address().is_some_and(|url| text::hosts::has_public_host(&url));
            assert!(sources.iter().all(is_public), "{}", pack.id);
        }
    }
}
