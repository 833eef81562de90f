//! briefd: the three things that mattered this week, checked against their sources.

mod cli;
mod collect;
mod config;
mod domain;
mod editor;
mod llm;
mod net;
mod nlp;
mod pipeline;
mod render;
mod select;
mod store;
mod verify;

fn main() -> std::process::ExitCode {
    cli::main()
}
