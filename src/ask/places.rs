//! The three places in which an answer is looked for, and the items of each that are worth reading.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{question::Asked, words::Word};
use crate::{
    config::{Config, Source},
    model::{
        draft::{Caveat, Claim, Entry},
        ids::ItemId,
        item::{Item, Origin, Posting},
        memory::{Memory, MemoryKind},
        review::{DraftState, Revision},
        time::{Timing, Window},
    },
    render::label,
    store::Store,
    text::{language::Language, published::Published},
};

/// So many of the owner's newest documents are read whatever their words, as the question may use others.
const NEWEST_DOCUMENTS: usize = 300;
/// How many items the full-text index gives.
const SEARCHED: usize = 30;
/// What a word adds if the title holds it too, as a share of its weight.
const TITLE_BONUS: f32 = 0.5;
/// How the links of a memory and of a sent issue begin.
const MEMORY: &str = "memory:";
const ISSUE: &str = "issue:";

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// The owner's documents and memories.
    Own,
    SentIssues,
    News,
}

pub struct Places<'a> {
    pub store: &'a Store,
    pub window: Window,
    sources: &'a [Source],
    /// All that these hold is the owner's own. Of the other sources, only the files are.
    folders: Vec<Source>,
    own: Vec<Item>,
}

impl<'a> Places<'a> {
    pub fn new(config: &Config, sources: &'a [Source], store: &'a Store, window: Window) -> Result<Self> {
        let is_folder =
            |source: &&Source| source.path.as_ref().is_some_and(|path| config.ask.folders.contains(path));
        let folders: Vec<Source> = sources.iter().filter(is_folder).cloned().collect();
        let mut own = Vec::new();
        for source in sources.iter().filter(|source| source.path.is_some()) {
            let link_start = if is_folder(&source) { "" } else { "file:" };
            own.extend(store.newest_items(source, link_start, NEWEST_DOCUMENTS)?);
        }
        Ok(Self { store, window, sources, folders, own })
    }

    /// Whether the source gave any of the owner's own documents.
    pub fn has_documents_of(&self, source_name: &str) -> bool {
        self.own.iter().any(|item| item.origin.name == source_name)
    }

    /// What may bear on the question, of all that was published by now.
    pub fn items(&self, place: Place, asked: &Asked) -> Result<Vec<Item>> {
        let mut items = match place {
            Place::Own => self.own_items(asked)?,
            Place::SentIssues => self.sent_entries()?,
            Place::News => {
                let mut found = self.search(asked, self.sources)?;
                found.retain(|item| !self.is_own(item));
                found
            }
        };
        items.retain(|item| self.window.timing(item.published(self.window.zone)) != Timing::Future);
        Ok(items)
    }

    /// How well each word tells one stored item from the others.
    pub fn rarities(&self, words: &[Word]) -> Result<Vec<f32>> {
        self.store.index_new_items()?;
        let all = self.store.count_items()?;
        words
            .iter()
            .map(|word| Ok(rarity(self.store.items_holding(&word.spellings(), false)?.len(), all)))
            .collect()
    }

    fn own_items(&self, asked: &Asked) -> Result<Vec<Item>> {
        let notes = self.store.memories(None)?.into_iter().filter(|memory| memory.kind == MemoryKind::Note);
        let mut items: Vec<Item> = notes.map(|note| note_as_item(note, &self.window)).collect();
        items.extend_from_slice(&self.own);
        if self.own.len() >= NEWEST_DOCUMENTS {
            let sources: Vec<Source> =
                self.sources.iter().filter(|source| self.has_documents_of(&source.name)).cloned().collect();
            let mut older = self.search(asked, &sources)?;
            older.retain(|item| self.is_own(item) && self.own.iter().all(|known| known.id != item.id));
            items.extend(older);
        }
        Ok(items)
    }

    fn is_own(&self, item: &Item) -> bool {
        item.posting.link.starts_with("file:")
            || self.folders.iter().any(|folder| folder.name == item.origin.name)
    }

    fn sent_entries(&self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for issue in self.store.drafts(None)? {
            if issue.state == DraftState::Approved && issue.draft.window.to <= self.window.to {
                items.extend(issue.draft.entries.iter().map(|entry| entry_as_item(entry, &issue)));
            }
        }
        Ok(items)
    }

    /// The items that hold the most of the question's rare words, in any spelling. Ties go to the newest.
    fn search(&self, asked: &Asked, sources: &[Source]) -> Result<Vec<Item>> {
        self.store.index_new_items()?;
        let all = self.store.count_items()?;
        let mut scores = FxHashMap::<ItemId, f32>::default();
        for word in &asked.words {
            let holders = self.store.items_holding(&word.spellings(), false)?;
            let weight = word.weight * rarity(holders.len(), all);
            for item in holders {
                *scores.entry(item).or_default() += weight;
            }
            for item in self.store.items_holding(&word.spellings(), true)? {
                *scores.entry(item).or_default() += TITLE_BONUS * weight;
            }
        }
        let mut ranked: Vec<(ItemId, f32)> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        self.store.first_items_of(ranked.into_iter().map(|(item, _)| item), sources, SEARCHED)
    }
}

/// The inverse document frequency of a word that `holders` of `all` texts hold.
pub fn rarity(holders: usize, all: usize) -> f32 {
    ((all + 1) as f32 / (holders + 1) as f32).ln_1p()
}

pub fn is_memory(link: &str) -> bool {
    link.starts_with(MEMORY)
}

fn note_as_item(note: Memory, window: &Window) -> Item {
    let posting = Posting {
        link: format!("{MEMORY}{}", note.id),
        title: format!("memory {}", note.id),
        text: note.text,
        published: Some(Published::At(note.at.min(window.to))),
        ..Posting::default()
    };
    Item { origin: Origin { name: "your note".into(), ..Origin::default() }, posting, ..Item::default() }
}

fn entry_as_item(entry: &Entry, issue: &Revision) -> Item {
    let standing = entry.claims.iter().filter(|claim| claim.stands());
    let lines: Vec<String> = standing.map(|claim| as_told(claim, issue.draft.language)).collect();
    let posting = Posting {
        link: format!("{ISSUE}{}", issue.id),
        title: entry.title.clone(),
        text: lines.join("\n"),
        links: entry.links.clone(),
        published: entry.updated.or(entry.published),
        ..Posting::default()
    };
    Item {
        origin: Origin { name: issue.draft.title.clone(), ..Origin::default() },
        posting,
        ..Item::default()
    }
}

/// A claim keeps its label if it is hearsay or a party's own word, so that it is not repeated as a fact.
fn as_told(claim: &Claim, language: Language) -> String {
    let needs_label = matches!(claim.caveat, Some(Caveat::Hearsay | Caveat::PartySays));
    match label(claim, false, language).filter(|_| needs_label) {
        Some(label) => format!("{label}{}{}", language.pick(" ", ""), claim.text),
        None => claim.text.clone(),
    }
}
