//! OpenAI chat completions, which most providers and local servers also speak.

use serde_json::{Value, json};

use super::{Call, Ending, Prompt, Reply, TokenCount, Tool, Turn, elements, string};
use crate::{
    config::{JsonMode, Model},
    text::word_list,
};

pub fn body(prompt: &Prompt, model: &Model, max_output: usize) -> Value {
    let mut messages = vec![json!({"role": "system", "content": prompt.system})];
    for turn in &prompt.turns {
        match turn {
            Turn::User(text) => messages.push(json!({"role": "user", "content": text})),
            Turn::Assistant(raw) => messages.push(raw.clone()),
            Turn::Results(results) => {
                for result in results {
                    let content = result.text_with_failure();
                    messages.push(json!({"role": "tool", "tool_call_id": result.id, "content": content}));
                }
            }
        }
    }
    let mut body = json!({"model": model.name, "messages": messages});
    // OpenAI's reasoning models refuse the old name, and other servers ignore the new one.
    let is_openai = word_list!("chat.words.toml", "openai_address").is_match(&model.base_url)
        || word_list!("chat.words.toml", "openai_reasoning_model").is_match(&model.name);
    body[if is_openai { "max_completion_tokens" } else { "max_tokens" }] = max_output.into();
    if !prompt.tools.is_empty() {
        body["tools"] = prompt.tools.iter().map(tool_definition).collect();
    }
    match (&prompt.schema, model.json_mode) {
        (Some(_), JsonMode::Object) => body["response_format"] = json!({"type": "json_object"}),
        (Some(schema), JsonMode::Schema) => {
            body["response_format"] =
                json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}});
        }
        _ => {}
    }
    body
}

pub fn reply(answer: &Value) -> Option<Reply> {
    let choice = answer["choices"].get(0)?;
    // Gemini adds its reason, and often gives no message.
    let is_filtered = string(&choice["finish_reason"]).starts_with("content_filter");
    let message = choice["message"].as_object().cloned().or_else(|| is_filtered.then(Default::default))?;
    let mut raw = Value::Object(message);
    raw["role"] = "assistant".into();
    let calls = calls_in(&mut raw)?;
    let text = string(&raw["content"])
        + &elements(&raw["content"]).map(|part| string(&part["text"])).collect::<String>();
    if calls.is_empty() {
        // A turn with neither calls nor content is refused when it is sent back.
        raw.as_object_mut()?.remove("tool_calls");
        raw["content"] = if text.is_empty() { "(nothing)" } else { &text }.into();
    }
    let ending = match choice["finish_reason"].as_str() {
        Some("length") => Ending::OutputLimit,
        Some("error" | "insufficient_system_resource") => Ending::Broken,
        _ if is_filtered || !string(&raw["refusal"]).is_empty() => Ending::Refused,
        _ => Ending::Done,
    };
    let is_from_ollama = answer["system_fingerprint"] == "fp_ollama";
    Some(Reply { raw, text, calls, counted: token_count(&answer["usage"]), ending, is_from_ollama })
}

fn tool_definition(tool: &Tool) -> Value {
    json!({
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters},
    })
}

/// Reads a message's tool calls, and gives an id to each that has none. None if one is not an object.
fn calls_in(message: &mut Value) -> Option<Vec<Call>> {
    let mut calls = Vec::new();
    let Some(Value::Array(written)) = message.get_mut("tool_calls") else { return Some(calls) };
    for (index, call) in written.iter_mut().enumerate() {
        if call.as_object()?.get("id").and_then(Value::as_str).is_none_or(str::is_empty) {
            call["id"] = format!("call_{index}").into();
        }
        let arguments = match &call["function"]["arguments"] {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        calls.push(Call { id: string(&call["id"]), name: string(&call["function"]["name"]), arguments });
    }
    Some(calls)
}

fn token_count(usage: &Value) -> Option<TokenCount> {
    let input = usage["prompt_tokens"].as_u64()?;
    let completion = usage["completion_tokens"].as_u64()?;
    // Some providers count thinking only in the total.
    let rest_of_total = usage["total_tokens"].as_u64().unwrap_or(0).saturating_sub(input);
    Some(TokenCount { input, output: completion.max(rest_of_total) })
}
