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
    formats::{
        calendar, eml, feed,
        isolate::isolated,
        note::{self, Note},
        page::{Page, is_html},
    },
    pdf,
    poll::Harvest,
};
use crate::{
    clients::http::MAX_BYTES,
    text::{charset, dates, published::Published},
};

const MAX_FOLDER_DEPTH: usize = 16;
const READABLE: [&str; 14] = [
    "md", "markdown", "txt", "text", "html", "htm", "xhtml", "xml", "rss", "atom", "json", "eml", "ics",
    "pdf",
];
/// Documents that their owner would expect to be read, so leaving them out must be said.
const UNREADABLE: [&str; 5] = ["doc", "docx", "odt", "rtf", "pptx"];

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

pub fn as_text(bytes: &[u8], content_type: Option<&str>) -> Result<String> {
    let content = charset::decode(bytes, content_type);
    let controls = content.chars().take(2000).filter(|c| c.is_control() && !c.is_whitespace()).count();
    if content.starts_with("%PDF") {
        bail!("it is a PDF, which is read only as a source");
    }
    if controls > 20 || (controls > 0 && content.starts_with("PK")) {
        bail!("it is not a feed, HTML, PDF, Markdown or text; save it as one of those");
    }
    if content.trim().is_empty() {
        bail!("it is empty");
    }
    Ok(content)
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn read(path: &Path, zone: Tz, now: DateTime<Utc>) -> Result<Harvest> {
    let root =
        path.canonicalize().with_context(|| format!("cannot open {}; check the path", path.display()))?;
    if !root.is_dir() {
        return read_one(&root, zone, now);
    }
    let mut harvest = Harvest::default();
    let mut files = Vec::new();
    list(&root, 0, &mut files, &mut harvest.warnings)
        .with_context(|| format!("cannot list {}", path.display()))?;
    for file in files {
        let name = file.strip_prefix(&root).unwrap_or(&file).display();
        let inside = file.canonicalize().is_ok_and(|real| real.starts_with(&root) && real.is_file());
        match if inside {
            isolated(|| read_one(&file, zone, now))
        } else {
            Err(anyhow::anyhow!("it is not a file inside the folder"))
        } {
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

fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>, warnings: &mut Vec<String>) -> Result<()> {
    if depth > MAX_FOLDER_DEPTH {
        bail!("it lies more than {MAX_FOLDER_DEPTH} folders deep");
    }
    let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '~'])) {
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            if let Err(error) = list(&path, depth + 1, files, warnings) {
                warnings.push(format!("{}: {error}", path.display()));
            }
        } else if READABLE.iter().chain(&UNREADABLE).any(|known| *known == extension(&path)) {
            files.push(path);
        }
    }
    Ok(())
}

fn read_one(file: &Path, zone: Tz, now: DateTime<Utc>) -> Result<Harvest> {
    let kind = extension(file);
    if UNREADABLE.contains(&kind.as_str()) {
        bail!(".{kind} files cannot be read; save it as text, Markdown, HTML or PDF");
    }
    let link = Url::from_file_path(file).map(String::from).unwrap_or_default();
    let bytes = read_bytes(file)?;
    if kind == "eml" {
        return eml::read(&bytes, link).map(Harvest::of_document);
    }
    if pdf::is_pdf(&bytes) {
        return Ok(named_after(file, pdf::read(&bytes, link, zone)?));
    } else if kind == "pdf" {
        bail!("it is named .pdf, but is not a PDF; save it again, or give it the right ending");
    }
    let content = as_text(&bytes, None)?;
    if kind == "ics" {
        return Ok(Harvest { postings: calendar::read(&content, &link, zone, now)?, ..Harvest::default() });
    }
    let is_markdown = matches!(kind.as_str(), "md" | "markdown");
    if matches!(kind.as_str(), "xml" | "rss" | "atom" | "json") || (!is_markdown && feed::is_feed(&content)) {
        return feed::parse(&content, None, zone, now).map(Harvest::of_feed);
    }
    if kind.contains("htm") || (!is_markdown && is_html(&content)) {
        let posting = Page::read(&content, None, zone)?.into_posting(link);
        return Ok(named_after(file, Note { posting, problem: None, cut: None }));
    }
    Ok(named_after(file, note::read(&content, link, zone)))
}

/// The file's name stands in for a missing date or title.
fn named_after(file: &Path, Note { mut posting, problem, cut }: Note) -> Harvest {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let named_day = dates::mentions(&name).find(|date| date.or.is_none() && problem.is_none());
    posting.published = posting.published.or(named_day.map(|date| Published::Day(date.day)));
    if posting.title.is_empty() {
        posting.title = crate::text::one_line(&name);
    }
    Harvest { warnings: problem.into_iter().chain(cut).collect(), ..Harvest::of_document(posting) }
}
