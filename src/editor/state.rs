//! What a model editor has before it and has done so far. Both model editors work through this.
//!
//! A story's *place* is its index on the shortlist. The model knows place 0 by the name "s1".

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{access::SourceAccess, assignment::Assignment, candidate::Candidate, material};
use crate::{
    clients::{
        llm::{Fault, Llm, tokens},
        mcp::Toolbox,
    },
    model::{
        document::{Document, PassageId},
        draft::{Aside, Entry},
        ids::DocumentId,
        trace::Step,
    },
    text::language::say,
};

/// One tool result takes at most one part in this many of the context.
const CONTEXT_PARTS: usize = 10;
/// And one part in this many of a run's tokens, as every later turn sends it again.
const BUDGET_PARTS: usize = 25;
/// The bounds on one tool result, in tokens, whatever the context and the budget.
const LEAST_ROOM: usize = 300;
const MOST_ROOM: usize = 2000;
/// The room for the whole shortlist, in percent of that for one tool result.
const SHORTLIST_PERCENT: usize = 225;

pub struct EditState<'a> {
    pub assignment: &'a Assignment<'a>,
    pub access: &'a SourceAccess<'a>,
    pub llm: &'a Llm<'a>,
    pub outside_tools: Toolbox<'a>,
    /// By place. None where a story was joined to another, or set aside.
    pub stories: Vec<Option<Candidate>>,
    /// Documents that were found or opened, and belong to no story.
    pub loose: Vec<Document>,
    /// The passages that reached the model, which are all that it may cite.
    pub shown: FxHashSet<PassageId>,
    pub accepted: Vec<Accepted>,
    /// How often the story in each place was submitted.
    pub submissions: FxHashMap<usize, usize>,
    /// What the checks refused.
    pub removed: Vec<Aside>,
    /// The stories that the provider's moderation refuses.
    pub set_aside: Vec<Candidate>,
    pub notes: Vec<String>,
    pub last_word: Option<String>,
}

/// An entry that passed the checks.
pub struct Accepted {
    pub place: usize,
    pub entry: Entry,
    /// Part of it was refused, so it may be submitted again.
    pub can_repair: bool,
}

/// The lines that present one story on the shortlist.
pub struct Blurb {
    pub place: usize,
    pub text: String,
}

impl<'a> EditState<'a> {
    pub fn new(
        shortlist: &[Candidate],
        assignment: &'a Assignment<'a>,
        access: &'a SourceAccess<'a>,
        llm: &'a Llm<'a>,
    ) -> Self {
        Self {
            assignment,
            access,
            llm,
            outside_tools: Toolbox::default(),
            stories: shortlist.iter().cloned().map(Some).collect(),
            loose: Vec::new(),
            shown: FxHashSet::default(),
            accepted: Vec::new(),
            submissions: FxHashMap::default(),
            removed: Vec::new(),
            set_aside: Vec::new(),
            notes: Vec::new(),
            last_word: None,
        }
    }

    pub fn is_full(&self) -> bool {
        self.accepted.len() >= self.assignment.max_entries
    }

    /// The size of one tool result, in tokens: small where the context or the budget is.
    pub fn room(&self) -> usize {
        let by_context = self.llm.input_room() / CONTEXT_PARTS;
        let by_budget = self.llm.model.max_tokens_per_run / BUDGET_PARTS;
        by_context.min(by_budget).clamp(LEAST_ROOM, MOST_ROOM)
    }

    /// The place of the story with a name such as "s3".
    pub fn place(&self, name: &str) -> Result<usize> {
        let number = name.trim().trim_start_matches(['s', 'S']).parse::<usize>().ok();
        number
            .and_then(|number| number.checked_sub(1))
            .filter(|&place| matches!(self.stories.get(place), Some(Some(_))))
            .with_context(|| format!("there is no story \"{name}\" on the shortlist"))
    }

    pub fn story(&self, place: usize) -> Result<&Candidate> {
        self.stories[place].as_ref().context("that story is no longer on the shortlist")
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.stories.iter().flatten().flat_map(|story| &story.documents).chain(&self.loose)
    }

    /// The document with a name such as "d12", or that of a passage such as "d12.3".
    pub fn document(&self, name: &str) -> Option<&Document> {
        let number = name.trim().strip_prefix('d')?.split('.').next()?;
        let id: DocumentId = number.parse().ok()?;
        self.documents().find(|document| document.id == id)
    }

    /// The place of the first story that holds the document, or the item that it was made from.
    pub fn place_holding(&self, document: &Document) -> Option<usize> {
        let holds = |story: &Candidate| story.document(document.id).is_some() || story.has_as_news(document);
        self.stories.iter().position(|story| story.as_ref().is_some_and(holds))
    }

    /// Lets the model cite the passages. Call this once it has answered a request that held them.
    pub fn mark_shown(&mut self, mut passages: Vec<PassageId>) -> Result<()> {
        passages.retain(|&passage| self.shown.insert(passage));
        if passages.is_empty() {
            return Ok(());
        }
        self.access.trace(&Step::Shown { passages })
    }

    pub fn blurbs(&self) -> Vec<Blurb> {
        let mut blurbs = Vec::new();
        for (place, story) in self.stories.iter().enumerate() {
            if let Some(story) = story {
                blurbs.push(Blurb { place, text: material::blurb(place + 1, story, self.assignment) });
            }
        }
        blurbs
    }

    /// Drops the tail of the shortlist if the context or the budget cannot carry it, and says so.
    pub fn trim_shortlist(&mut self) {
        let room = self.room() * SHORTLIST_PERCENT / 100;
        let mut used = 0;
        let mut fitting = 0;
        for blurb in self.blurbs() {
            used += tokens(&blurb.text);
            if used > room {
                break;
            }
            fitting += 1;
        }
        let kept = fitting.max(1);
        let all = self.stories.len();
        if kept < all {
            self.stories.truncate(kept);
            self.notes.push(say!(self.assignment.language, "run.stay_within_token", kept, all));
        }
    }

    /// The first thing that a model is told.
    pub fn task_with_shortlist(&self) -> String {
        let task = self.assignment.describe();
        if self.assignment.is_question() {
            let start = match self.documents().next() {
                Some(_) => "Story s1 holds the documents that match best. Read it first.",
                None => "No document matches. Ask the outside tools, and submit your answer as story s1.",
            };
            return format!("{task}\n\n{start}");
        }
        let blurbs: Vec<String> = self.blurbs().into_iter().map(|blurb| blurb.text).collect();
        format!("{task}\n\nSHORTLIST, ranked by a program that cannot read well\n{}", blurbs.join("\n"))
    }
}

/// Whether the error is the provider's or the store's. Any other is told to the model, which may go on.
pub fn ends_editing(error: &anyhow::Error) -> bool {
    error.is::<Fault>() || error.is::<rusqlite::Error>()
}
