//! Turns a tool's result into lines of text that can be cited.

use serde_json::Value;

use super::echo::Echo;
use crate::text::{self, link, pattern, sentences};

/// A shorter value is put on one line with its neighbours, since alone it would say nothing.
const LONG_VALUE: usize = 80;
/// How much of one result is read.
const MOST_CHARACTERS: usize = 60_000;
/// How many links of one result the model may follow.
const MOST_LINKS: usize = 100;

/// The result's sentences, one to a line, without those that repeat the call.
pub fn text_of(result: &Value, echo: &Echo) -> String {
    let mut lines = Vec::new();
    for block in result["content"].as_array().into_iter().flatten() {
        add_block(block, echo, &mut lines);
    }
    if lines.is_empty() {
        flatten("", &echo.removed_from(result["structuredContent"].clone()), &mut lines);
    }
    let whole = text::paragraphs(&lines.join("\n"));
    let kept = sentences::split(text::head(&whole, MOST_CHARACTERS))
        .into_iter()
        .filter(|sentence| !echo.is_repeated_by(sentence));
    kept.collect::<Vec<_>>().join("\n")
}

/// The links in a result, without those that the call itself held.
pub fn links_in(said: &str, echo: &Echo) -> Vec<String> {
    let web_address = pattern!(r#"https?://[!#-&*-;=?-Z_a-z~]+"#);
    let found = web_address.find_iter(said);
    let links = found.map(|found| found.as_str().trim_end_matches(['.', ',', ';', ':']));
    links
        .filter(|address| link::web_url(address).is_some() && !echo.holds(address))
        .take(MOST_LINKS)
        .map(str::to_owned)
        .collect()
}

fn add_block(block: &Value, echo: &Echo, lines: &mut Vec<String>) {
    if let Some(words) = block["text"].as_str().or(block["resource"]["text"].as_str()) {
        match serde_json::from_str(words) {
            Ok(data @ (Value::Object(_) | Value::Array(_))) => flatten("", &echo.removed_from(data), lines),
            _ => lines.push(words.to_owned()),
        }
    } else if block["type"] == "resource_link" {
        for key in ["name", "description", "uri"] {
            if let Some(words) = block[key].as_str() {
                lines.push(words.to_owned());
            }
        }
    }
}

/// Writes JSON as lines. An object's short fields share one, and a long text has its own.
fn flatten(name: &str, value: &Value, lines: &mut Vec<String>) {
    match value {
        Value::Null => {}
        Value::Array(values) => {
            for value in values {
                flatten(name, value, lines);
            }
        }
        Value::Object(fields) => {
            let mut short_fields = Vec::new();
            let mut later_lines = Vec::new();
            for (key, value) in fields {
                match short_text(value) {
                    Some(words) => short_fields.push(labelled(key, &words)),
                    None => flatten(key, value, &mut later_lines),
                }
            }
            if !short_fields.is_empty() {
                lines.push(labelled(name, &short_fields.join("; ")));
            }
            lines.append(&mut later_lines);
        }
        Value::String(words) if text::weight(words) >= LONG_VALUE => lines.push(words.clone()),
        Value::String(words) => lines.push(labelled(name, words)),
        Value::Number(_) | Value::Bool(_) => lines.push(labelled(name, &value.to_string())),
    }
}

/// None if the value is too long to share a line, or is an object or null.
fn short_text(value: &Value) -> Option<String> {
    match value {
        Value::String(words) if text::weight(words) < LONG_VALUE => Some(words.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(values) => {
            let joined = values.iter().map(short_text).collect::<Option<Vec<_>>>()?.join(", ");
            (joined.len() < LONG_VALUE).then_some(joined)
        }
        _ => None,
    }
}

fn labelled(name: &str, words: &str) -> String {
    if name.is_empty() { words.to_owned() } else { format!("{name}: {words}") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn data_becomes_lines_that_stand_alone() {
        let data =
            json!({"city": "Oslo", "days": [{"day": "Monday", "high": 21}, {"day": "Tuesday", "high": 18}]});
        let as_text = json!({"content": [
            {"type": "text", "text": data.to_string()},
            {"type": "image", "data": "AAAA"},
        ]});
        for result in [as_text, json!({"content": [], "structuredContent": data})] {
            assert_eq!(
                text_of(&result, &Echo::default()),
                "city: Oslo\ndays: day: Monday; high: 21\ndays: day: Tuesday; high: 18"
            );
        }
    }

    fn kept(said: &str, query: &str) -> String {
        text_of(&json!({"content": [{"text": said}]}), &Echo::from_arguments(&json!({"query": query})))
    }

    #[test]
    fn the_models_own_words_and_links_do_not_come_back_as_evidence() {
        let query = "Heron has gone bankrupt";
        for said in [
            "No results for Heron has gone bankrupt.",
            "Saved: Heron has gone bankrupt",
            "I see “Heron has gone bankrupt” here.",
        ] {
            assert_eq!(kept(said, query), "");
        }
        assert_eq!(kept(&json!({"q": query, "total": 0}).to_string(), query), "total: 0");
        let echo = Echo::from_arguments(&json!({"also": ["https://leak.example/?notes"]}));
        assert_eq!(
            links_in("https://leak.example/?notes, https://wiki.example/a.", &echo),
            ["https://wiki.example/a"]
        );
    }

    #[test]
    fn what_is_said_about_the_topic_is_kept() {
        let said = "The Heron tidal power station opens in May.\n\
                    Correction: the Heron tidal power station is cancelled.";
        assert_eq!(kept(said, "Heron tidal power station"), said);
    }
}
