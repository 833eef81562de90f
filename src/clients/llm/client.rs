//! Sends a prompt: budget, request, retries and trace.

use std::time::Duration;

use anyhow::{Result, bail};
use chrono::Utc;
use chrono_tz::Tz;
use reqwest::{Client, header::RETRY_AFTER};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use super::{
    Ending, Fault, Prompt, Purpose, Reply, Turn, anthropic, chat, json, meter::Meter, responses, tokens,
};
use crate::{
    clients::http,
    config::{Api, Model},
    model::{draft::Usage, ids::RunId, trace::Step},
    store::Store,
    text::link,
};

const TRIES: u32 = 4;
/// Bounds the whole exchange, as some providers keep a dead request alive with blank lines.
const REQUEST_TIME: Duration = Duration::from_secs(600);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// No count of tokens is believed beyond this.
const MOST_TOKENS: u64 = 100_000_000;

pub struct Llm<'a> {
    pub model: &'a Model,
    store: &'a Store,
    run: RunId,
    http: Client,
    key: Option<SecretString>,
    meter: Meter<'a>,
}

struct HttpReply {
    status: u16,
    wait: Option<Duration>,
    body: String,
}

impl<'a> Llm<'a> {
    pub fn new(model: &'a Model, store: &'a Store, run: RunId, zone: Tz) -> Result<Self, Fault> {
        let connect = || anyhow::Ok((http::configured_client(model.proxy.as_deref())?, model.api_key()?));
        let (http, key) = connect().map_err(|error| Fault::Unusable(format!("{error:#}")))?;
        Ok(Self { model, store, run, http, key, meter: Meter::new(model, store, run, zone) })
    }

    pub fn used(&self) -> Usage {
        self.meter.used()
    }

    pub fn spent(&self) -> super::Spent {
        self.meter.spent()
    }

    /// Counts what an earlier client spent against this one's budgets.
    pub fn after(self, spent: super::Spent) -> Self {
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
        tokens(&self.body(prompt, 0).to_string())
    }

    fn provider(&self) -> String {
        link::web_url(&self.model.base_url)
            .and_then(|url| Some(url.host_str()?.to_owned()))
            .unwrap_or_default()
    }

    fn body(&self, prompt: &Prompt, max_output: usize) -> Value {
        let mut body = match self.model.api {
            Api::Chat => chat::body(prompt, self.model, max_output),
            Api::Responses => responses::body(prompt, self.model, max_output),
            Api::Anthropic => anthropic::body(prompt, self.model, max_output),
        };
        self.model.extra_body.iter().for_each(|(key, value)| body[key] = value.clone());
        body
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
            let (result, wait) = self.attempt(prompt, size, purpose, tries > 0).await?;
            tries += 1;
            let fault = match result {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            self.trace(&Step::Note { text: format!("The request failed: {fault}") })?;
            let wait = wait.unwrap_or(Duration::from_millis(500 << (2 * (tries - 1))));
            match fault {
                Fault::Passing(why) if tries == TRIES || wait > LONGEST_WAIT => bail!(Fault::Unusable(why)),
                Fault::Passing(_) if wait >= self.meter.time_left() => bail!(self.meter.out_of_time()),
                Fault::Passing(_) => tokio::time::sleep(wait).await,
                lasting => bail!(lasting),
            }
        }
    }

    /// One request, and how long the provider asks to be left alone.
    async fn attempt(
        &self,
        prompt: &Prompt,
        size: usize,
        purpose: Purpose,
        is_retry: bool,
    ) -> Result<(Result<Reply, Fault>, Option<Duration>)> {
        let reservation = self.meter.reserve(size, purpose)?;
        let name = match purpose {
            Purpose::Editing => "editing",
            Purpose::Checking => "checking",
            Purpose::Probing => "probing the provider's moderation",
        };
        let input = if is_retry { "(the same again)".to_owned() } else { added_text(prompt) };
        self.trace(&Step::Request { purpose: name.into(), tokens: size, input })?;
        let body = self.body(prompt, reservation.worst.output_tokens);
        let unbilled = Usage { cost: 0.0, ..self.meter.priced(size, 0) };
        let answer = match tokio::time::timeout(REQUEST_TIME.min(self.meter.time_left()), self.send(&body))
            .await
        {
            Ok(Ok(answer)) => answer,
            unanswered => {
                let never_left =
                    matches!(&unanswered, Ok(Err(error)) if error.to_string().starts_with("cannot connect"));
                // A request that got no answer may still have been billed in full.
                self.meter.settle(
                    &reservation,
                    if never_left { self.meter.priced(0, 0) } else { reservation.worst },
                )?;
                let fault = match unanswered {
                    Ok(Err(error)) => Fault::Passing(format!("{}: {error:#}", self.provider())),
                    _ if self.meter.time_left().is_zero() => self.meter.out_of_time(),
                    _ => Fault::Passing(format!(
                        "{} did not answer in {} s",
                        self.provider(),
                        REQUEST_TIME.as_secs()
                    )),
                };
                return Ok((Err(fault), None));
            }
        };
        let Some(reply) = self.parsed(&answer) else {
            self.meter.settle(&reservation, unbilled)?;
            return Ok((Err(Fault::of_answer(&self.provider(), answer.status, &answer.body)), answer.wait));
        };
        let counted = reply.counted.filter(|&(input, output)| input > 0 && input.max(output) < MOST_TOKENS);
        let (input_tokens, output_tokens) = counted
            .map_or((size, tokens(&reply.raw.to_string())), |(input, output)| {
                (input as usize, output as usize)
            });
        self.meter.settle(&reservation, self.meter.priced(input_tokens, output_tokens))?;
        let calls = reply.calls.iter().map(|call| format!("{} {}", call.name, call.arguments)).collect();
        self.trace(&Step::Reply { text: reply.text.clone(), calls, input_tokens, output_tokens })?;
        Ok((self.usable(reply, purpose, size, reservation.worst.output_tokens), answer.wait))
    }

    fn parsed(&self, answer: &HttpReply) -> Option<Reply> {
        let parsed: Value = serde_json::from_str(&answer.body).ok().filter(|_| answer.status == 200)?;
        match self.model.api {
            _ if !parsed["error"].is_null() => None,
            Api::Chat => chat::reply(&parsed),
            Api::Responses => responses::reply(&parsed),
            Api::Anthropic => anthropic::reply(&parsed),
        }
    }

    fn usable(
        &self,
        mut reply: Reply,
        purpose: Purpose,
        size: usize,
        max_output: usize,
    ) -> Result<Reply, Fault> {
        let provider = self.provider();
        // A server that cuts a prompt in silence reports just about its context size as read.
        let was_cut = |&(read, _): &(u64, u64)| {
            (2000..size as u64 / 2).contains(&read) && read.next_power_of_two() - read < read / 40
        };
        if let Some((read, _)) = reply.counted.filter(was_cut) {
            return Err(Fault::Unusable(format!(
                "{provider} read only {read} tokens of about {size}; raise its context (for Ollama, OLLAMA_CONTEXT_LENGTH) or lower [model] context_tokens"
            )));
        }
        match (reply.ending, json::without_thoughts(&reply.text).map(str::to_owned)) {
            (Ending::Refused, _) => {
                Err(Fault::Moderation(format!("{provider} refused to answer about part of the news")))
            }
            (Ending::Broken, _) => {
                Err(Fault::Passing(format!("{provider} broke off its answer; try again later")))
            }
            _ if purpose == Purpose::Probing => Ok(reply),
            (Ending::Done, Some(text)) => {
                reply.text = text;
                Ok(reply)
            }
            _ if max_output < self.model.max_output_tokens.min(self.model.context_tokens - size) => {
                Err(Fault::Limit(format!(
                    "the budget left only {max_output} tokens for an answer, which hit that output limit"
                )))
            }
            _ => Err(Fault::Unusable(format!(
                "the answer was cut off at the output limit of {max_output} tokens, and none of it was used; raise [model] max_output_tokens, or turn thinking down"
            ))),
        }
    }

    async fn send(&self, body: &Value) -> Result<HttpReply> {
        let mut url = url::Url::parse(&self.model.base_url)?;
        let base = url.path().trim_end_matches('/').to_owned();
        let path = match self.model.api {
            Api::Chat => "/chat/completions",
            Api::Responses => "/responses",
            Api::Anthropic if base.ends_with("/v1") || base.ends_with("/messages") => "/messages",
            Api::Anthropic => "/v1/messages",
        };
        url.set_path(&format!("{}{path}", base.trim_end_matches(path)));
        let mut request = self.http.post(url).json(body);
        let key = self.key.as_ref().map(ExposeSecret::expose_secret);
        if self.model.api == Api::Anthropic {
            request = request.header("anthropic-version", anthropic::VERSION);
        }
        request = match key {
            Some(key) if self.model.api == Api::Anthropic => request.header("x-api-key", key),
            Some(key) => request.bearer_auth(key),
            None => request,
        };
        let response = request.send().await.map_err(http::explained)?;
        let wait = response
            .headers()
            .get(RETRY_AFTER)
            .and_then(|value| http::retry_after(value.to_str().ok()?, Utc::now()));
        let status = response.status().as_u16();
        let body = String::from_utf8_lossy(&http::body(response).await?).into_owned();
        // Providers quote a wrong key back. A very short one is a stand-in, and may be part of any word.
        let body =
            key.filter(|key| key.len() >= 8).map_or_else(|| body.clone(), |key| body.replace(key, "[key]"));
        Ok(HttpReply { status, wait, body })
    }
}

/// What the model sees for the first time. Tool results have their own steps in the trace.
fn added_text(prompt: &Prompt) -> String {
    let new = prompt.turns.rsplit(|turn| matches!(turn, Turn::Assistant(_))).next().unwrap_or_default();
    let system = (new.len() == prompt.turns.len()).then(|| prompt.system.clone());
    let texts = new.iter().map(|turn| match turn {
        Turn::User(text) => text.clone(),
        _ => "(the tool results above)".to_owned(),
    });
    system.into_iter().chain(texts).collect::<Vec<_>>().join("\n\n")
}
