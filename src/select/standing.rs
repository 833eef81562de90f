//! Places a text among the catalogue's topics.

use super::{
    spellings::stems,
    topics::{
        CATALOGUE,
        keywords::KEYWORDS,
        vectors::VECTORS,
        words::{TOPIC_WORDS, Use, terms_of},
    },
};
use crate::clients::local_models::{Vector, cosine};

/// With the model, and by words alone: the closeness at which a text is as likely to be on a topic as on none.
pub const ON_A_TOPIC: [f32; 2] = [0.40, 0.13];
/// Likewise: the closeness that makes a topic e times as likely.
const TOPIC_SPREAD: [f32; 2] = [0.06, 0.03];
/// The closeness that a topic's keywords add, when they show in full.
const KEYWORDS_ADD: f32 = 0.15;

/// Where a text stands among the catalogue's topics. Each list has a value for each topic.
pub struct Standing {
    pub by_meaning: Vec<f32>,
    pub by_words: Vec<f32>,
    pub by_keywords: Vec<f32>,
    /// Those of the subjects add up to one at most, and so do those of the parties.
    pub chances: Vec<f32>,
}

impl Standing {
    pub fn of<'a>(
        vector: Option<&Vector>,
        terms: impl Iterator<Item = (&'a [Use], f32)>,
        by_keywords: Vec<f32>,
    ) -> Self {
        let mut by_words = vec![0.0; CATALOGUE.topics().len()];
        for (uses, weight) in terms {
            uses.iter().for_each(|one| by_words[one.topic] += weight * one.weight);
        }
        let by_meaning: Vec<f32> =
            VECTORS.examples.iter().map(|topic| vector.map_or(0.0, |vector| cosine(vector, topic))).collect();
        let way = usize::from(vector.is_none());
        let odds = |topic: usize| {
            let closeness = by_meaning[topic] + by_words[topic] + KEYWORDS_ADD * by_keywords[topic];
            ((closeness - ON_A_TOPIC[way]) / TOPIC_SPREAD[way]).exp()
        };
        let mut chances: Vec<f32> = (0..by_meaning.len()).map(odds).collect();
        let mut totals = [1.0; 2];
        for (odds, topic) in chances.iter().zip(CATALOGUE.topics()) {
            totals[usize::from(topic.by_party)] += odds;
        }
        for (chance, topic) in chances.iter_mut().zip(CATALOGUE.topics()) {
            *chance /= totals[usize::from(topic.by_party)];
        }
        Self { by_meaning, by_words, by_keywords, chances }
    }

    pub fn of_headline(headline: &str, vector: Option<&Vector>) -> Self {
        let terms = terms_of(headline);
        let length = terms.iter().map(|term| TOPIC_WORDS.importance(term).powi(2)).sum::<f32>().sqrt();
        Self::of(
            vector,
            terms.iter().map(|term| (TOPIC_WORDS.uses(term), TOPIC_WORDS.importance(term) / length)),
            KEYWORDS.shown(&stems(headline), ""),
        )
    }
}
