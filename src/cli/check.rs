//! `briefd check`.

use std::{io::IsTerminal, time::Duration};

use anyhow::Result;
use serde_json::json;

use super::{
    context::Context,
    exit::Exit,
    output::{print, print_json, prompt, remark},
    sources,
};
use crate::{ops, text};

/// Time enough to answer a mail.
const SECONDS_IN_A_TERMINAL: u16 = 120;

#[derive(clap::Args)]
pub struct Args {
    /// Also post one test line to each chat channel
    #[arg(long)]
    post: bool,
    /// How long to wait for your reply to the test mail [default: 120 in a terminal, else 0]
    #[arg(long, value_name = "SECONDS")]
    wait: Option<u16>,
}

pub async fn check(args: Args, context: &Context) -> Result<Exit> {
    let seconds = args.wait.unwrap_or(if std::io::stdin().is_terminal() { SECONDS_IN_A_TERMINAL } else { 0 });
    let options = ops::check::Options { post: args.post, wait: Duration::from_secs(seconds.into()) };
    let mut findings = Vec::new();
    let dead = ops::check::check(&context.config, &context.places, options, |finding| {
        if !context.json {
            let verdict = if finding.ok { "ok   " } else { "FAULT" };
            print(&text::printable(&format!("{verdict} {}: {}", finding.what, finding.detail)))?;
        }
        findings.push(finding);
        Ok(())
    })
    .await?;
    let is_sound = findings.iter().all(|finding| finding.ok);
    if context.json {
        print_json(&json!({"ok": is_sound, "checks": findings, "dead_sources": dead}))?;
    } else if !dead.is_empty() && !context.config.uses_starter_feeds {
        offer_to_remove(&dead, context)?;
    }
    Ok(if is_sound { Exit::Done } else { Exit::Failed })
}

fn offer_to_remove(dead: &[String], context: &Context) -> Result<()> {
    let quoted: Vec<String> = dead.iter().map(|name| format!("'{}'", name.replace('\'', r"'\''"))).collect();
    let names = text::printable(&quoted.join(" "));
    let question = format!("There is no feed at the address of {names}. Remove from the config? [y/N]: ");
    if std::io::stdin().is_terminal() && prompt(&question)?.to_lowercase().starts_with('y') {
        match sources::remove(dead, &context.config, context.places.config.as_deref()) {
            Ok(()) => return Ok(()),
            // The service's user may not write the config.
            Err(error) => remark(&format!("briefd: {error:#}")),
        }
    }
    print(&format!("To remove what is dead: briefd sources remove {names}"))
}
