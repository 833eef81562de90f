//! The chance that an item is on an interest, or is like a headline that the owner pointed to.

use super::{
    meaning::{Examples, Meaning, Reading},
    profile::Profile,
    spellings::stems,
    topic_match::{Scale, TopicMatch},
    topics::{CATALOGUE, Topic, keywords::KEYWORDS, words::TOPIC_WORDS},
    vocabulary::Vocabulary,
};
use crate::{
    clients::local_models::{Vector, cosine_if_known},
    fitted::{Fitted, Signal, chance_of},
    text::terms::TermSet,
};

pub static FIT: Fitted = Fitted::named("fit");
pub static FIT_BY_EXAMPLES: Fitted = Fitted::named("fit_by_examples");
pub static ALIKE: Fitted = Fitted::named("alike");

/// Being on a neighbouring topic counts this much of being on the topic itself.
const NEIGHBOUR_COUNTS: f32 = 0.2;
/// A topic with at least this share of an interest is not held against an item that is close to it.
const REAL_SHARE: f32 = 0.2;
/// What saying a term counts, and what saying it in the title adds. Together they make one.
const SAID_IN_TEXT: f32 = 0.6;
const SAID_IN_TITLE: f32 = 0.4;
/// A term is a main one of its phrase when it has this much of an even share.
const MAIN_TERM: f32 = 0.8;
/// Is added to a chance, to keep its logarithm finite.
const LEAST_CHANCE: f32 = 1e-3;

/// An item, as it is held against interests.
pub struct Subject<'a> {
    pub profile: &'a Profile,
    words: &'a Vocabulary,
    topics: TopicMatch,
    title_stems: String,
    opening_stems: String,
}

impl<'a> Subject<'a> {
    pub fn new(profile: &'a Profile, words: &'a Vocabulary) -> Self {
        let terms =
            profile.words.terms.iter().map(|term| (TOPIC_WORDS.uses(words.term(term.id)), term.weight));
        let title_stems = stems(profile.title());
        let opening_stems = stems(profile.opening());
        let by_keywords = KEYWORDS.shown(&title_stems, &opening_stems);
        let topics = TopicMatch::measure(profile.vector.as_ref(), terms, by_keywords);
        Self { profile, words, topics, title_stems, opening_stems }
    }

    fn has_model(&self) -> bool {
        self.profile.vector.is_some()
    }

    fn cosine(&self, other: Option<&Vector>) -> f32 {
        cosine_if_known(self.profile.vector.as_ref(), other)
    }

    fn in_title(&self, term: &str) -> f32 {
        f32::from(self.words.id(term).is_some_and(|id| self.profile.title_words.holds(id)))
    }

    fn in_text(&self, term: &str) -> f32 {
        f32::from(self.words.id(term).is_some_and(|id| self.profile.words.holds(id)))
    }

    /// From 0 to 1: the item says the term, or is on a topic that implies it.
    fn touches(&self, term: &str) -> f32 {
        let implied: f32 =
            TOPIC_WORDS.uses(term).iter().map(|one| one.implied * self.topics.chances[one.topic]).sum();
        implied.min(1.0).max(SAID_IN_TEXT * self.in_text(term) + SAID_IN_TITLE * self.in_title(term))
    }

    /// The log of the chance that the item is on the reading's topics or their neighbours, from -1 to 0.
    fn on_topics(&self, reading: &Reading) -> f32 {
        let on = |topics: &[usize]| topics.iter().map(|&topic| self.topics.chances[topic]).sum::<f32>();
        let of_topic = |(topic, share): &(&Topic, f32)| {
            share * (on(&topic.members) + NEIGHBOUR_COUNTS * on(&topic.neighbours))
        };
        (reading.topics.iter().map(of_topic).sum::<f32>() + LEAST_CHANCE).ln() / -LEAST_CHANCE.ln()
    }

    /// How close in meaning the item is to the closest topic that is not the reading's.
    fn closest_other_topic(&self, reading: &Reading) -> f32 {
        let values = &self.topics.by_meaning;
        let (closest_topic, _) = reading.topics[0];
        let own = || reading.topics.iter().filter(|(_, share)| *share >= REAL_SHARE);
        let is_rival = |&place: &usize| {
            CATALOGUE.all[place].by_party == closest_topic.by_party
                && own().all(|(topic, _)| !topic.members.contains(&place))
        };
        (0..values.len()).filter(is_rival).map(|place| values[place]).fold(0.0, f32::max)
    }

    /// The topics count as far as they cover the reading, and its own phrase counts for the rest.
    pub fn fit_signals(&self, reading: &Reading) -> [Signal; 14] {
        let TopicMatch { by_meaning, by_words, by_keywords, .. } = &self.topics;
        let of_topics = |measure: &dyn Fn(&Topic) -> f32| -> f32 {
            reading.topics.iter().map(|(topic, share)| share * measure(topic)).sum()
        };
        let has_stems = !reading.stems.trim().is_empty();
        let phrase_in_title = f32::from(has_stems && self.title_stems.contains(&reading.stems));
        let covered = reading.cover;
        let uncovered = 1.0 - reading.cover;
        let name = f32::from(reading.is_name);
        let other_topic = self.closest_other_topic(reading);
        let topic_meaning = of_topics(&|topic| closest(by_meaning, topic));
        let phrase_meaning = uncovered * self.cosine(reading.vector.as_ref());
        [
            ("base", 1.0),
            ("topic_meaning", covered * topic_meaning),
            ("topic_words", covered * of_topics(&|topic| closest(by_words, topic).sqrt())),
            ("topic_keywords", covered * of_topics(&|topic| closest(by_keywords, topic))),
            ("topic_chance", covered * self.on_topics(reading)),
            ("other_topic", other_topic),
            ("rival_topic", covered * (other_topic - topic_meaning).max(0.0)),
            ("phrase_meaning", phrase_meaning),
            ("phrase_said", uncovered * f32::from(self.mentions(&reading.stems))),
            ("weakest_term", self.weakest_term(reading)),
            ("narrowing_missed", reading.narrowed_by.map_or(0.0, |topic| self.distance_from(topic))),
            ("covered", covered),
            ("is_name", name),
            ("name_in_title", name * phrase_in_title),
        ]
    }

    /// How far the item touches that main term of the phrase which it touches least.
    fn weakest_term(&self, reading: &Reading) -> f32 {
        let least_share = MAIN_TERM / reading.terms.len() as f32;
        let main_terms = reading.terms.iter().filter(|(_, share)| *share >= least_share);
        main_terms.map(|(term, _)| self.touches(term)).reduce(f32::min).unwrap_or(0.0)
    }

    /// From 0, for an item that is on the topic, to 1.
    fn distance_from(&self, topic: &Topic) -> f32 {
        let TopicMatch { by_meaning, by_words, by_keywords, .. } = &self.topics;
        let closeness = closest(by_meaning, topic) + closest(by_words, topic) + closest(by_keywords, topic);
        (1.0 - closeness / Scale::new(self.has_model()).even_odds).clamp(0.0, 1.0)
    }

    /// The log-odds of the reading that fits best.
    fn phrase_log_odds(&self, meaning: &Meaning) -> f32 {
        let of_reading = |reading| FIT.log_odds(&self.fit_signals(reading), self.has_model());
        meaning.readings.iter().map(of_reading).fold(f32::MIN, f32::max)
    }

    /// From 0 to 1: how much of the headline's wording the item has.
    fn shares_words(&self, terms: &TermSet) -> f32 {
        let mut shared = 0.0;
        let mut all = f32::EPSILON;
        for term in terms {
            let importance = TOPIC_WORDS.importance(term);
            shared += importance * self.in_text(term);
            all += importance;
        }
        shared / all
    }

    pub fn example_signals(&self, examples: &Examples) -> [Signal; 9] {
        let Examples { terms, vectors, centre, .. } = examples;
        // Ten examples say nearly all that examples can.
        let many = (terms.len() as f32).log10().min(1.0);
        let same_topic = self.same_topic(examples);
        [
            ("base", 1.0),
            ("many_examples", many),
            ("same_topic", same_topic),
            ("many_same_topic", many * same_topic),
            ("other_topic", self.topics.by_meaning.iter().copied().fold(0.0, f32::max)),
            ("examples_meaning", self.cosine(centre.as_ref())),
            ("many_examples_meaning", many * self.cosine(centre.as_ref())),
            ("closest_example", vectors.iter().map(|vector| self.cosine(Some(vector))).fold(0.0, f32::max)),
            ("closest_example_words", terms.iter().map(|terms| self.shares_words(terms)).fold(0.0, f32::max)),
        ]
    }

    pub fn fit_without_examples(&self, meaning: &Meaning) -> f32 {
        chance_of(self.phrase_log_odds(meaning))
    }

    /// The chance that the item is on the interest. Examples only add to what the phrase takes, so they can mend
    /// a phrase that says too little.
    pub fn fit(&self, meaning: &Meaning) -> f32 {
        if meaning.examples.texts.is_empty() {
            return self.fit_without_examples(meaning);
        }
        let by_examples = FIT_BY_EXAMPLES.chance(&self.example_signals(&meaning.examples), self.has_model());
        by_examples.max(self.fit_without_examples(meaning))
    }

    /// From 0 to 1: how far the item is on the subjects that the examples are on.
    fn same_topic(&self, examples: &Examples) -> f32 {
        let subjects = (0..CATALOGUE.topics().len()).filter(|&topic| !CATALOGUE.all[topic].by_party);
        subjects.map(|topic| (self.topics.chances[topic] * examples.topic_chances[topic]).sqrt()).sum()
    }

    /// `headline` has one example.
    pub fn alike_signals(&self, headline: &Examples) -> [Signal; 4] {
        [
            ("base", 1.0),
            ("meaning", self.cosine(headline.centre.as_ref())),
            ("words", self.shares_words(&headline.terms[0])),
            ("same_topic", self.same_topic(headline)),
        ]
    }

    /// The chance that the item is a story like the headline.
    pub fn alike(&self, headline: &Examples) -> f32 {
        ALIKE.chance(&self.alike_signals(headline), self.has_model())
    }

    /// The title or the opening says the phrase, which is in the form of [`stems`].
    pub fn mentions(&self, phrase: &str) -> bool {
        !phrase.trim().is_empty()
            && (self.title_stems.contains(phrase) || self.opening_stems.contains(phrase))
    }
}

/// The highest of the values that belong to the topic, or to the topics of a group or a field.
fn closest(values: &[f32], topic: &Topic) -> f32 {
    topic.members.iter().map(|&member| values[member]).fold(f32::MIN, f32::max)
}
