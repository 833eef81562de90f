//! Drives the real binary as a user would. Only loopback servers that a test starts are contacted.

mod collection;
mod commands;
mod founding;
mod guards;
mod judgement;
mod local_models;
mod state;
mod support;
