//! The settings of mail: where it is sent through, and where replies are read.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use secrecy::SecretString;
use serde::Deserialize;

use super::{
    presets::{PRESETS, Preset},
    secret,
};
use crate::text;

/// Mails a minute, for a server that is no known provider's.
const DEFAULT_PER_MINUTE: u32 = 120;
/// The SMTP, submission and IMAP ports on which a connection starts in the clear.
const STARTTLS_PORTS: [u16; 3] = [25, 587, 143];

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tls {
    Implicit,
    Starttls,
    None,
}

/// Where to connect, and as whom.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Account {
    pub host: String,
    pub port: Option<u16>,
    pub tls: Option<Tls>,
    pub username: Option<String>,
    pub password_env: Option<String>,
    pub password_file: Option<PathBuf>,
}

impl Account {
    pub fn password(&self) -> Result<Option<SecretString>> {
        secret::read(self.password_env.as_deref(), self.password_file.as_deref())
    }

    /// The port and the mode. Whichever is left out follows from the other.
    pub fn endpoint(&self, usual: UsualPorts) -> (u16, Tls) {
        match (self.port, self.tls) {
            (Some(port), Some(tls)) => (port, tls),
            (Some(port), None) if STARTTLS_PORTS.contains(&port) => (port, Tls::Starttls),
            (Some(port), None) => (port, Tls::Implicit),
            (None, None | Some(Tls::Implicit)) => (usual.implicit_tls, Tls::Implicit),
            (None, Some(tls)) => (usual.starttls, tls),
        }
    }
}

/// A protocol's ports, for an account that names none.
pub struct UsualPorts {
    pub implicit_tls: u16,
    pub starttls: u16,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Imap {
    #[serde(flatten)]
    pub account: Account,
    pub enabled: Option<bool>,
    pub folder: Option<String>,
    pub sent_folder: Option<String>,
    pub poll_seconds: Option<u64>,
}

impl Imap {
    pub fn poll_interval(&self) -> Duration {
        const DEFAULT_SECONDS: u64 = 20;
        Duration::from_secs(self.poll_seconds.unwrap_or(DEFAULT_SECONDS))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Oauth2 {
    /// Whose way of consenting `briefd login` takes. None if it is neither named nor plain from the rest.
    pub provider: Option<OauthProvider>,
    pub token_url: String,
    /// Where consent begins, if not at the provider's usual address.
    pub auth_url: Option<String>,
    /// The login that the tokens are for.
    #[serde(skip)]
    pub mailbox: String,
    pub client_id: String,
    pub client_secret_env: Option<String>,
    pub client_secret_file: Option<PathBuf>,
    pub refresh_token_env: Option<String>,
    pub refresh_token_file: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OauthProvider {
    Microsoft,
    Google,
}

impl OauthProvider {
    fn token_url(self) -> &'static str {
        match self {
            Self::Microsoft => "https://login.microsoftonline.com/common/oauth2/v2.0/token",
            Self::Google => "https://oauth2.googleapis.com/token",
        }
    }
}

impl Oauth2 {
    fn complete(&mut self, preset: Option<&Preset>, mailbox: String) {
        let by_address = if self.token_url.ends_with("/oauth2/v2.0/token") {
            Some(OauthProvider::Microsoft)
        } else {
            self.token_url.contains(".googleapis.com/").then_some(OauthProvider::Google)
        };
        let by_preset = match preset.map(|preset| preset.name) {
            Some("outlook") => Some(OauthProvider::Microsoft),
            Some("gmail") => Some(OauthProvider::Google),
            _ => None,
        };
        self.provider = self.provider.or(by_address).or(by_preset);
        if let Some(provider) = self.provider
            && self.token_url.is_empty()
        {
            self.token_url = provider.token_url().into();
        }
        self.mailbox = mailbox;
    }

    /// None for a public client.
    pub fn client_secret(&self) -> Result<Option<SecretString>> {
        secret::read(self.client_secret_env.as_deref(), self.client_secret_file.as_deref())
    }

    pub fn refresh_token(&self) -> Result<Option<SecretString>> {
        secret::read(self.refresh_token_env.as_deref(), self.refresh_token_file.as_deref())
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Mail {
    #[serde(flatten)]
    pub account: Account,
    /// The address alone.
    pub from: String,
    /// The name that the file gives before the address.
    #[serde(skip)]
    pub from_name: Option<String>,
    pub preset: Option<String>,
    pub per_minute: Option<u32>,
    pub connections: Option<usize>,
    pub oauth2: Option<Oauth2>,
    pub imap: Option<Imap>,
}

impl Mail {
    /// The named preset, or the one whose servers these are.
    pub fn provider(&self) -> Option<&'static Preset> {
        PRESETS.iter().find(|preset| {
            self.preset.as_deref() == Some(preset.name) || self.account.host == preset.smtp_host
        })
    }

    /// 0 means no limit.
    pub fn rate(&self) -> u32 {
        self.per_minute.unwrap_or(self.provider().map_or(DEFAULT_PER_MINUTE, |preset| preset.per_minute))
    }

    /// Fills in the preset's servers, and gives IMAP what it shares with SMTP.
    pub(super) fn complete(&mut self) {
        let (name, address) = name_and_address(&self.from);
        (self.from_name, self.from) = (name, address.to_owned());
        let preset = if self.preset.is_some() { self.provider() } else { None };
        if let Some(preset) = preset
            && self.account.host.is_empty()
        {
            self.account.host = preset.smtp_host.into();
            self.account.port.get_or_insert(preset.smtp_port);
            self.imap.get_or_insert_default();
        }
        let provider = self.provider();
        if let Some(oauth2) = &mut self.oauth2 {
            oauth2.complete(provider, self.account.username.clone().unwrap_or(self.from.clone()));
        }
        self.imap.take_if(|imap| imap.enabled == Some(false));
        let Some(Imap { account, .. }) = &mut self.imap else { return };
        if account.host.is_empty() {
            account.host = preset.map_or(self.account.host.clone(), |preset| preset.imap_host.into());
        }
        if account.username.is_none() {
            account.username = self.account.username.clone();
        }
        if account.password_env.is_none() && account.password_file.is_none() {
            account.password_env = self.account.password_env.clone();
            account.password_file = self.account.password_file.clone();
        }
    }

    pub(super) fn paths(&mut self) -> Vec<&mut Option<PathBuf>> {
        let mut paths = vec![&mut self.account.password_file];
        if let Some(oauth2) = &mut self.oauth2 {
            paths.push(&mut oauth2.client_secret_file);
            paths.push(&mut oauth2.refresh_token_file);
        }
        if let Some(imap) = &mut self.imap {
            paths.push(&mut imap.account.password_file);
        }
        paths
    }
}

/// Parts `Name <address>`. Anything else is taken for an address.
pub(super) fn name_and_address(mailbox: &str) -> (Option<String>, &str) {
    let Some((name, address)) = mailbox.trim().strip_suffix('>').and_then(|rest| rest.split_once('<')) else {
        return (None, mailbox);
    };
    (Some(text::one_line(name.trim().trim_matches('"'))).filter(|name| !name.is_empty()), address)
}
