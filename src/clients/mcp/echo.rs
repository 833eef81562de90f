//! Tells where a result only repeats the call's arguments. The model must not write its own evidence.

use serde_json::Value;

use crate::text::{self, sentences, word_list};

/// A shorter argument is a name, and states nothing.
const SHORTEST: usize = 16;
/// What a tool may put around an argument, as in "No pages were found for …".
const LONGEST_FRAME: usize = 80;

/// The words of one call. The default has none, so nothing repeats it.
#[derive(Default)]
pub struct Echo {
    arguments: String,
    /// The letters of each argument, and of each sentence in one.
    statements: Vec<String>,
}

impl Echo {
    pub fn from_arguments(arguments: &Value) -> Self {
        let asked = strings(arguments);
        let mut statements = Vec::new();
        for argument in &asked {
            statements.extend(sentences::split(argument).into_iter().map(text::letters));
            statements.push(text::letters(argument));
        }
        statements.retain(|letters| text::weight(letters) >= SHORTEST);
        Self { arguments: asked.join("\n"), statements }
    }

    pub fn holds(&self, link: &str) -> bool {
        self.arguments.contains(link)
    }

    /// Whether the sentence says no more than an argument did.
    pub fn is_repeated_by(&self, sentence: &str) -> bool {
        let letters = text::letters(sentence);
        let mut held = self.statements.iter().filter(|statement| letters.contains(*statement));
        held.any(|statement| only_frames(sentence, statement, &letters.replace(statement, "")))
    }

    pub fn removed_from(&self, data: Value) -> Value {
        with_strings(data, &|words| if self.is_repeated_by(&words) { Value::Null } else { words.into() })
    }
}

/// Whether the statement stands alone, in quotes or after a colon, or among words that speak of the search.
/// `rest` is the sentence's letters without the statement's.
fn only_frames(sentence: &str, statement: &str, rest: &str) -> bool {
    if rest.is_empty() {
        return true;
    }
    let mut parts = sentence.split(['"', '“', '”', '「', '」', ':', '：']);
    let is_set_off = parts.any(|part| text::letters(part) == statement);
    let speaks_of_search = word_list!("echo.words.toml", "about_the_search").is_match(rest);
    text::weight(rest) < LONGEST_FRAME && (is_set_off || speaks_of_search)
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(words) => vec![words],
        Value::Array(values) => values.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// Puts each string in `value` through `change`.
pub fn with_strings(value: Value, change: &impl Fn(String) -> Value) -> Value {
    match value {
        Value::String(words) => change(words),
        Value::Array(values) => values.into_iter().map(|value| with_strings(value, change)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (key, with_strings(value, change))).collect()
        }
        other => other,
    }
}
