//! Places a text among the catalogue's topics.

use super::{
    spellings::{stems, terms_in_latin},
    topics::{
        CATALOGUE,
        keywords::KEYWORDS,
        vectors::VECTORS,
        words::{TOPIC_WORDS, Use},
    },
};
use crate::clients::local_models::{Vector, cosine};

/// The closeness that a topic's keywords add, when they show in full.
const KEYWORDS_ADD: f32 = 0.15;

/// Where a text stands among the catalogue's topics. Each list has a value for each topic.
pub struct TopicMatch {
    pub by_meaning: Vec<f32>,
    pub by_words: Vec<f32>,
    pub by_keywords: Vec<f32>,
    /// Those of the subjects add up to one at most, and so do those of the parties.
    pub chances: Vec<f32>,
}

impl TopicMatch {
    /// `terms` gives, for each term of the text, the topics that use it and its weight in the text.
    pub fn measure<'a>(
        vector: Option<&Vector>,
        terms: impl Iterator<Item = (&'a [Use], f32)>,
        by_keywords: Vec<f32>,
    ) -> Self {
        let mut by_words = vec![0.0; CATALOGUE.topics().len()];
        for (uses, weight) in terms {
            for one in uses {
                by_words[one.topic] += weight * one.weight;
            }
        }
        let by_meaning: Vec<f32> =
            VECTORS.examples.iter().map(|topic| vector.map_or(0.0, |vector| cosine(vector, topic))).collect();
        let scale = Scale::new(vector.is_some());
        let odds = |topic: usize| {
            let closeness = by_meaning[topic] + by_words[topic] + KEYWORDS_ADD * by_keywords[topic];
            ((closeness - scale.even_odds) / scale.spread).exp()
        };
        let mut chances: Vec<f32> = (0..by_meaning.len()).map(odds).collect();
        // Subjects compete with subjects, and parties with parties. Being on no topic has the odds 1.
        let mut subjects_total = 1.0;
        let mut parties_total = 1.0;
        for (odds, topic) in chances.iter().zip(CATALOGUE.topics()) {
            if topic.by_party {
                parties_total += odds;
            } else {
                subjects_total += odds;
            }
        }
        for (chance, topic) in chances.iter_mut().zip(CATALOGUE.topics()) {
            *chance /= if topic.by_party { parties_total } else { subjects_total };
        }
        Self { by_meaning, by_words, by_keywords, chances }
    }

    pub fn measure_headline(headline: &str, vector: Option<&Vector>) -> Self {
        let terms = terms_in_latin(headline);
        let length = terms.iter().map(|term| TOPIC_WORDS.importance(term).powi(2)).sum::<f32>().sqrt();
        Self::measure(
            vector,
            terms.iter().map(|term| (TOPIC_WORDS.uses(term), TOPIC_WORDS.importance(term) / length)),
            KEYWORDS.shown(&stems(headline), ""),
        )
    }
}

/// Turns a text's closeness to a topic into odds.
pub struct Scale {
    /// The closeness at which a text is as likely to be on a topic as on none.
    pub even_odds: f32,
    /// The closeness that makes a topic e times as likely.
    spread: f32,
}

impl Scale {
    /// Closeness by words alone is smaller, as it lacks the part that the model adds.
    pub fn new(has_model: bool) -> Self {
        if has_model {
            Self { even_odds: 0.40, spread: 0.06 }
        } else {
            Self { even_odds: 0.13, spread: 0.03 }
        }
    }
}
