//! `briefd remember`, `memory`, `forget`, `more` and `less`.

use anyhow::{Context as _, Result, bail};
use chrono::Utc;
use serde_json::json;

use super::{Context, drafts::DraftName, print, print_json};
use crate::{
    ask,
    config::BadInput,
    domain::{
        memory::{Memory, MemoryKind},
        pattern, text,
    },
    review::Gate,
};

fn confirm(memory: &Memory, context: &Context) -> Result<()> {
    if context.json {
        print_json(memory)
    } else {
        print(&format!("Saved as memory {0}: {memory}\n`briefd forget {0}` undoes it.", memory.id))
    }
}

pub fn remember(words: &str, context: &Context) -> Result<()> {
    let mut words = text::one_line(words);
    if !(1..=2000).contains(&words.chars().count()) {
        bail!(BadInput("a memory must have 1 to 2,000 characters".into()));
    }
    let store = context.store().context("nothing was stored")?;
    // "That deadline" means the last answer, and would say nothing later.
    if pattern!(r"(?i)^(?:(?:remember )?(?:that|this)(?: [a-z]+)?\.?|(?:记住)?[这那]个\p{Han}{0,4}。?)$")
        .is_match(&words)
    {
        let last = ask::conversation(&store)?
            .pop()
            .ok_or_else(|| BadInput("there is no answer yet to point to; say it in full".into()))?;
        let lasting = last.answer.lines().filter(|line| {
            !pattern!("^(?:Today is|That deadline is|今天)|says otherwise|说法不同").is_match(line)
        });
        words = lasting.collect::<Vec<_>>().join(" ");
    }
    let (kind, words) = MemoryKind::of(&words);
    confirm(
        &store
            .remember(kind, words, context.briefing.as_deref(), "`briefd remember`", Utc::now())
            .context("nothing was stored")?,
        context,
    )
}

pub fn feedback(kind: MemoryKind, draft: DraftName, entry: usize, context: &Context) -> Result<()> {
    let store = context.store()?;
    confirm(
        &Gate::new(&context.config, &store).note_feedback(&draft.find(&store)?, entry, kind, "cli")?,
        context,
    )
}

pub fn list(context: &Context) -> Result<()> {
    let memories = context.store()?.memories(context.briefing.as_deref())?;
    let line = |memory: &Memory| {
        format!("{:<4} {memory}\n     from {}, {}", memory.id, memory.origin, memory.at.date_naive())
    };
    match memories.is_empty() {
        _ if context.json => print_json(&memories),
        true => print("Nothing is remembered yet. `briefd remember TEXT` stores something."),
        false => print(&text::printable(&memories.iter().map(line).collect::<Vec<_>>().join("\n"))),
    }
}

pub fn forget(id: i64, context: &Context) -> Result<()> {
    if !context.store()?.forget(id)? {
        bail!(BadInput(format!("there is no memory {id}; `briefd memory` lists them")));
    }
    if context.json {
        print_json(&json!({"forgotten": id}))
    } else {
        print(&format!("Memory {id} is forgotten."))
    }
}
