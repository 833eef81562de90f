//! Sends a prompt: budget, request, retries and trace.

use std::time::Duration;

use anyhow::{Result, bail};
use chrono_tz::Tz;

use super::{
    Ending, Fault, Prompt, Purpose, Reply, Turn,
    endpoint::{Endpoint, HttpReply},
    meter::{Meter, Reservation, Spent},
    output_room::{self, OutputRoom},
    silent_cut::CutWatch,
    tokens,
};
use crate::{
    clients::http::{CannotConnect, TooLarge},
    config::Model,
    model::{draft::Usage, ids::RunId, trace::Step},
    store::Store,
    text::word_list,
};

/// For one prompt, while its faults are of a kind that can pass.
const TRIES: u32 = 4;
/// The pause before the second try, unless the provider names one. Each later pause is four times as long.
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// The same after "too many requests". Such limits count by the minute, and the three pauses span more.
const FIRST_WAIT_AT_A_LIMIT: Duration = Duration::from_secs(3);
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
    output_room: OutputRoom<'a>,
    cut_watch: CutWatch,
}

/// How one request ended.
enum Attempt {
    Answered(Reply),
    Failed(Fault, Pause),
    /// It failed, and the next request will differ in a way that mends that.
    Adjusted(Fault),
}

/// How long to wait, if the fault can pass.
enum Pause {
    Asked(Duration),
    /// This before the second try, and four times as long before each later one.
    Growing(Duration),
}

impl<'a> Llm<'a> {
    pub fn new(model: &'a Model, store: &'a Store, run: RunId, zone: Tz) -> Result<Self, Fault> {
        let endpoint = Endpoint::new(model).map_err(|error| Fault::Unusable(format!("{error:#}")))?;
        Ok(Self {
            model,
            store,
            run,
            endpoint,
            meter: Meter::new(model, store, run, zone),
            output_room: OutputRoom::new(model),
            cut_watch: CutWatch::default(),
        })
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
        let answer = self.model.max_output_tokens.unwrap_or(output_room::FOR_AN_ANSWER);
        self.model.context() - answer.min(self.model.context() / 4)
    }

    pub fn size(&self, prompt: &Prompt) -> usize {
        tokens(&self.endpoint.body(prompt, 0).to_string())
    }

    /// Fails with a [`Fault`], unless it is the store that fails.
    pub async fn ask(&self, prompt: &Prompt, purpose: Purpose) -> Result<Reply> {
        let size = self.size(prompt);
        if size > self.model.context() {
            bail!(Fault::Unusable(format!(
                "a prompt of about {size} tokens does not fit; raise [model] context_tokens"
            )));
        }
        let mut tries = 0;
        let mut is_retry = false;
        loop {
            let attempt = self.attempt(prompt, size, purpose, is_retry).await?;
            is_retry = true;
            if let Attempt::Failed(fault, _) | Attempt::Adjusted(fault) = &attempt {
                self.trace(&Step::Note { text: format!("The request failed: {fault}") })?;
            }
            let (fault, wait) = match attempt {
                Attempt::Answered(reply) => return Ok(reply),
                Attempt::Adjusted(_) => continue,
                Attempt::Failed(fault, Pause::Asked(wait)) => (fault, wait),
                Attempt::Failed(fault, Pause::Growing(first)) => (fault, first * 4_u32.pow(tries)),
            };
            tries += 1;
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
        let room = if purpose == Purpose::Probing {
            self.output_room.for_probe()
        } else {
            self.output_room.after(size)
        };
        let reservation = self.meter.reserve(size, room, purpose)?;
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
            return Ok(self.refused(&answer));
        };
        self.record(&reply, &reservation, size)?;
        let fault = match self.usable(reply, prompt, purpose, size) {
            Ok(Some(reply)) => return Ok(Attempt::Answered(reply)),
            Ok(None) => return Ok(self.cut_off(size, room, max_output)),
            Err(fault) => fault,
        };
        Ok(Attempt::Failed(fault, Pause::Growing(FIRST_WAIT)))
    }

    fn refused(&self, answer: &HttpReply) -> Attempt {
        let fault = Fault::from_answer(&self.endpoint.provider(), answer.status, &answer.body);
        let has_too_much_room = matches!(answer.status, 400 | 422)
            && (word_list!("fault.words.toml", "output_limit_too_high").is_match(&answer.body)
                || word_list!("fault.words.toml", "context_too_small").is_match(&answer.body));
        if self.endpoint.do_without_refused(answer) || (has_too_much_room && self.output_room.narrow()) {
            return Attempt::Adjusted(fault);
        }
        let pause = match answer.wait {
            Some(asked) => Pause::Asked(asked),
            None if Fault::status_of(answer.status, &answer.body) == 429 => {
                Pause::Growing(FIRST_WAIT_AT_A_LIMIT)
            }
            None => Pause::Growing(FIRST_WAIT),
        };
        Attempt::Failed(fault, pause)
    }

    /// The answer has hit the limit of `given` tokens, which the budget may have made less than its `room`.
    fn cut_off(&self, size: usize, room: usize, given: usize) -> Attempt {
        let fault = if given < room {
            Fault::Limit(format!(
                "the budget left only {given} tokens for an answer, which hit that output limit"
            ))
        } else {
            Fault::Unusable(format!(
                "the answer was cut off at the output limit of {given} tokens, and none of it was used; \
                 raise [model] max_output_tokens, or turn thinking down"
            ))
        };
        if given == room && self.output_room.widen(size) {
            return Attempt::Adjusted(fault);
        }
        Attempt::Failed(fault, Pause::Growing(FIRST_WAIT))
    }

    /// A request that got no answer may still have been billed in full, unless it never left.
    fn broken_off(&self, reservation: &Reservation, error: &anyhow::Error) -> Result<Attempt> {
        let billed = if error.is::<CannotConnect>() { self.meter.priced(0, 0) } else { reservation.worst };
        self.meter.settle(reservation, billed)?;
        let provider = self.endpoint.provider();
        let fault = if error.is::<TooLarge>() {
            Fault::Unusable(format!(
                "the answer of {provider} is {error}, and was refused; check [model] base_url"
            ))
        } else {
            Fault::Passing(format!("{provider}: {error:#}"))
        };
        Ok(Attempt::Failed(fault, Pause::Growing(FIRST_WAIT)))
    }

    fn timed_out(&self, reservation: &Reservation) -> Result<Attempt> {
        self.meter.settle(reservation, reservation.worst)?;
        let fault = if self.meter.time_left().is_zero() {
            self.meter.out_of_time()
        } else {
            let provider = self.endpoint.provider();
            Fault::Passing(format!("{provider} did not answer in {} s", REQUEST_TIME.as_secs()))
        };
        Ok(Attempt::Failed(fault, Pause::Growing(FIRST_WAIT)))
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

    /// The reply without its thinking, or why it cannot be used. None if it was cut off at the output limit.
    fn usable(
        &self,
        mut reply: Reply,
        prompt: &Prompt,
        purpose: Purpose,
        size: usize,
    ) -> Result<Option<Reply>, Fault> {
        let provider = self.endpoint.provider();
        if let Some(count) = reply.counted
            && count.input < MOST_TOKENS
            && self.cut_watch.was_cut(prompt, size as u64, count.input, reply.is_from_ollama)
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
            return Ok(Some(reply));
        }
        let Some(text) = without_thoughts(&reply.text).filter(|_| reply.ending == Ending::Done) else {
            return Ok(None);
        };
        reply.text = text.to_owned();
        Ok(Some(reply))
    }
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
