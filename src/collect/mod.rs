//! From sources to dated items and the pages that they link to.

pub mod articles;
mod files;
mod formats;
mod health;
mod newsletter;
pub mod pdf;
mod poll;
mod response;
mod source_state;

pub use self::{
    files::read_file,
    formats::{calendar, feed, outlines, page},
    poll::{Collector, Expect},
};

#[cfg(fuzzing)]
pub use self::formats::properties;

/// For a child process. It stays the running version while an upgrade replaces the file.
pub fn own_binary() -> std::io::Result<std::path::PathBuf> {
    let own = std::path::Path::new("/proc/self/exe");
    if own.exists() { Ok(own.to_owned()) } else { std::env::current_exe() }
}
