//! Stores and removes what the owner asks briefd to keep in mind.

use anyhow::{Context, Result, bail};

use crate::{
    ask, clock,
    error::BadInput,
    model::{
        ids::MemoryId,
        memory::{Memory, MemoryKind},
    },
    store::Store,
    text::{self, pattern},
};

/// In characters.
const LONGEST_MEMORY: usize = 2000;

/// `briefing` is the only one that the memory holds for, if any.
pub fn remember(words: &str, briefing: Option<&str>, store: &Store) -> Result<Memory> {
    let mut words = text::one_line(words);
    if !(1..=LONGEST_MEMORY).contains(&words.chars().count()) {
        bail!(BadInput("a memory must have 1 to 2,000 characters".into()));
    }
    if points_to_last_answer(&words) {
        let Some(last) = ask::conversation(store)?.pop() else {
            bail!(BadInput("there is no answer yet to point to; say it in full".into()));
        };
        words = last.lasting.unwrap_or(last.answer);
        if words.is_empty() {
            bail!(BadInput("the last question found no answer to point to; say it in full".into()));
        }
    }
    let (kind, words) = MemoryKind::parse(&words);
    store.remember(kind, words, briefing, "`briefd remember`", clock::now()).context("nothing was stored")
}

pub fn forget(id: MemoryId, store: &Store) -> Result<()> {
    if !store.forget(id)? {
        bail!(BadInput(format!("there is no memory {id}; `briefd memory` lists them")));
    }
    Ok(())
}

/// Such as "that deadline", which would say nothing later.
fn points_to_last_answer(words: &str) -> bool {
    pattern!(r"(?i)^(?:(?:remember )?(?:that|this)(?: [a-z]+)?\.?|(?:记住)?[这那]个\p{Han}{0,4}。?)$")
        .is_match(words)
}
