//! `briefd history`, `evidence` and `preview`.

use anyhow::Result;
use serde_json::json;

use super::{
    context::Context,
    drafts::DraftName,
    outbox::send_now,
    output::{print, print_json},
};
use crate::{
    model::{ids::DraftId, letter::UNSUBSCRIBE_PLACEHOLDER},
    render::{chat, differences},
    review::{current, preview, story_of},
    text::{self, sentences},
};

pub fn history(id: DraftId, context: &Context) -> Result<()> {
    let store = context.store()?;
    current::latest_revision(&store, id)?;
    let steps = differences::history(&store.revisions(id)?);
    if context.json {
        return print_json(&steps);
    }
    let mut lines = Vec::new();
    for step in steps {
        lines.push(format!("{id}@{}  {}", step.revision, step.done));
        lines.extend(step.differences.iter().map(|difference| format!("     {difference}")));
    }
    print(&text::printable(&lines.join("\n")))
}

pub fn evidence(name: DraftName, entry: usize, context: &Context) -> Result<()> {
    let store = context.store()?;
    let revision = name.find(&store)?;
    let entry = &revision.draft.entries[current::entry_place(&revision.draft, entry)?];
    let mut rows = Vec::new();
    let mut lines = Vec::new();
    for (number, report) in (1..).zip(story_of(entry, &revision, &store)?.documents) {
        let said = report.body().filter(|(_, sentence)| sentences::is_statement(sentence));
        let said: Vec<_> = said.map(|(own, sentence)| (format!("{number}.{own}"), sentence)).collect();
        let publisher = &report.attribution.publisher;
        lines.push(format!("{number}  {publisher}: {}\n   {}", report.title(), report.link));
        lines.extend(said.iter().map(|(name, sentence)| format!("   {name}  {sentence}")));
        let sentences: Vec<_> =
            said.iter().map(|(name, text)| json!({"number": name, "text": text})).collect();
        rows.push(json!({
            "number": number, "publisher": publisher, "title": report.title(), "link": report.link,
            "sentences": sentences,
        }));
    }
    if context.json { print_json(&rows) } else { print(&text::printable(&lines.join("\n"))) }
}

pub async fn preview(name: DraftName, by_mail: bool, context: &Context) -> Result<()> {
    let store = context.store()?;
    let revision = name.find(&store)?;
    let offer = preview::offer(&revision, &store)?;
    if by_mail {
        preview::mail_to_owner(&revision, &context.config, &store)?;
        send_now(&context.config, &store).await?;
    }
    if context.json {
        let channels: Vec<_> = offer
            .channels
            .iter()
            .map(|posts| json!({"channel": posts.channel, "messages": posts.messages}))
            .collect();
        let issue = &offer.issue;
        return print_json(
            &json!({"subject": issue.subject, "text": issue.text, "html": issue.html, "channels": channels}),
        );
    }
    if by_mail {
        return print(&format!(
            "The readers' copy of {} goes to {} alone.",
            revision.name(),
            context.config.owner()
        ));
    }
    let body = offer.issue.text.replace(UNSUBSCRIBE_PLACEHOLDER, "(their own link)");
    let mut parts = vec![format!("Subject: {}\n\n{body}", offer.issue.subject)];
    for posts in &offer.channels {
        for message in &posts.messages {
            parts.push(format!("──── {} ────\n{}", posts.channel, chat::words_of(message)));
        }
    }
    print(&text::printable(&parts.join("\n")))
}
