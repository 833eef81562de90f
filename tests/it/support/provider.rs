//! A scripted model provider. It speaks all three APIs, and refuses what real providers refuse.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::http::{Reply, Request, Server};

pub const KEY: &str = "sk-test-0123456789abcdef";

/// What the model is asked.
pub struct Asked {
    /// Counts the requests that are not for checking, from 0.
    pub number: usize,
    /// Every text in the request.
    pub text: String,
}

impl Asked {
    /// The id that opens the line with these words.
    #[track_caller]
    pub fn id(&self, words: &str) -> String {
        let opens_with_id =
            |line: &&str| line.starts_with(['d', 's']) && line[1..].starts_with(|c: char| c.is_ascii_digit());
        let line = self.text.lines().rev().filter(opens_with_id).find(|line| line.contains(words));
        line.unwrap_or_else(|| panic!("{words:?} was not shown in {}", self.text))
            .split(' ')
            .next()
            .unwrap()
            .to_owned()
    }

    /// A claim that cites the passage with the words `cited`.
    pub fn claim(&self, text: &str, cited: &str) -> Value {
        json!({"text": text, "passages": [self.id(cited)]})
    }
}

pub enum Say {
    Calls(Vec<(&'static str, Value)>),
    Text(String),
    /// Ends at the output limit.
    CutOff(&'static str),
    Http(Reply),
}

pub fn read(ids: &[&str]) -> Say {
    Say::Calls(ids.iter().map(|id| ("read", json!({"id": id}))).collect())
}

pub fn submit(story: &str, headline: &str, claims: &[Value]) -> (&'static str, Value) {
    ("submit", json!({"story": story, "headline": headline, "claims": claims}))
}

pub fn finish() -> Say {
    Say::Calls(vec![("finish", json!({}))])
}

pub fn error(status: u16, message: &str) -> Reply {
    Reply::status(status, json!({"error": {"message": message}}).to_string())
}

pub struct Provider(pub Server);

impl Provider {
    /// Its checker approves everything, so whatever is refused was refused by the program.
    pub fn start(script: impl Fn(&Asked) -> Say + Send + Sync + 'static) -> Self {
        Self::with_checker(script, |_| json!({"verdict": "supported"}))
    }

    /// `checker` gives the verdict on one statement's line.
    pub fn with_checker(
        script: impl Fn(&Asked) -> Say + Send + Sync + 'static,
        checker: fn(&str) -> Value,
    ) -> Self {
        let count = AtomicUsize::new(0);
        Self(Server::answering(move |request| {
            let body: Value = serde_json::from_str(&request.body).unwrap();
            if let Some(refusal) = refusal(request, &body) {
                return refusal;
            }
            let text = texts(&body);
            let said = match text.split_once("STATEMENTS\n") {
                Some((_, statements)) => {
                    let verdict = |(n, line): (usize, &str)| {
                        let mut verdict = checker(line);
                        verdict["n"] = n.into();
                        verdict
                    };
                    let verdicts: Vec<Value> = (1..)
                        .zip(statements.lines().take_while(|line| !line.is_empty()))
                        .map(verdict)
                        .collect();
                    Say::Text(json!({"verdicts": verdicts}).to_string())
                }
                None => script(&Asked { number: count.fetch_add(1, Ordering::SeqCst), text }),
            };
            answer(request, said)
        }))
    }

    pub fn table(&self, more: &str) -> String {
        format!(
            "[model]\nbase_url = '{}'\nname = 'scripted'\napi_key_env = 'MODEL_KEY'\n{more}\n",
            self.0.url("/v1")
        )
    }

    /// Every text of every request so far.
    pub fn heard(&self) -> Vec<String> {
        self.0.requests().iter().map(|request| texts(&serde_json::from_str(&request.body).unwrap())).collect()
    }
}

fn texts(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(values) => values.iter().map(texts).collect(),
        Value::Object(fields) => fields.values().map(texts).collect(),
        _ => String::new(),
    }
}

fn refusal(request: &Request, body: &Value) -> Option<Reply> {
    let is_anthropic = request.path == "/v1/messages";
    let key = request.headers.get(if is_anthropic { "x-api-key" } else { "authorization" });
    if !key.is_some_and(|key| key.ends_with(KEY))
        || is_anthropic != request.headers.contains_key("anthropic-version")
    {
        return Some(error(401, "no key or version"));
    }
    let count = |mark: &str| request.body.matches(mark).count();
    let (calls, results, turns, thoughts) = match request.path.as_str() {
        "/v1/chat/completions" => (
            r#""id":"call-"#,
            r#""tool_call_id":"call-"#,
            count(r#""tool_calls":"#),
            r#""reasoning_content":"called"#,
        ),
        "/v1/responses" => (
            r#""type":"function_call""#,
            r#""type":"function_call_output""#,
            count(r#""id":"fc-0""#),
            r#""encrypted_content":"called"#,
        ),
        "/v1/messages" => (
            r#""type":"tool_use""#,
            r#""tool_use_id":"call-"#,
            count(r#""id":"call-0""#),
            r#""signature":"called"#,
        ),
        _ => return Some(error(404, "no such route")),
    };
    // Anthropic wants the thinking taken out after a turn that was changed.
    let may_lack_thinking = is_anthropic && request.body.contains("[Dropped to fit");
    let faults = [
        (count(calls) != count(results), "a tool call has no reply"),
        (turns != count(thoughts) && !may_lack_thinking, "the reasoning of a tool turn must be passed back"),
        (body.get("temperature").or(body.get("tool_choice")).is_some(), "unsupported parameter"),
        (is_anthropic && !body["max_tokens"].is_u64(), "max_tokens is required"),
    ];
    faults.iter().find(|fault| fault.0).map(|fault| error(400, fault.1))
}

fn answer(request: &Request, said: Say) -> Reply {
    let (text, calls, cut) = match said {
        Say::Http(reply) => return reply,
        Say::Calls(calls) => ("Let me think about my process.".to_owned(), calls, false),
        Say::Text(text) => (text, Vec::new(), false),
        Say::CutOff(text) => (text.to_owned(), Vec::new(), true),
    };
    let thought = if calls.is_empty() { "spoke" } else { "called" };
    let calls = calls
        .iter()
        .enumerate()
        .map(|(index, (name, arguments))| (format!("call-{index}"), index, name, arguments));
    let (input, output) = (request.body.len() / 4, 100);
    let body = match request.path.as_str() {
        "/v1/messages" => {
            let mut content = vec![
                json!({"type": "thinking", "thinking": "", "signature": thought}),
                json!({"type": "text", "text": text}),
            ];
            content.extend(calls.map(
                |(id, _, name, input)| json!({"type": "tool_use", "id": id, "name": name, "input": input}),
            ));
            json!({"content": content, "stop_reason": if cut { "max_tokens" } else { "end_turn" }, "usage": {"input_tokens": input, "output_tokens": output}})
        }
        "/v1/responses" => {
            let mut items = vec![
                json!({"type": "reasoning", "encrypted_content": thought}),
                json!({"type": "message", "content": [{"type": "output_text", "text": text}]}),
            ];
            items.extend(calls.map(|(id, index, name, arguments)| json!({"type": "function_call", "id": format!("fc-{index}"), "call_id": id, "name": name, "arguments": arguments.to_string()})));
            json!({"output": items, "error": null, "status": if cut { "incomplete" } else { "completed" }, "usage": {"input_tokens": input, "output_tokens": output}})
        }
        _ => {
            let calls: Vec<Value> = calls.map(|(id, _, name, arguments)| json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments.to_string()}})).collect();
            let message = json!({"role": "assistant", "content": text, "reasoning_content": thought, "tool_calls": calls});
            json!({"choices": [{"message": message, "finish_reason": if cut { "length" } else { "stop" }}], "usage": {"prompt_tokens": input, "completion_tokens": output}})
        }
    };
    // Some providers keep the line open with blank lines first.
    Reply::ok(format!("\n\n{body}"))
}
