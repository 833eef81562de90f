//! Adds sources to the config. They go at the end of the file, so that its comments stay.

use std::{collections::HashSet, path::Path};

use anyhow::{Context, Result};

use crate::{
    collect::{outlines, read_file},
    config::{Config, Source},
    error::BadInput,
    text::{self, link, pattern},
};

/// Adds those that the config does not have yet, and returns how many that was.
pub fn add(offered: Vec<Source>, config: &Config, file: &Path) -> Result<usize> {
    let mut known = if config.uses_starter_feeds { Vec::new() } else { config.sources.clone() };
    let before = known.len();
    let mut keys: HashSet<String> = known.iter().map(Source::key).collect();
    let mut content = config.text.trim_end().to_owned() + "\n";
    for mut source in offered.into_iter().filter(|source| keys.insert(source.key())) {
        if !source.name.is_empty() {
            source.name = text::distinct(&source.name, |name| known.iter().any(|other| other.name == name));
        }
        content += &as_toml(&source)?;
        known.push(source);
    }
    if known.len() > before {
        Config::parse(&content, file).context("nothing was added")?;
        std::fs::write(file, content)
            .with_context(|| format!("cannot write {}; check its permissions", file.display()))?;
    }
    Ok(known.len() - before)
}

/// The feeds of an OPML file that have a web address.
pub fn read_opml(file: &Path) -> Result<Vec<Source>> {
    let listed = read_file(file).and_then(|content| outlines::read(&content));
    let listed = listed.map_err(|error| BadInput(format!("cannot read {}: {error:#}", file.display())))?;
    let mut sources = Vec::new();
    for feed in listed {
        let address = without_feed_scheme(&feed.address);
        match link::web_url(&address) {
            Some(_) => sources.push(Source { name: feed.name, ..Source::at(&address) }),
            None => tracing::warn!("Left out, as it is no web address: {}", feed.name),
        }
    }
    Ok(sources)
}

fn as_toml(source: &Source) -> Result<String> {
    let mut table = toml_edit::Table::new();
    if !source.name.is_empty() {
        table["name"] = toml_edit::value(&source.name);
    }
    match &source.path {
        Some(path) => table["path"] = toml_edit::value(&*std::path::absolute(path)?.to_string_lossy()),
        None => table["url"] = toml_edit::value(source.url.as_deref().unwrap_or_default()),
    }
    if source.primary {
        table["primary"] = toml_edit::value(true);
    }
    Ok(format!("\n[[source]]\n{table}"))
}

/// Some readers export `feed://host` or `feed:https://host`.
fn without_feed_scheme(address: &str) -> String {
    let web_scheme =
        |found: &regex::Captures| format!("{}//", found.get(1).map_or("https:", |scheme| scheme.as_str()));
    pattern!(r"(?i)^feed:(https?:)?//").replace(address, web_scheme).into_owned()
}
