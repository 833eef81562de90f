//! Saves a draft as Markdown and HTML.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{
    model::review::Revision,
    render::{Audience, Format, render},
    store::write_whole,
    text,
};

pub fn save(revision: &Revision, state: &Path) -> Result<Vec<PathBuf>> {
    let name = text::file_name(&revision.briefing);
    let stem = format!("{}-{name}-{}r{}", revision.draft.window.today(), revision.id, revision.number);
    let save = |(extension, format)| {
        let file = std::path::absolute(state.join("drafts").join(format!("{stem}.{extension}")))?;
        write_whole(&file, render(&revision.draft, format, Audience::Owner)?.as_bytes()).map(|()| file)
    };
    [("md", Format::Markdown), ("html", Format::Html)].into_iter().map(save).collect()
}
