//! `briefd models`.

use anyhow::Result;
use serde_json::json;

use super::{
    context::Context,
    output::{print, print_json},
};
use crate::clients::local_models::files::{EMBEDDING, ENTAILMENT, RELEVANCE};

#[derive(Clone, Copy, PartialEq, clap::Subcommand)]
pub enum Command {
    /// Download what is missing (1.3 GB in all) and check its hashes
    Fetch,
    /// Say where each model is kept, and whether it is there
    List,
}

pub async fn models(command: Command, context: &Context) -> Result<()> {
    let settings = &context.config.local_models;
    let mut rows = Vec::new();
    for model in [&EMBEDDING, &ENTAILMENT, &RELEVANCE] {
        let folder =
            if command == Command::Fetch { model.ensure(settings).await? } else { model.folder(settings)? };
        let ready = model.is_ready(&folder);
        if !context.json {
            print(&format!(
                "{}: {}\n  {}",
                model.repository,
                if ready { "ready" } else { "not fetched" },
                folder.display()
            ))?;
        }
        rows.push(json!({"model": model.repository, "ready": ready, "folder": folder.display().to_string()}));
    }
    if context.json { print_json(&rows) } else { Ok(()) }
}
