//! Anthropic Messages.

use serde_json::{Value, json};

use super::{Call, Ending, Prompt, Reply, TokenCount, Tool, ToolResult, Turn, string};
use crate::config::Model;

pub const VERSION: &str = "2023-06-01";

pub fn body(prompt: &Prompt, model: &Model, max_output: usize) -> Value {
    let messages: Value = prompt.turns.iter().map(message).collect();
    let mut body =
        json!({"model": model.name, "system": prompt.system, "max_tokens": max_output, "messages": messages});
    if !prompt.tools.is_empty() {
        body["tools"] = prompt.tools.iter().map(tool_definition).collect();
    }
    body
}

pub fn reply(answer: &Value) -> Option<Reply> {
    let blocks = answer["content"].as_array()?;
    let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
    let call = |block: &Value| Call {
        id: string(&block["id"]),
        name: string(&block["name"]),
        arguments: block["input"].to_string(),
    };
    Some(Reply {
        // An empty turn is refused when it is sent back.
        raw: if blocks.is_empty() { "(nothing)".into() } else { answer["content"].clone() },
        text: of_type("text").map(|block| string(&block["text"])).collect(),
        calls: of_type("tool_use").map(call).collect(),
        counted: token_count(&answer["usage"]),
        ending: match answer["stop_reason"].as_str() {
            Some("max_tokens" | "model_context_window_exceeded") => Ending::OutputLimit,
            Some("refusal") => Ending::Refused,
            _ => Ending::Done,
        },
    })
}

fn message(turn: &Turn) -> Value {
    match turn {
        Turn::User(text) => json!({"role": "user", "content": text}),
        Turn::Assistant(raw) => json!({"role": "assistant", "content": raw}),
        Turn::Results(results) => {
            let blocks: Value = results.iter().map(result_block).collect();
            json!({"role": "user", "content": blocks})
        }
    }
}

fn result_block(result: &ToolResult) -> Value {
    json!({
        "type": "tool_result",
        "tool_use_id": result.id,
        "content": result.text,
        "is_error": result.failed,
    })
}

fn tool_definition(tool: &Tool) -> Value {
    json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters})
}

/// Cached input is counted apart from the rest, and is added to it here.
fn token_count(usage: &Value) -> Option<TokenCount> {
    let mut input = usage["input_tokens"].as_u64()?;
    for cached in ["cache_read_input_tokens", "cache_creation_input_tokens"] {
        input = input.saturating_add(usage[cached].as_u64().unwrap_or(0));
    }
    Some(TokenCount { input, output: usage["output_tokens"].as_u64()? })
}
