//! A story on the shortlist, and the entry that it becomes.

use chrono::{Datelike, Duration, NaiveDate};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use super::further_reports::further_reports;
use crate::{
    model::{
        document::Document,
        draft::{Aside, Claim, Entry, Mention, Role},
        ids::{DocumentId, ItemId},
        time::Window,
    },
    text::{
        cues, dates, hosts, link,
        published::Published,
        quantity::{Value, quantities},
        sentences,
    },
};

/// A deadline that is found in a claim is flagged only if it is fewer than this many days ahead.
const DEADLINE_DAYS: i64 = 120;

/// A story on the shortlist.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Candidate {
    pub title: String,
    pub published: Option<Published>,
    pub is_update: bool,
    /// It is below the floor, so the builtin editor leaves it.
    pub is_doubtful: bool,
    /// It tells of harm to something that the readers use.
    pub affects_readers: bool,
    /// The numbers of the briefing's interests that it is on.
    pub interests: Vec<usize>,
    pub outlets: usize,
    /// The ranking's log-odds that an editor would send it.
    pub score: f32,
    pub why: String,
    pub why_in_words: Option<String>,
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

/// Another event of the same story.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FollowUp {
    pub documents: Vec<DocumentId>,
    pub reports: usize,
}

impl Candidate {
    /// As [`Entry::story`] gives it.
    pub fn id(&self) -> Option<ItemId> {
        self.items.first().copied()
    }

    pub fn document(&self, id: DocumentId) -> Option<&Document> {
        self.documents.iter().find(|document| document.id == id)
    }

    pub fn documents_of<'a>(&'a self, ids: &[DocumentId]) -> Vec<&'a Document> {
        ids.iter().filter_map(|&id| self.document(id)).collect()
    }

    pub fn document_ids(&self) -> Vec<DocumentId> {
        self.documents.iter().map(|document| document.id).collect()
    }

    /// Whether the document was made from one of the items that are this story's news.
    pub fn has_as_news(&self, document: &Document) -> bool {
        document.item.is_some_and(|item| self.items.contains(&item))
    }

    /// The story as the owner's notes list it when it is left out.
    pub fn aside(&self, reason: String) -> Aside {
        Aside {
            story: self.id(),
            title: self.title.clone(),
            link: self.links.first().cloned().unwrap_or_default(),
            reason,
            in_words: None,
        }
    }

    /// The story's entry. `lead` is the link of the source that it mainly rests on.
    pub fn entry(&self, title: String, lead: &str, claims: Vec<Claim>, window: &Window) -> Entry {
        let mut links = vec![lead.to_owned()];
        links.extend(self.links.iter().filter(|link| *link != lead).cloned());
        links.retain(|link| !link.is_empty());
        Entry {
            title,
            published: self.published,
            updated: self.latest_development(&claims, window.zone),
            is_update: self.is_update,
            act_by: nearest_deadline(&claims, window.today()),
            links,
            items: self.items.clone(),
            claims,
            outlets: self.outlets,
            more_reports: self.reports_beside(lead),
            why: self.why.clone(),
            why_in_words: self.why_in_words.clone(),
            ..Entry::default()
        }
    }

    /// The story by its headline and its first link. None unless readers can open that.
    pub fn mention(&self) -> Option<Mention> {
        let is_open =
            |address: &&String| link::unwrapped(address).is_some_and(|url| hosts::has_public_host(&url));
        let link = self.links.first().filter(is_open)?;
        let report = self.documents.iter().find(|report| report.link == *link)?;
        let is_sound =
            !cues::instruction(&self.title) && !cues::clickbait(&self.title) && !report.attribution.forum;
        is_sound.then(|| Mention { title: self.title.clone(), items: self.items.clone(), ..mention(report) })
    }

    fn reports_beside(&self, lead: &str) -> Vec<Mention> {
        let Some(lead) = self.documents.iter().find(|report| report.link == lead) else { return Vec::new() };
        further_reports(lead, self.documents_of(&self.core)).into_iter().map(mention).collect()
    }

    /// The date of the latest change that the claims tell, if it came on a later day than the story.
    fn latest_development(&self, claims: &[Claim], zone: Tz) -> Option<Published> {
        let first_day = self.published?.day(zone);
        claims
            .iter()
            .filter(|claim| claim.role == Role::SinceThen || (claim.stands() && cues::change(&claim.text)))
            .filter_map(|claim| claim.evidence.first()?.published)
            .filter(|date| date.day(zone) > first_day)
            .max_by_key(|date| date.latest(zone))
    }
}

fn mention(report: &Document) -> Mention {
    Mention {
        title: report.title().to_owned(),
        link: report.link.clone(),
        publisher: report.attribution.publisher.clone(),
        items: Vec::new(),
    }
}

/// The nearest deadline that a standing claim names and that has not passed.
fn nearest_deadline(claims: &[Claim], today: NaiveDate) -> Option<NaiveDate> {
    let coming_days = today..today + Duration::days(DEADLINE_DAYS);
    claims
        .iter()
        .filter(|claim| claim.stands())
        .filter_map(|claim| deadline_in(&claim.text, today))
        .filter(|date| coming_days.contains(date))
        .min()
}

/// The deadline that a sentence sets. With no year stated, it is the next such day from `today` on.
fn deadline_in(sentence: &str, today: NaiveDate) -> Option<NaiveDate> {
    if !cues::deadline(sentence) || cues::rumour(sentence) {
        return None;
    }
    let clause =
        sentences::clauses(sentence).find(|clause| cues::deadline(clause) && !cues::voids(clause))?;
    let mut days = Vec::new();
    for figure in quantities(clause) {
        if let Value::Day { month: Some(month), day: Some(day) } = figure.value {
            days.push((month, day));
        }
    }
    // With two days in one clause, it cannot be told which is the deadline.
    let &[(month, day)] = days.as_slice() else { return None };
    let with_stated_year = dates::mentions(sentence)
        .map(|mention| mention.day)
        .find(|date| date.month() == month && date.day() == day);
    if with_stated_year.is_some() {
        return with_stated_year;
    }
    [today.year(), today.year() + 1]
        .into_iter()
        .filter_map(|year| NaiveDate::from_ymd_opt(year, month, day))
        .find(|date| *date >= today)
}
