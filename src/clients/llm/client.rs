//! Sends a prompt: budget, request, retries and trace.

use std::time::Duration;

use anyhow::{Result, bail};
use chrono_tz::Tz;

use super::{
    Ending, Fault, Prompt, Purpose, Reply, Turn,
    endpoint::Endpoint,
    meter::{Meter, Reservation, Spent},
    tokens,
};
use crate::{
    clients::http::CannotConnect,
    config::Model,
    model::{draft::Usage, ids::RunId, trace::Step},
    store::Store,
};

/// For one prompt, while its faults are of a kind that can pass.
const TRIES: u32 = 4;
/// The pause before the second try, unless the provider names one. Each later pause is four times as long.
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A provider that asks for a longer pause is given up on.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Bounds the whole exchange, as some providers keep a dead request alive with blank lines.
const REQUEST_TIME: Duration = Duration::from_secs(600);
/// No count of tokens is believed beyond this.
const MOST_TOKENS: u64 = 100_000_000;

pub struct Llm<'a> {
    pub model: &'a Model,
    store: &'a Store,
    run: RunId,
    endpoint: Endpoint<'a>,
    meter: Meter<'a>,
}

/// How one request ended.
struct Attempt {
    result: Result<Reply, Fault>,
    /// How long the provider asks to be left alone.
    wait: Option<Duration>,
}

impl<'a> Llm<'a> {
    pub fn new(model: &'a Model, store: &'a Store, run: RunId, zone: Tz) -> Result<Self, Fault> {
        let endpoint = Endpoint::new(model).map_err(|error| Fault::Unusable(format!("{error:#}")))?;
        Ok(Self { model, store, run, endpoint, meter: Meter::new(model, store, run, zone) })
    }

    pub fn used(&self) -> Usage {
        self.meter.used()
    }

    pub fn spent(&self) -> Spent {
        self.meter.spent()
    }

    /// Counts what an earlier client spent against this one's budgets.
    pub fn after(self, spent: Spent) -> Self {
        Self { meter: self.meter.after(spent), ..self }
    }

    pub fn trace(&self, step: &Step) -> Result<()> {
        self.store.trace(self.run, step)
    }

    /// How many tokens a prompt may have, leaving room for the answer.
    pub fn input_room(&self) -> usize {
        self.model.context_tokens - self.model.max_output_tokens.min(self.model.context_tokens / 4)
    }

    pub fn size(&self, prompt: &Prompt) -> usize {
        tokens(&self.endpoint.body(prompt, 0).to_string())
    }

    /// Fails with a [`Fault`], unless it is the store that fails.
    pub async fn ask(&self, prompt: &Prompt, purpose: Purpose) -> Result<Reply> {
        let size = self.size(prompt);
        if size > self.model.context_tokens {
            bail!(Fault::Unusable(format!(
                "a prompt of about {size} tokens does not fit; raise [model] context_tokens"
            )));
        }
        let mut tries = 0;
        loop {
            let Attempt { result, wait } = self.attempt(prompt, size, purpose, tries > 0).await?;
            tries += 1;
            let fault = match result {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            self.trace(&Step::Note { text: format!("The request failed: {fault}") })?;
            let wait = wait.unwrap_or(FIRST_WAIT * 4_u32.pow(tries - 1));
            match fault {
                Fault::Passing(why) if tries == TRIES || wait > LONGEST_WAIT => bail!(Fault::Unusable(why)),
                Fault::Passing(_) if wait >= self.meter.time_left() => bail!(self.meter.out_of_time()),
                Fault::Passing(_) => tokio::time::sleep(wait).await,
                lasting => bail!(lasting),
            }
        }
    }

    /// Makes one request, and books and traces it. Fails if the budget is spent, or the store fails.
    async fn attempt(
        &self,
        prompt: &Prompt,
        size: usize,
        purpose: Purpose,
        is_retry: bool,
    ) -> Result<Attempt> {
        let reservation = self.meter.reserve(size, purpose)?;
        let name = match purpose {
            Purpose::Editing => "editing",
            Purpose::Checking => "checking",
            Purpose::Probing => "probing the provider's moderation",
        };
        let input = if is_retry { "(the same again)".to_owned() } else { added_text(prompt) };
        self.trace(&Step::Request { purpose: name.into(), tokens: size, input })?;
        let max_output = reservation.worst.output_tokens;
        let body = self.endpoint.body(prompt, max_output);
        let time_allowed = REQUEST_TIME.min(self.meter.time_left());
        let answer = match tokio::time::timeout(time_allowed, self.endpoint.send(&body)).await {
            Ok(Ok(answer)) => answer,
            Ok(Err(error)) => return self.broken_off(&reservation, &error),
            Err(_) => return self.timed_out(&reservation),
        };
        let Some(reply) = self.endpoint.reply_in(&answer) else {
            let unbilled = Usage { cost: 0.0, ..self.meter.priced(size, 0) };
            self.meter.settle(&reservation, unbilled)?;
            let fault = Fault::from_answer(&self.endpoint.provider(), answer.status, &answer.body);
            return Ok(Attempt { result: Err(fault), wait: answer.wait });
        };
        self.record(&reply, &reservation, size)?;
        Ok(Attempt { result: self.usable(reply, purpose, size, max_output), wait: answer.wait })
    }

    /// A request that got no answer may still have been billed in full, unless it never left.
    fn broken_off(&self, reservation: &Reservation, error: &anyhow::Error) -> Result<Attempt> {
        let billed = if error.is::<CannotConnect>() { self.meter.priced(0, 0) } else { reservation.worst };
        self.meter.settle(reservation, billed)?;
        let fault = Fault::Passing(format!("{}: {error:#}", self.endpoint.provider()));
        Ok(Attempt { result: Err(fault), wait: None })
    }

    fn timed_out(&self, reservation: &Reservation) -> Result<Attempt> {
        self.meter.settle(reservation, reservation.worst)?;
        let fault = if self.meter.time_left().is_zero() {
            self.meter.out_of_time()
        } else {
            let provider = self.endpoint.provider();
            Fault::Passing(format!("{provider} did not answer in {} s", REQUEST_TIME.as_secs()))
        };
        Ok(Attempt { result: Err(fault), wait: None })
    }

    /// Books and traces a reply, by the provider's count if that is credible, and else by our estimate.
    fn record(&self, reply: &Reply, reservation: &Reservation, size: usize) -> Result<()> {
        let usage = match reply.counted {
            Some(count) if count.input > 0 && count.input.max(count.output) < MOST_TOKENS => {
                self.meter.priced(count.input as usize, count.output as usize)
            }
            _ => self.meter.priced(size, tokens(&reply.raw.to_string())),
        };
        self.meter.settle(reservation, usage)?;
        let Usage { input_tokens, output_tokens, .. } = usage;
        let calls = reply.calls.iter().map(|call| format!("{} {}", call.name, call.arguments)).collect();
        self.trace(&Step::Reply { text: reply.text.clone(), calls, input_tokens, output_tokens })
    }

    /// The reply without its thinking, or why it cannot be used.
    fn usable(
        &self,
        mut reply: Reply,
        purpose: Purpose,
        size: usize,
        max_output: usize,
    ) -> Result<Reply, Fault> {
        let provider = self.endpoint.provider();
        if let Some(count) = reply.counted
            && was_cut_in_silence(count.input, size)
        {
            return Err(Fault::Unusable(format!(
                "{provider} read only {} tokens of about {size}; \
                 raise its context (for Ollama, OLLAMA_CONTEXT_LENGTH) or lower [model] context_tokens",
                count.input
            )));
        }
        if reply.ending == Ending::Refused {
            return Err(Fault::Moderation(format!("{provider} refused to answer about part of the news")));
        }
        if reply.ending == Ending::Broken {
            return Err(Fault::Passing(format!("{provider} broke off its answer; try again later")));
        }
        if purpose == Purpose::Probing {
            return Ok(reply);
        }
        if reply.ending == Ending::Done
            && let Some(text) = without_thoughts(&reply.text)
        {
            reply.text = text.to_owned();
            return Ok(reply);
        }
        let configured_room = self.model.max_output_tokens.min(self.model.context_tokens - size);
        if max_output < configured_room {
            return Err(Fault::Limit(format!(
                "the budget left only {max_output} tokens for an answer, which hit that output limit"
            )));
        }
        Err(Fault::Unusable(format!(
            "the answer was cut off at the output limit of {max_output} tokens, and none of it was used; \
             raise [model] max_output_tokens, or turn thinking down"
        )))
    }
}

/// A server that cuts a prompt in silence reports just about its context size as read: far less than was
/// sent, and at or just under a power of two.
fn was_cut_in_silence(read: u64, size: usize) -> bool {
    /// A little under 2048, the smallest context that is looked for.
    const LEAST_READ: u64 = 2000;
    /// "Just under" is by less than one part in this many.
    const NEARNESS: u64 = 40;
    (LEAST_READ..size as u64 / 2).contains(&read) && read.next_power_of_two() - read < read / NEARNESS
}

/// What the model sees for the first time. Tool results have their own steps in the trace.
fn added_text(prompt: &Prompt) -> String {
    let new = prompt.turns.rsplit(|turn| matches!(turn, Turn::Assistant(_))).next().unwrap_or_default();
    let mut texts = Vec::new();
    let is_first_request = new.len() == prompt.turns.len();
    if is_first_request {
        texts.push(prompt.system.as_str());
    }
    for turn in new {
        texts.push(match turn {
            Turn::User(text) => text,
            _ => "(the tool results above)",
        });
    }
    texts.join("\n\n")
}

/// The answer after any `<think>` block. None if the thinking never ends.
fn without_thoughts(text: &str) -> Option<&str> {
    let answer = text.rsplit("</think>").next().unwrap_or(text);
    (!answer.contains("<think>")).then(|| answer.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thoughts_are_never_the_answer() {
        assert_eq!(without_thoughts("hm {\"n\": 2}</think> ok"), Some("ok"));
        assert_eq!(without_thoughts("<think>{\"n\": 2}"), None);
    }
}
