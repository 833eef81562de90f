//! Keeps each approved issue as Markdown, and each briefing's latest issues as an Atom feed.

use anyhow::{Context, Result};
use minijinja::{Environment, Value, value::Serde};
use serde_json::json;

use crate::{
    config::Config,
    model::{letter::UNSUBSCRIBE_PLACEHOLDER, review::Approval},
    store::{Store, write_whole},
    text,
};

const FEED_LENGTH: u32 = 52;

pub fn update(config: &Config, store: &Store) -> Result<()> {
    for approval in store.unarchived_approvals()? {
        let issue = |approval: &Approval| {
            anyhow::Ok(
                store
                    .offer(approval.draft, approval.revision)?
                    .context("an approval has lost its offer")?
                    .issue,
            )
        };
        let revision = store
            .revision(approval.draft, Some(approval.revision))?
            .context("an approval has lost its draft")?;
        let folder = store.folder().join("archive").join(text::file_name(&revision.briefing));
        let file = folder.join(format!("{}-{}.md", revision.draft.window.today(), revision.id));
        write_whole(&file, issue(&approval)?.markdown.unwrap_or_default().as_bytes())?;
        let id =
            format!("urn:briefd:{}", text::fingerprint(&format!("{} {}", config.owner(), revision.briefing)));
        let entry = |approval: &Approval| {
            let issue = issue(approval)?;
            let html = issue.html.unwrap_or_default();
            let body = html
                .split_once("<body>")
                .map_or(&*html, |(_, rest)| rest.split("</body>").next().unwrap_or(rest));
            let body = crate::text::pattern!(format!(r#"<a href="{UNSUBSCRIBE_PLACEHOLDER}">[^<]*</a>"#))
                .replace(body, "");
            anyhow::Ok(
                json!({"number": approval.draft, "title": issue.subject, "updated": approval.at, "html": body}),
            )
        };
        let entries: Vec<_> =
            store.approvals_of(&revision.briefing, FEED_LENGTH)?.iter().map(entry).collect::<Result<_>>()?;
        let feed = json!({"id": id, "title": text::one_line(&revision.draft.title), "updated": approval.at, "entries": entries});
        let xml = Environment::new().render_named_str(
            "feed.xml",
            include_str!("feed.xml"),
            Value::from(Serde(&feed)),
        )?;
        write_whole(&folder.join("feed.xml"), xml.as_bytes())?;
        store.mark_archived(approval.draft)?;
    }
    Ok(())
}
