//! OpenAI Responses, used without state on the server.

use serde_json::{Value, json};

use super::{Call, Ending, Prompt, Reply, TokenCount, Tool, ToolResult, Turn, elements, string};
use crate::config::{JsonMode, Model};

/// With nothing stored, reasoning can be replayed only in this form. A model that does not reason may refuse it.
pub const ENCRYPTED_REASONING: &str = "reasoning.encrypted_content";

pub fn body(prompt: &Prompt, model: &Model, max_output: usize, may_reason: bool) -> Value {
    let mut input = Vec::new();
    if prompt.schema.is_some() && model.json_mode == JsonMode::Object {
        // The API looks for the word in the input, and not in the instructions.
        input.push(json!({"role": "user", "content": "Answer in JSON."}));
    }
    for turn in &prompt.turns {
        match turn {
            Turn::User(text) => input.push(json!({"role": "user", "content": text})),
            Turn::Assistant(raw) => input.extend(elements(raw).cloned()),
            Turn::Results(results) => input.extend(results.iter().map(result_item)),
        }
    }
    let mut body = json!({
        "model": model.name, "instructions": prompt.system, "input": input, "max_output_tokens": max_output,
        "store": false,
    });
    if may_reason {
        body["include"] = json!([ENCRYPTED_REASONING]);
    }
    if !prompt.tools.is_empty() {
        body["tools"] = prompt.tools.iter().map(tool_definition).collect();
    }
    match (&prompt.schema, model.json_mode) {
        (Some(_), JsonMode::Object) => body["text"] = json!({"format": {"type": "json_object"}}),
        (Some(schema), JsonMode::Schema) => {
            let format = json!({"type": "json_schema", "name": "answer", "schema": schema, "strict": false});
            body["text"] = json!({"format": format});
        }
        _ => {}
    }
    body
}

pub fn reply(answer: &Value) -> Option<Reply> {
    let output = answer["output"].as_array()?;
    let parts =
        || output.iter().filter(|item| item["type"] == "message").flat_map(|item| elements(&item["content"]));
    let call = |item: &Value| Call {
        id: string(&item["call_id"]),
        name: string(&item["name"]),
        arguments: string(&item["arguments"]),
    };
    let ending = match (answer["status"].as_str(), answer["incomplete_details"]["reason"].as_str()) {
        (_, Some("content_filter")) => Ending::Refused,
        (Some("incomplete"), _) => Ending::OutputLimit,
        (Some("failed" | "cancelled"), _) => Ending::Broken,
        _ if parts().any(|part| part["type"] == "refusal") => Ending::Refused,
        _ => Ending::Done,
    };
    Some(Reply {
        raw: answer["output"].clone(),
        text: parts().map(|part| string(&part["text"])).collect(),
        calls: output.iter().filter(|item| item["type"] == "function_call").map(call).collect(),
        counted: token_count(&answer["usage"]),
        ending,
        is_from_ollama: false,
    })
}

fn result_item(result: &ToolResult) -> Value {
    json!({"type": "function_call_output", "call_id": result.id, "output": result.text_with_failure()})
}

fn tool_definition(tool: &Tool) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        "strict": false,
    })
}

fn token_count(usage: &Value) -> Option<TokenCount> {
    Some(TokenCount { input: usage["input_tokens"].as_u64()?, output: usage["output_tokens"].as_u64()? })
}
