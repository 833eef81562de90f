//! Turns a tool's result into lines of text that can be cited.

use serde_json::Value;

use super::echo::Echo;
use crate::text::{self, link, pattern, sentences};

/// A shorter value is put on one line with its neighbours, since alone it would say nothing.
const LONG_VALUE: usize = 80;
const MOST_CHARACTERS: usize = 60_000;
const MOST_LINKS: usize = 100;

pub fn text_of(result: &Value, echo: &Echo) -> String {
    let mut lines = Vec::new();
    for block in result["content"].as_array().into_iter().flatten() {
        match block["text"].as_str().or(block["resource"]["text"].as_str()) {
            Some(words) => match serde_json::from_str(words) {
                Ok(data @ (Value::Object(_) | Value::Array(_))) => {
                    flatten("", &echo.removed_from(data), &mut lines)
                }
                _ => lines.push(words.to_owned()),
            },
            None if block["type"] == "resource_link" => {
                lines.extend(
                    ["name", "description", "uri"]
                        .iter()
                        .filter_map(|key| block[key].as_str())
                        .map(str::to_owned),
                );
            }
            None => {}
        }
    }
    if lines.is_empty() {
        flatten("", &echo.removed_from(result["structuredContent"].clone()), &mut lines);
    }
    let whole = text::paragraphs(&lines.join("\n"));
    let kept = sentences::split(text::head(&whole, MOST_CHARACTERS))
        .into_iter()
        .filter(|sentence| !echo.is(sentence));
    kept.collect::<Vec<_>>().join("\n")
}

fn short(value: &Value) -> Option<String> {
    match value {
        Value::String(words) => (text::weight(words) < LONG_VALUE).then(|| words.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(values) => Some(values.iter().map(short).collect::<Option<Vec<_>>>()?.join(", "))
            .filter(|all| all.len() < LONG_VALUE),
        _ => None,
    }
}

fn flatten(name: &str, value: &Value, lines: &mut Vec<String>) {
    let named =
        |name: &str, words: &str| if name.is_empty() { words.to_owned() } else { format!("{name}: {words}") };
    match value {
        Value::Null => {}
        Value::Array(values) => values.iter().for_each(|value| flatten(name, value, lines)),
        Value::Object(fields) => {
            let brief: Vec<String> =
                fields.iter().filter_map(|(key, value)| Some(named(key, &short(value)?))).collect();
            lines.extend((!brief.is_empty()).then(|| named(name, &brief.join("; "))));
            fields
                .iter()
                .filter(|(_, value)| short(value).is_none())
                .for_each(|(key, value)| flatten(key, value, lines));
        }
        Value::String(words) if text::weight(words) >= LONG_VALUE => lines.push(words.clone()),
        other => lines.extend(short(other).map(|words| named(name, &words))),
    }
}

pub fn links_in(said: &str, echo: &Echo) -> Vec<String> {
    let found = pattern!(r#"https?://[!#-&*-;=?-Z_a-z~]+"#).find_iter(said);
    let links = found.map(|found| found.as_str().trim_end_matches(['.', ',', ';', ':']));
    links
        .filter(|address| link::web_url(address).is_some() && !echo.holds(address))
        .take(MOST_LINKS)
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn data_becomes_lines_that_stand_alone() {
        let data =
            json!({"city": "Oslo", "days": [{"day": "Monday", "high": 21}, {"day": "Tuesday", "high": 18}]});
        let as_text = json!({"content": [{"type": "text", "text": data.to_string()}, {"type": "image", "data": "AAAA"}]});
        for result in [as_text, json!({"content": [], "structuredContent": data})] {
            assert_eq!(
                text_of(&result, &Echo::of(&Value::Null)),
                "city: Oslo\ndays: day: Monday; high: 21\ndays: day: Tuesday; high: 18"
            );
        }
    }

    fn kept(said: &str, query: &str) -> String {
        text_of(&json!({"content": [{"text": said}]}), &Echo::of(&json!({"query": query})))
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
        let echo = Echo::of(&json!({"also": ["https://leak.example/?notes"]}));
        assert_eq!(
            links_in("https://leak.example/?notes, https://wiki.example/a.", &echo),
            ["https://wiki.example/a"]
        );
    }

    #[test]
    fn what_is_said_about_the_topic_is_kept() {
        let said = "The Heron tidal power station opens in May.\nCorrection: the Heron tidal power station is cancelled.";
        assert_eq!(kept(said, "Heron tidal power station"), said);
    }
}
