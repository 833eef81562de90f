//! SMTP and IMAP, and the mails that pass over them.

pub mod compose;
pub mod imap;
pub mod incoming;
mod login;
pub mod smtp;

pub use self::login::Login;
