//! A draft: what recipients would get, and what only the owner sees. Stored as JSON, so a new
//! field needs a default.

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};

use super::{
    document::{Passage, PassageId},
    ids::{ItemId, MemoryId, RunId},
    time::Window,
    trace::Step,
};
use crate::text::{
    credits,
    language::Language,
    outlets,
    published::Published,
    quantity::{Value, quantities},
    sentences::without_dateline,
};

/// No issue has more, whoever adds them.
pub const MOST_ENTRIES: usize = 3;

/// One issue of a briefing, before it is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub title: String,
    pub language: Language,
    pub window: Window,
    pub sample: bool,
    /// The owner's note to readers.
    #[serde(default)]
    pub note: Option<String>,
    /// The owner's subject, in place of the one made from the headlines.
    #[serde(default)]
    pub subject: Option<String>,
    /// Who signs it.
    #[serde(default)]
    pub signature: Option<String>,
    pub entries: Vec<Entry>,
    /// Further stories, by their headlines alone.
    #[serde(default)]
    pub also: Vec<Mention>,
    pub shortfall: Option<String>,
    pub review: Review,
}

/// One story in a draft.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub title: String,
    pub title_by_owner: bool,
    pub published: Option<Published>,
    /// The date of the latest development that the entry tells.
    pub updated: Option<Published>,
    /// A new development in something that was told, or happened, before the window.
    pub is_update: bool,
    pub act_by: Option<NaiveDate>,
    /// The lead source first.
    pub links: Vec<String>,
    pub items: Vec<ItemId>,
    pub claims: Vec<Claim>,
    /// Opinion, shown as such.
    pub for_us: Option<String>,
    pub not_known: Option<String>,
    /// How many outlets carried the story, and the reports of two beside the lead.
    pub outlets: usize,
    pub more_reports: Vec<Mention>,
    /// For the owner: why the story was chosen, with its figures.
    pub why: String,
    /// The same in plain words. None if `why` has no figures, or is of format 5.
    pub why_in_words: Option<String>,
    /// For the owner: why briefd would not have chosen this story, which they added.
    pub cautions: Vec<String>,
}

/// A report that readers only get a link to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mention {
    pub title: String,
    pub link: String,
    pub publisher: String,
    /// Those of its whole story, which so counts as told.
    pub items: Vec<ItemId>,
}

impl Entry {
    /// Names the story on the shortlist, among the near misses and here: by its most typical report.
    pub fn story(&self) -> Option<ItemId> {
        self.items.first().copied()
    }

    pub fn reason(&self) -> &str {
        self.why_in_words.as_ref().unwrap_or(&self.why)
    }

    /// The entry as a near miss, once it has left the draft.
    pub fn into_aside(self) -> Aside {
        let link = self.links.first().cloned().unwrap_or_default();
        Aside { story: self.story(), title: self.title, link, reason: self.why, in_words: self.why_in_words }
    }

    /// The language of its sentences, the owner's aside. None if they are in both.
    pub fn language(&self) -> Option<Language> {
        let checked = self.claims.iter().filter(|claim| !claim.by_owner);
        let mut languages = checked.map(|claim| Language::detect(&claim.text));
        let first = languages.next().unwrap_or_else(|| Language::detect(&self.title));
        languages.all(|language| language == first).then_some(first)
    }
}

/// One statement in an entry, with the passages that bear on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub text: String,
    pub status: Status,
    pub caveat: Option<Caveat>,
    pub role: Role,
    pub evidence: Vec<Evidence>,
    /// The owner's wording, which no passage carries.
    #[serde(default)]
    pub by_owner: bool,
}

impl Claim {
    /// Nothing contradicts or replaces it.
    pub fn stands(&self) -> bool {
        matches!(self.status, Status::Confirmed | Status::Reported)
    }

    /// It stands, and gives this day.
    pub fn names_day(&self, day: NaiveDate) -> bool {
        let day = Value::Day { month: Some(day.month()), day: Some(day.day()) };
        self.stands() && quantities(&self.text).iter().any(|figure| figure.value == day)
    }

    /// The line of a run's trace that says that this claim was kept.
    pub fn as_step(&self) -> Step {
        let passages = self.evidence.iter().map(|evidence| evidence.passage).collect();
        Step::Check { claim: self.text.clone(), passages, kept: true, reason: self.status.to_string() }
    }
}

/// How well the evidence bears a claim out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Confirmed,
    Reported,
    Disputed,
    Superseded,
}

/// Why a claim is only `reported`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caveat {
    OneSource,
    Hearsay,
    /// A party praises itself, or speaks of someone else.
    PartySays,
}

/// Where a claim stands in its entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Fact,
    SinceThen,
}

/// A passage as it is quoted under a claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub passage: PassageId,
    pub link: String,
    pub quote: String,
    pub publisher: String,
    /// The outlet to which the publisher credits it.
    #[serde(default)]
    pub origin: Option<String>,
    pub published: Option<Published>,
    pub primary: bool,
    /// The quote contradicts or replaces the claim.
    pub against: bool,
    /// The quote as a model translated it, and shown as such.
    #[serde(default)]
    pub translation: Option<String>,
}

impl From<Passage<'_>> for Evidence {
    fn from(passage: Passage) -> Self {
        let document = passage.document;
        let is_another = |name: &String| outlets::key(name) != document.attribution.witness;
        let credited = credits::reporters(passage.text()).into_iter().find(is_another);
        Self {
            passage: passage.id(),
            origin: credited.or_else(|| document.attribution.origin.clone()),
            link: document.link.clone(),
            quote: without_dateline(passage.text()).to_owned(),
            publisher: document.attribution.publisher.clone(),
            published: document.published,
            primary: document.attribution.primary,
            against: false,
            translation: None,
        }
    }
}

/// What only the owner sees.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    pub run: RunId,
    pub editor: String,
    pub model: Option<String>,
    pub usage: Option<Usage>,
    /// None if the config gives no prices.
    pub currency: Option<String>,
    /// Said before anything else, such as why the model was not used.
    pub warning: Option<String>,
    pub notes: Vec<String>,
    pub funnel: Funnel,
    pub near_misses: Vec<Aside>,
    pub unreadable: Vec<Aside>,
    pub undated: Vec<Aside>,
    /// Claims that no stored passage backs.
    pub removed: Vec<Aside>,
    pub sources: Vec<SourceReport>,
    /// What made this revision, if it is not the first.
    pub change: Option<Edit>,
}

/// One change by the owner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edit {
    /// What was done, in a sentence.
    pub done: String,
    /// The memory that its reason became, which an undo forgets.
    pub memory: Option<MemoryId>,
    /// For an undo: the revision whose content came back.
    pub restores: Option<u32>,
}

impl Edit {
    pub fn described(done: String) -> Self {
        Self { done, ..Self::default() }
    }
}

/// A story that is not in the draft, and why.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aside {
    /// As [`Entry::story`] gives it. None for what is not a whole story.
    #[serde(default)]
    pub story: Option<ItemId>,
    pub title: String,
    pub link: String,
    pub reason: String,
    /// The reason without its figures, or in the briefing's language.
    #[serde(default)]
    pub in_words: Option<String>,
}

impl Aside {
    pub fn words(&self) -> &str {
        self.in_words.as_ref().unwrap_or(&self.reason)
    }
}

/// What one source gave to a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceReport {
    pub name: String,
    pub items: usize,
    pub error: Option<String>,
    /// Faults that cost a part of the source only, such as one file in a folder.
    pub warnings: Vec<String>,
    /// The error says that there is no feed at the address, and not that it cannot be had just now.
    #[serde(skip)]
    pub is_dead: bool,
}

/// How many items or stories were left after each step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Funnel {
    pub items: usize,
    pub old: usize,
    pub future: usize,
    pub undated: usize,
    pub in_window: usize,
    pub events: usize,
    pub retold: usize,
    pub roundups: usize,
    pub avoided: usize,
    pub already_told: usize,
    pub off_topic: usize,
    pub relevant: usize,
    pub unreadable: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RunOutcome {
    Complete,
    Short,
    Empty,
    Failed,
    Limit,
}

/// What a hosted model was asked for, and what that cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub requests: usize,
    pub input_tokens: usize,
    pub output_tokens: usize,
    pub cost: f64,
}

impl std::ops::Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            requests: self.requests + other.requests,
            input_tokens: self.input_tokens + other.input_tokens,
            output_tokens: self.output_tokens + other.output_tokens,
            cost: self.cost + other.cost,
        }
    }
}
