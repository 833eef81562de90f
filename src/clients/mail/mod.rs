//! SMTP and IMAP, and the mails that pass over them.

mod authentication;
pub mod compose;
pub mod imap;
pub mod incoming;
mod login;
mod oauth2;
pub mod smtp;

pub use self::login::Login;
