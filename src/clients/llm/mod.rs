//! One metered client for hosted models. Every request is budgeted before it is sent, and traced.

mod anthropic;
mod chat;
mod client;
mod endpoint;
mod fault;
pub mod json;
mod meter;
mod output_room;
mod responses;
mod silent_cut;
mod tool_schema;

use serde_json::Value;

use crate::text;

pub use self::{client::Llm, fault::Fault, meter::Spent, tool_schema::portable_schema};

/// Errs on the high side: three Latin characters, or one Chinese one, to a token.
pub fn tokens(text: &str) -> usize {
    text::weight(text).div_ceil(3)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Editing,
    /// May use the share of the budget that editing must leave.
    Checking,
    /// Only finds out whether the provider accepts a text.
    Probing,
}

#[derive(Clone, serde::Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

#[derive(Clone)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be JSON.
    pub arguments: String,
}

#[derive(Clone)]
pub struct ToolResult {
    pub id: String,
    pub text: String,
    pub failed: bool,
}

impl ToolResult {
    /// For the APIs that have no flag for a failure.
    fn text_with_failure(&self) -> String {
        if self.failed { format!("FAILED: {}", self.text) } else { self.text.clone() }
    }
}

#[derive(Clone)]
pub enum Turn {
    User(String),
    /// Exactly as it came, since providers refuse a turn that lost its reasoning or signatures.
    Assistant(Value),
    Results(Vec<ToolResult>),
}

#[derive(Clone, Default)]
pub struct Prompt {
    pub system: String,
    pub turns: Vec<Turn>,
    pub tools: Vec<Tool>,
    /// The shape of the answer, if it must be JSON.
    pub schema: Option<Value>,
}

impl Prompt {
    pub fn new(system: String, input: String) -> Self {
        Self { system, turns: vec![Turn::User(input)], ..Self::default() }
    }

    /// Call it after changing a turn. Anthropic binds each thinking block to all that came before it, and refuses
    /// one that no longer fits.
    pub fn drop_thinking_after(&mut self, changed: usize) {
        for turn in &mut self.turns[changed..] {
            if let Turn::Assistant(raw) = turn {
                anthropic::drop_thinking(raw);
            }
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Ending {
    #[default]
    Done,
    OutputLimit,
    Refused,
    Broken,
}

#[derive(Default)]
pub struct Reply {
    pub raw: Value,
    pub text: String,
    pub calls: Vec<Call>,
    /// None if the provider did not count.
    counted: Option<TokenCount>,
    ending: Ending,
    is_from_ollama: bool,
}

#[derive(Clone, Copy)]
struct TokenCount {
    input: u64,
    output: u64,
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn elements(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
