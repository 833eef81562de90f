//! The mean vectors of the catalogue's examples. They are shipped, as computing them takes half a minute.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use base64::{Engine, engine::general_purpose::STANDARD};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{CATALOGUE, FIELDS, GROUPS};
use crate::{
    clients::local_models::{Vector, WIDTH, files::EMBEDDING, unit},
    text::{self, language::Language},
};

const KINDS: &str = include_str!("kinds.toml");

#[derive(Default)]
pub struct Vectors {
    /// What all English texts have in common, and all Chinese ones.
    languages: Vec<Vector>,
    /// For each topic, of its examples.
    pub examples: Vec<Vector>,
    /// For each topic, field and group, of its names.
    pub names: Vec<Vector>,
    /// For each kind of text in `kinds.toml`.
    pub kinds: FxHashMap<&'static str, Vector>,
}

pub static VECTORS: LazyLock<Vectors> = LazyLock::new(|| {
    let mut vectors = Vectors::default();
    for line in include_str!("vectors.txt").lines().skip(1) {
        let [group, id, scale, bytes] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
        let scale: f32 = scale.parse().unwrap_or_default();
        let bytes = STANDARD.decode(bytes).unwrap_or_default();
        let vector = bytes.into_iter().map(|byte| f32::from(byte.cast_signed()) * scale).collect();
        match group {
            "language" => vectors.languages.push(vector),
            "examples" => vectors.examples.push(vector),
            "names" => vectors.names.push(vector),
            _ => {
                vectors.kinds.insert(id, vector);
            }
        }
    }
    vectors
});

impl Vectors {
    /// Takes off what all texts of a language share. The model's own cosines crowd near 0.77.
    pub fn centred(&self, mut vector: Vector, language: Language) -> Vector {
        for (value, shared) in vector.iter_mut().zip(&self.languages[language.pick(0, 1)]) {
            *value -= shared;
        }
        unit(vector)
    }
}

pub fn mean<'a>(vectors: impl Iterator<Item = &'a Vector>) -> Vector {
    let mut sum = vec![0.0; WIDTH];
    let mut count = 0.0_f32;
    for vector in vectors {
        for (sum, value) in sum.iter_mut().zip(vector) {
            *sum += value;
        }
        count += 1.0;
    }
    sum.into_iter().map(|sum| sum / count.max(1.0)).collect()
}

/// Computes the content of `vectors.txt`. `embed` gives the model's vectors as they are.
pub fn compute(embed: impl FnOnce(&[&str]) -> Result<Vec<Option<Vector>>>) -> Result<String> {
    #[derive(Deserialize)]
    struct Kind {
        id: String,
        examples: Vec<String>,
    }
    let kinds: FxHashMap<String, Vec<Kind>> = toml::from_str(KINDS)?;
    let mut groups: Vec<(&str, &str, Vec<&str>)> = Vec::new();
    for topic in CATALOGUE.topics() {
        groups.push(("examples", &topic.id, topic.examples.iter().map(String::as_str).collect()));
    }
    for topic in &CATALOGUE.all {
        groups.push(("names", &topic.id, topic.names().collect()));
    }
    for kind in kinds.values().flatten() {
        groups.push(("kind", &kind.id, kind.examples.iter().map(String::as_str).collect()));
    }
    let texts: Vec<&str> = groups.iter().flat_map(|(_, _, texts)| texts).copied().collect();
    let raw: Option<Vec<Vector>> = embed(&texts)?.into_iter().collect();
    let raw: FxHashMap<&str, Vector> =
        texts.into_iter().zip(raw.context("this needs the embedding model")?).collect();

    let mut lines = vec![heading()];
    let mut vectors = Vectors::default();
    for language in [Language::En, Language::Zh] {
        let examples = CATALOGUE.topics().iter().flat_map(|topic| &topic.examples);
        let own = examples.filter(|example| Language::detect(example) == language);
        let shared = mean(own.map(|example| &raw[example.as_str()]));
        lines.push(line("language", language.pick("en", "zh"), &shared));
        vectors.languages.push(shared);
    }
    for (group, id, texts) in groups {
        let centred: Vec<Vector> =
            texts.iter().map(|text| vectors.centred(raw[text].clone(), Language::detect(text))).collect();
        lines.push(line(group, id, &unit(mean(centred.iter()))));
    }
    Ok(lines.join("\n"))
}

/// Changes whenever the model or an example does.
fn heading() -> String {
    let sources = FIELDS.iter().map(|(_, content)| *content).chain([GROUPS, KINDS, EMBEDDING.repository]);
    format!(
        "# Written by `briefd inspect topic-vectors`, from {}",
        text::fingerprint(&sources.collect::<String>())
    )
}

/// One line of `vectors.txt`: the vector as signed bytes, with the scale that restores it.
fn line(group: &str, id: &str, vector: &[f32]) -> String {
    let scale =
        vector.iter().fold(f32::EPSILON, |largest, value| value.abs().max(largest)) / f32::from(i8::MAX);
    let bytes: Vec<u8> = vector.iter().map(|value| ((value / scale).round() as i8).cast_unsigned()).collect();
    format!("{group} {id} {scale:e} {}", STANDARD.encode(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_vectors_are_those_of_the_catalogue() {
        let advice = "run `briefd inspect topic-vectors > src/select/topics/vectors.txt`";
        assert_eq!(include_str!("vectors.txt").lines().next(), Some(heading().as_str()), "{advice}");
        assert_eq!(
            (VECTORS.examples.len(), VECTORS.names.len()),
            (CATALOGUE.topics().len(), CATALOGUE.all.len())
        );
    }
}
