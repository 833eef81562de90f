//! The settings of the hosted model, and where its key comes from.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use secrecy::SecretString;
use serde::Deserialize;

use super::secret;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    #[default]
    Chat,
    Responses,
    Anthropic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EditorKind {
    #[default]
    Agent,
    Workflow,
    Builtin,
}

impl EditorKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Workflow => "workflow",
            Self::Builtin => "builtin",
        }
    }
}

/// How the server is told that an answer must be JSON. The prompt always says so too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JsonMode {
    #[default]
    Prompt,
    Object,
    Schema,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Model {
    pub base_url: String,
    pub name: String,
    pub api: Api,
    pub editor: EditorKind,
    pub api_key_env: Option<String>,
    pub api_key_file: Option<PathBuf>,
    pub proxy: Option<String>,
    pub fallback: bool,
    pub json_mode: JsonMode,
    pub extra_body: serde_json::Map<String, serde_json::Value>,
    /// Sent with every request.
    pub headers: BTreeMap<String, String>,
    pub context_tokens: Option<usize>,
    pub max_output_tokens: Option<usize>,
    pub max_requests: usize,
    pub max_tokens_per_run: usize,
    pub max_seconds: u64,
    pub max_cost_per_run: Option<f64>,
    pub max_cost_per_month: Option<f64>,
    /// For a million tokens.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    pub currency: String,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            base_url: String::new(),
            name: String::new(),
            api: Api::Chat,
            editor: EditorKind::Agent,
            api_key_env: None,
            api_key_file: None,
            proxy: None,
            fallback: true,
            json_mode: JsonMode::Prompt,
            extra_body: serde_json::Map::new(),
            headers: BTreeMap::new(),
            context_tokens: None,
            max_output_tokens: None,
            max_requests: 30,
            max_tokens_per_run: 150_000,
            max_seconds: 1200,
            max_cost_per_run: None,
            max_cost_per_month: None,
            input_price: None,
            output_price: None,
            currency: "USD".into(),
        }
    }
}

impl Model {
    /// The tokens that a prompt may have. Without the setting, a window that nearly every model has.
    pub fn context(&self) -> usize {
        self.context_tokens.unwrap_or(32_000)
    }

    /// None for a server that needs no key.
    pub fn api_key(&self) -> Result<Option<SecretString>> {
        secret::read(self.api_key_env.as_deref(), self.api_key_file.as_deref())
    }
}
