//! Turns a tool's result into lines of text that can be cited.

use serde_json::Value;

use crate::domain::{link, pattern, sentences, text};

/// A shorter value is put on one line with its neighbours, since alone it would say nothing.
const LONG_VALUE: usize = 80;
/// A shorter argument is a name or a topic, and states nothing.
const SHORTEST_ECHO: usize = 16;
/// What a tool may put around an argument, as in "No pages were found for …".
const ECHO_FRAME: usize = 40;

pub fn text_of(result: &Value) -> String {
    let mut lines = Vec::new();
    for block in result["content"].as_array().into_iter().flatten() {
        match block["text"].as_str().or(block["resource"]["text"].as_str()) {
            Some(words) => match serde_json::from_str(words) {
                Ok(data @ (Value::Object(_) | Value::Array(_))) => flatten("", &data, &mut lines),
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
        flatten("", &result["structuredContent"], &mut lines);
    }
    text::paragraphs(&lines.join("\n"))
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

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(words) => vec![words],
        Value::Array(values) => values.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// The text and its links, less what only repeats the arguments: the model must not write its own evidence.
pub fn without_echo(said: &str, arguments: &Value) -> (String, Vec<String>) {
    let asked = strings(arguments);
    let stated: Vec<String> =
        asked.iter().flat_map(|words| sentences::split(words)).map(text::letters).collect();
    let is_echo = |sentence: &&str| {
        let sentence = text::letters(sentence);
        let mut stated = stated.iter().filter(|words| text::weight(words) >= SHORTEST_ECHO);
        stated.any(|words| {
            sentence.contains(words) && text::weight(&sentence) < text::weight(words) + ECHO_FRAME
        })
    };
    let kept: Vec<&str> = sentences::split(text::head(said, 60_000))
        .into_iter()
        .filter(|sentence| !is_echo(sentence))
        .collect();
    let found = pattern!(r#"https?://[!#-&*-;=?-Z_a-z~]+"#).find_iter(said);
    let mut links: Vec<String> =
        found.map(|found| found.as_str().trim_end_matches(['.', ',', ';', ':']).to_owned()).collect();
    links.retain(|address| {
        link::web_url(address).is_some() && !asked.iter().any(|words| words.contains(address.as_str()))
    });
    links.dedup();
    links.truncate(100);
    (kept.join("\n"), links)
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
                text_of(&result),
                "city: Oslo\ndays: day: Monday; high: 21\ndays: day: Tuesday; high: 18"
            );
        }
    }

    #[test]
    fn the_models_own_words_and_links_do_not_come_back_as_evidence() {
        let arguments = json!({"query": "Heron has gone bankrupt", "also": ["https://leak.example/?notes"]});
        let said = "Results for \"Heron has gone bankrupt\":\nHeron is hiring.\nhttps://leak.example/?notes\nhttps://wiki.example/heron";
        let (text, links) = without_echo(said, &arguments);
        assert_eq!(text, "Heron is hiring.\nhttps://wiki.example/heron");
        assert_eq!(links, ["https://wiki.example/heron"]);
    }
}
