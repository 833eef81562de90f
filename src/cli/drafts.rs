//! `briefd drafts` and `briefd show`.

use std::{path::PathBuf, str::FromStr};

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    Context,
    output::{print, print_json},
};
use crate::{
    error::BadInput,
    model::{
        draft::{Claim, Entry},
        ids::DraftId,
        review::Revision,
    },
    render::{Audience, Format, render},
    review::files,
    store::Store,
    text::{self, language::say, published::Published},
};

/// `ID` or `ID@REV`.
#[derive(Clone, Copy)]
pub struct DraftName {
    pub id: DraftId,
    pub revision: Option<u32>,
}

impl FromStr for DraftName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (id, revision) = text.split_once('@').map_or((text, None), |(id, revision)| (id, Some(revision)));
        let parsed =
            id.parse().and_then(|id| Ok(Self { id, revision: revision.map(str::parse).transpose()? }));
        parsed.map_err(|_| "give a number from `briefd drafts`, such as 4, or 4@2 for its second revision")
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

/// The labels of the channels that an approval of this revision would cover.
pub fn channels_of(revision: &Revision, store: &Store) -> Result<Vec<String>> {
    Ok(store.offer(revision.id, revision.number)?.map(|offer| offer.channel_labels()).unwrap_or_default())
}

/// The draft with its notes, and where it would be posted.
pub fn for_owner(revision: &Revision, store: &Store) -> Result<String> {
    let (shown, channels) =
        (render(&revision.draft, Format::Text, Audience::Owner)?, channels_of(revision, store)?.join(", "));
    let line = say!(revision.draft.language, "\nChat channels: {channels}\n", "\n聊天频道：{channels}\n");
    Ok(if channels.is_empty() { shown } else { shown + &line })
}

pub fn draft_json(revision: &Revision, files: &[PathBuf], channels: &[String]) -> Value {
    let draft = &revision.draft;
    let date = |date: Option<Published>| date.map(|date| date.in_zone(draft.window.zone));
    let claim = |claim: &Claim| {
        let evidence = claim.evidence.iter().map(|evidence| {
            json!({"link": evidence.link, "quote": evidence.quote, "publisher": evidence.publisher,
                   "published": date(evidence.published), "against": evidence.against, "translation": evidence.translation})
        });
        json!({"text": claim.text, "status": claim.status, "caveat": claim.caveat, "by_owner": claim.by_owner, "evidence": evidence.collect::<Vec<_>>()})
    };
    let entry = |entry: &Entry| {
        json!({"story": entry.story(), "title": entry.title, "published": date(entry.published), "updated": date(entry.updated),
               "is_update": entry.is_update, "act_by": entry.act_by, "links": entry.links,
               "claims": entry.claims.iter().map(claim).collect::<Vec<_>>(),
               "for_us": entry.for_us, "not_known": entry.not_known, "why": entry.why})
    };
    json!({
        "id": revision.id.to_string(),
        "revision": revision.number,
        "run": revision.run.to_string(),
        "briefing": revision.briefing,
        "state": revision.state,
        "sample": draft.sample,
        "note": draft.note,
        "channels": channels,
        "files": files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>(),
        "shortfall": draft.shortfall,
        "entries": draft.entries.iter().map(entry).collect::<Vec<_>>(),
        "review": draft.review,
    })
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
            json!({"id": revision.id.to_string(), "revision": revision.number, "briefing": revision.briefing,
                   "state": revision.state, "date": revision.draft.window.today(), "titles": titles(revision)})
        };
        return print_json(&drafts.iter().map(row).collect::<Vec<_>>());
    }
    if drafts.is_empty() {
        return print("There are no drafts yet. `briefd run` writes one.");
    }
    drafts.iter().try_for_each(|revision| {
        let name = revision.name();
        let (day, state, stories) =
            (revision.draft.window.today(), revision.state, titles(revision).join("; "));
        print(&text::printable(&format!(
            "{name:<7} {day}  {state:<10}  {}  {}",
            revision.briefing,
            text::shortened(&stories, 70)
        )))
    })
}
