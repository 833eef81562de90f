//! Keeps a parser's panic from ending the run.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use anyhow::{Result, anyhow};

// While this is set, a panic on this thread is not printed.
thread_local!(static IS_ISOLATED: Cell<bool> = const { Cell::new(false) });

/// Runs a parser, and turns its panic into an error.
pub fn isolated<T>(parse: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_ISOLATED.get() {
                report(info);
            }
        }));
    });
    let outer = IS_ISOLATED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(parse));
    IS_ISOLATED.set(outer);
    result.unwrap_or_else(|_| Err(anyhow!("its content broke the parser")))
}

/// Parses off the async threads, so that other sources keep loading.
pub async fn in_background<T: Send + 'static>(
    parse: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(|| isolated(parse)).await?
}
