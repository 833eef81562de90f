//! Works out what an interest means: which topics of the catalogue it is about, and what it adds to them.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{
    embedder::Embedder,
    phrases::{phrases, without_article},
    spellings::{self, stems, terms_in_latin},
    topic_match::TopicMatch,
    topics::{
        CATALOGUE, Topic,
        vectors::{VECTORS, mean},
        words::TOPIC_WORDS,
    },
};
use crate::{
    clients::local_models::{Vector, cosine, unit},
    config::Interest,
    text::{pattern, terms::TermSet},
};

/// Only this many topics have their names embedded and compared one by one.
const TOPICS_COMPARED: usize = 8;
/// A reading is made up of this many topics.
const TOPICS_KEPT: usize = 3;
/// A topic that matches this much less than the best gets about a third of its share.
const MATCH_SPREAD: f32 = 0.05;
/// A topic that matches this much is no more than a neighbour of the interest.
const MATCH_OF_NEIGHBOUR: f32 = 0.4;
/// A topic that matches this much is the interest itself.
const MATCH_OF_ITSELF: f32 = 0.9;
/// With the model, a match is the sum of these weights, each times a closeness: to the mean of the topic's names,
/// to the mean of its examples, to its names by words, and to the closest single name.
const NAMES_WEIGHT: f32 = 0.25;
const EXAMPLES_WEIGHT: f32 = 0.25;
const WORDS_WEIGHT: f32 = 0.15;
const CLOSEST_NAME_WEIGHT: f32 = 0.5;
/// A group or a field has no examples, so this share of the closeness to its names stands in for them.
const NAMES_AS_EXAMPLES: f32 = 0.5;
/// An interest that the catalogue covers less than this is outside it.
const COVERED: f32 = 0.8;
/// Words name a topic when they overlap this much with one of its names.
const NAMES_A_TOPIC: f32 = 0.7;
/// A topic is worth naming when it makes up this much of an interest.
const MAIN_TOPIC: f32 = 0.15;

/// One way to read an interest: the whole phrase, or one side of an "and".
pub struct Reading {
    pub phrase: String,
    pub vector: Option<Vector>,
    /// The closest topics, with shares that add up to one.
    pub topics: Vec<(&'static Topic, f32)>,
    /// From 0 to 1: how fully those topics say what the phrase says.
    pub cover: f32,
    /// It names a company, a product or a person.
    pub is_name: bool,
    /// Its terms, with shares that add up to one.
    pub terms: Vec<(String, f32)>,
    /// The topic that the rest of the phrase names, beside its closest one: "batteries" in "EU battery rules".
    pub narrowed_by: Option<&'static Topic>,
    /// For finding the phrase as it stands.
    pub stems: String,
}

/// Headlines that show what is meant.
#[derive(Default)]
pub struct Examples {
    pub texts: Vec<String>,
    pub terms: Vec<TermSet>,
    pub vectors: Vec<Vector>,
    pub centre: Option<Vector>,
    /// For each topic, the mean chance that an example is on it.
    pub topic_chances: Vec<f32>,
}

pub struct Meaning {
    pub interest: Interest,
    /// The whole phrase comes first.
    pub readings: Vec<Reading>,
    pub examples: Examples,
}

impl Meaning {
    /// Gives each interest its meaning. The model is loaded twice at most, however many there are.
    pub fn interpret_each(interests: &[Interest], embedder: &Embedder) -> Result<Vec<Self>> {
        let phrases: Vec<Vec<String>> = interests.iter().map(|interest| phrases(&interest.name)).collect();
        let examples = interests.iter().flat_map(|interest| &interest.examples);
        let mut vectors = embedded(phrases.iter().flatten().chain(examples).map(String::as_str), embedder)?;
        let near =
            phrases.iter().flatten().flat_map(|phrase| near_topics(phrase, vectors.get(phrase.as_str())));
        let names: Vec<&str> = near.flat_map(|place| CATALOGUE.all[place].names()).collect();
        vectors.extend(embedded(names.into_iter(), embedder)?);
        let meaning = |(interest, phrases): (&Interest, &Vec<String>)| Self {
            interest: interest.clone(),
            readings: phrases.iter().map(|phrase| Reading::new(phrase, &vectors)).collect(),
            examples: Examples::new(&interest.examples, &vectors),
        };
        Ok(interests.iter().zip(&phrases).map(meaning).collect())
    }

    /// No topic says all that it does, so examples would help. A name needs none.
    pub fn is_outside_catalogue(&self) -> bool {
        let is_known = |reading: &Reading| reading.is_name || reading.is_covered();
        let (whole, sides) = self.readings.split_at(1);
        !is_known(&whole[0]) && (sides.is_empty() || !sides.iter().all(is_known))
    }
}

impl Reading {
    pub fn is_covered(&self) -> bool {
        self.cover >= COVERED
    }

    /// The topics that count for much in it.
    pub fn main_topics(&self) -> impl Iterator<Item = &'static Topic> {
        self.topics.iter().filter(|(_, share)| share * self.cover >= MAIN_TOPIC).map(|&(topic, _)| topic)
    }

    fn new(phrase: &str, vectors: &VectorsByText) -> Self {
        let terms = terms_in_latin(phrase);
        let vector = vectors.get(phrase);
        let mut matches: Vec<(usize, f32)> = near_topics(phrase, vector)
            .into_iter()
            .map(|place| (place, full_match(&terms, vector, place, vectors)))
            .collect();
        matches.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        matches.truncate(TOPICS_KEPT);
        let (closest, best) = matches[0];
        let share = |matched: f32| ((matched - best) / MATCH_SPREAD).exp();
        let total: f32 = matches.iter().map(|&(_, matched)| share(matched)).sum();

        let is_name = is_name(phrase, &terms, closest);
        let cover = if is_name {
            0.0
        } else {
            ((best - MATCH_OF_NEIGHBOUR) / (MATCH_OF_ITSELF - MATCH_OF_NEIGHBOUR)).clamp(0.0, 1.0)
        };
        let is_partly_covered = !is_name && cover < COVERED;
        Self {
            phrase: phrase.to_owned(),
            vector: vector.cloned(),
            topics: matches
                .iter()
                .map(|&(place, matched)| (&CATALOGUE.all[place], share(matched) / total))
                .collect(),
            cover,
            is_name,
            terms: with_shares(terms.iter()),
            narrowed_by: if is_partly_covered { narrowing_topic(&terms, closest) } else { None },
            stems: stems(&without_article(phrase)),
        }
    }
}

impl Examples {
    fn new(texts: &[String], vectors: &VectorsByText) -> Self {
        let mut topic_chances = vec![0.0; CATALOGUE.topics().len()];
        for text in texts {
            let topics = TopicMatch::measure_headline(text, vectors.get(text.as_str()));
            for (mean, chance) in topic_chances.iter_mut().zip(topics.chances) {
                *mean += chance / texts.len() as f32;
            }
        }
        let vectors: Vec<Vector> =
            texts.iter().filter_map(|text| vectors.get(text.as_str()).cloned()).collect();
        Self {
            texts: texts.to_vec(),
            terms: texts.iter().map(|text| terms_in_latin(text)).collect(),
            centre: (!vectors.is_empty()).then(|| unit(mean(vectors.iter()))),
            vectors,
            topic_chances,
        }
    }
}

/// The phrase is a well-known name, or looks like one and has no word of the closest topic's names.
fn is_name(phrase: &str, terms: &TermSet, closest: usize) -> bool {
    // One to three capitalised words, as in "iPhone 17 Pro".
    let is_capitalised = pattern!(r"^(?:[a-z]?[A-Z0-9][\w.&'’+#-]* ?){1,3}$").is_match(phrase);
    let topic_names = &TOPIC_WORDS.names[closest];
    let uses_a_topics_word = terms.iter().any(|term| topic_names.iter().any(|name| name.contains(term)));
    spellings::is_known_name(phrase) || (is_capitalised && !uses_a_topics_word)
}

/// How well a topic matches, its closest single name included.
fn full_match(terms: &TermSet, vector: Option<&Vector>, place: usize, vectors: &VectorsByText) -> f32 {
    let names = CATALOGUE.all[place].names().filter_map(|name| Some(cosine(vector?, vectors.get(name)?)));
    let matched = rough_match(terms, vector, place) + CLOSEST_NAME_WEIGHT * names.fold(0.0, f32::max);
    // A phrase that is one of the topic's names, but for its endings, needs no second opinion.
    let is_its_name = TOPIC_WORDS.names[place].iter().any(|name| name == terms && !name.is_empty());
    if is_its_name { matched.max(MATCH_OF_ITSELF) } else { matched }
}

/// How well a topic matches, without a look at its single names' vectors.
fn rough_match(terms: &TermSet, vector: Option<&Vector>, place: usize) -> f32 {
    let words = match_by_words(terms, place);
    let Some(vector) = vector else { return words };
    let names = cosine(vector, &VECTORS.names[place]);
    let examples =
        VECTORS.examples.get(place).map_or(NAMES_AS_EXAMPLES * names, |examples| cosine(vector, examples));
    NAMES_WEIGHT * names + EXAMPLES_WEIGHT * examples + WORDS_WEIGHT * words
}

/// From 0 to 1: how far the terms are those of one of the topic's names.
fn match_by_words(terms: &TermSet, place: usize) -> f32 {
    let weight = |terms: &mut dyn Iterator<Item = &String>| {
        terms.map(|term| TOPIC_WORDS.importance(term)).sum::<f32>()
    };
    let overlap = |name: &TermSet| {
        2.0 * weight(&mut name.intersection(terms)) / weight(&mut name.iter().chain(terms)).max(f32::EPSILON)
    };
    TOPIC_WORDS.names[place].iter().map(overlap).fold(0.0, f32::max)
}

/// The places in the catalogue of the topics that match best by [`rough_match`].
fn near_topics(phrase: &str, vector: Option<&Vector>) -> Vec<usize> {
    let terms = terms_in_latin(phrase);
    let mut matches: Vec<(usize, f32)> =
        (0..CATALOGUE.all.len()).map(|place| (place, rough_match(&terms, vector, place))).collect();
    matches.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    matches.into_iter().take(TOPICS_COMPARED).map(|(place, _)| place).collect()
}

/// The topic that the terms name once those of the closest topic's name are taken away.
fn narrowing_topic(terms: &TermSet, closest: usize) -> Option<&'static Topic> {
    let best_name = TOPIC_WORDS.names[closest].iter().max_by_key(|name| name.intersection(terms).count())?;
    let rest: TermSet = terms.difference(best_name).cloned().collect();
    let is_other_subject =
        |&place: &usize| !CATALOGUE.all[place].by_party && !CATALOGUE.all[closest].members.contains(&place);
    let subjects = (0..CATALOGUE.topics().len()).filter(is_other_subject);
    let matches = subjects.map(|place| (place, match_by_words(&rest, place)));
    let (place, matched) = matches.max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    (matched >= NAMES_A_TOPIC).then(|| &CATALOGUE.all[place])
}

fn with_shares<'a>(terms: impl Iterator<Item = &'a String>) -> Vec<(String, f32)> {
    let mut terms: Vec<(String, f32)> =
        terms.map(|term| (term.clone(), TOPIC_WORDS.importance(term))).collect();
    let total: f32 = terms.iter().map(|(_, importance)| importance).sum();
    for (_, importance) in &mut terms {
        *importance /= total;
    }
    terms
}

type VectorsByText<'a> = FxHashMap<&'a str, Vector>;

fn embedded<'a>(texts: impl Iterator<Item = &'a str>, embedder: &Embedder) -> Result<VectorsByText<'a>> {
    let texts: Vec<&str> = texts.collect();
    let vectors = embedder.vectors(&texts)?;
    Ok(texts.into_iter().zip(vectors).filter_map(|(text, vector)| Some((text, vector?))).collect())
}
