//! `briefd sources`. New sources are added at the end of the config, so its comments stay.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, bail};
use opml::OPML;
use serde_json::json;

use super::{print, print_json};
use crate::{
    collect::{
        outlines::{self, Listed},
        read_file,
    },
    config::{BadInput, Config, Source},
    domain::{language::counted, link, pattern, text},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a feed, a site, a short form such as github:owner/repo, a file or a folder
    Add {
        source: String,
        #[arg(long)]
        name: Option<String>,
        /// It is a party's own voice
        #[arg(long)]
        primary: bool,
    },
    /// List the sources
    List,
    /// Add the feeds of an OPML file
    Import { file: PathBuf },
    /// Print the feeds as OPML
    Export,
}

/// A path as it is, and an address without its login and query.
fn place(source: &Source) -> String {
    source
        .url
        .as_deref()
        .map(link::without_secrets)
        .or(source.path.as_ref().map(|path| path.display().to_string()))
        .unwrap_or_default()
}

fn read_opml(file: &Path) -> Result<Vec<Source>> {
    let listed = read_file(file).and_then(|content| outlines::read(&content));
    let listed = listed.map_err(|error| BadInput(format!("cannot read {}: {error:#}", file.display())))?;
    let as_web = |feed: Listed| {
        let address =
            pattern!(r"(?i)^feed:(https?:)?//").replace(&feed.address, |found: &regex::Captures| {
                format!("{}//", found.get(1).map_or("https:", |scheme| scheme.as_str()))
            });
        Listed { address: address.into_owned(), name: feed.name }
    };
    let (feeds, others): (Vec<_>, Vec<_>) =
        listed.into_iter().map(as_web).partition(|feed| link::web_url(&feed.address).is_some());
    others.iter().for_each(|other| eprintln!("Left out, as it is no web address: {}", other.name));
    Ok(feeds.into_iter().map(|feed| Source { name: feed.name, ..Source::at(&feed.address) }).collect())
}

fn add(new: Vec<Source>, config: &Config, file: Option<&Path>) -> Result<()> {
    let file =
        file.ok_or_else(|| BadInput("there is no config to add to; `briefd init` writes one".into()))?;
    let mut known = if config.uses_starter_feeds { Vec::new() } else { config.sources.clone() };
    let (mut content, before, offered) = (config.text.trim_end().to_owned() + "\n", known.len(), new.len());
    let mut keys: HashSet<String> = known.iter().map(Source::key).collect();
    for mut source in new {
        if !keys.insert(source.key()) {
            continue;
        }
        let quoted = |text: &str| toml_edit::Value::from(text).to_string();
        content += "\n[[source]]\n";
        if !source.name.is_empty() {
            source.name = text::distinct(&source.name, |name| known.iter().any(|other| other.name == name));
            content += &format!("name = {}\n", quoted(&source.name));
        }
        content += &match &source.path {
            Some(path) => format!("path = {}\n", quoted(&std::path::absolute(path)?.to_string_lossy())),
            None => format!("url = {}\n", quoted(source.url.as_deref().unwrap_or_default())),
        };
        content += if source.primary { "primary = true\n" } else { "" };
        known.push(source);
    }
    let added = known.len() - before;
    if added > 0 {
        Config::parse(&content, file).context("nothing was added")?;
        std::fs::write(file, content)
            .with_context(|| format!("cannot write {}; check its permissions", file.display()))?;
    }
    let replaced =
        if config.uses_starter_feeds && added > 0 { " The starter feeds are no longer read." } else { "" };
    print(&format!(
        "Added {} to {}; {} already there.{replaced}",
        counted(added, "source"),
        file.display(),
        offered - added
    ))
}

pub fn sources(command: Command, file: Option<&Path>, json: bool) -> Result<()> {
    let config = Config::load(file)?;
    match command {
        Command::Add { source, name, primary } => {
            let source = Source { name: name.unwrap_or_default(), primary, ..Source::at(&source) };
            if let Some(path) = source.path.as_ref().filter(|path| !path.exists()) {
                bail!(BadInput(format!(
                    "{} is no file or folder; an address starts with https://",
                    path.display()
                )));
            }
            add(vec![source], &config, file)
        }
        Command::Import { file: opml } => add(read_opml(&opml)?, &config, file),
        Command::List if json => print_json(
            &config
                .sources
                .iter()
                .map(|source| json!({"name": source.name, "place": place(source), "primary": source.primary}))
                .collect::<Vec<_>>(),
        ),
        Command::List => config.sources.iter().try_for_each(|source| {
            print(&text::printable(&format!(
                "{}{}  {}",
                source.name,
                if source.primary { " (primary)" } else { "" },
                place(source)
            )))
        }),
        Command::Export => {
            let mut opml = OPML::default();
            for (source, url) in config.sources.iter().filter_map(|source| Some((source, source.address()?)))
            {
                opml.add_feed(&source.name, url.as_str());
            }
            let left_out = config.sources.iter().filter(|source| source.address().is_none());
            left_out.for_each(|source| eprintln!("Left out, as it has no web address: {}", source.name));
            print(&opml.to_string()?.replace("><", ">\n<"))
        }
    }
}
