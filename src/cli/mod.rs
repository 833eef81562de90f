//! The command line: parse, call, print.

mod ask;
mod care;
mod check;
mod drafts;
mod init;
mod inspect;
mod manual;
mod memory;
mod models;
mod outbox;
mod privileges;
mod review;
mod run;
mod sources;
mod topics;
mod trace;
mod why;

use std::{io::Write, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand};

use self::drafts::DraftName;
use crate::{
    collect::pdf,
    config::{BadInput, Config, Places},
    daemon,
    domain::{memory::MemoryKind, text},
    review::{Refused, command::Change},
    store::{self, Store},
};

#[derive(Parser)]
#[command(version, about, after_help = "Try it first:  briefd run --sample")]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// The config file [default: ~/.config/briefd/briefd.toml, else /etc/briefd/briefd.toml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where the database and the drafts are kept [default: ~/.local/state/briefd]
    #[arg(long, global = true, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// Which briefing, where there are several
    #[arg(long, global = true, value_name = "NAME")]
    briefing: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Started by the service, which gives the config on stdin and does the sending
    #[arg(long, global = true, hide = true)]
    as_child: bool,
}

#[derive(Subcommand)]
enum Command {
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
    /// `edit` with the change as JSON, for the service
    #[command(hide = true)]
    Apply { draft: DraftName, change: String },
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
    Init(init::Args),
    /// Try the config, the sources, the models, the tool servers and the mail servers
    Check {
        /// Also post one test line to each chat channel
        #[arg(long)]
        post: bool,
    },
    /// Show the last and next runs, waiting drafts, the outbox, failing sources and spending
    Status,
    /// Add, list, import or export sources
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
    #[command(hide = true)]
    PdfText,
    /// Answer a question from what was collected, remembered or put in the [ask] folders
    Ask(ask::Args),
    /// Store a fact, or a wish such as "less about funding"
    Remember { text: String },
    /// List what is remembered, and where each came from
    Memory,
    /// Remove a memory
    Forget { id: i64 },
    /// Rank stories like this entry higher from now on
    More { draft: DraftName, entry: usize },
    /// Leave out stories like this entry from now on
    Less { draft: DraftName, entry: usize },
    /// Say why an item was in or out
    Why {
        /// The item's link, or a document's path
        url: String,
    },
    /// Show what a run read, showed to the model, asked and checked
    Trace { run: i64 },
    /// Run one stage on files of your own, and print JSON lines
    #[command(subcommand)]
    Inspect(inspect::Command),
    /// Fetch or list the local models
    #[command(subcommand)]
    Models(models::Command),
}

/// What every command starts from.
struct Context {
    config: Config,
    places: Places,
    briefing: Option<String>,
    json: bool,
    is_child: bool,
}

impl Context {
    fn store(&self) -> Result<Store> {
        Store::open(&self.places.state)
    }
}

/// A reader that stops early, such as `head`, is no fault.
fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&serde_json::to_string_pretty(value)?)
}

async fn dispatch(Cli { global, command }: Cli) -> Result<u8> {
    if matches!(command, Command::PdfText) {
        return pdf::print_text().map(|()| 0);
    }
    let places = Places::find(global.config, global.state_dir)?;
    let command = match command {
        Command::Init(args) => return init::init(args, places.config).map(|()| 0),
        Command::Manual { folder } => return manual::write(&folder).map(|()| 0),
        Command::Sources(command) => {
            return sources::sources(command, places.config.as_deref(), global.json).map(|()| 0);
        }
        other => other,
    };
    privileges::become_service_user(&places)?;
    let config = if global.as_child {
        // If memory runs out, the kernel should take this process and leave the service.
        let _ = std::fs::write("/proc/self/oom_score_adj", "500");
        Config::parse(
            &std::io::read_to_string(std::io::stdin())?,
            places.config.as_deref().unwrap_or("".as_ref()),
        )?
    } else {
        Config::load(places.config.as_deref())?
    };
    let context =
        Context { config, places, briefing: global.briefing, json: global.json, is_child: global.as_child };
    if let Some(name) = &context.briefing {
        context.config.briefing(Some(name))?;
    }
    match command {
        Command::Run(args) => return run::run(args, context).await,
        Command::Check { post } => return check::check(post, &context).await,
        Command::Approve { draft, yes } => review::approve(draft, yes, &context).await?,
        Command::Reject { draft, reason } => review::reject(draft, &reason, &context)?,
        Command::Edit { draft, change } => review::edit(draft, &change, &context).await?,
        Command::Apply { draft, change } => {
            review::edit(draft, &serde_json::from_str(&change)?, &context).await?
        }
        Command::Outbox { command } => outbox::outbox(command, &context).await?,
        Command::Topics { command } => topics::topics(command, &context).await?,
        Command::Signin => review::signin(&context)?,
        Command::Serve => daemon::serve(context.config, context.places).await?,
        Command::Status => care::status(&context)?,
        Command::Collect => care::collect(&context).await?,
        Command::Backup { target } => care::backup(target, &context)?,
        Command::Restore { backup } => care::restore(&backup, &context)?,
        Command::Init(_) | Command::Sources(_) | Command::Manual { .. } | Command::PdfText => {}
        Command::Ask(args) => return ask::ask(args, &context).await,
        Command::Remember { text } => memory::remember(&text, &context)?,
        Command::Memory => memory::list(&context)?,
        Command::Forget { id } => memory::forget(id, &context)?,
        Command::More { draft, entry } => memory::feedback(MemoryKind::More, draft, entry, &context)?,
        Command::Less { draft, entry } => memory::feedback(MemoryKind::Less, draft, entry, &context)?,
        Command::Drafts => drafts::list(&context)?,
        Command::Show(args) => drafts::show(&args, &context)?,
        Command::Why { url } => why::why(&url, &context)?,
        Command::Trace { run } => trace::trace(run, &context)?,
        Command::Inspect(command) => inspect::inspect(command, &context).await?,
        Command::Models(command) => models::models(command, &context).await?,
    }
    Ok(0)
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(anyhow::Error::from)
        .and_then(|runtime| {
            let result = runtime.block_on(dispatch(cli));
            // A name lookup that hangs must not keep the process alive.
            runtime.shutdown_background();
            result
        });
    ExitCode::from(result.unwrap_or_else(|error| {
        let advice = store::advice(&error).map(|advice| format!("\n{advice}")).unwrap_or_default();
        eprintln!("briefd: {}{advice}", text::printable(&format!("{error:#}")));
        if error.is::<BadInput>() {
            2
        } else if error.is::<Refused>() {
            5
        } else {
            1
        }
    }))
}
