//! `briefd inspect`: each stage of a run, alone, on the user's files.

use std::path::PathBuf;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{context::Context, instant::instant, output::print};
use crate::{ask, ops::inspect, select::dump::Stage};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Parse feeds: {id, entries: [{title, link, published, updated}]}
    Feed {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Read saved web pages: {id, title, date, text}
    Page {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Merge JSON lines of {id, title, text, published?, outlet?} into {id, event}
    Events {
        file: PathBuf,
        /// Print what was measured on each pair of items instead
        #[arg(long)]
        signals: bool,
    },
    /// Check JSON lines of {id, document, claim}: {id, supported, reason}
    Claims {
        file: PathBuf,
        /// Also print what was measured, and keep the entailment model's answers in this file for the next time
        #[arg(long, value_name = "ANSWERS")]
        signals: Option<PathBuf>,
    },
    /// Measure each sentence that could open an entry, in JSON lines of {id, event, title, text}: {id, text, signals}
    Openings { file: PathBuf },
    /// Tell the stories on each stored draft's shortlist as the builtin editor would: {draft, place, entry, tellings}
    Entries {
        /// How many stories of each shortlist
        #[arg(long, default_value_t = 8)]
        first: usize,
    },
    /// Measure what a later notice may replace, in JSON lines of {id, first_title, first, later_title, later}: {id, old, new, signals}
    Notices { file: PathBuf },
    /// Embed JSON lines of {id, text}: {id, vector}
    Vectors { file: PathBuf },
    /// Ask the entailment model alone about JSON lines of {id, document, claim}: {id, follows, contradicts}
    Entailment { file: PathBuf },
    /// Ask the relevance model alone about JSON lines of {id, question, passage}: {id, log_odds}
    Relevance { file: PathBuf },
    /// Print what a stage of the ranking measures on the stored items: {model, signals, …}
    Signals {
        stage: Stage,
        /// End the window at this time
        #[arg(long, value_name = "RFC3339", value_parser = instant)]
        now: Option<DateTime<Utc>>,
    },
    /// Print what `ask` measures for JSON lines of {id, question}: {id, place, link, text, signals}
    Answers {
        file: PathBuf,
        /// Take this as the present time
        #[arg(long, value_name = "RFC3339", value_parser = instant)]
        now: Option<DateTime<Utc>>,
    },
    /// Print the vectors that are shipped with the catalogue of topics
    #[command(hide = true)]
    TopicVectors,
}

pub async fn inspect(command: Command, context: &Context) -> Result<()> {
    let config = &context.config;
    let write = &mut |row: Value| print(&row.to_string());
    match command {
        Command::Feed { files } => {
            files.iter().try_for_each(|file| write(inspect::feed_row(file, config.timezone)))
        }
        Command::Page { files } => {
            files.iter().try_for_each(|file| write(inspect::page_row(file, config.timezone)))
        }
        Command::Events { file, signals } => inspect::events(&file, signals, config, write).await,
        Command::Claims { file, signals } => inspect::claims(&file, signals.as_deref(), config, write).await,
        Command::Openings { file } => inspect::openings(&file, write),
        Command::Entries { first } => inspect::entries(first, config, &context.store()?, write).await,
        Command::Notices { file } => inspect::notices(&file, write),
        Command::Vectors { file } => inspect::embeddings(&file, config, write).await,
        Command::Entailment { file } => inspect::entailment(&file, config, write).await,
        Command::Relevance { file } => inspect::relevance(&file, config, write).await,
        Command::Signals { stage, now } => {
            inspect::signals(stage, now.unwrap_or_else(Utc::now), config, &context.store()?, write).await
        }
        Command::Answers { file, now } => {
            ask::dump::signals(&file, now.unwrap_or_else(Utc::now), config, &context.store()?, write).await
        }
        Command::TopicVectors => print(&inspect::topic_vectors(config, &context.store()?).await?),
    }
}
