//! `briefd sources`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use opml::OPML;
use serde_json::json;

use super::{
    output::{print, print_json, remark},
    privileges,
};
use crate::{
    config::{Config, Pack, Places, Source},
    error::BadInput,
    model::item::SourceYield,
    ops,
    store::Store,
    text::{self, language::counted, link, link_keys},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a feed, a site, a short form such as github:owner/repo, a file, a folder or a pack of feeds
    Add {
        #[arg(required_unless_present = "topic")]
        source: Option<String>,
        #[arg(long)]
        name: Option<String>,
        /// It is a party that speaks for itself
        #[arg(long)]
        primary: bool,
        /// Add the pack of feeds for this topic
        #[arg(long, value_name = "NAME", conflicts_with_all = ["source", "name", "primary"])]
        topic: Option<String>,
    },
    /// Remove sources from the config
    Remove {
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
    },
    /// List the sources, with what each has yielded
    List,
    /// List the packs of feeds
    Packs,
    /// Add the feeds of an OPML file
    Import { file: PathBuf },
    /// Print the feeds as OPML
    Export,
}

pub fn sources(command: Command, places: Places, json: bool) -> Result<()> {
    let file = places.config.as_deref();
    let config = Config::load(file)?;
    match command {
        Command::Add { topic: Some(topic), .. } => add(Pack::sources(&[Pack::named(&topic)?]), &config, file),
        Command::Add { source, name, primary, .. } => {
            let mut sources = ops::sources::at(&source.unwrap_or_default())?;
            if let ([source], Some(name)) = (sources.as_mut_slice(), name) {
                source.name = name;
            }
            add(sources.into_iter().map(|source| Source { primary, ..source }).collect(), &config, file)
        }
        Command::Remove { names } => remove(&names, &config, file),
        Command::Import { file: opml } => add(ops::sources::read_opml(&opml)?, &config, file),
        Command::List => list(&config.sources, &places, json),
        Command::Packs => packs(json),
        Command::Export => export(&config.sources),
    }
}

pub fn remove(names: &[String], config: &Config, file: Option<&Path>) -> Result<()> {
    let file = file.ok_or_else(|| BadInput("there is no config; `briefd init` writes one".into()))?;
    ops::sources::remove(names, config, file)?;
    print(&format!("Removed {} from {}.", counted(names.len(), "source"), file.display()))
}

fn list(sources: &[Source], places: &Places, json: bool) -> Result<()> {
    let mut rows = Vec::new();
    for (source, counts) in sources.iter().zip(yields(sources, places)?) {
        let SourceYield { items, shortlisted, in_entries } = counts;
        if json {
            rows.push(json!({
                "name": source.name, "place": place(source), "primary": source.primary,
                "items": items, "shortlisted": shortlisted, "in_entries": in_entries,
            }));
            continue;
        }
        let primary = if source.primary { " (primary)" } else { "" };
        let counts = format!(
            "{}, {shortlisted} shortlisted, {in_entries} in entries",
            counted(items as usize, "item")
        );
        print(&text::printable(&format!("{}{primary}  {}  {counts}", source.name, place(source))))?;
    }
    if json { print_json(&rows) } else { Ok(()) }
}

/// Listing makes no state where there is none.
fn yields(sources: &[Source], places: &Places) -> Result<Vec<SourceYield>> {
    if !places.state.exists() {
        return Ok(vec![SourceYield::default(); sources.len()]);
    }
    privileges::become_service_user(places)?;
    let store = Store::open(&places.state)?;
    sources.iter().map(|source| store.source_yield(source)).collect()
}

fn packs(json: bool) -> Result<()> {
    let mut rows = Vec::new();
    for pack in Pack::all() {
        let names: Vec<String> = Pack::sources(&[pack]).into_iter().map(|source| source.name).collect();
        if json {
            rows.push(json!({"id": pack.id, "en": pack.en, "zh": pack.zh, "feeds": names}));
        } else {
            print(&format!("{:16} {} · {} ({})", pack.id, pack.en, pack.zh, counted(names.len(), "feed")))?;
        }
    }
    if json { print_json(&rows) } else { print("\nTo add one: briefd sources add --topic NAME") }
}

fn export(sources: &[Source]) -> Result<()> {
    let mut opml = OPML::default();
    for source in sources {
        if let Some(url) = source.address() {
            opml.add_feed(&source.name, url.as_str());
        } else {
            remark(&format!("Left out, as it has no web address: {}", source.name));
        }
    }
    print(&opml.to_string()?.replace("><", ">\n<"))
}

fn add(offered: Vec<Source>, config: &Config, file: Option<&Path>) -> Result<()> {
    let file =
        file.ok_or_else(|| BadInput("there is no config to add to; `briefd init` writes one".into()))?;
    let count = offered.len();
    let added = ops::sources::add(offered, config, file)?;
    let replaced =
        if config.uses_starter_feeds && added > 0 { " The starter feeds are no longer read." } else { "" };
    print(&format!(
        "Added {} to {}; {} already there.{replaced}",
        counted(added, "source"),
        file.display(),
        count - added
    ))
}

/// A path as it is, and an address without its login, its query and any key in its path.
fn place(source: &Source) -> String {
    match (&source.url, &source.path) {
        (Some(url), _) => {
            text::without(link_keys::keys_in(url).iter().map(String::as_str), &link::without_secrets(url))
        }
        (None, Some(path)) => path.display().to_string(),
        (None, None) => String::new(),
    }
}
