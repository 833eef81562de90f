//! The settings of an MCP server, whose tools the model may call.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use secrecy::SecretString;
use serde::Deserialize;

use super::secret;

/// For one call of a tool.
const DEFAULT_TIMEOUT_SECONDS: u64 = 30;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct McpServer {
    pub name: String,
    /// The only ones that may be called.
    pub tools: Vec<String>,
    timeout_seconds: Option<u64>,
    pub command: Option<PathBuf>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    secrets: Vec<String>,
    pub url: Option<String>,
    token_env: Option<String>,
    pub(super) token_file: Option<PathBuf>,
    pub headers: BTreeMap<String, String>,
    pub proxy: Option<String>,
    /// The config's folder, in which the command starts.
    #[serde(skip)]
    pub folder: PathBuf,
}

impl McpServer {
    pub fn timeout_seconds(&self) -> u64 {
        self.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS)
    }

    pub fn token(&self) -> Result<Option<SecretString>> {
        secret::read(self.token_env.as_deref(), self.token_file.as_deref())
    }

    /// The variables that the command gets from briefd's own secrets.
    pub fn secrets(&self) -> Result<Vec<(&str, SecretString)>> {
        let mut secrets = Vec::new();
        for name in &self.secrets {
            if let Some(value) = secret::read(Some(name), None)? {
                secrets.push((name.as_str(), value));
            }
        }
        Ok(secrets)
    }
}
