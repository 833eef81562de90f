//! Finds an item, and why it was in or out.

use std::path::Path;

use anyhow::{Result, bail};
use url::Url;

use crate::{
    config::Config,
    model::item::Item,
    store::{Store, StoredReason},
    text::{link, pattern},
};

/// Bounds the items that a search lists.
const MOST_FOUND: usize = 8;

/// Whether it is meant as words to search for, and not as a link or a path.
pub fn is_words(place: &str) -> bool {
    let is_like_link =
        place.contains("://") || (!place.contains(' ') && pattern!(r"/|\.[a-z]{2}").is_match(place));
    !is_like_link && !Path::new(place).exists()
}

/// The items that hold these words, best first, each with its last reason.
pub fn search(
    words: &str,
    briefing: Option<&str>,
    config: &Config,
    store: &Store,
) -> Result<Vec<(Item, Option<StoredReason>)>> {
    let mut found = Vec::new();
    for item in store.search(words, &config.sources, MOST_FOUND)? {
        let reason = store.last_reason(item.id, briefing)?;
        found.push((item, reason));
    }
    Ok(found)
}

/// The item at a link or path, with its reason from the last run that weighed it.
pub fn look_up(place: &str, briefing: Option<&str>, store: &Store) -> Result<(Item, Option<StoredReason>)> {
    let file = Path::new(place).canonicalize().ok().and_then(|file| Url::from_file_path(file).ok());
    let address = match file {
        Some(file) => file.into(),
        None if place.contains("://") => place.to_owned(),
        None => format!("https://{place}"),
    };
    let mut answers = Vec::new();
    for item in store.items_at(&address)? {
        answers.push((store.last_reason(item.id, briefing)?, item));
    }
    let Some((reason, item)) =
        answers.into_iter().max_by_key(|(reason, _)| reason.as_ref().map(|reason| reason.run))
    else {
        bail!(
            "no source has offered {}; check the link, or add it as a source. `briefd check` names the files that cannot be read",
            link::without_secrets(place)
        );
    };
    Ok((item, reason))
}
