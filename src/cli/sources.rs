//! `briefd sources`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use opml::OPML;
use serde_json::json;

use super::output::{print, print_json, remark};
use crate::{
    config::{Config, Source},
    error::BadInput,
    ops,
    text::{self, language::counted, link},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a feed, a site, a short form such as github:owner/repo, a file or a folder
    Add {
        source: String,
        #[arg(long)]
        name: Option<String>,
        /// It is a party that speaks for itself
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
        Command::Import { file: opml } => add(ops::sources::read_opml(&opml)?, &config, file),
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
            left_out
                .for_each(|source| remark(&format!("Left out, as it has no web address: {}", source.name)));
            print(&opml.to_string()?.replace("><", ">\n<"))
        }
    }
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
