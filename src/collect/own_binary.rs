//! Finds this program's file, to start a child process from it.

use std::{
    env, io,
    path::{Path, PathBuf},
};

/// A path to the running program. `/proc/self/exe` is preferred, as it stays the running version while an
/// upgrade replaces the file.
pub fn own_binary() -> io::Result<PathBuf> {
    let running = Path::new("/proc/self/exe");
    if running.exists() { Ok(running.to_owned()) } else { env::current_exe() }
}
