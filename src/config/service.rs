//! The settings of review, the web page and the service.

use std::{net::SocketAddr, path::PathBuf};

use serde::Deserialize;

use super::channel::Channel;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Review {
    pub owner: Option<String>,
    /// Signs the issue.
    pub name: Option<String>,
    /// A changed draft is mailed once it has been left alone for this long.
    pub quiet_seconds: i64,
    pub email_draft: bool,
    pub remind_after_hours: i64,
    pub authserv_id: Option<String>,
    pub accept_unproven_replies: bool,
    pub templates: Option<PathBuf>,
    /// Where the owner also hears that a draft waits, or that something is broken.
    pub channel: Option<Channel>,
}

impl Default for Review {
    fn default() -> Self {
        Self {
            owner: None,
            name: None,
            quiet_seconds: 180,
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
