//! What the owner asks of the service itself, beside runs and questions.

pub mod backup;
pub mod check;
pub mod health;
pub mod init;
pub mod inspect;
pub mod memories;
pub mod outbox;
pub mod packs;
mod reply_check;
pub mod sources;
pub mod status;
pub mod trial;
pub mod upkeep;
pub mod why;
