//! Keeps each approved issue as Markdown, and each briefing's latest issues as an Atom feed.

use anyhow::{Context, Result};
use minijinja::{Environment, Value, value::Serde};
use serde_json::json;

use crate::{
    config::Config,
    model::{
        letter::{Letter, UNSUBSCRIBE_PLACEHOLDER},
        review::{Approval, Revision},
    },
    store::{Store, write_whole},
    text::{self, pattern},
};

/// A year of weekly issues.
const FEED_LENGTH: u32 = 52;

/// Writes the files of each approval that has none yet.
pub fn update(config: &Config, store: &Store) -> Result<()> {
    for approval in store.unarchived_approvals()? {
        let revision = store
            .revision(approval.draft, Some(approval.revision))?
            .context("an approval has lost its draft")?;
        let folder = store.folder().join("archive").join(text::file_name(&revision.briefing));
        let file = folder.join(format!("{}-{}.md", revision.draft.window.today(), revision.id));
        let markdown = approved_issue(&approval, store)?.markdown.unwrap_or_default();
        write_whole(&file, markdown.as_bytes())?;
        write_whole(&folder.join("feed.xml"), feed(&approval, &revision, config, store)?.as_bytes())?;
        store.mark_archived(approval.draft)?;
    }
    Ok(())
}

/// The Atom feed of the revision's briefing, as of this approval.
fn feed(latest: &Approval, revision: &Revision, config: &Config, store: &Store) -> Result<String> {
    let mut entries = Vec::new();
    for approval in store.approvals_of(&revision.briefing, FEED_LENGTH)? {
        let issue = approved_issue(&approval, store)?;
        entries.push(json!({
            "number": approval.draft,
            "title": issue.subject,
            "updated": approval.at,
            "html": public_body(&issue.html.unwrap_or_default()),
        }));
    }
    let fingerprint = text::fingerprint(&format!("{} {}", config.owner(), revision.briefing));
    let feed = json!({
        "id": format!("urn:briefd:{fingerprint}"),
        "title": text::one_line(&revision.draft.title),
        "updated": latest.at,
        "entries": entries,
    });
    Ok(Environment::new().render_named_str(
        "feed.xml",
        include_str!("feed.xml"),
        Value::from(Serde(&feed)),
    )?)
}

fn approved_issue(approval: &Approval, store: &Store) -> Result<Letter> {
    let offer = store.offer(approval.draft, approval.revision)?.context("an approval has lost its offer")?;
    Ok(offer.issue)
}

/// What is inside `<body>`, without the link to unsubscribe.
fn public_body(html: &str) -> String {
    let body = match html.split_once("<body>") {
        Some((_, rest)) => rest.split("</body>").next().unwrap_or(rest),
        None => html,
    };
    let unsubscribe_link = pattern!(format!(r#"<a href="{UNSUBSCRIBE_PLACEHOLDER}">[^<]*</a>"#));
    unsubscribe_link.replace(body, "").into_owned()
}
