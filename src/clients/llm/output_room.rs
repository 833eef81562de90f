//! How many tokens an answer is given. Thinking counts towards them, and many models think unasked.

use std::cell::Cell;

use crate::{config::Model, text::word_list};

/// Enough for any answer that briefd asks for, and within what every provider allows.
pub const FOR_AN_ANSWER: usize = 8000;
/// OpenAI advises 25,000 or more for a model that reasons.
const WITH_THINKING: usize = 32_000;
/// With less room than this for its answer, a request is not worth sending.
pub const LEAST: usize = 500;
/// A probe's answer is not read, so it gets next to no room.
const FOR_A_PROBE: usize = 16;

pub struct OutputRoom<'a> {
    model: &'a Model,
    tokens: Cell<usize>,
    /// The owner has set it, or a provider's answer has.
    is_settled: Cell<bool>,
}

impl<'a> OutputRoom<'a> {
    pub fn new(model: &'a Model) -> Self {
        let thinks = word_list!("output_room.words.toml", "thinking_model").is_match(&model.name);
        let tokens = model.max_output_tokens.unwrap_or(if thinks { WITH_THINKING } else { FOR_AN_ANSWER });
        Self { model, tokens: Cell::new(tokens), is_settled: Cell::new(model.max_output_tokens.is_some()) }
    }

    /// For a prompt of `input` tokens. Only a window that the owner has named is known to be that small.
    pub fn after(&self, input: usize) -> usize {
        let window = self.model.context_tokens.unwrap_or(usize::MAX);
        self.tokens.get().min(window.saturating_sub(input).max(LEAST))
    }

    /// Anthropic refuses a limit that is not above the budget for thinking.
    pub fn for_probe(&self) -> usize {
        let budget =
            self.model.extra_body.get("thinking").and_then(|thinking| thinking["budget_tokens"].as_u64());
        FOR_A_PROBE.saturating_add(budget.unwrap_or(0) as usize)
    }

    /// After an answer was cut off. False if it can be given no more.
    pub fn widen(&self, input: usize) -> bool {
        let before = self.after(input);
        if !self.is_settled.get() {
            self.tokens.set(WITH_THINKING);
        }
        self.after(input) > before
    }

    /// After the provider has refused the limit. False if that was not of briefd's raising.
    pub fn narrow(&self) -> bool {
        let was_raised = !self.is_settled.replace(true) && self.tokens.get() > FOR_AN_ANSWER;
        if was_raised {
            self.tokens.set(FOR_AN_ANSWER);
        }
        was_raised
    }
}
