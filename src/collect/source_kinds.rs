//! The kinds of source, and the reader for each.
//!
//! To add a kind, give it a variant of [`SourceKind`], recognise it in [`source_kind`], and call its reader
//! from [`read_source`]. Its settings are fields of [`Source`].
//!
//! A new format of an existing kind needs no variant. Its parser goes in `formats/`, and is called from
//! `files.rs` for a file, or from `response.rs` for what a web address answers.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use url::Url;

use super::{
    collector::Collector, files, formats::isolate::in_background, harvest::Harvest, health::NoFeed,
    newsletter, response::Expect, source_state::SourceState, web_source,
};
use crate::config::Source;

enum SourceKind<'a> {
    /// A file or a folder on this machine.
    Files(PathBuf),
    /// An IMAP folder of newsletters.
    MailFolder(&'a str),
    /// A feed, a listing, a search or a single document on the web.
    Web(Url),
}

/// Reads one source. None if it has not changed since the last poll.
pub async fn read_source(
    collector: &Collector<'_>,
    source: &Source,
    expect: Expect,
    state: &mut SourceState,
) -> Result<Option<Harvest>> {
    match source_kind(source)? {
        SourceKind::Files(path) => {
            let zone = collector.zone(source);
            let now = collector.now;
            in_background(move || files::read(&path, zone, now)).await.map(Some)
        }
        SourceKind::MailFolder(folder) => {
            newsletter::read(collector, folder, collector.zone(source), state).await.map(Some)
        }
        SourceKind::Web(url) => web_source::read(collector, source, url, expect, state).await,
    }
}

fn source_kind(source: &Source) -> Result<SourceKind<'_>> {
    if let Some(path) = &source.path {
        return Ok(SourceKind::Files(path.clone()));
    }
    if let Some(folder) = source.mail_folder() {
        return Ok(SourceKind::MailFolder(folder));
    }
    if source.is_subreddit() {
        bail!(NoFeed(
            "Reddit ended its feeds in November 2026, so `reddit:` no longer works; remove this source"
        ));
    }
    source.address().map(SourceKind::Web).context("it has no address")
}
