//! Editors pick from the shortlist and write the entries. All answer to the same verifier.

pub mod access;
mod agent;
mod assignment;
mod builtin;
mod choice;
pub mod examples;
mod excerpt;
mod material;
mod state;
mod submission;
mod tools;
pub mod triage;
mod workflow;

use chrono::{Datelike, Duration, NaiveDate};
use serde::{Deserialize, Serialize};

use crate::{
    config::EditorKind,
    model::{
        document::Document,
        draft::{Aside, Claim, Entry, Role, Usage},
        ids::{DocumentId, ItemId},
        time::Window,
    },
    text::{
        cues,
        published::Published,
        quantity::{Value, quantities},
        sentences,
    },
};

pub use self::{
    assignment::{Assignment, Exchange, Guidance, OwnerWish, Question, Task},
    builtin::name_as_entry,
    choice::edit,
};

/// A story on the shortlist.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Candidate {
    pub title: String,
    pub published: Option<Published>,
    pub is_update: bool,
    /// It is below the floor, so the builtin editor leaves it.
    pub is_doubtful: bool,
    pub why: String,
    /// Every item of the story that is news, and their links.
    pub items: Vec<ItemId>,
    pub links: Vec<String>,
    /// What claims may cite, and are held against.
    #[serde(skip)]
    pub documents: Vec<Document>,
    /// The reports of the main event, most typical first.
    pub core: Vec<DocumentId>,
    pub follow_ups: Vec<FollowUp>,
    /// Why its pages gave no text, if they did not.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FollowUp {
    pub documents: Vec<DocumentId>,
    pub reports: usize,
}

impl Candidate {
    pub fn documents_of<'a>(&'a self, ids: &[DocumentId]) -> Vec<&'a Document> {
        ids.iter().filter_map(|id| self.documents.iter().find(|document| document.id == *id)).collect()
    }

    pub fn document_ids(&self) -> Vec<DocumentId> {
        self.documents.iter().map(|document| document.id).collect()
    }

    /// As [`Entry::story`] gives it.
    pub fn id(&self) -> Option<ItemId> {
        self.items.first().copied()
    }

    pub fn aside(&self, reason: String) -> Aside {
        Aside {
            story: self.id(),
            title: self.title.clone(),
            link: self.links.first().cloned().unwrap_or_default(),
            reason,
        }
    }

    /// `lead` is the link of the source that the entry mainly rests on.
    pub fn entry(&self, title: String, lead: &str, claims: Vec<Claim>, window: &Window) -> Entry {
        let others = self.links.iter().map(String::as_str).filter(|link| *link != lead);
        let developments = claims
            .iter()
            .filter(|claim| claim.role == Role::SinceThen || (claim.stands() && cues::change(&claim.text)))
            .filter_map(|claim| claim.evidence.first()?.published);
        let is_later_day = |date: &Published| {
            self.published.is_some_and(|first| first.day(window.zone) < date.day(window.zone))
        };
        Entry {
            title,
            published: self.published,
            updated: developments.filter(is_later_day).max_by_key(|date| date.latest(window.zone)),
            is_update: self.is_update,
            act_by: act_by(&claims, window.today()),
            links: std::iter::once(lead)
                .chain(others)
                .filter(|link| !link.is_empty())
                .map(str::to_owned)
                .collect(),
            items: self.items.clone(),
            claims,
            why: self.why.clone(),
            ..Entry::default()
        }
    }
}

/// The nearest deadline that a standing claim names and that has not passed.
fn act_by(claims: &[Claim], today: NaiveDate) -> Option<NaiveDate> {
    let standing = claims.iter().filter(|claim| claim.stands());
    let deadlines = standing
        .filter(|claim| cues::deadline(&claim.text) && !cues::rumour(&claim.text))
        .filter_map(|claim| {
            let clause = sentences::clauses(&claim.text)
                .find(|clause| cues::deadline(clause) && !cues::voids(clause))?;
            let days = quantities(clause).into_iter().filter_map(|figure| match figure.value {
                Value::Day { month: Some(month), day: Some(day) } => Some((month, day)),
                _ => None,
            });
            // With two days in one clause, it cannot be told which is the deadline.
            let &[(month, day)] = days.collect::<Vec<_>>().as_slice() else { return None };
            let stated_year = crate::text::dates::mentions(&claim.text)
                .map(|date| date.day)
                .find(|date| (date.month(), date.day()) == (month, day));
            stated_year.or_else(|| {
                (0..=1)
                    .filter_map(|ahead| NaiveDate::from_ymd_opt(today.year() + ahead, month, day))
                    .find(|date| *date >= today)
            })
        });
    deadlines.filter(|date| (today..today + Duration::days(120)).contains(date)).min()
}

#[derive(Default)]
pub struct Edited {
    pub entries: Vec<Entry>,
    /// Places on the shortlist whose story had no usable text.
    pub unreadable: Vec<usize>,
    /// Claims that the verifier refused.
    pub removed: Vec<Aside>,
    /// Stories that the provider would not take.
    pub set_aside: Vec<Aside>,
    pub editor: EditorKind,
    pub usage: Option<Usage>,
    pub warning: Option<String>,
    pub notes: Vec<String>,
    /// The model's own reason for finishing, which nothing has checked.
    pub last_word: Option<String>,
    pub hit_limit: bool,
    /// The model is unusable, and the builtin editor may not step in.
    pub failed: bool,
}
