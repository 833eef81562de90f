//! Finds an article that stands only in a page's JSON, for its scripts to show.

use serde_json::Value;

use super::html::{self, Layout};
use crate::text::{self, pattern, sentences, terms};

/// The page's own article has this share of the title's terms. The JSON may hold other articles too.
const LEAST_TITLE_COVERAGE: f32 = 0.34;

/// The text that fits the title best, and then the longest. None if the page marks it as paid for.
pub fn article(layout: &Layout, title: &str) -> Option<String> {
    let mut bodies = Vec::new();
    for script in layout.named("script") {
        let code = script.text().next().unwrap_or_default();
        if pattern!(r#"(?i)"isAccessibleForFree"\s*:\s*"?false"#).is_match(code) {
            return None;
        }
        let is_data = script.attr("type").is_some_and(|kind| kind.contains("json"));
        let assigned =
            pattern!(r"^\s*(?:window\.|var )[\w$]+\s*=\s*").find(code).map(|found| &code[found.end()..]);
        let json = if is_data { Some(code) } else { assigned };
        if let Some(Ok(value)) =
            json.and_then(|json| serde_json::Deserializer::from_str(json).into_iter().next())
        {
            gather_bodies(&value, &mut bodies);
        }
    }
    let expected = terms::term_set(text::headline(title));
    let fit = |body: &String| terms::coverage(&expected, &terms::term_set(body));
    let fitting =
        bodies.into_iter().map(|body| (fit(&body), body)).filter(|(fit, _)| *fit >= LEAST_TITLE_COVERAGE);
    fitting.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.len().cmp(&b.1.len()))).map(|(_, body)| body)
}

/// serde_json bounds the depth.
fn gather_bodies(value: &Value, bodies: &mut Vec<String>) {
    match value {
        Value::Array(values) => values.iter().for_each(|value| gather_bodies(value, bodies)),
        // Nuxt keeps its values in one list, without their names.
        Value::String(markup) if markup.contains("</p>") => bodies.push(words_in(value)),
        Value::Object(fields) => {
            for (name, value) in fields {
                let names_body = pattern!(r"(?i)(?:body|content|html|rendered|markdown)$").is_match(name);
                let words = if names_body { words_in(value) } else { String::new() };
                if sentences::split(&words).into_iter().any(sentences::is_prose) {
                    bodies.push(words);
                } else {
                    gather_bodies(value, bodies);
                }
            }
        }
        _ => {}
    }
}

/// The text of a string of HTML, or of a list of blocks as content systems keep them.
fn words_in(body: &Value) -> String {
    match body {
        Value::String(markup) => html::flattened(markup, None).unwrap_or_default().text,
        Value::Array(blocks) => {
            text::paragraphs(&blocks.iter().map(block_text).collect::<Vec<_>>().join("\n"))
        }
        _ => String::new(),
    }
}

fn block_text(block: &Value) -> String {
    match block {
        Value::String(words) => words.clone(),
        Value::Array(spans) => spans.iter().map(block_text).collect(),
        Value::Object(fields) => {
            let inside = ["text", "value", "children", "content"].iter().find_map(|name| fields.get(*name));
            inside.map(block_text).unwrap_or_default()
        }
        _ => String::new(),
    }
}
