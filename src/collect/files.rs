//! Reads the owner's own files and folders.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use url::Url;

use super::{
    fatal_inputs::Input,
    formats::{
        calendar, changelog_file, eml, feed, feed_stories,
        note::{self, Note},
        page::{Page, is_html},
    },
    harvest::Harvest,
    pdf,
};
use crate::{
    clients::http::MAX_BYTES,
    text::{charset, dates, published::Published},
};

/// Bounds the recursion into folders.
const MAX_FOLDER_DEPTH: usize = 16;
/// The endings of the files that are read in a folder.
const READABLE: [&str; 14] = [
    "md", "markdown", "txt", "text", "html", "htm", "xhtml", "xml", "rss", "atom", "json", "eml", "ics",
    "pdf",
];
/// Documents that their owner would expect to be read, so leaving them out must be said.
const UNREADABLE: [&str; 5] = ["doc", "docx", "odt", "rtf", "pptx"];

/// Bounds the characters that are searched for signs of a binary file.
const INSPECTED_LENGTH: usize = 2000;
/// Text may hold a few stray control characters. With more, the file is taken for a binary one.
const MOST_CONTROLS: usize = 20;

/// Reads a file, or all the documents in a folder and the folders inside it.
pub fn read(path: &Path, zone: Tz, now: DateTime<Utc>) -> Result<Harvest> {
    let root =
        path.canonicalize().with_context(|| format!("cannot open {}; check the path", path.display()))?;
    if !root.is_dir() {
        return read_one(&root, zone, now);
    }
    let mut harvest = Harvest::default();
    let mut files = Vec::new();
    list_documents(&root, 0, &mut files, &mut harvest.warnings)
        .with_context(|| format!("cannot list {}", path.display()))?;
    for file in files {
        let name = file.strip_prefix(&root).unwrap_or(&file).display();
        match read_inside(&root, &file, zone, now) {
            Ok(one) => {
                harvest.postings.extend(one.postings);
                harvest.warnings.extend(one.warnings.iter().map(|warning| format!("{name}: {warning}")));
            }
            Err(error) => harvest.warnings.push(format!("{name}: {error:#}")),
        }
    }
    if harvest.postings.is_empty() && !harvest.warnings.is_empty() {
        bail!("no file in it could be read: {}", harvest.warnings.join("; "));
    }
    Ok(harvest)
}

/// The text of a file, in whatever encoding it was saved.
pub fn read_file(file: &Path) -> Result<String> {
    as_text(&read_bytes(file)?, None)
}

fn read_bytes(file: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))?;
    if bytes.len() > MAX_BYTES {
        bail!("larger than the limit of {} MB", MAX_BYTES >> 20);
    }
    Ok(bytes)
}

/// Decodes bytes, and refuses them if they are empty or not text.
pub fn as_text(bytes: &[u8], content_type: Option<&str>) -> Result<String> {
    let content = charset::decode(bytes, content_type);
    let controls =
        content.chars().take(INSPECTED_LENGTH).filter(|c| c.is_control() && !c.is_whitespace()).count();
    if content.starts_with("%PDF") {
        bail!("it is a PDF, which is read only as a source");
    }
    if controls > MOST_CONTROLS || (controls > 0 && content.starts_with("PK")) {
        bail!("it is not a feed, HTML, PDF, Markdown or text; save it as one of those");
    }
    if content.trim().is_empty() {
        bail!("it is empty");
    }
    Ok(content)
}

/// Gathers the documents in `folder` and below it, in the order of their names.
fn list_documents(
    folder: &Path,
    depth: usize,
    files: &mut Vec<PathBuf>,
    warnings: &mut Vec<String>,
) -> Result<()> {
    if depth > MAX_FOLDER_DEPTH {
        bail!("it lies more than {MAX_FOLDER_DEPTH} folders deep");
    }
    let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let is_hidden_or_temporary = entry.file_name().to_string_lossy().starts_with(['.', '~']);
        if is_hidden_or_temporary {
            continue;
        }
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            if let Err(error) = list_documents(&path, depth + 1, files, warnings) {
                warnings.push(format!("{}: {error}", path.display()));
            }
        } else if is_document(&path) {
            files.push(path);
        }
    }
    Ok(())
}

fn is_document(file: &Path) -> bool {
    let ending = extension(file);
    READABLE.contains(&ending.as_str()) || UNREADABLE.contains(&ending.as_str())
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Reads a file that was found in the folder `root`, unless it is a link that leads out of it.
fn read_inside(root: &Path, file: &Path, zone: Tz, now: DateTime<Utc>) -> Result<Harvest> {
    let is_inside = file.canonicalize().is_ok_and(|real| real.starts_with(root) && real.is_file());
    if !is_inside {
        bail!("it is not a file inside the folder");
    }
    read_one(file, zone, now)
}

fn read_one(file: &Path, zone: Tz, now: DateTime<Utc>) -> Result<Harvest> {
    let ending = extension(file);
    if UNREADABLE.contains(&ending.as_str()) {
        bail!(".{ending} files cannot be read; save it as text, Markdown, HTML or PDF");
    }
    let bytes = read_bytes(file)?;
    Input::new(file.display(), &bytes).parse(|| parse(file, &bytes, zone, now))
}

/// Tells the format of a file from its ending and its content, and calls the parser for it.
fn parse(file: &Path, bytes: &[u8], zone: Tz, now: DateTime<Utc>) -> Result<Harvest> {
    let ending = extension(file);
    let link = Url::from_file_path(file).map(String::from).unwrap_or_default();
    if ending == "eml" {
        return eml::read(bytes, link, zone).map(Harvest::from_documents);
    }
    if pdf::is_pdf(bytes) {
        return Ok(complete_from_name(file, pdf::read(bytes, link, zone)?));
    }
    if ending == "pdf" {
        bail!("it is named .pdf, but is not a PDF; save it again, or give it the right ending");
    }
    let content = as_text(bytes, None)?;
    if ending == "ics" {
        return calendar::read(&content, &link, zone, now).map(Harvest::from_documents);
    }
    let is_markdown = matches!(ending.as_str(), "md" | "markdown");
    let is_named_as_feed = matches!(ending.as_str(), "xml" | "rss" | "atom" | "json");
    if is_named_as_feed || (!is_markdown && feed::is_feed(&content)) {
        return feed_stories::read(&content, None, zone, now).map(Harvest::from_feed);
    }
    if is_markdown && let Some(entries) = changelog_file::read(&content, &link) {
        return Ok(Harvest::from_documents(entries));
    }
    if ending.contains("htm") || (!is_markdown && is_html(&content)) {
        let posting = Page::read(&content, None, zone)?.into_posting(link);
        return Ok(complete_from_name(file, Note { posting, problem: None, cut: None }));
    }
    let read = if is_markdown { note::read } else { note::read_plain };
    Ok(complete_from_name(file, read(&content, link, zone)))
}

/// Takes a missing date or title from the file's name.
fn complete_from_name(file: &Path, note: Note) -> Harvest {
    let Note { mut posting, problem, cut } = note;
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    if posting.published.is_none() && problem.is_none() {
        let unambiguous = dates::mentions(&name).find(|date| date.or.is_none());
        posting.published = unambiguous.map(|date| Published::Day(date.day));
    }
    if posting.title.is_empty() {
        posting.title = crate::text::one_line(&name);
    }
    let mut harvest = Harvest::from_document(posting);
    harvest.warnings.extend(problem);
    harvest.warnings.extend(cut);
    harvest
}
