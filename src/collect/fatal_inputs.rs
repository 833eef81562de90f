//! Lets the service find out on which input its child died, and leave that one out.

use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::formats::isolate::isolated;
use crate::text;

static WATCH: OnceLock<Watch> = OnceLock::new();

/// The content of a feed, a page, a file or a mail.
#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    /// For the owner. It holds no secret.
    pub name: String,
    pub digest: String,
}

struct Watch {
    left_out: Vec<Input>,
    report: fn(Option<&Input>),
    /// Inputs are parsed one at a time, so that there is one suspect.
    turn: Mutex<()>,
}

/// From now on, `report` hears of each input before it is parsed, and gets None after.
pub fn watch(left_out: Vec<Input>, report: fn(Option<&Input>)) {
    WATCH.get_or_init(|| Watch { left_out, report, turn: Mutex::default() });
}

impl Input {
    pub(super) fn new(name: impl ToString, content: &[u8]) -> Self {
        let digest = WATCH.get().map(|_| text::hex(&Sha256::digest(content))).unwrap_or_default();
        Self { name: name.to_string(), digest }
    }

    /// Runs the parser, unless a child has died on this very content.
    pub(super) fn parse<T>(&self, parser: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(watch) = WATCH.get() else { return isolated(parser) };
        if watch.left_out.iter().any(|fatal| fatal.digest == self.digest) {
            bail!("briefd died while reading it, so it is left out until it changes, or for a week");
        }
        let _turn = watch.turn.lock().unwrap_or_else(PoisonError::into_inner);
        (watch.report)(Some(self));
        tracing::debug!("Parsing {}", self.name);
        let parsed = isolated(parser);
        (watch.report)(None);
        parsed
    }
}
