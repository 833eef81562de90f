//! What is compared about each item: its words, its names and its meaning.

use chrono_tz::Tz;
use rayon::prelude::*;

use super::{
    names::Names,
    spellings::in_latin,
    vocabulary::{Bag, TermIds, Vocabulary},
};
use crate::{
    clients::local_models::Vector,
    model::item::Item,
    text::{self, cues, language::Language, link, sentences, terms},
};

/// The words of an item are those of its title, and of a lead of this [`text::weight`].
const LEAD_WEIGHT: usize = 900;
/// Its names come from this much of the lead.
const NAMES_WEIGHT: usize = LEAD_WEIGHT / 2;
/// This much of the lead is embedded with the title.
const GIST_WEIGHT: usize = 240;
/// This much of the lead is searched for a correction, and compared to find copies.
const LEAD_START_WEIGHT: usize = 300;
/// This many characters of the title are compared to find copies.
const TITLE_COMPARED: usize = 150;
const SECONDS_PER_DAY: f64 = 86_400.0;

/// The profiles of a week's items, with the vocabularies that number their terms.
pub struct Profiles {
    pub all: Vec<Profile>,
    pub words: Vocabulary,
    pub names: Vocabulary,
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
    /// The title's names, as [`Names::keys`] gives them.
    pub title_keys: Vec<String>,
    pub crowding: Crowding,
    /// The start of the title and of the lead, as bare letters, by which copies are found.
    pub title_letters: String,
    pub lead_letters: String,
    /// The same for any two links to one page. Empty without a link.
    pub address: String,
    pub site: String,
    pub language: Language,
    /// When it was published, in days since 1970.
    pub days: Option<f32>,
    /// A forum post or a view, more than a report.
    pub is_talk: bool,
    pub is_roundup: bool,
    pub is_correction: bool,
}

/// How close an item's second-nearest neighbour is. Where many are close, closeness says less.
#[derive(Default)]
pub struct Crowding {
    pub by_words: f32,
    pub by_names: f32,
}

impl Profile {
    pub fn title(&self) -> &str {
        &self.gist[..self.title_length]
    }

    pub fn opening(&self) -> &str {
        self.gist[self.title_length..].trim_start_matches(['.', ' '])
    }
}

impl Profiles {
    /// Fills in all but `vector`, `crowding` and `is_roundup`, which merging adds.
    pub fn build(items: &[&Item], zone: Tz) -> Self {
        let openings: Vec<Opening> = items.par_iter().map(|item| Opening::read(item)).collect();
        let in_latin: Vec<_> =
            openings.par_iter().map(|opening| (in_latin(&opening.title), in_latin(&opening.lead))).collect();
        let mut known = Names::default();
        for (title, lead) in &in_latin {
            known.learn(title);
            known.learn(lead);
        }
        let mut words = Vocabulary::default();
        let mut names = Vocabulary::default();
        let mut word_ids: Vec<TermIds> = Vec::new();
        let mut name_ids: Vec<TermIds> = Vec::new();
        for (title, lead) in &in_latin {
            word_ids.push(words.add(terms::terms(title), terms::terms(lead)));
            name_ids.push(names.add(known.keys(title), known.keys(text::head_by_weight(lead, NAMES_WEIGHT))));
        }
        let profile = |index: usize| {
            let (latin_title, _) = &in_latin[index];
            Profile {
                title_words: words.title_bag(&word_ids[index]),
                words: words.whole_bag(&word_ids[index]),
                title_names: names.title_bag(&name_ids[index]),
                names: names.whole_bag(&name_ids[index]),
                title_keys: known.keys(latin_title),
                ..profile_without_terms(items[index], &openings[index], zone)
            }
        };
        let all = (0..items.len()).into_par_iter().map(profile).collect();
        Self { all, words, names }
    }
}

/// The text that a run will embed for this item.
pub fn gist_of(item: &Item) -> String {
    Opening::read(item).gist()
}

/// The part of a profile that does not depend on the other items.
fn profile_without_terms(item: &Item, opening: &Opening, zone: Tz) -> Profile {
    let posting = &item.posting;
    let title = &opening.title;
    let lead_start = text::head_by_weight(&opening.lead, LEAD_START_WEIGHT);
    let gist = opening.gist();
    let has_publisher = posting.publisher.is_some() || link::web_url(&posting.link).is_some();
    let seconds = item.published(zone).map(|date| date.earliest(zone).timestamp());
    Profile {
        language: Language::detect(&gist),
        gist,
        title_length: title.len(),
        title_letters: text::letters(text::head(title, TITLE_COMPARED)),
        lead_letters: text::letters(lead_start),
        address: if posting.link.is_empty() { String::new() } else { posting.key() },
        site: if has_publisher { item.publisher() } else { String::new() },
        days: seconds.map(|seconds| (seconds as f64 / SECONDS_PER_DAY) as f32),
        is_talk: link::is_forum(&posting.link) || cues::opinion(title),
        is_correction: cues::correction(title) || cues::correction(lead_start),
        ..Profile::default()
    }
}

/// The title and the lead, without the site's additions.
struct Opening {
    title: String,
    lead: String,
}

impl Opening {
    fn read(item: &Item) -> Self {
        let title = terms::narrowed(text::headline(&item.posting.title));
        let lead = terms::narrowed(&sentences::lead(item.body(), LEAD_WEIGHT));
        let lead = lead.strip_prefix(&title).unwrap_or(&lead).trim_start().to_owned();
        Self { title, lead }
    }

    fn gist(&self) -> String {
        format!("{}. {}", self.title, text::head_by_weight(&self.lead, GIST_WEIGHT)).trim_end().to_owned()
    }
}
