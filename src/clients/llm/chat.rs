//! OpenAI chat completions, which most providers and local servers also speak.

use serde_json::{Value, json};

use super::{Call, Ending, Prompt, Reply, Turn, elements, string};
use crate::config::{JsonMode, Model};

pub fn body(prompt: &Prompt, model: &Model, max_output: usize) -> Value {
    let mut messages = vec![json!({"role": "system", "content": prompt.system})];
    for turn in &prompt.turns {
        match turn {
            Turn::User(text) => messages.push(json!({"role": "user", "content": text})),
            Turn::Assistant(raw) => messages.push(raw.clone()),
            Turn::Results(results) => messages.extend(results.iter().map(
                |result| json!({"role": "tool", "tool_call_id": result.id, "content": result.marked()}),
            )),
        }
    }
    let mut body = json!({"model": model.name, "messages": messages});
    // OpenAI's reasoning models refuse the old name, and other servers ignore the new one.
    let is_openai = crate::text::pattern!(r"^https://[^/]*(openai\.com|azure\.com)/?")
        .is_match(&model.base_url)
        || crate::text::pattern!(r"^(o[1-9]|gpt-[5-9])").is_match(&model.name);
    body[if is_openai { "max_completion_tokens" } else { "max_tokens" }] = max_output.into();
    if !prompt.tools.is_empty() {
        let tools = prompt.tools.iter().map(|tool| {
            json!({"type": "function", "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters}})
        });
        body["tools"] = tools.collect();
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
    let mut raw = Value::Object(choice["message"].as_object()?.clone());
    raw["role"] = "assistant".into();
    let mut calls = Vec::new();
    for (index, call) in
        raw.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten().enumerate()
    {
        if call.as_object()?.get("id").and_then(Value::as_str).is_none_or(str::is_empty) {
            call["id"] = format!("call_{index}").into();
        }
        let arguments = &call["function"]["arguments"];
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
        calls.push(Call { id: string(&call["id"]), name: string(&call["function"]["name"]), arguments });
    }
    let text = string(&raw["content"])
        + &elements(&raw["content"]).map(|part| string(&part["text"])).collect::<String>();
    if calls.is_empty() {
        // A turn with neither calls nor content is refused when it is sent back.
        raw.as_object_mut()?.remove("tool_calls");
        raw["content"] = if text.is_empty() { "(nothing)" } else { &text }.into();
    }
    let ending = match choice["finish_reason"].as_str() {
        Some("length") => Ending::OutputLimit,
        Some("content_filter") => Ending::Refused,
        Some("error" | "insufficient_system_resource") => Ending::Broken,
        _ if !string(&raw["refusal"]).is_empty() => Ending::Refused,
        _ => Ending::Done,
    };
    let usage = &answer["usage"];
    // Some providers count thinking only in the total.
    let counted = usage["prompt_tokens"].as_u64().zip(usage["completion_tokens"].as_u64());
    let counted = counted.map(|(input, output)| {
        (input, output.max(usage["total_tokens"].as_u64().unwrap_or(0).saturating_sub(input)))
    });
    Some(Reply { raw, text, calls, counted, ending })
}
