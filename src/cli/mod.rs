//! The command line: parse, call, print.

mod drafts;
mod inspect;
mod models;
mod run;
mod trace;
mod why;

use std::{io::Write, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::{
    config::{BadInput, Config, Places},
    domain::text,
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
}

#[derive(Subcommand)]
enum Command {
    /// Read the sources and write a draft
    Run(run::Args),
    /// List the drafts, newest first
    Drafts,
    /// Print a draft
    Show(drafts::ShowArgs),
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
    let places = Places::find(global.config, global.state_dir)?;
    let config = Config::load(places.config.as_deref())?;
    let context = Context { config, places, briefing: global.briefing, json: global.json };
    if let Some(name) = &context.briefing {
        context.config.briefing(Some(name))?;
    }
    match command {
        Command::Run(args) => return run::run(args, context).await,
        Command::Drafts => drafts::list(&context)?,
        Command::Show(args) => drafts::show(&args, &context)?,
        Command::Why { url } => why::why(&url, &context)?,
        Command::Trace { run } => trace::trace(run, &context)?,
        Command::Inspect(command) => inspect::inspect(command, &context.config).await?,
        Command::Models(command) => models::models(command, &context).await?,
    }
    Ok(0)
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
        let result = runtime.block_on(dispatch(cli));
        // A name lookup that hangs must not keep the process alive.
        runtime.shutdown_background();
        result
    });
    ExitCode::from(result.unwrap_or_else(|error| {
        let advice = store::advice(&error).map(|advice| format!("\n{advice}")).unwrap_or_default();
        eprintln!("briefd: {}{advice}", text::printable(&format!("{error:#}")));
        if error.is::<BadInput>() { 2 } else { 1 }
    }))
}
