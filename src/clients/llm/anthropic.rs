//! Anthropic Messages.

use serde_json::{Value, json};

use super::{Call, Ending, Prompt, Reply, TokenCount, Tool, ToolResult, Turn, string};
use crate::config::Model;

pub const VERSION: &str = "2023-06-01";
/// Stands for an empty turn, which is refused when it is sent back.
const NOTHING: &str = "(nothing)";

pub fn body(prompt: &Prompt, model: &Model, max_output: usize) -> Value {
    let mut messages: Vec<Value> = prompt.turns.iter().map(message).collect();
    // Only a prompt with tools is sent again and again, and writing to the cache costs a quarter more.
    if !prompt.tools.is_empty()
        && let Some(last) =
            messages.last_mut().and_then(|message| message["content"].as_array_mut()?.last_mut())
    {
        last["cache_control"] = json!({"type": "ephemeral"});
    }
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
        raw: if blocks.is_empty() { NOTHING.into() } else { answer["content"].clone() },
        text: of_type("text").map(|block| string(&block["text"])).collect(),
        calls: of_type("tool_use").map(call).collect(),
        counted: token_count(&answer["usage"]),
        ending: match answer["stop_reason"].as_str() {
            Some("max_tokens" | "model_context_window_exceeded") => Ending::OutputLimit,
            Some("refusal") => Ending::Refused,
            _ => Ending::Done,
        },
        is_from_ollama: false,
    })
}

/// Takes the thinking blocks out of a turn. The other APIs' turns have none.
pub fn drop_thinking(raw: &mut Value) {
    let Some(blocks) = raw.as_array_mut().filter(|blocks| !blocks.is_empty()) else { return };
    blocks.retain(|block| block["type"] != "thinking" && block["type"] != "redacted_thinking");
    if blocks.is_empty() {
        *raw = NOTHING.into();
    }
}

fn message(turn: &Turn) -> Value {
    match turn {
        Turn::User(text) => json!({"role": "user", "content": [{"type": "text", "text": text}]}),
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
