//! Signs one message and posts it to a chat service.

mod answer;

use std::time::Duration;

use anyhow::{Context, Result};
use base64::{Engine, engine::general_purpose::STANDARD};
use chrono::{DateTime, Utc};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{Client, RequestBuilder, header};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sha2::Sha256;
use url::Url;

use super::http;
use crate::{
    clock,
    config::{Channel, ChannelKind},
    model::letter::Refusal,
    text::{self, link},
};

/// For one post, its answer included.
const TIMEOUT: Duration = Duration::from_secs(30);

/// A channel whose secrets have been read.
pub struct Endpoint<'a> {
    channel: &'a Channel,
    url: Url,
    secret: Option<SecretString>,
    client: Client,
}

impl<'a> Endpoint<'a> {
    pub fn for_channel(channel: &'a Channel) -> Result<Self> {
        let read = || {
            let url = channel.url()?;
            let client = http::configured_client(url.as_str(), channel.proxy.as_deref())?;
            anyhow::Ok(Self { channel, url, secret: channel.secret()?, client })
        };
        read().with_context(|| format!("the channel {} cannot be used", channel.label))
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    /// `id` is the same for each try of one message.
    pub async fn post(&self, message: &Value, id: &str) -> Result<(), Refusal> {
        let response = match self.request(message.clone(), id, clock::now()).send().await {
            Ok(response) => response,
            Err(error) if error.is_connect() => {
                return Err(Refusal::Later(http::explained(error).to_string()));
            }
            Err(error) => {
                return Err(Refusal::Unknown(format!("no answer came: {}", http::explained(error))));
            }
        };
        let status = response.status();
        let wait = http::asked_pause(&response);
        let body = http::body(response).await.unwrap_or_default();
        let secrets = link::possible_secrets(self.url.as_str())
            .chain(self.secret.as_ref().map(ExposeSecret::expose_secret));
        answer::judge(self.channel.kind, status, wait, &String::from_utf8_lossy(&body), |said| {
            text::without(secrets, said)
        })
    }

    /// Addresses and signs the message as its service wants.
    fn request(&self, mut message: Value, id: &str, now: DateTime<Utc>) -> RequestBuilder {
        let mut url = self.url.clone();
        let mut headers = Vec::new();
        let seconds = now.timestamp().to_string();
        match (self.channel.kind, self.secret.as_ref().map(ExposeSecret::expose_secret)) {
            (ChannelKind::Telegram, _) => {
                let in_url =
                    url.query_pairs().find(|(key, _)| key == "chat_id").map(|(_, id)| id.into_owned());
                message["chat_id"] = self.channel.chat_id.clone().or(in_url).into();
                let bot = url.path().trim_end_matches('/').trim_end_matches("/sendMessage");
                url.set_path(&format!("{bot}/sendMessage"));
            }
            (ChannelKind::Feishu, Some(secret)) => {
                message["sign"] = signature(format!("{seconds}\n{secret}").as_bytes(), "").into();
                message["timestamp"] = seconds.into();
            }
            (ChannelKind::Dingtalk, Some(secret)) => {
                let millis = now.timestamp_millis().to_string();
                let sign = signature(secret.as_bytes(), &format!("{millis}\n{secret}"));
                url.query_pairs_mut().extend_pairs([("timestamp", millis), ("sign", sign)]);
            }
            (ChannelKind::Webhook, secret) => {
                headers.push(("webhook-id", id.to_owned()));
                headers.push(("webhook-timestamp", seconds.clone()));
                if let Some(secret) = secret {
                    let sign = signature(&webhook_key(secret), &format!("{id}.{seconds}.{message}"));
                    headers.push(("webhook-signature", format!("v1,{sign}")));
                }
            }
            _ => {}
        }
        let mut request =
            self.client.post(url).header(header::CONTENT_TYPE, "application/json; charset=utf-8");
        for (name, value) in headers {
            request = request.header(name, value);
        }
        request.timeout(TIMEOUT).body(message.to_string())
    }
}

/// The time between two messages that keeps within the service's rate limit.
pub fn pause(kind: ChannelKind) -> Duration {
    Duration::from_millis(match kind {
        ChannelKind::Webhook => 0,
        ChannelKind::Feishu => 700,
        ChannelKind::Slack => 1100,
        // Twenty a minute, which for Telegram is the limit in a group.
        ChannelKind::Telegram | ChannelKind::Dingtalk | ChannelKind::Wecom => 3100,
    })
}

fn signature(key: &[u8], message: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    STANDARD.encode(mac.chain_update(message).finalize().into_bytes())
}

/// As Standard Webhooks has it, a secret that starts with `whsec_` is the key in base64.
fn webhook_key(secret: &str) -> Vec<u8> {
    secret.strip_prefix("whsec_").and_then(|key| STANDARD.decode(key).ok()).unwrap_or_else(|| secret.into())
}
