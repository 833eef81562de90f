//! The settings of a chat channel.

use std::path::PathBuf;

use anyhow::{Context, Result};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use super::secret;
use crate::text::{self, link};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ChannelKind {
    Slack,
    Telegram,
    Feishu,
    Dingtalk,
    Wecom,
    Webhook,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    pub kind: ChannelKind,
    name: Option<String>,
    url: Option<String>,
    url_env: Option<String>,
    url_file: Option<PathBuf>,
    secret_env: Option<String>,
    secret_file: Option<PathBuf>,
    pub chat_id: Option<String>,
    pub proxy: Option<String>,
    /// Such as "slack" or "slack:team". It is unique in its briefing, and is never a mail address.
    #[serde(skip)]
    pub label: String,
    /// Changes when the channel is pointed elsewhere. It is made from the keys as they are written, so every
    /// process agrees on it, with or without the secrets.
    #[serde(skip)]
    pub destination: String,
}

impl Channel {
    pub fn url(&self) -> Result<Url> {
        let kept = secret::read(self.url_env.as_deref(), self.url_file.as_deref())?;
        let url = kept.as_ref().map(ExposeSecret::expose_secret).or(self.url.as_deref());
        url.and_then(link::web_url)
            .context("the channel's address must start with https:// or http://; check where it is kept")
    }

    pub fn secret(&self) -> Result<Option<SecretString>> {
        secret::read(self.secret_env.as_deref(), self.secret_file.as_deref())
    }

    /// Fails if the address or the signing secret is out of this process's reach.
    pub fn check_secrets(&self) -> Result<()> {
        let read = self.url().and_then(|_| self.secret());
        read.map(|_| ()).with_context(|| format!("the channel {} cannot be used", self.label))
    }

    /// Approved posts are stored with this, so what goes into it must never change.
    fn hash_of_destination(&self) -> String {
        let file = self.url_file.as_ref().map(|file| file.display().to_string());
        let parts =
            [&self.url, &self.url_env, &file, &self.chat_id].map(|part| part.as_deref().unwrap_or_default());
        text::fingerprint(&format!("{}\n{}", self.kind, parts.join("\n")))
    }

    pub(super) fn paths(&mut self) -> [&mut Option<PathBuf>; 2] {
        [&mut self.url_file, &mut self.secret_file]
    }
}

/// Labels the channels, and drops one that repeats another's destination.
pub(super) fn labelled(channels: impl IntoIterator<Item = Channel>) -> Vec<Channel> {
    let mut kept: Vec<Channel> = Vec::new();
    for channel in channels {
        let name = channel.name.as_ref().map(|name| format!(":{}", text::one_line(name))).unwrap_or_default();
        let base = format!("{}{name}", channel.kind);
        let label =
            text::distinct(&base, |label| kept.iter().any(|other| other.label.eq_ignore_ascii_case(label)));
        let destination = channel.hash_of_destination();
        if kept.iter().all(|other| other.destination != destination) {
            kept.push(Channel { label, destination, ..channel });
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_label_and_the_destination_are_made_from_the_kind_as_it_is_written() {
        for kind in ["slack", "telegram", "feishu", "dingtalk", "wecom", "webhook"] {
            let channel =
                labelled([toml::from_str(&format!("kind = '{kind}'\nurl_env = 'HOOK'")).unwrap()]).remove(0);
            assert_eq!(channel.label, kind);
            assert_eq!(channel.destination, text::fingerprint(&format!("{kind}\n\nHOOK\n\n")));
        }
    }
}
