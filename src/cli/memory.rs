//! `briefd remember`, `memory`, `forget`, `more` and `less`.

use anyhow::{Context as _, Result};
use serde_json::json;

use super::{
    context::Context,
    drafts::DraftName,
    output::{print, print_json},
};
use crate::{
    model::{
        ids::MemoryId,
        memory::{Memory, MemoryKind},
        review::Way,
    },
    ops,
    review::feedback,
    text,
};

pub fn remember(words: &str, context: &Context) -> Result<()> {
    let store = context.store().context("nothing was stored")?;
    confirm(&ops::memories::remember(words, context.briefing.as_deref(), &store)?, context)
}

pub fn wish(kind: MemoryKind, draft: DraftName, entry: usize, context: &Context) -> Result<()> {
    let store = context.store()?;
    confirm(&feedback::remember_wish(&draft.find(&store)?, entry, kind, Way::Cli, &store)?, context)
}

pub fn list(context: &Context) -> Result<()> {
    let memories = context.store()?.memories(context.briefing.as_deref())?;
    let line = |memory: &Memory| {
        format!("{:<4} {memory}\n     from {}, {}", memory.id, memory.origin, memory.at.date_naive())
    };
    if context.json {
        print_json(&memories)
    } else if memories.is_empty() {
        print("Nothing is remembered yet. `briefd remember TEXT` stores something.")
    } else {
        print(&text::printable(&memories.iter().map(line).collect::<Vec<_>>().join("\n")))
    }
}

pub fn forget(id: MemoryId, context: &Context) -> Result<()> {
    ops::memories::forget(id, &context.store()?)?;
    if context.json {
        print_json(&json!({"forgotten": id}))
    } else {
        print(&format!("Memory {id} is forgotten."))
    }
}

fn confirm(memory: &Memory, context: &Context) -> Result<()> {
    if context.json {
        print_json(memory)
    } else {
        print(&format!("Saved as memory {0}: {memory}\n`briefd forget {0}` undoes it.", memory.id))
    }
}
