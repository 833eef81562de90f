//! Adds sources to the config, and removes them. Its other lines and its comments stay as they are.

use std::{collections::HashSet, path::Path};

use anyhow::{Context, Result, bail};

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
        write_if_valid(&content, file).context("nothing was added")?;
    }
    Ok(known.len() - before)
}

/// Removes the sources with these names. What they gave stays in the state.
pub fn remove(names: &[String], config: &Config, file: &Path) -> Result<()> {
    let own = if config.uses_starter_feeds { &[] } else { config.sources.as_slice() };
    if let Some(unknown) = names.iter().find(|&name| own.iter().all(|source| source.name != *name)) {
        let unknown = text::one_line(unknown);
        bail!(BadInput(format!(
            "the config has no source \"{unknown}\"; `briefd sources list` gives the names"
        )));
    }
    if own.iter().all(|source| names.contains(&source.name)) {
        bail!(BadInput(
            "no source would be left, and the starter feeds would be read; add another first".into()
        ));
    }
    let mut document: toml_edit::DocumentMut = config.text.parse()?;
    let tables = document.get_mut("source").and_then(|tables| tables.as_array_of_tables_mut());
    let Some(tables) = tables.filter(|tables| tables.len() == own.len()) else {
        bail!(BadInput(format!(
            "the sources are not [[source]] tables of {}; edit them by hand",
            file.display()
        )));
    };
    // What stands above a table may be about those after it too, so it passes to the next one.
    let mut comments = String::new();
    for (table, source) in tables.iter_mut().zip(own) {
        let above = table.decor().prefix().and_then(|lines| lines.as_str()).unwrap_or_default().to_owned();
        if !names.contains(&source.name) {
            table.decor_mut().set_prefix(std::mem::take(&mut comments) + &above);
        } else if above.contains('#') {
            comments += &above;
        }
    }
    let mut stays = own.iter().map(|source| !names.contains(&source.name));
    tables.retain(|_| stays.next().unwrap_or(true));
    write_if_valid(&(document.to_string() + &comments), file).context("nothing was removed")
}

fn write_if_valid(content: &str, file: &Path) -> Result<()> {
    Config::parse(content, file)?;
    std::fs::write(file, content)
        .with_context(|| format!("cannot write {}; check its permissions", file.display()))
}

/// What a place that the owner names stands for: the feeds of an OPML file, or else one source.
pub fn at(place: &str) -> Result<Vec<Source>> {
    let source = Source::at(place);
    match &source.path {
        Some(path) if !path.exists() => {
            bail!(BadInput(format!(
                "{} is no file or folder; an address starts with https://",
                path.display()
            )))
        }
        Some(path) if read_file(path).is_ok_and(|content| content.contains("<opml")) => read_opml(path),
        _ => Ok(vec![source]),
    }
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
    if !source.speaks_for.is_empty() {
        table["speaks_for"] = toml_edit::value(toml_edit::Array::from_iter(&source.speaks_for));
    }
    if let Some(zone) = source.timezone {
        table["timezone"] = toml_edit::value(zone.name());
    }
    Ok(format!("\n[[source]]\n{table}"))
}

/// Some readers export `feed://host` or `feed:https://host`.
fn without_feed_scheme(address: &str) -> String {
    let web_scheme =
        |found: &regex::Captures| format!("{}//", found.get(1).map_or("https:", |scheme| scheme.as_str()));
    pattern!(r"(?i)^feed:(https?:)?//").replace(address, web_scheme).into_owned()
}
