//! The catalogue of topics, each given by its names and by example headlines.

pub mod keywords;
pub mod vectors;
pub mod words;

use std::sync::LazyLock;

use rayon::prelude::*;
use serde::Deserialize;

use crate::text::language::Language;

macro_rules! fields {
    ($($id:literal),*) => { [$(($id, include_str!(concat!("catalogue/", $id, ".toml")))),*] };
}

const FIELDS: [(&str, &str); 11] = fields!(
    "technology",
    "ai",
    "science",
    "health",
    "business",
    "policy",
    "energy",
    "education",
    "culture",
    "sport",
    "companies"
);

const GROUPS: &str = include_str!("groups.toml");

#[derive(Deserialize)]
struct GroupFile {
    group: Vec<Group>,
}

/// A subject that is wider than a topic and narrower than a field, such as "cybersecurity".
#[derive(Deserialize)]
struct Group {
    id: String,
    en: String,
    zh: String,
    also: Vec<String>,
    topics: Vec<String>,
}

#[derive(Deserialize)]
struct FieldFile {
    en: String,
    zh: String,
    also: Vec<String>,
    /// Other fields whose topics belong to this one too.
    #[serde(default)]
    includes: Vec<String>,
    #[serde(default)]
    by_party: bool,
    topic: Vec<Topic>,
}

/// A topic, a group of topics, or a whole field such as "science".
#[derive(Default, Deserialize)]
pub struct Topic {
    pub id: String,
    pub en: String,
    pub zh: String,
    /// Other ways to ask for it.
    pub also: Vec<String>,
    /// Lists of the words that mark its news, with commas between them. A group or a field has none.
    pub words: Vec<String>,
    /// A group or a field has none of its own.
    pub examples: Vec<String>,
    #[serde(skip)]
    pub field: &'static str,
    /// The places in the catalogue of what it covers: itself, or the topics of a group or a field.
    #[serde(skip)]
    pub members: Vec<usize>,
    /// The topics that share a group with it.
    #[serde(skip)]
    pub neighbours: Vec<usize>,
    /// It goes by whom the news is about, so it is no rival of the topics that go by subject.
    #[serde(skip)]
    pub by_party: bool,
}

impl Topic {
    pub fn name(&self, language: Language) -> &str {
        language.pick(&self.en, &self.zh)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.en, &self.zh].into_iter().chain(&self.also).map(String::as_str)
    }

    pub fn keywords(&self) -> impl Iterator<Item = &str> {
        self.words.iter().flat_map(|list| list.split(',')).map(str::trim)
    }
}

pub struct Catalogue {
    /// The topics, then the fields, then the groups.
    pub all: Vec<Topic>,
    topic_count: usize,
}

impl Catalogue {
    pub fn topics(&self) -> &[Topic] {
        &self.all[..self.topic_count]
    }

    pub fn fields(&self) -> &[Topic] {
        &self.all[self.topic_count..][..FIELDS.len()]
    }

    pub fn groups(&self) -> &[Topic] {
        &self.all[self.topic_count + FIELDS.len()..]
    }
}

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let parse =
        |(_, content): &(&str, &str)| toml::from_str(content).expect("a test reads the shipped catalogue");
    let mut files: Vec<FieldFile> = FIELDS.par_iter().map(parse).collect();
    let mut all = Vec::new();
    for ((field, _), file) in FIELDS.into_iter().zip(&mut files) {
        for topic in file.topic.drain(..) {
            all.push(Topic { field, members: vec![all.len()], by_party: file.by_party, ..topic });
        }
    }
    let topic_count = all.len();
    for ((field, _), FieldFile { en, zh, also, includes, by_party, .. }) in FIELDS.into_iter().zip(files) {
        let belongs =
            |topic: &Topic| topic.field == field || includes.iter().any(|other| other == topic.field);
        let members = (0..topic_count).filter(|&place| belongs(&all[place])).collect();
        all.push(Topic { id: field.to_owned(), en, zh, also, field, members, by_party, ..Topic::default() });
    }
    let groups: GroupFile = toml::from_str(GROUPS).expect("a test reads the shipped groups");
    for Group { id, en, zh, also, topics } in groups.group {
        let members: Vec<usize> = (0..topic_count).filter(|&place| topics.contains(&all[place].id)).collect();
        for &member in &members {
            let is_new = |&other: &usize| other != member && !all[member].neighbours.contains(&other);
            let further: Vec<usize> = members.iter().copied().filter(is_new).collect();
            all[member].neighbours.extend(further);
        }
        all.push(Topic { id, en, zh, also, members, ..Topic::default() });
    }
    Catalogue { all, topic_count }
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_topic_has_its_own_id_and_examples_in_both_languages() {
        assert!(CATALOGUE.topics().len() >= 100);
        for topic in CATALOGUE.topics() {
            assert_eq!(CATALOGUE.all.iter().filter(|other| other.id == topic.id).count(), 1, "{}", topic.id);
            for language in [Language::En, Language::Zh] {
                let own = topic.examples.iter().filter(|example| Language::detect(example) == language);
                assert!(own.count() >= 10, "{}", topic.id);
            }
            assert!(topic.keywords().count() >= 60, "{}", topic.id);
        }
    }

    #[test]
    fn every_group_names_topics_that_exist() {
        let written: GroupFile = toml::from_str(GROUPS).unwrap();
        for (group, written) in CATALOGUE.groups().iter().zip(written.group) {
            assert_eq!(group.members.len(), written.topics.len(), "{}", group.id);
        }
    }
}
