//! Temporary files and folders that do not pile up. Each is locked while in use, so one that can be locked was
//! left by a process that was killed. It is removed when the next is made beside it.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use tempfile::{Builder, NamedTempFile, TempDir};

const PREFIX: &str = ".briefd-part-";

pub struct TemporaryFolder {
    folder: TempDir,
    _lock: File,
}

impl TemporaryFolder {
    /// In the system's folder for such things.
    pub fn new() -> io::Result<Self> {
        Self::inside(&std::env::temp_dir())
    }

    pub fn inside(parent: &Path) -> io::Result<Self> {
        remove_leftovers(parent);
        let folder = Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let lock = File::open(folder.path())?;
        lock.lock()?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub(super) fn file_inside(parent: &Path) -> io::Result<NamedTempFile> {
    remove_leftovers(parent);
    let file = Builder::new().prefix(PREFIX).tempfile_in(parent)?;
    file.as_file().lock()?;
    Ok(file)
}

/// What cannot be removed is another user's, or is left for the next time.
fn remove_leftovers(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX) {
            let _ = remove_if_left(&entry.path());
        }
    }
}

fn remove_if_left(path: &Path) -> io::Result<()> {
    /// Time enough to lock what was just made.
    const JUST_MADE: std::time::Duration = std::time::Duration::from_secs(60);
    let about = path.symlink_metadata()?;
    let is_empty = if about.is_dir() { fs::read_dir(path)?.next().is_none() } else { about.len() == 0 };
    let may_be_new = is_empty && about.modified()?.elapsed().is_ok_and(|age| age < JUST_MADE);
    if may_be_new || !(about.is_dir() || about.is_file()) || File::open(path)?.try_lock().is_err() {
        return Ok(());
    }
    if about.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_killed_process_left_goes_and_what_is_in_use_stays() {
        let parent = tempfile::tempdir().unwrap();
        let in_use = TemporaryFolder::inside(parent.path()).unwrap();
        let left = [format!("{PREFIX}folder/briefd.db"), format!("{PREFIX}file")]
            .map(|name| parent.path().join(name));
        let kept = [in_use.path().join("briefd.db"), parent.path().join("notes.md")];
        for file in left.iter().chain(&kept) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "content").unwrap();
        }
        file_inside(parent.path()).unwrap();
        assert_eq!((left.map(|file| file.exists()), kept.map(|file| file.exists())), ([false; 2], [true; 2]));
    }
}
