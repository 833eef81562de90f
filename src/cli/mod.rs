//! The command line: parse, call, print.

mod arguments;
mod ask;
mod check;
mod context;
mod drafts;
mod exit;
mod init;
mod inspect;
mod instant;
mod log;
mod login;
mod manual;
mod memory;
mod models;
mod outbox;
mod output;
mod privileges;
mod review;
mod revisions;
mod run;
mod sources;
mod state;
mod topics;
mod trace;
mod why;

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Parser;

use self::{
    arguments::{Cli, Command},
    context::Context,
    exit::Exit,
};
use crate::{
    collect::pdf,
    config::Places,
    daemon,
    error::{BadInput, Refused},
    fitted,
    model::memory::MemoryKind,
    store, worker,
};

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    log::start();
    let state = Places::find(cli.global.config.clone(), cli.global.state_dir.clone());
    let state = state.map(|places| places.state).unwrap_or_default();
    let exit = run_to_the_end(cli).unwrap_or_else(|error| {
        output::remark(&format!("briefd: {}", store::explained(&error, &state)));
        if error.is::<BadInput>() {
            Exit::BadInput
        } else if error.is::<Refused>() {
            Exit::Refused
        } else {
            Exit::Failed
        }
    });
    ExitCode::from(exit as u8)
}

/// Puts the weights of the file that `BRIEFD_WEIGHTS` names in place of the shipped ones.
fn load_trial_weights() -> Result<()> {
    let Some(file) = std::env::var_os("BRIEFD_WEIGHTS") else { return Ok(()) };
    let load = || anyhow::Ok(fitted::use_for_trial(&std::fs::read_to_string(&file)?)?);
    load().map_err(|error| anyhow!("cannot read the weights that BRIEFD_WEIGHTS names: {error}; unset it"))
}

fn run_to_the_end(cli: Cli) -> Result<Exit> {
    load_trial_weights()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(dispatch(cli));
    // A name lookup that hangs must not keep the process alive.
    runtime.shutdown_background();
    result
}

async fn dispatch(Cli { global, command }: Cli) -> Result<Exit> {
    // The PDF reader has no environment, and so no home in which to find the places.
    let places = || Places::find(global.config.clone(), global.state_dir.clone());
    let context = || Context::load(places()?, global.briefing.clone(), global.json);
    match command {
        Command::Run(args) => return run::run(args, context()?).await,
        Command::Check(args) => return check::check(args, &context()?).await,
        Command::Ask(args) => return ask::ask(args, &context()?).await,
        Command::Drafts => drafts::list(&context()?)?,
        Command::Show(args) => drafts::show(&args, &context()?)?,
        Command::Approve { draft, yes } => review::approve(draft, yes, &context()?).await?,
        Command::Reject { draft, reason } => review::reject(draft, &reason, &context()?)?,
        Command::Edit { draft, change } => review::edit(draft, &change, &context()?).await?,
        Command::Login => login::login(&context()?).await?,
        Command::History { draft } => revisions::history(draft, &context()?)?,
        Command::Evidence { draft, entry } => revisions::evidence(draft, entry, &context()?)?,
        Command::Preview { draft, mail } => revisions::preview(draft, mail, &context()?).await?,
        Command::Signin => review::signin(&context()?)?,
        Command::Outbox { command } => outbox::outbox(command, &context()?).await?,
        Command::Serve => {
            let Context { config, places, .. } = context()?;
            daemon::serve(config, places).await?;
        }
        Command::Init(args) => init::init(*args, places()?.config).await?,
        Command::Sources(command) => sources::sources(command, places()?, global.json)?,
        Command::Topics { command } => topics::topics(command, &context()?).await?,
        Command::Models(command) => models::models(command, &context()?).await?,
        Command::Status => state::status(&context()?)?,
        Command::Collect => state::collect(&context()?).await?,
        Command::Backup { target } => state::backup(target, &context()?)?,
        Command::Restore { backup } => state::restore(&backup, &context()?)?,
        Command::Remember { text } => memory::remember(&text, &context()?)?,
        Command::Memory => memory::list(&context()?)?,
        Command::Forget { id } => memory::forget(id, &context()?)?,
        Command::More { draft, entry } => memory::wish(MemoryKind::More, draft, entry, &context()?)?,
        Command::Less { draft, entry } => memory::wish(MemoryKind::Less, draft, entry, &context()?)?,
        Command::Why { words } => why::why(&words.join(" "), &context()?)?,
        Command::Trace { run } => trace::trace(run, &context()?)?,
        Command::Inspect(command) => inspect::inspect(command, &context()?).await?,
        Command::Manual { folder } => manual::write(&folder)?,
        Command::PdfText => pdf::print_text()?,
        Command::Worker => worker::child::work(&places()?).await?,
    }
    Ok(Exit::Done)
}
