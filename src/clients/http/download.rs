//! Fetches one large file of known content, with progress and resume.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::{Client, StatusCode, header};
use sha2::{Digest, Sha256};

use super::{USER_AGENT, explained};
use crate::text::hex;

/// A download that keeps breaking off is given up after this many tries.
const TRIES: usize = 20;
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// A download that stalls for this long counts as broken off.
const LONGEST_STALL: Duration = Duration::from_secs(60);

pub struct Content {
    pub bytes: u64,
    pub sha256: &'static str,
}

impl Content {
    pub fn is_in(&self, file: &Path) -> Result<bool> {
        let mut file = File::open(file)?;
        if file.metadata()?.len() != self.bytes {
            return Ok(false);
        }
        let mut hash = Sha256::new();
        let mut buffer = vec![0; 1 << 20];
        while let count @ 1.. = file.read(&mut buffer)? {
            hash.update(&buffer[..count]);
        }
        Ok(hex(&hash.finalize()) == self.sha256)
    }
}

/// `target` appears only once it is whole and has the right hash.
pub async fn download(url: &str, target: &Path, content: &Content) -> Result<()> {
    let part = target.with_added_extension("part");
    let client = Client::builder()
        .user_agent(USER_AGENT)
        .connect_timeout(CONNECT_TIME)
        .read_timeout(LONGEST_STALL)
        .build()
        .map_err(explained)?;
    let style = ProgressStyle::with_template("  {bar:30} {bytes}/{total_bytes}, {eta} left")?;
    let progress = ProgressBar::new(content.bytes).with_style(style);
    let held = || fs::metadata(&part).map_or(0, |file| file.len());
    for tries_left in (0..TRIES).rev() {
        let before = held();
        if before >= content.bytes {
            break;
        }
        match append(&client, url, &part, content.bytes, &progress).await {
            // Only a try that got further is worth another.
            Err(error) if held() <= before || tries_left == 0 => return Err(error),
            Err(_) => continue,
            Ok(()) => break,
        }
    }
    progress.finish_and_clear();
    if !content.is_in(&part)? {
        fs::remove_file(&part)?;
        bail!("the download does not match its known hash, and was discarded");
    }
    Ok(fs::rename(&part, target)?)
}

/// Asks for what `part` still lacks. A server that cannot resume sends it all again.
async fn append(client: &Client, url: &str, part: &Path, total: u64, progress: &ProgressBar) -> Result<()> {
    let opened = File::options().create(true).append(true).open(part);
    let mut file = opened.with_context(|| format!("cannot write {}", part.display()))?;
    let mut held = file.metadata()?.len();
    let request = client.get(url).header(header::RANGE, format!("bytes={held}-"));
    let mut response = request.send().await.map_err(explained)?;
    match response.status() {
        StatusCode::PARTIAL_CONTENT => {}
        StatusCode::OK => {
            file.set_len(0)?;
            held = 0;
        }
        status => bail!("HTTP {status}"),
    }
    while held <= total
        && let Some(chunk) = response.chunk().await.map_err(explained)?
    {
        file.write_all(&chunk).with_context(|| format!("cannot write {}", part.display()))?;
        held += chunk.len() as u64;
        progress.set_position(held);
    }
    Ok(())
}
