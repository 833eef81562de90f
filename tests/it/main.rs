//! Drives the real binary as a user would. Only loopback servers that a test starts are contacted.

mod chat;
mod collection;
mod commands;
mod delivery;
mod documents;
mod founding;
mod guards;
mod judgement;
mod local_models;
mod mcp;
mod model_checks;
mod model_faults;
mod model_tools;
mod operation;
mod page;
mod questions;
mod real_mail;
mod real_model;
mod replies;
mod review;
mod service;
mod sources;
mod state;
mod support;
