//! briefd: the three things that mattered this week, checked against their sources.
//!
//! This library is the program's inside, and promises no Rust API. `docs/architecture.md` is its map.

// These macros panic when their stream cannot be written. `tracing` and `cli::output` do not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod ask;
mod cli;
mod clients;
mod clock;
mod collect;
mod config;
mod daemon;
mod deliver;
mod editor;
mod error;
mod fitted;
mod inbox;
mod model;
mod notify;
mod ops;
mod render;
mod review;
mod run;
mod select;
mod store;
mod text;
mod verify;
mod web;
mod worker;

/// Runs the command line.
pub fn main() -> std::process::ExitCode {
    cli::main()
}

/// What must hold for any input to each parser, for `fuzz/`.
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::{collect::properties::*, config::is_read_or_explained};
}
