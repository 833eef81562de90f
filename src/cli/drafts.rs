//! `briefd drafts` and `briefd show`.

use std::{path::PathBuf, str::FromStr};

use anyhow::Result;
use chrono_tz::Tz;
use serde_json::{Value, json};

use super::{
    context::Context,
    output::{print, print_json},
};
use crate::{
    error::BadInput,
    model::{
        draft::{Claim, Entry, Evidence},
        entry_date::EntryDate,
        ids::DraftId,
        review::Revision,
    },
    render::{Audience, Format, issue, render},
    review::files,
    store::Store,
    text::{self, language::say},
};

/// `briefd drafts` cuts the titles of a draft to this width.
const TITLES_WIDTH: usize = 70;

/// `ID` or `ID@REV`.
#[derive(Clone, Copy)]
pub struct DraftName {
    pub id: DraftId,
    pub revision: Option<u32>,
}

impl FromStr for DraftName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let advice = "give a number from `briefd drafts`, such as 4, or 4@2 for its second revision";
        let (id, revision) = match text.split_once('@') {
            Some((id, revision)) => (id, Some(revision.parse().map_err(|_| advice)?)),
            None => (text, None),
        };
        Ok(Self { id: id.parse().map_err(|_| advice)?, revision })
    }
}

impl DraftName {
    pub fn find(self, store: &Store) -> Result<Revision> {
        let revision = self.revision.map(|number| format!("@{number}")).unwrap_or_default();
        let missing =
            || BadInput(format!("there is no draft {}{revision}; `briefd drafts` lists them", self.id));
        Ok(store.revision(self.id, self.revision)?.ok_or_else(missing)?)
    }
}

#[derive(clap::Args)]
pub struct ShowArgs {
    #[arg(value_name = "ID[@REV]")]
    draft: DraftName,
    /// Leave out the owner's notes
    #[arg(long)]
    as_reader: bool,
    #[arg(long, default_value = "text", value_parser = ["text", "markdown", "html"])]
    format: String,
}

pub fn show(args: &ShowArgs, context: &Context) -> Result<()> {
    let store = context.store()?;
    let revision = args.draft.find(&store)?;
    if context.json {
        return print_json(&draft_json(
            &revision,
            &files::save(&revision, store.folder())?,
            &channels_of(&revision, &store)?,
        ));
    }
    let format = match args.format.as_str() {
        "markdown" => Format::Markdown,
        "html" => Format::Html,
        _ if args.as_reader => Format::Text,
        _ => return print(&for_owner(&revision, &store)?),
    };
    print(&render(&revision.draft, format, if args.as_reader { Audience::Readers } else { Audience::Owner })?)
}

pub fn list(context: &Context) -> Result<()> {
    let drafts = context.store()?.drafts(context.briefing.as_deref())?;
    let titles = |revision: &Revision| {
        revision.draft.entries.iter().map(|entry| entry.title.clone()).collect::<Vec<_>>()
    };
    if context.json {
        let row = |revision: &Revision| {
            json!({
                "id": revision.id.to_string(),
                "revision": revision.number,
                "briefing": revision.briefing,
                "state": revision.state,
                "date": revision.draft.window.today(),
                "titles": titles(revision),
            })
        };
        return print_json(&drafts.iter().map(row).collect::<Vec<_>>());
    }
    if drafts.is_empty() {
        return print("There are no drafts yet. `briefd run` writes one.");
    }
    for revision in &drafts {
        let Revision { state, briefing, .. } = revision;
        let name = revision.name();
        let day = revision.draft.window.today();
        let stories = text::shortened(&titles(revision).join("; "), TITLES_WIDTH);
        print(&text::printable(&format!("{name:<7} {day}  {state:<10}  {briefing}  {stories}")))?;
    }
    Ok(())
}

/// The labels of the channels that an approval of this revision would cover.
pub fn channels_of(revision: &Revision, store: &Store) -> Result<Vec<String>> {
    Ok(store.offer(revision.id, revision.number)?.map(|offer| offer.channel_labels()).unwrap_or_default())
}

/// The draft with its notes, and where it would be posted.
pub fn for_owner(revision: &Revision, store: &Store) -> Result<String> {
    let shown = render(&revision.draft, Format::Text, Audience::Owner)?;
    let channels = channels_of(revision, store)?.join(", ");
    let line = say!(revision.draft.language, "notes.chat_channels", channels);
    Ok(if channels.is_empty() { shown } else { shown + &line })
}

pub fn draft_json(revision: &Revision, files: &[PathBuf], channels: &[String]) -> Value {
    let draft = &revision.draft;
    let entries: Vec<Value> =
        draft.entries.iter().map(|entry| entry_json(entry, draft.window.zone)).collect();
    json!({
        "id": revision.id.to_string(),
        "revision": revision.number,
        "run": revision.run.to_string(),
        "briefing": revision.briefing,
        "state": revision.state,
        "sample": draft.sample,
        "note": draft.note,
        "subject": issue::subject(draft),
        "also": draft.also,
        "channels": channels,
        "files": files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>(),
        "shortfall": draft.shortfall,
        "entries": entries,
        "review": draft.review,
    })
}

fn entry_json(entry: &Entry, zone: Tz) -> Value {
    let claims: Vec<Value> = entry.claims.iter().map(|claim| claim_json(claim, zone)).collect();
    json!({
        "story": entry.story(),
        "title": entry.title,
        "published": entry.published.map(|date| date.in_zone(zone)),
        "updated": entry.updated.map(|date| date.in_zone(zone)),
        "day": EntryDate::for_entry(entry, zone).map(EntryDate::day),
        "language": entry.language(),
        "is_update": entry.is_update,
        "act_by": entry.act_by,
        "links": entry.links,
        "claims": claims,
        "for_us": entry.for_us,
        "not_known": entry.not_known,
        "why": entry.why,
        "outlets": entry.outlets,
        "cautions": entry.cautions,
    })
}

fn claim_json(claim: &Claim, zone: Tz) -> Value {
    let evidence: Vec<Value> = claim.evidence.iter().map(|evidence| evidence_json(evidence, zone)).collect();
    json!({
        "text": claim.text,
        "status": claim.status,
        "caveat": claim.caveat,
        "by_owner": claim.by_owner,
        "evidence": evidence,
    })
}

fn evidence_json(evidence: &Evidence, zone: Tz) -> Value {
    json!({
        "link": evidence.link,
        "quote": evidence.quote,
        "publisher": evidence.publisher,
        "origin": evidence.origin,
        "published": evidence.published.map(|date| date.in_zone(zone)),
        "against": evidence.against,
        "translation": evidence.translation,
    })
}
