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

use super::formats::{
    isolate::isolated,
    note::{self, Note},
};
use crate::text;

/// The hidden command that the child is started with.
pub const COMMAND: &str = "pdf-text";
const MOST_PAGES: usize = 200;
const MOST_SECONDS: u64 = 30;
const MOST_MEMORY: u64 = 512 << 20;
const MOST_BYTES: usize = 600_000;

#[derive(Serialize, Deserialize)]
struct Printed {
    text: String,
    pages_read: usize,
    pages: usize,
}

pub fn is_pdf(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"%PDF-")
}

/// The date is the text's own. The one in a PDF's metadata says when the file was saved.
pub fn read(bytes: &[u8], link: String, zone: Tz) -> Result<Note> {
    let mut input = tempfile::tempfile().context("cannot make a temporary file")?;
    input.write_all(bytes).and_then(|()| input.rewind())?;
    let child = Command::new(super::own_binary()?)
        .arg(COMMAND)
        .env_clear()
        .stdin(input)
        .stderr(Stdio::null())
        .output();
    let output = child.context("cannot start the PDF reader")?;
    let printed = serde_json::from_slice::<Result<Printed, String>>(&output.stdout).map_err(|_| {
        anyhow!(
            "the PDF is damaged, or needs more than {MOST_SECONDS} s or {} MB; save it as text",
            MOST_MEMORY >> 20
        )
    })?;
    let Printed { text, pages_read, pages } = printed.map_err(|why| anyhow!(why))?;
    let note = note::read_printed(&text, link, zone);
    let cut =
        (pages_read < pages).then(|| format!("only {pages_read} of its {pages} pages were read; split it"));
    Ok(Note { cut, ..note })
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
    let printed = isolated(|| text_of(bytes)).map_err(|error| error.to_string());
    Ok(serde_json::to_writer(std::io::stdout().lock(), &printed)?)
}

fn text_of(bytes: Vec<u8>) -> Result<Printed> {
    if memchr::memmem::rfind(&bytes, b"%%EOF").is_none() {
        bail!("the PDF is damaged, as its end is missing; download or save it again");
    }
    let damaged = |_| anyhow!("the PDF is damaged; save it again, or as text");
    let document = PdfDocument::from_bytes(bytes).map_err(damaged)?;
    if !document.is_authenticated() {
        bail!("the PDF needs a password; save a copy without one");
    }
    let mut printed =
        Printed { text: String::new(), pages_read: 0, pages: document.page_count().map_err(damaged)? };
    while printed.pages_read < printed.pages.min(MOST_PAGES) && printed.text.len() < MOST_BYTES {
        printed.text += text::head(&document.extract_text(printed.pages_read).map_err(damaged)?, MOST_BYTES);
        printed.text.push('\n');
        printed.pages_read += 1;
    }
    if !printed.text.contains(char::is_alphanumeric) {
        bail!("the PDF holds no text, so it may be a scan; run text recognition on it");
    }
    Ok(printed)
}
