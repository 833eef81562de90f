//! All that speaks to the outside: servers, models and tools.

pub mod chat;
pub mod http;
pub mod llm;
pub mod local_models;
pub mod mail;
pub mod mcp;
