//! The commands and their flags. The comments here are what `--help` prints.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::{
    ask, check,
    drafts::{self, DraftName},
    init, inspect, models, outbox, run, sources, topics,
};
use crate::{
    collect::pdf,
    model::ids::{DraftId, MemoryId, RunId},
    review::Change,
    worker,
};

#[derive(Parser)]
#[command(version, about, after_help = "Try it first:  briefd run --sample")]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The config file [default: ~/.config/briefd/briefd.toml, else /etc/briefd/briefd.toml]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Where the database and the drafts are kept [default: ~/.local/state/briefd]
    #[arg(long, global = true, value_name = "DIR")]
    pub state_dir: Option<PathBuf>,
    /// Which briefing, where there are several
    #[arg(long, global = true, value_name = "NAME")]
    pub briefing: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Read the sources and write a draft
    Run(run::Args),
    /// List the drafts, newest first
    Drafts,
    /// Print a draft
    Show(drafts::ShowArgs),
    /// Show a draft and its recipients, ask, and send it
    Approve {
        #[arg(value_name = "ID[@REV]")]
        draft: DraftName,
        /// Do not ask; needs @REV
        #[arg(long)]
        yes: bool,
    },
    /// Close a draft without sending it
    Reject {
        #[arg(value_name = "ID[@REV]")]
        draft: DraftName,
        #[arg(long, default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Change a draft; the new revision needs its own approval
    Edit {
        #[arg(value_name = "ID[@REV]")]
        draft: DraftName,
        #[command(subcommand)]
        change: Change,
    },
    /// List a draft's revisions, and what changed in each
    History {
        #[arg(value_name = "ID")]
        draft: DraftId,
    },
    /// List an entry's reports and their sentences, for `edit lead` and `edit quote`
    Evidence {
        #[arg(value_name = "ID[@REV]")]
        draft: DraftName,
        entry: usize,
    },
    /// Print exactly what readers would get, by mail and in each channel
    Preview {
        #[arg(value_name = "ID[@REV]")]
        draft: DraftName,
        /// Mail it to you alone
        #[arg(long)]
        mail: bool,
    },
    /// List, retry or cancel mails and chat posts
    Outbox {
        #[command(subcommand)]
        command: Option<outbox::Command>,
    },
    /// Print a link that signs a browser in to the review page
    Signin,
    /// Keep the schedule, serve the review page, read replies and send
    Serve,
    /// Write a config, from a few questions or from flags
    Init(Box<init::Args>),
    /// Try the config, the sources, the models and the servers, and send you a test mail
    Check(check::Args),
    /// Get and store the OAuth2 token of a Microsoft or Google mailbox
    Login,
    /// Show the last and next runs, waiting drafts, the outbox, failing sources and spending
    Status,
    /// Add, remove, list, import or export sources
    #[command(subcommand)]
    Sources(sources::Command),
    /// List the catalogue of topics, or try an interest
    Topics {
        #[command(subcommand)]
        command: Option<topics::Command>,
    },
    /// Read the sources now, and write no draft
    Collect,
    /// Copy the database; safe while the service runs
    Backup {
        /// A file or a folder [default: backups/ in the state folder]
        target: Option<PathBuf>,
    },
    /// Put a backup in place of the database; nothing is sent again
    Restore { backup: PathBuf },
    /// Write the man pages and shell completions
    #[command(hide = true)]
    Manual { folder: PathBuf },
    /// Read a PDF from stdin, under limits
    #[command(hide = true, name = pdf::COMMAND)]
    PdfText,
    /// Do one job for the service
    #[command(hide = true, name = worker::COMMAND)]
    Worker,
    /// Answer a question from what was collected, remembered or put in the [ask] folders
    Ask(ask::Args),
    /// Store a fact, or a wish such as "less about funding"
    Remember { text: String },
    /// List what is remembered, and where each came from
    Memory,
    /// Remove a memory
    Forget { id: MemoryId },
    /// Rank stories like this entry higher from now on
    More { draft: DraftName, entry: usize },
    /// Leave out stories like this entry from now on
    Less { draft: DraftName, entry: usize },
    /// Find an item, and say why it was in or out
    Why {
        /// The item's link, a document's path, or some of its words
        #[arg(value_name = "LINK|WORDS", required = true)]
        words: Vec<String>,
    },
    /// Show what a run read, showed to the model, asked and checked
    Trace { run: RunId },
    /// Run one stage on files of your own, and print JSON lines
    #[command(subcommand)]
    Inspect(inspect::Command),
    /// Fetch or list the local models
    #[command(subcommand)]
    Models(models::Command),
}
