//! One HTTP exchange with the provider, in whichever API it speaks.

use std::{cell::Cell, time::Duration};

use anyhow::{Context, Result};
use reqwest::{Client, header::HeaderMap};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::Url;

use super::{Prompt, Reply, anthropic, chat, responses};
use crate::{
    clients::http,
    config::{Api, Model},
    text::{link, pattern, word_list},
};

/// A shorter key is a stand-in. It may be part of any word, so it is not taken out of answers.
const SHORTEST_REAL_KEY: usize = 8;
/// The longest answer that a model can write is a fraction of this.
const LARGEST_ANSWER: usize = 4 << 20;

pub struct Endpoint<'a> {
    model: &'a Model,
    client: Client,
    key: Option<SecretString>,
    headers: HeaderMap,
    /// False once the provider has refused to give its reasoning.
    may_reason: Cell<bool>,
}

pub struct HttpReply {
    pub status: u16,
    /// How long the provider asks to be left alone.
    pub wait: Option<Duration>,
    pub body: String,
}

impl<'a> Endpoint<'a> {
    pub fn new(model: &'a Model) -> Result<Self> {
        let headers =
            model.headers.iter().map(|(name, value)| Some((name.parse().ok()?, value.parse().ok()?)));
        Ok(Self {
            model,
            client: http::configured_client(&model.base_url, model.proxy.as_deref())?,
            key: model.api_key()?,
            headers: headers
                .collect::<Option<_>>()
                .context("[model] headers holds a character that HTTP does not allow")?,
            may_reason: Cell::new(true),
        })
    }

    /// Leaves out of later requests what this answer refuses, if they can do without it. False if there is nothing.
    pub fn do_without_refused(&self, answer: &HttpReply) -> bool {
        let refuses_reasoning = self.model.api == Api::Responses
            && answer.status == 400
            && word_list!("fault.words.toml", "no_encrypted_reasoning").is_match(&answer.body);
        refuses_reasoning && self.may_reason.replace(false)
    }

    /// The provider's host, which names it in messages.
    pub fn provider(&self) -> String {
        let url = link::web_url(&self.model.base_url);
        url.as_ref().and_then(Url::host_str).unwrap_or_default().to_owned()
    }

    pub fn body(&self, prompt: &Prompt, max_output: usize) -> Value {
        let mut body = match self.model.api {
            Api::Chat => chat::body(prompt, self.model, max_output),
            Api::Responses => responses::body(prompt, self.model, max_output, self.may_reason.get()),
            Api::Anthropic => anthropic::body(prompt, self.model, max_output),
        };
        for (key, value) in &self.model.extra_body {
            body[key] = value.clone();
        }
        body
    }

    pub async fn send(&self, body: &Value) -> Result<HttpReply> {
        let mut request = self.client.post(self.url()?).json(body);
        if self.model.api == Api::Anthropic {
            request = request.header("anthropic-version", anthropic::VERSION);
        }
        let key = self.key.as_ref().map(ExposeSecret::expose_secret);
        request = match key {
            Some(key) if self.model.api == Api::Anthropic => request.header("x-api-key", key),
            Some(key) => request.bearer_auth(key),
            None => request,
        };
        let response = request.headers(self.headers.clone()).send().await.map_err(http::explained)?;
        let wait = http::asked_pause(&response);
        let status = response.status().as_u16();
        let mut body =
            String::from_utf8_lossy(&http::body_within(response, LARGEST_ANSWER).await?).into_owned();
        // Providers quote a wrong key back.
        let secret_headers =
            self.model.headers.iter().filter_map(|(name, value)| http::secret_in(name, value));
        for secret in key.into_iter().chain(secret_headers).filter(|secret| secret.len() >= SHORTEST_REAL_KEY)
        {
            body = body.replace(secret, "[key]");
        }
        Ok(HttpReply { status, wait: wait.or_else(|| delay_in(&body)), body })
    }

    /// None if the answer is an error, which may come with status 200.
    pub fn reply_in(&self, answer: &HttpReply) -> Option<Reply> {
        let parsed: Value = serde_json::from_str(&answer.body).ok()?;
        if answer.status != 200 || !parsed["error"].is_null() {
            return None;
        }
        match self.model.api {
            Api::Chat => chat::reply(&parsed),
            Api::Responses => responses::reply(&parsed),
            Api::Anthropic => anthropic::reply(&parsed),
        }
    }

    /// `base_url` may or may not end in the API's own path.
    fn url(&self) -> Result<Url> {
        let mut url = Url::parse(&self.model.base_url)?;
        let base = url.path().trim_end_matches('/').to_owned();
        let path = match self.model.api {
            Api::Chat => "/chat/completions",
            Api::Responses => "/responses",
            Api::Anthropic if base.ends_with("/v1") || base.ends_with("/messages") => "/messages",
            Api::Anthropic => "/v1/messages",
        };
        url.set_path(&format!("{}{path}", base.trim_end_matches(path)));
        Ok(url)
    }
}

/// Gemini sends no Retry-After, and names its delay among an error's details.
fn delay_in(body: &str) -> Option<Duration> {
    let seconds = pattern!(r#""retryDelay"\s*:\s*"([0-9.]+)s""#).captures(body)?[1].parse().ok()?;
    Some(Duration::try_from_secs_f64(seconds).ok()?.min(http::LONGEST_PAUSE))
}
