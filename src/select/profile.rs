//! What is compared about each item: its words, its names and its meaning.

use std::{borrow::Cow, sync::Arc};

use chrono_tz::Tz;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{names::Names, spellings::in_latin};
use crate::{
    clients::local_models::Vector,
    model::item::Item,
    text::{self, cues, language::Language, link, sentences, terms},
};

const LEAD_WEIGHT: usize = 900;
/// Rarity is measured as if at least this many items had been read. Among three items, a shared
/// word is not a common one.
pub const BACKGROUND_ITEMS: f32 = 300.0;

/// Weighted terms, sorted by id, of length one.
#[derive(Default)]
pub struct Bag(pub Vec<(u32, f32)>);

impl Bag {
    fn of_length_one(mut weights: Vec<(u32, f32)>) -> Self {
        let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        weights.iter_mut().for_each(|(_, weight)| *weight /= length);
        Self(weights)
    }

    pub fn mean<'a>(bags: impl Iterator<Item = &'a Self>) -> Self {
        let mut all: Vec<(u32, f32)> = bags.flat_map(|bag| &bag.0).copied().collect();
        all.sort_by_key(|&(term, _)| term);
        let summed = |same: &[(u32, f32)]| (same[0].0, same.iter().map(|(_, weight)| weight).sum());
        Self::of_length_one(all.chunk_by(|a, b| a.0 == b.0).map(summed).collect())
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let (mut mine, mut theirs, mut sum) = (0, 0, 0.0);
        while let (Some(a), Some(b)) = (self.0.get(mine), other.0.get(theirs)) {
            sum += if a.0 == b.0 { a.1 * b.1 } else { 0.0 };
            mine += usize::from(a.0 <= b.0);
            theirs += usize::from(b.0 <= a.0);
        }
        sum
    }

    /// The share of this bag's weight whose terms `other` has too.
    pub fn held_by(&self, other: &Self) -> f32 {
        self.0.iter().filter(|(term, _)| other.holds(*term)).map(|(_, weight)| weight * weight).sum()
    }

    /// This bag has terms, and `other` has none of them.
    pub fn is_foreign_to(&self, other: &Self) -> bool {
        !self.0.is_empty() && self.held_by(other) == 0.0
    }

    pub fn holds(&self, term: u32) -> bool {
        self.0.binary_search_by_key(&term, |&(id, _)| id).is_ok()
    }
}

/// Numbers the terms, and counts the items that use each.
#[derive(Default)]
pub struct Vocabulary {
    ids: FxHashMap<Arc<str>, u32>,
    terms: Vec<Arc<str>>,
    pub users: Vec<u32>,
    items: usize,
}

impl Vocabulary {
    /// Counts one item, and returns the ids of its title and of its lead.
    fn add(&mut self, title: Vec<String>, lead: Vec<String>) -> (Vec<u32>, Vec<u32>) {
        let mut id = |term: String| {
            self.id(&term).unwrap_or_else(|| {
                let (term, id) = (Arc::<str>::from(term), self.terms.len() as u32);
                self.ids.insert(term.clone(), id);
                self.terms.push(term);
                id
            })
        };
        let (title, lead): (Vec<u32>, Vec<u32>) =
            (title.into_iter().map(&mut id).collect(), lead.into_iter().map(&mut id).collect());
        let mut distinct = [&title[..], &lead].concat();
        distinct.sort_unstable();
        distinct.dedup();
        self.users.resize(self.ids.len(), 0);
        distinct.iter().for_each(|&id| self.users[id as usize] += 1);
        self.items += 1;
        (title, lead)
    }

    pub fn id(&self, term: &str) -> Option<u32> {
        self.ids.get(term).copied()
    }

    pub fn term(&self, id: u32) -> &str {
        &self.terms[id as usize]
    }

    fn rarity(&self, id: u32) -> f32 {
        ((self.items as f32 + BACKGROUND_ITEMS) / (self.users[id as usize] as f32 + 2.0)).ln()
    }

    fn bag(&self, parts: &[&[u32]]) -> Bag {
        let mut ids = parts.concat();
        ids.sort_unstable();
        let weighed = |same: &[u32]| (same[0], (1.0 + (same.len() as f32).ln()) * self.rarity(same[0]));
        Bag::of_length_one(ids.chunk_by(u32::eq).map(weighed).collect())
    }
}

#[derive(Default)]
pub struct Profile {
    /// The title and the opening, which is what gets embedded.
    pub gist: String,
    title_length: usize,
    pub vector: Option<Vector>,
    pub title_words: Bag,
    pub words: Bag,
    pub title_names: Bag,
    pub names: Bag,
    pub title_keys: Vec<String>,
    /// By words and by names.
    pub crowding: [f32; 2],
    pub title_letters: String,
    pub lead_letters: String,
    pub address: String,
    pub site: String,
    pub language: Language,
    pub days: Option<f32>,
    /// A forum post or a view, more than a report.
    pub is_talk: bool,
    pub is_roundup: bool,
    pub is_correction: bool,
}

impl Profile {
    pub fn title(&self) -> &str {
        &self.gist[..self.title_length]
    }

    pub fn opening(&self) -> &str {
        self.gist[self.title_length..].trim_start_matches(['.', ' '])
    }
}

pub struct Profiles {
    pub all: Vec<Profile>,
    pub words: Vocabulary,
    pub names: Vocabulary,
}

/// The title and the lead, without the site's additions.
fn opening(item: &Item) -> (String, String) {
    let title = terms::narrowed(text::headline(&item.posting.title));
    let lead = terms::narrowed(&sentences::lead(item.body(), LEAD_WEIGHT));
    let lead = lead.strip_prefix(&title).unwrap_or(&lead).trim_start().to_owned();
    (title, lead)
}

fn gist(title: &str, lead: &str) -> String {
    format!("{title}. {}", text::head_by_weight(lead, 240)).trim_end().to_owned()
}

/// The text that a run will embed for this item.
pub fn gist_of(item: &Item) -> String {
    let (title, lead) = opening(item);
    gist(&title, &lead)
}

impl Profiles {
    pub fn of(items: &[&Item], zone: Tz) -> Self {
        let openings: Vec<(String, String)> = items.par_iter().map(|item| opening(item)).collect();
        let spelled: Vec<_> =
            openings.par_iter().map(|(title, lead)| (in_latin(title), in_latin(lead))).collect();
        let mut known = Names::default();
        spelled.iter().flat_map(|(title, lead)| [title, lead]).for_each(|text| known.learn(text));
        let (mut words, mut names) = (Vocabulary::default(), Vocabulary::default());
        let mut count = |(title, lead): &(Cow<str>, Cow<str>)| {
            let keys = known.keys(text::head_by_weight(lead, LEAD_WEIGHT / 2));
            (words.add(terms::terms(title), terms::terms(lead)), names.add(known.keys(title), keys))
        };
        let ids: Vec<_> = spelled.iter().map(&mut count).collect();
        let profile = |index: usize| {
            let (item, (title, lead)) = (items[index], &openings[index]);
            let ((title_words, lead_words), (title_names, lead_names)) = &ids[index];
            let gist = gist(title, lead);
            Profile {
                language: Language::detect(&gist),
                gist,
                title_length: title.len(),
                vector: None,
                crowding: [0.0; 2],
                title_words: words.bag(&[title_words]),
                words: words.bag(&[title_words, title_words, lead_words]),
                title_names: names.bag(&[title_names]),
                names: names.bag(&[title_names, title_names, lead_names]),
                title_keys: known.keys(&spelled[index].0),
                title_letters: text::letters(text::head(title, 150)),
                lead_letters: text::letters(text::head_by_weight(lead, 300)),
                address: if item.posting.link.is_empty() { String::new() } else { item.posting.key() },
                site: link::site(&item.posting.link).or(item.posting.publisher.clone()).unwrap_or_default(),
                days: item
                    .published(zone)
                    .map(|date| (date.earliest(zone).timestamp() as f64 / 86_400.0) as f32),
                is_talk: link::is_forum(&item.posting.link) || cues::opinion(title),
                is_roundup: false,
                is_correction: cues::correction(title) || cues::correction(text::head_by_weight(lead, 300)),
            }
        };
        let all = (0..items.len()).into_par_iter().map(profile).collect();
        Self { all, words, names }
    }
}
