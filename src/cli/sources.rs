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
        Command::List => list(&config.sources, json),
        Command::Export => export(&config.sources),
    }
}

fn list(sources: &[Source], json: bool) -> Result<()> {
    if json {
        let row =
            |source: &Source| json!({"name": source.name, "place": place(source), "primary": source.primary});
        return print_json(&sources.iter().map(row).collect::<Vec<_>>());
    }
    for source in sources {
        let primary = if source.primary { " (primary)" } else { "" };
        print(&text::printable(&format!("{}{primary}  {}", source.name, place(source))))?;
    }
    Ok(())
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

/// A path as it is, and an address without its login and query.
fn place(source: &Source) -> String {
    match (&source.url, &source.path) {
        (Some(url), _) => link::without_secrets(url),
        (None, Some(path)) => path.display().to_string(),
        (None, None) => String::new(),
    }
}
