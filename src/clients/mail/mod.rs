//! SMTP and IMAP, and the mails that pass over them.

mod authentication;
pub mod bounce;
pub mod compose;
pub mod consent;
pub mod imap;
pub mod incoming;
mod login;
mod oauth2;
mod own_text;
mod refusal;
pub mod smtp;

pub use self::{authentication::Unproven, login::Login};
