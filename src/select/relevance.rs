//! How well an item fits the owner's interests, by meaning and by words.

use anyhow::Result;

use super::{
    Criteria,
    profile::{Embedder, Profile, Profiles},
};
use crate::{
    domain::{pattern, terms, text},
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
    /// About 0 for unrelated reports and about 1 for reports on this very thing.
    fn fit(&self, reports: &[&Profile]) -> f32 {
        // A term counts in full once a third of the headlines use it. In a lead it may be a mere example.
        let used = |&(term, share): &(u32, f32)| {
            let spread = |count: usize| (count as f32 / (reports.len() as f32 / 3.0).max(1.0)).min(1.0);
            let in_titles = spread(reports.iter().filter(|report| report.title_words.holds(term)).count());
            let anywhere = spread(reports.iter().filter(|report| report.words.holds(term)).count());
            share * (0.4 * in_titles + 0.6 * anywhere)
        };
        let words: f32 = self.terms.iter().map(used).sum();
        let meaning = |report: &&Profile| Some(cosine(self.vector.as_ref()?, report.vector.as_ref()?));
        let mut meanings: Vec<f32> = reports.iter().filter_map(meaning).collect();
        if meanings.is_empty() {
            return words * words.sqrt();
        }
        // The closest few speak for the story, but never one stray report among many.
        meanings.sort_by(|a, b| b.total_cmp(a));
        meanings.truncate(meanings.len().isqrt());
        0.8 * meanings.iter().sum::<f32>() / meanings.len() as f32 + 0.5 * words * words
    }
}

/// "AI funding and acquisitions" also stands for "AI funding" and for "AI acquisitions".
fn readings(phrase: &str) -> Vec<String> {
    let parts: Vec<&str> =
        pattern!(r",? (?:and|or|&) |, |[、，]|和|与|及|或").split(phrase).map(str::trim).collect();
    let mut readings = vec![phrase.to_owned()];
    if parts.len() > 1 && parts.iter().all(|part| text::weight(part) >= 4) {
        let field = parts[0].split_once(' ').map_or("", |(first, _)| first);
        readings.push(parts[0].to_owned());
        readings.extend(parts[1..].iter().map(|part| format!("{field} {part}").trim().to_owned()));
    }
    readings
}

pub struct Interests {
    pub wanted: Vec<Topic>,
    pub avoided: Vec<Topic>,
    /// One for each of the memories, in their order.
    pub remembered: Vec<Topic>,
}

impl Interests {
    pub fn of(criteria: &Criteria, profiles: &Profiles, embedder: &Embedder) -> Result<Self> {
        let briefing = criteria.briefing;
        let spelled_out = |phrases: &[String]| -> Vec<(String, String)> {
            let of_one = |phrase: &String| std::iter::repeat(phrase.clone()).zip(readings(phrase));
            phrases.iter().flat_map(of_one).collect()
        };
        let (mut phrases, avoided) = (spelled_out(&briefing.interests), spelled_out(&briefing.avoid));
        let wanted_count = phrases.len();
        phrases.extend(avoided);
        let topic_count = phrases.len();
        phrases.extend(criteria.memories.iter().map(|memory| (memory.text.clone(), memory.text.clone())));
        let vectors =
            embedder.vectors(&phrases.iter().map(|(_, reading)| reading.as_str()).collect::<Vec<_>>())?;
        let topic = |((phrase, reading), vector): ((String, String), Option<Vector>)| {
            let terms = terms::term_set(&reading);
            let ids = terms.iter().filter_map(|term| profiles.words.id(term));
            // A term that no item uses is often half a Chinese word, so it weighs no more than the others.
            let known: Vec<(u32, f32)> = ids.map(|id| (id, profiles.words.rarity(id).powi(2))).collect();
            let mean = known.iter().map(|(_, rarity)| rarity).sum::<f32>() / known.len().max(1) as f32;
            let terms =
                known.into_iter().map(|(id, rarity)| (id, rarity / mean / terms.len() as f32)).collect();
            Topic { phrase, terms, vector }
        };
        let mut wanted: Vec<Topic> = phrases.into_iter().zip(vectors).map(topic).collect();
        let remembered = wanted.split_off(topic_count);
        let avoided = wanted.split_off(wanted_count);
        Ok(Self { wanted, avoided, remembered })
    }
}

/// The topic that fits best, and how well.
pub fn closest<'a>(topics: &'a [Topic], members: &[usize], profiles: &Profiles) -> Option<(&'a Topic, f32)> {
    let reports: Vec<&Profile> = members.iter().map(|&member| &profiles.all[member]).collect();
    topics.iter().map(|topic| (topic, topic.fit(&reports))).max_by(|a, b| a.1.total_cmp(&b.1))
}
