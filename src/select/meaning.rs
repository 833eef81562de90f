//! Works out what an interest means: which topics of the catalogue it is about, and what it adds to them.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{
    embedder::Embedder,
    spellings::{self, stems},
    standing::Standing,
    topics::{
        CATALOGUE, Topic,
        vectors::{VECTORS, mean},
        words::{TOPIC_WORDS, terms_of},
    },
};
use crate::{
    clients::local_models::{Vector, cosine, unit},
    config::Interest,
    text::{
        self, pattern,
        terms::{self, TermSet},
    },
};

/// Only this many topics have their names embedded and compared one by one.
const TOPICS_COMPARED: usize = 8;
const TOPICS_KEPT: usize = 3;
/// A topic that matches this much less than the best gets about a third of its share.
const MATCH_SPREAD: f32 = 0.05;
/// At the first, the best topic is no more than a neighbour; at the second it is the interest itself.
const MATCH_RANGE: [f32; 2] = [0.4, 0.9];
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
    /// The model is loaded twice at most, however many interests there are.
    pub fn of_each(interests: &[Interest], embedder: &Embedder) -> Result<Vec<Self>> {
        let phrases: Vec<Vec<String>> = interests.iter().map(|interest| phrases(&interest.name)).collect();
        let examples = interests.iter().flat_map(|interest| &interest.examples);
        let mut vectors = embedded(phrases.iter().flatten().chain(examples).map(String::as_str), embedder)?;
        let near =
            phrases.iter().flatten().flat_map(|phrase| near_topics(phrase, vectors.get(phrase.as_str())));
        let names: Vec<&str> = near.flat_map(|place| CATALOGUE.all[place].names()).collect();
        vectors.extend(embedded(names.into_iter(), embedder)?);
        let meaning = |(interest, phrases): (&Interest, &Vec<String>)| Self {
            interest: interest.clone(),
            readings: phrases.iter().map(|phrase| Reading::of(phrase, &vectors)).collect(),
            examples: Examples::of(&interest.examples, &vectors),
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

type VectorsOf<'a> = FxHashMap<&'a str, Vector>;

fn embedded<'a>(texts: impl Iterator<Item = &'a str>, embedder: &Embedder) -> Result<VectorsOf<'a>> {
    let texts: Vec<&str> = texts.collect();
    let vectors = embedder.vectors(&texts)?;
    Ok(texts.into_iter().zip(vectors).filter_map(|(text, vector)| Some((text, vector?))).collect())
}

/// The phrase, then each side of an "and" with what the sides share: "AI funding and acquisitions" also stands
/// for "AI funding" and for "AI acquisitions".
fn phrases(whole: &str) -> Vec<String> {
    let whole = text::one_line(&terms::narrowed(whole));
    let sides: Vec<&str> =
        pattern!(r",? (?:and|or|&) |, |[、，]|以及|和|与|與|及|或").split(&whole).map(str::trim).collect();
    let stands_alone = |side: &&str| {
        text::weight(side) >= 2
            && side.chars().count() >= 2
            && !pattern!("^(?:its|their) |^其").is_match(side)
    };
    let mut phrases = vec![whole.clone()];
    let [first, .., last] = sides[..] else { return phrases };
    if !sides.iter().all(stands_alone) {
        return phrases;
    }
    let qualifier =
        pattern!(r" (?:about|against|at|by|for|from|in|of|on) .*").find(last).map(|found| found.as_str());
    let first_word = pattern!(r"^([!-~]+) ?[^!-~]*[^ ]").captures(first).and_then(|found| found.get(1));
    let first_word = first_word
        .map(|word| word.as_str())
        .filter(|word| first[word.len()..].starts_with(|c| c == ' ' || text::is_cjk(c)));
    for side in &sides {
        let is_one_word = side.is_ascii() && !side.contains(' ');
        let is_a_name = side.starts_with(char::is_uppercase);
        let before = first_word.filter(|word| {
            let is_acronym = word.chars().all(|c| c.is_ascii_uppercase());
            *side != first && !is_a_name && (is_acronym || is_one_word)
        });
        let after = qualifier.filter(|_| *side != last);
        phrases.push(format!("{} {side}{}", before.unwrap_or(""), after.unwrap_or("")).trim().to_owned());
    }
    phrases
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

/// How well a topic matches, without a look at its single names' vectors.
fn rough_match(terms: &TermSet, vector: Option<&Vector>, place: usize) -> f32 {
    let words = match_by_words(terms, place);
    let Some(vector) = vector else { return words };
    let names = cosine(vector, &VECTORS.names[place]);
    let examples = VECTORS.examples.get(place).map_or(0.5 * names, |examples| cosine(vector, examples));
    0.25 * names + 0.25 * examples + 0.15 * words
}

fn near_topics(phrase: &str, vector: Option<&Vector>) -> Vec<usize> {
    let terms = terms_of(phrase);
    let mut matches: Vec<(usize, f32)> =
        (0..CATALOGUE.all.len()).map(|place| (place, rough_match(&terms, vector, place))).collect();
    matches.sort_by(|a, b| b.1.total_cmp(&a.1));
    matches.into_iter().take(TOPICS_COMPARED).map(|(place, _)| place).collect()
}

fn narrowing_topic(terms: &TermSet, closest: usize) -> Option<&'static Topic> {
    let best_name = TOPIC_WORDS.names[closest].iter().max_by_key(|name| name.intersection(terms).count())?;
    let rest: TermSet = terms.difference(best_name).cloned().collect();
    let is_other_subject =
        |&place: &usize| !CATALOGUE.all[place].by_party && !CATALOGUE.all[closest].members.contains(&place);
    let subjects = (0..CATALOGUE.topics().len()).filter(is_other_subject);
    let matches = subjects.map(|place| (place, match_by_words(&rest, place)));
    let (place, matched) = matches.max_by(|a, b| a.1.total_cmp(&b.1))?;
    (matched >= NAMES_A_TOPIC).then(|| &CATALOGUE.all[place])
}

fn with_shares<'a>(terms: impl Iterator<Item = &'a String>) -> Vec<(String, f32)> {
    let mut terms: Vec<(String, f32)> =
        terms.map(|term| (term.clone(), TOPIC_WORDS.importance(term))).collect();
    let total: f32 = terms.iter().map(|(_, importance)| importance).sum();
    terms.iter_mut().for_each(|(_, importance)| *importance /= total);
    terms
}

impl Reading {
    pub fn is_covered(&self) -> bool {
        self.cover >= COVERED
    }

    /// The topics that count for much in it.
    pub fn main_topics(&self) -> impl Iterator<Item = &'static Topic> {
        self.topics.iter().filter(|(_, share)| share * self.cover >= MAIN_TOPIC).map(|&(topic, _)| topic)
    }

    fn of(phrase: &str, vectors: &VectorsOf) -> Self {
        let (terms, vector) = (terms_of(phrase), vectors.get(phrase));
        let full_match = |place: usize| {
            let names =
                CATALOGUE.all[place].names().filter_map(|name| Some(cosine(vector?, vectors.get(name)?)));
            // A phrase that is one of the topic's names, but for its endings, needs no second opinion.
            let is_its_name = TOPIC_WORDS.names[place].iter().any(|name| *name == terms && !name.is_empty());
            let matched = rough_match(&terms, vector, place) + 0.5 * names.fold(0.0, f32::max);
            (place, if is_its_name { matched.max(MATCH_RANGE[1]) } else { matched })
        };
        let mut matches: Vec<(usize, f32)> =
            near_topics(phrase, vector).into_iter().map(full_match).collect();
        matches.sort_by(|a, b| b.1.total_cmp(&a.1));
        matches.truncate(TOPICS_KEPT);
        let (closest, best) = matches[0];
        let share = |matched: f32| ((matched - best) / MATCH_SPREAD).exp();
        let total: f32 = matches.iter().map(|&(_, matched)| share(matched)).sum();

        let is_capitalised = pattern!(r"^(?:[a-z]?[A-Z0-9][\w.&'’+#-]* ?){1,3}$").is_match(phrase);
        let uses_a_topics_word =
            terms.iter().any(|term| TOPIC_WORDS.names[closest].iter().any(|name| name.contains(term)));
        let is_name = spellings::is_known_name(phrase) || (is_capitalised && !uses_a_topics_word);
        let [neighbour, itself] = MATCH_RANGE;
        let cover = if is_name { 0.0 } else { ((best - neighbour) / (itself - neighbour)).clamp(0.0, 1.0) };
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
            narrowed_by: narrowing_topic(&terms, closest).filter(|_| !is_name && cover < COVERED),
            stems: stems(&pattern!("(?i)^(?:the|an?) ").replace(phrase, "")),
        }
    }
}

impl Examples {
    fn of(texts: &[String], vectors: &VectorsOf) -> Self {
        let mut topic_chances = vec![0.0; CATALOGUE.topics().len()];
        for text in texts {
            let standing = Standing::of_headline(text, vectors.get(text.as_str()));
            for (mean, chance) in topic_chances.iter_mut().zip(standing.chances) {
                *mean += chance / texts.len() as f32;
            }
        }
        let vectors: Vec<Vector> =
            texts.iter().filter_map(|text| vectors.get(text.as_str()).cloned()).collect();
        Self {
            texts: texts.to_vec(),
            terms: texts.iter().map(|text| terms_of(text)).collect(),
            centre: (!vectors.is_empty()).then(|| unit(mean(vectors.iter()))),
            vectors,
            topic_chances,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sides_of_an_and_keep_what_they_share() {
        for (whole, sides) in [
            ("AI funding and acquisitions", vec!["AI funding", "AI acquisitions"]),
            ("strikes and pay deals in ports", vec!["strikes in ports", "pay deals in ports"]),
            ("solar panels and heat pumps", vec!["solar panels", "heat pumps"]),
            ("Apple and Google", vec!["Apple", "Google"]),
            ("AI芯片与半导体", vec!["AI芯片", "AI 半导体"]),
            ("ports and their unions", vec![]),
            ("共和党", vec![]),
        ] {
            assert_eq!(phrases(whole)[1..], sides, "{whole}");
        }
    }
}
