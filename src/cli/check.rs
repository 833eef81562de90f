//! `briefd check`.

use anyhow::Result;
use serde_json::json;

use super::{
    context::Context,
    exit::Exit,
    output::{print, print_json},
};
use crate::{ops, text};

pub async fn check(post: bool, context: &Context) -> Result<Exit> {
    let mut findings = Vec::new();
    ops::check::check(&context.config, &context.places, post, |finding| {
        if !context.json {
            let verdict = if finding.ok { "ok   " } else { "FAULT" };
            print(&text::printable(&format!("{verdict} {}: {}", finding.what, finding.detail)))?;
        }
        findings.push(finding);
        Ok(())
    })
    .await?;
    let is_sound = findings.iter().all(|finding| finding.ok);
    if context.json {
        print_json(&json!({"ok": is_sound, "checks": findings}))?;
    }
    Ok(if is_sound { Exit::Done } else { Exit::Failed })
}
