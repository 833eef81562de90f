//! Tells where a result only repeats the call's arguments. The model must not write its own evidence.

use serde_json::Value;

use crate::text::{self, pattern, sentences};

/// A shorter argument is a name, and states nothing.
const SHORTEST: usize = 16;
/// What a tool may put around an argument, as in "No pages were found for …".
const LONGEST_FRAME: usize = 80;

pub struct Echo {
    arguments: String,
    /// The letters of each argument, and of each sentence in one.
    statements: Vec<String>,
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

impl Echo {
    pub fn of(arguments: &Value) -> Self {
        let asked = strings(arguments);
        let parts = asked.iter().flat_map(|&words| sentences::split(words).into_iter().chain([words]));
        Self {
            statements: parts
                .map(text::letters)
                .filter(|letters| text::weight(letters) >= SHORTEST)
                .collect(),
            arguments: asked.join("\n"),
        }
    }

    pub fn holds(&self, link: &str) -> bool {
        self.arguments.contains(link)
    }

    /// An argument stands alone, in quotes or after a colon; or the words around it speak of the search.
    pub fn is(&self, sentence: &str) -> bool {
        let letters = text::letters(sentence);
        let frame =
            pattern!("result|search|query|found|match|nothing|yousaid|youasked|结果|搜索|查询|找到|匹配");
        self.statements.iter().filter(|statement| letters.contains(*statement)).any(|statement| {
            let rest = letters.replace(statement, "");
            let is_set_off = sentence
                .split(['"', '“', '”', '「', '」', ':', '：'])
                .any(|part| text::letters(part) == *statement);
            rest.is_empty() || (text::weight(&rest) < LONGEST_FRAME && (is_set_off || frame.is_match(&rest)))
        })
    }

    pub fn removed_from(&self, data: Value) -> Value {
        with_strings(data, &|words| if self.is(&words) { Value::Null } else { words.into() })
    }
}
