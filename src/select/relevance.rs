//! How well an item fits the owner's interests, by meaning and by words.

use anyhow::Result;

use super::profile::{Embedder, Profile, Profiles};
use crate::{
    config::Briefing,
    domain::terms,
    nlp::{Vector, cosine},
};

/// Nothing below this is picked, however thin the week.
pub const FLOOR: f32 = 0.3;
/// A story is avoided only when it is clearly about the unwanted thing.
pub const AVOIDED: f32 = 0.6;

pub struct Topic {
    pub phrase: String,
    /// The id of each term that any item uses, and the term's share of the phrase.
    terms: Vec<(u32, f32)>,
    vector: Option<Vector>,
}

impl Topic {
    /// About 0 for an unrelated item and about 1 for one on this very thing.
    pub fn fit(&self, profile: &Profile) -> f32 {
        let found = |&(term, share): &(u32, f32)| match (
            profile.title_words.holds(term),
            profile.words.holds(term),
        ) {
            (true, _) => share,
            (_, true) => 0.75 * share,
            _ => 0.0,
        };
        let words: f32 = self.terms.iter().map(found).sum();
        match self.vector.as_ref().zip(profile.vector.as_ref()) {
            Some((topic, item)) => 0.9 * cosine(topic, item) + 0.5 * words * words.sqrt(),
            None => words,
        }
    }

    /// The mean over the better half of a story's reports, so that one stray report cannot carry it.
    pub fn fit_of_all(&self, members: &[usize], profiles: &Profiles) -> f32 {
        let mut fits: Vec<f32> = members.iter().map(|&member| self.fit(&profiles.all[member])).collect();
        fits.sort_by(|a, b| b.total_cmp(a));
        fits.truncate(members.len().div_ceil(2));
        fits.iter().sum::<f32>() / fits.len() as f32
    }
}

pub struct Interests {
    pub wanted: Vec<Topic>,
    pub avoided: Vec<Topic>,
}

impl Interests {
    pub fn of(briefing: &Briefing, profiles: &Profiles, embedder: &Embedder) -> Result<Self> {
        let phrases: Vec<&str> =
            briefing.interests.iter().chain(&briefing.avoid).map(String::as_str).collect();
        let topic = |(phrase, vector): (&&str, Option<Vector>)| {
            let mut terms = terms::terms(phrase);
            terms.sort();
            terms.dedup();
            let ids = terms.iter().map(|term| profiles.words.id(term));
            // A term that no item uses is often half a Chinese word, so it weighs no more than the others.
            let known: Vec<(u32, f32)> = ids.flatten().map(|id| (id, profiles.words.rarity(id))).collect();
            let whole = known.iter().map(|(_, rarity)| rarity).sum::<f32>() * terms.len() as f32
                / known.len().max(1) as f32;
            let terms = known.into_iter().map(|(id, rarity)| (id, rarity / whole)).collect();
            Topic { phrase: (*phrase).to_owned(), terms, vector }
        };
        let mut wanted: Vec<Topic> = phrases.iter().zip(embedder.vectors(&phrases)?).map(topic).collect();
        let avoided = wanted.split_off(briefing.interests.len());
        Ok(Self { wanted, avoided })
    }
}

/// The topic that fits best, and how well.
pub fn closest<'a>(topics: &'a [Topic], members: &[usize], profiles: &Profiles) -> Option<(&'a Topic, f32)> {
    topics.iter().map(|topic| (topic, topic.fit_of_all(members, profiles))).max_by(|a, b| a.1.total_cmp(&b.1))
}
