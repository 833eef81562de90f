//! The settings of mail, review, the web page and the service.

use std::{net::SocketAddr, path::PathBuf};

use anyhow::Result;
use secrecy::SecretString;
use serde::Deserialize;

use super::secret;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tls {
    Implicit,
    Starttls,
    None,
}

pub struct Preset {
    pub name: &'static str,
    pub smtp: (&'static str, u16),
    pub imap: &'static str,
    /// How the provider signs its Authentication-Results.
    pub authserv: &'static str,
    pub per_minute: u32,
    pub login_advice: &'static str,
}

#[rustfmt::skip]
pub const PRESETS: [Preset; 5] = [
    Preset { name: "gmail", smtp: ("smtp.gmail.com", 465), imap: "imap.gmail.com", authserv: "google.com", per_minute: 30,
        login_advice: "Gmail needs an app password, which takes 2-step verification, or [mail.oauth2]" },
    Preset { name: "outlook", smtp: ("smtp.office365.com", 587), imap: "outlook.office365.com", authserv: "microsoft.com", per_minute: 25,
        login_advice: "Outlook no longer takes passwords; set up [mail.oauth2], and have SMTP AUTH switched on for the mailbox" },
    Preset { name: "qq", smtp: ("smtp.qq.com", 465), imap: "imap.qq.com", authserv: "qq.com", per_minute: 15,
        login_advice: "QQ needs IMAP/SMTP switched on, its authorisation code (授权码) as the password, and `from` equal to the login" },
    Preset { name: "163", smtp: ("smtp.163.com", 465), imap: "imap.163.com", authserv: "163.com", per_minute: 15,
        login_advice: "163 needs IMAP/SMTP switched on, its authorisation code (授权码) as the password, and `from` equal to the login" },
    Preset { name: "fastmail", smtp: ("smtp.fastmail.com", 465), imap: "imap.fastmail.com", authserv: "messagingengine.com", per_minute: 30,
        login_advice: "Fastmail needs an app password" },
];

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

    /// The port and the mode follow from each other. `ports` are for implicit TLS and for STARTTLS.
    pub fn endpoint(&self, ports: [u16; 2]) -> (u16, Tls) {
        match (self.port, self.tls) {
            (Some(port), Some(tls)) => (port, tls),
            (Some(port @ (25 | 587 | 143)), None) => (port, Tls::Starttls),
            (port, None | Some(Tls::Implicit)) => (port.unwrap_or(ports[0]), Tls::Implicit),
            (None, Some(tls)) => (ports[1], tls),
        }
    }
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

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Oauth2 {
    pub token_url: String,
    pub client_id: String,
    pub client_secret_env: Option<String>,
    pub client_secret_file: Option<PathBuf>,
    pub refresh_token_env: Option<String>,
    pub refresh_token_file: Option<PathBuf>,
}

impl Oauth2 {
    /// The client's secret, which a public client lacks, and the refresh token.
    pub fn secrets(&self) -> Result<[Option<SecretString>; 2]> {
        Ok([
            secret::read(self.client_secret_env.as_deref(), self.client_secret_file.as_deref())?,
            secret::read(self.refresh_token_env.as_deref(), self.refresh_token_file.as_deref())?,
        ])
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Mail {
    #[serde(flatten)]
    pub account: Account,
    pub from: String,
    pub preset: Option<String>,
    pub per_minute: Option<u32>,
    pub connections: Option<usize>,
    pub oauth2: Option<Oauth2>,
    pub imap: Option<Imap>,
}

impl Mail {
    /// The named preset, or the one whose servers these are.
    pub fn provider(&self) -> Option<&'static Preset> {
        PRESETS
            .iter()
            .find(|preset| self.preset.as_deref() == Some(preset.name) || self.account.host == preset.smtp.0)
    }

    /// 0 means no limit.
    pub fn rate(&self) -> u32 {
        self.per_minute.unwrap_or(self.provider().map_or(120, |preset| preset.per_minute))
    }

    pub(super) fn complete(&mut self) {
        let preset = self.provider().filter(|_| self.preset.is_some());
        if let Some(preset) = preset.filter(|_| self.account.host.is_empty()) {
            (self.account.host, self.account.port) =
                (preset.smtp.0.into(), self.account.port.or(Some(preset.smtp.1)));
            self.imap.get_or_insert_default();
        }
        self.imap = self.imap.take().filter(|imap| imap.enabled != Some(false));
        let Some(Imap { account, .. }) = &mut self.imap else { return };
        if account.host.is_empty() {
            account.host = preset.map_or(self.account.host.clone(), |preset| preset.imap.into());
        }
        account.username = account.username.take().or(self.account.username.clone());
        if account.password_env.is_none() && account.password_file.is_none() {
            (account.password_env, account.password_file) =
                (self.account.password_env.clone(), self.account.password_file.clone());
        }
    }

    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut Option<PathBuf>> {
        let of_oauth2 = self
            .oauth2
            .iter_mut()
            .flat_map(|oauth2| [&mut oauth2.client_secret_file, &mut oauth2.refresh_token_file]);
        of_oauth2
            .chain(self.imap.as_mut().map(|imap| &mut imap.account.password_file))
            .chain([&mut self.account.password_file])
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Review {
    pub owner: Option<String>,
    pub email_draft: bool,
    pub remind_after_hours: i64,
    pub authserv_id: Option<String>,
    pub accept_unproven_replies: bool,
    pub templates: Option<PathBuf>,
    /// Where the owner also hears that a draft waits, or that something is broken.
    pub channel: Option<super::Channel>,
}

impl Default for Review {
    fn default() -> Self {
        Self {
            owner: None,
            email_draft: true,
            remind_after_hours: 24,
            authserv_id: None,
            accept_unproven_replies: false,
            templates: None,
            channel: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Web {
    pub enabled: bool,
    pub listen: SocketAddr,
    pub public_url: Option<String>,
}

impl Default for Web {
    fn default() -> Self {
        Self { enabled: true, listen: ([127, 0, 0, 1], 8787).into(), public_url: None }
    }
}

impl Web {
    /// Where a browser finds the page, with no slash at the end.
    pub fn base_url(&self) -> String {
        let local = if self.listen.ip().is_unspecified() {
            format!("127.0.0.1:{}", self.listen.port())
        } else {
            self.listen.to_string()
        };
        self.public_url.as_ref().map_or(format!("http://{local}"), |url| url.trim_end_matches('/').to_owned())
    }

    pub fn is_public(&self) -> bool {
        self.enabled && self.base_url().starts_with("https://")
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Service {
    pub collect_minutes: i64,
    pub keep_days: u32,
    pub ping_url: Option<String>,
}

impl Default for Service {
    fn default() -> Self {
        Self { collect_minutes: 60, keep_days: 400, ping_url: None }
    }
}

impl Imap {
    pub fn poll_interval(&self) -> std::time::Duration {
        const DEFAULT_SECONDS: u64 = 20;
        std::time::Duration::from_secs(self.poll_seconds.unwrap_or(DEFAULT_SECONDS))
    }
}
