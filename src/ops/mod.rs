//! What the owner asks of the service itself, beside runs and questions.

pub mod backup;
pub mod check;
pub mod init;
pub mod inspect;
pub mod memories;
pub mod outbox;
pub mod sources;
pub mod status;
pub mod trial;
pub mod upkeep;
pub mod why;
