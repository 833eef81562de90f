//! The settings of one briefing.

use std::path::PathBuf;

use serde::Deserialize;

use super::{channel::Channel, interest::Interest};
use crate::{model::schedule::Schedule, text::language::Language};

pub(super) const DEFAULT_BRIEFING_NAME: &str = "weekly";
const STARTER_INTERESTS: [&str; 4] = [
    "new AI model release",
    "open-weight language models",
    "AI products and developer tools",
    "AI company funding, acquisitions and regulation",
];

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Briefing {
    pub name: String,
    pub title: Option<String>,
    pub schedule: Option<String>,
    pub language: Language,
    /// The builtin editor passes over a story that has no text in `language`.
    pub only_my_language: bool,
    pub interests: Vec<Interest>,
    pub avoid: Vec<Interest>,
    pub we_use: Vec<String>,
    /// Who the readers are, for a model editor.
    pub about: Option<String>,
    /// A Markdown file of house rules, for a model editor.
    pub rules: Option<PathBuf>,
    pub recipients: Vec<String>,
    #[serde(rename = "channel")]
    pub channels: Vec<Channel>,
    pub max_entries: usize,
    /// How many further stories are listed by their headlines.
    pub also: usize,
    pub window_days: u32,
    /// Empty means all.
    pub sources: Vec<String>,
}

impl Briefing {
    pub fn title(&self) -> &str {
        self.title.as_ref().unwrap_or(&self.name)
    }

    pub fn schedule(&self) -> Option<Schedule> {
        self.schedule.as_ref()?.parse().ok()
    }
}

impl Default for Briefing {
    fn default() -> Self {
        Self {
            name: DEFAULT_BRIEFING_NAME.into(),
            title: None,
            schedule: None,
            language: Language::En,
            only_my_language: false,
            interests: Vec::new(),
            avoid: Vec::new(),
            we_use: Vec::new(),
            about: None,
            rules: None,
            recipients: Vec::new(),
            channels: Vec::new(),
            max_entries: 3,
            also: 0,
            window_days: 7,
            sources: Vec::new(),
        }
    }
}

pub fn starter_interests() -> Vec<Interest> {
    STARTER_INTERESTS.map(Interest::from).to_vec()
}
