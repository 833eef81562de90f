//! Drives the real binary as a user would. Only loopback servers that a test starts are contacted.

mod collection;
mod commands;
mod founding;
mod guards;
mod judgement;
mod local_models;
mod model_checks;
mod model_faults;
mod model_tools;
mod real_model;
mod state;
mod support;
