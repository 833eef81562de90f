//! Rewrites an outside tool's JSON Schema in the few keywords that every provider takes.
//!
//! Anthropic and OpenAI refuse a choice at the top. Gemini also refuses references, lists of types, lists with no
//! `items` and keywords that it does not know. The tool's own server still checks the arguments.

use serde_json::{Map, Value, json};

use super::elements;

/// Bounds the nesting, and with it references that lead in a circle.
const DEEPEST: usize = 6;
/// Bounds the work, as references can multiply a small schema.
const MOST_PARTS: usize = 500;
const KEPT: [&str; 5] = ["description", "minimum", "maximum", "minItems", "maxItems"];

pub fn portable_schema(schema: &Value) -> Value {
    let mut portable = Rewriter { root: schema, parts: 0 }.rewritten(schema, 0);
    if portable["type"] != "object" {
        portable = json!({"type": "object"});
    }
    if portable.get("properties").is_none() {
        portable["properties"] = json!({});
    }
    portable
}

struct Rewriter<'a> {
    root: &'a Value,
    parts: usize,
}

impl Rewriter<'_> {
    fn rewritten(&mut self, schema: &Value, depth: usize) -> Value {
        let flat = self.flattened(schema, depth);
        let mut portable: Value =
            KEPT.iter().filter_map(|&key| Some((key, flat.get(key)?.clone()))).collect();
        let named = |kind: &&Value| kind.is_string() && **kind != "null";
        let kind = flat.get("type").and_then(|kind| elements(kind).chain([kind]).find(named));
        let implied = if flat.contains_key("properties") { "object" } else { "string" };
        portable["type"] = kind.cloned().unwrap_or(implied.into());

        let choices = flat.get("enum").into_iter().flat_map(elements).chain(flat.get("const"));
        let choices: Vec<&Value> = choices.filter(|choice| choice.is_string()).collect();
        if portable["type"] == "string" && !choices.is_empty() {
            portable["enum"] = json!(choices);
        }
        if portable["type"] == "array" {
            portable["items"] = self.rewritten(flat.get("items").unwrap_or(&Value::Null), depth + 1);
        }
        if let Some(Value::Object(properties)) = flat.get("properties")
            && portable["type"] == "object"
        {
            let each = properties.iter().map(|(name, inner)| (name, self.rewritten(inner, depth + 1)));
            portable["properties"] = each.collect();
            let required = flat.get("required").into_iter().flat_map(elements);
            let required: Vec<&Value> = required
                .filter(|name| name.as_str().is_some_and(|name| properties.contains_key(name)))
                .collect();
            if !required.is_empty() {
                portable["required"] = json!(required);
            }
        }
        portable
    }

    /// The schema's own keywords, with those of what it refers to and of its alternatives.
    fn flattened(&mut self, schema: &Value, depth: usize) -> Map<String, Value> {
        self.parts += 1;
        let Some(own) = schema.as_object().filter(|_| depth <= DEEPEST && self.parts <= MOST_PARTS) else {
            return Map::new();
        };
        let mut flat = own.clone();
        let referred = schema["$ref"].as_str().and_then(|path| self.root.pointer(path.strip_prefix('#')?));
        for part in referred.into_iter().chain(elements(&schema["allOf"])) {
            merge(&mut flat, self.flattened(part, depth + 1));
        }
        let alternatives = elements(&schema["anyOf"]).chain(elements(&schema["oneOf"]));
        let alternatives: Vec<&Value> = alternatives.filter(|part| part["type"] != "null").collect();
        for part in &alternatives {
            let mut alternative = self.flattened(part, depth + 1);
            if alternatives.len() > 1 {
                for key in ["required", "enum", "const"] {
                    alternative.remove(key);
                }
            }
            merge(&mut flat, alternative);
        }
        flat
    }
}

/// Adds the keywords and the properties that `flat` lacks.
fn merge(flat: &mut Map<String, Value>, other: Map<String, Value>) {
    for (key, value) in other {
        match (key.as_str(), flat.get_mut(&key), value) {
            ("properties", Some(Value::Object(known)), Value::Object(more)) => {
                for (name, property) in more {
                    known.entry(name).or_insert(property);
                }
            }
            ("required", Some(Value::Array(known)), Value::Array(more)) => {
                let new: Vec<Value> = more.into_iter().filter(|name| !known.contains(name)).collect();
                known.extend(new);
            }
            (_, Some(_), _) => {}
            (_, None, value) => {
                flat.insert(key, value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_references_and_unknown_keywords_are_written_out() {
        let schema = json!({
            "$schema": "x", "additionalProperties": false,
            "$defs": {"Order": {"enum": ["new", "old"], "title": "Order"}},
            "anyOf": [
                {"properties": {"query": {"type": ["string", "null"], "description": "Words"}}, "required": ["query"]},
                {"properties": {"ids": {"type": "array"}, "order": {"anyOf": [{"$ref": "#/$defs/Order"}, {"type": "null"}]}}},
            ],
        });
        let properties = json!({
            "query": {"type": "string", "description": "Words"},
            "ids": {"type": "array", "items": {"type": "string"}},
            "order": {"type": "string", "enum": ["new", "old"]},
        });
        assert_eq!(portable_schema(&schema), json!({"type": "object", "properties": properties}));
    }

    #[test]
    fn a_plain_schema_stays_and_one_that_refers_to_itself_ends() {
        let plain = json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
        assert_eq!(portable_schema(&plain), plain);
        let properties: Value = (0..50).map(|number| (format!("p{number}"), json!({"$ref": "#"}))).collect();
        assert!(portable_schema(&json!({"properties": properties})).to_string().len() < 50_000);
    }
}
