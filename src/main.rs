//! briefd: the three things that mattered this week, checked against their sources.

mod ask;
mod chat;
mod cli;
mod collect;
mod config;
mod daemon;
mod deliver;
mod domain;
mod editor;
mod llm;
mod mail;
mod mcp;
mod net;
mod nlp;
mod pipeline;
mod render;
mod review;
mod select;
mod store;
mod verify;
mod web;

fn main() -> std::process::ExitCode {
    cli::main()
}
