//! Saves a draft as Markdown and HTML.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    domain::pattern,
    render::{Audience, Format, render},
    store::{Revision, create_private_folder},
};

/// A reader sees the whole file or none of it.
pub fn write_whole(file: &Path, content: &[u8]) -> Result<()> {
    let folder = file.parent().unwrap_or(Path::new("."));
    create_private_folder(folder)?;
    let write = || -> Result<()> {
        let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
        temporary.write_all(content)?;
        temporary.persist(file)?;
        Ok(())
    };
    write()
        .with_context(|| format!("cannot write {}; check the free space and the permissions", file.display()))
}

pub fn save(revision: &Revision, state: &Path) -> Result<Vec<PathBuf>> {
    let name = pattern!(r"[^\w-]+").replace_all(crate::domain::text::head(&revision.briefing, 40), "-");
    let stem = format!("{}-{name}-{}r{}", revision.draft.window.today(), revision.id, revision.number);
    let save = |(extension, format)| {
        let file = std::path::absolute(state.join("drafts").join(format!("{stem}.{extension}")))?;
        write_whole(&file, render(&revision.draft, format, Audience::Owner)?.as_bytes()).map(|()| file)
    };
    [("md", Format::Markdown), ("html", Format::Html)].into_iter().map(save).collect()
}
