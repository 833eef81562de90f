//! One HTTP exchange with the provider, in whichever API it speaks.

use std::time::Duration;

use anyhow::Result;
use reqwest::Client;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::Url;

use super::{Prompt, Reply, anthropic, chat, responses};
use crate::{
    clients::http,
    config::{Api, Model},
    text::link,
};

/// A shorter key is a stand-in. It may be part of any word, so it is not taken out of answers.
const SHORTEST_REAL_KEY: usize = 8;

pub struct Endpoint<'a> {
    model: &'a Model,
    client: Client,
    key: Option<SecretString>,
}

pub struct HttpReply {
    pub status: u16,
    /// How long the provider asks to be left alone.
    pub wait: Option<Duration>,
    pub body: String,
}

impl<'a> Endpoint<'a> {
    pub fn new(model: &'a Model) -> Result<Self> {
        Ok(Self { model, client: http::configured_client(model.proxy.as_deref())?, key: model.api_key()? })
    }

    /// The provider's host, which names it in messages.
    pub fn provider(&self) -> String {
        let url = link::web_url(&self.model.base_url);
        url.as_ref().and_then(Url::host_str).unwrap_or_default().to_owned()
    }

    pub fn body(&self, prompt: &Prompt, max_output: usize) -> Value {
        let mut body = match self.model.api {
            Api::Chat => chat::body(prompt, self.model, max_output),
            Api::Responses => responses::body(prompt, self.model, max_output),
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
        let response = request.send().await.map_err(http::explained)?;
        let wait = http::asked_pause(&response);
        let status = response.status().as_u16();
        let mut body = String::from_utf8_lossy(&http::body(response).await?).into_owned();
        // Providers quote a wrong key back.
        if let Some(key) = key
            && key.len() >= SHORTEST_REAL_KEY
        {
            body = body.replace(key, "[key]");
        }
        Ok(HttpReply { status, wait, body })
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
