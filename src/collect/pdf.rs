//! Reads a PDF in a child process with limits, as a small file can unpack to fill the memory, or never end.

use std::{
    io::{Read, Seek, Write},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, anyhow, bail};
use chrono_tz::Tz;
use pdf_oxide::PdfDocument;
use rustix::process::{Resource, Rlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::{
    formats::{
        isolate::isolated,
        note::{self, Note},
    },
    own_binary::own_binary,
};

/// The hidden command that the child is started with.
pub const COMMAND: &str = "pdf-text";
/// Reading stops after this many pages, and the owner is warned.
const MOST_PAGES: usize = 200;
/// Reading stops at the page that takes the text past this size.
const MOST_BYTES: usize = 600_000;
/// The processor time after which the child is killed.
const MOST_SECONDS: u64 = 30;
/// The bytes that the child may allocate.
const MOST_MEMORY: u64 = 512 << 20;

/// What the child hands back.
#[derive(Serialize, Deserialize)]
struct PdfText {
    text: String,
    pages_read: usize,
    pages: usize,
    /// A page had more text than the limit.
    is_page_cut: bool,
}

pub fn is_pdf(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"%PDF-")
}

/// Reads a PDF as a note. The date is the text's own, as the one in the metadata says when the file was
/// saved.
pub fn read(bytes: &[u8], link: String, zone: Tz) -> Result<Note> {
    let PdfText { text, pages_read, pages, is_page_cut } = extract_in_child(bytes)?;
    let mut note = note::read_printed(&text, link, zone);
    if pages_read < pages {
        note.cut = Some(format!("only {pages_read} of its {pages} pages were read; split it"));
    } else if is_page_cut {
        note.cut = Some(format!("only the first {} KB of its text were read; split it", MOST_BYTES / 1000));
    }
    Ok(note)
}

fn extract_in_child(bytes: &[u8]) -> Result<PdfText> {
    let mut input = tempfile::tempfile().context("cannot make a temporary file")?;
    input.write_all(bytes)?;
    input.rewind()?;
    let output = Command::new(own_binary()?)
        .arg(COMMAND)
        .env_clear()
        .stdin(input)
        .stderr(Stdio::null())
        .output()
        .context("cannot start the PDF reader")?;
    // A child that was killed at a limit leaves no answer.
    let Ok(answer) = serde_json::from_slice::<Result<PdfText, String>>(&output.stdout) else {
        bail!(
            "the PDF is damaged, or needs more than {MOST_SECONDS} s or {} MB; save it as text",
            MOST_MEMORY >> 20
        );
    };
    answer.map_err(|why| anyhow!(why))
}

/// The child's side: a PDF on stdin, and its text or the reason why there is none, as JSON, on stdout.
pub fn print_text() -> Result<()> {
    for (resource, most) in
        [(Resource::Cpu, MOST_SECONDS), (Resource::Data, MOST_MEMORY), (Resource::Core, 0)]
    {
        // This fails only where the limit is tighter already.
        let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let answer = isolated(|| extract(bytes)).map_err(|error| error.to_string());
    Ok(serde_json::to_writer(std::io::stdout().lock(), &answer)?)
}

fn extract(bytes: Vec<u8>) -> Result<PdfText> {
    if memchr::memmem::rfind(&bytes, b"%%EOF").is_none() {
        bail!("the PDF is damaged, as its end is missing; download or save it again");
    }
    let damaged = |_| anyhow!("the PDF is damaged; save it again, or as text");
    let document = PdfDocument::from_bytes(bytes).map_err(damaged)?;
    if !document.is_authenticated() {
        bail!("the PDF needs a password; save a copy without one");
    }
    let pages = document.page_count().map_err(damaged)?;
    let mut extracted = PdfText { text: String::new(), pages_read: 0, pages, is_page_cut: false };
    while extracted.pages_read < extracted.pages.min(MOST_PAGES) && extracted.text.len() < MOST_BYTES {
        let page = document.extract_text(extracted.pages_read).map_err(damaged)?;
        let kept = &page[..page.floor_char_boundary(MOST_BYTES)];
        extracted.is_page_cut |= kept.len() < page.len();
        extracted.text += kept;
        extracted.text.push('\n');
        extracted.pages_read += 1;
    }
    if !extracted.text.contains(char::is_alphanumeric) {
        bail!("the PDF holds no text, so it may be a scan; run text recognition on it");
    }
    Ok(extracted)
}
