//! The settings as the rest of the program sees them, with their defaults.

use std::path::{Path, PathBuf};

use chrono_tz::Tz;
use serde::Deserialize;

use super::{
    briefing::Briefing,
    channel, locate,
    mail::Mail,
    mcp::McpServer,
    model::Model,
    service::{Review, Service, Web},
    source::{Source, name_sources, starter_feeds},
    zone,
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    #[serde(default = "zone::system_zone", deserialize_with = "zone::deserialize")]
    pub timezone: Tz,
    #[serde(default, rename = "briefing")]
    pub briefings: Vec<Briefing>,
    #[serde(default, rename = "source")]
    pub sources: Vec<Source>,
    #[serde(default)]
    pub fetch: Fetch,
    #[serde(default)]
    pub local_models: LocalModels,
    pub model: Option<Model>,
    #[serde(default)]
    pub mcp: Vec<McpServer>,
    pub mail: Option<Mail>,
    #[serde(default)]
    pub review: Review,
    #[serde(default)]
    pub web: Web,
    #[serde(default)]
    pub service: Service,
    #[serde(default)]
    pub ask: Ask,
    /// The file as it was read, for a child process.
    #[serde(skip)]
    pub text: String,
    /// No source was configured, so the starter feeds stand in.
    #[serde(skip)]
    pub uses_starter_feeds: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Ask {
    /// Beside the sources, all that a question may read.
    pub folders: Vec<PathBuf>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Fetch {
    pub articles: bool,
    pub timeout_seconds: u64,
    pub proxy: Option<String>,
}

impl Default for Fetch {
    fn default() -> Self {
        Self { articles: true, timeout_seconds: 30, proxy: None }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct LocalModels {
    pub enabled: bool,
    pub endpoint: Option<String>,
    pub dir: Option<PathBuf>,
}

impl Default for LocalModels {
    fn default() -> Self {
        Self { enabled: true, endpoint: None, dir: None }
    }
}

impl Config {
    /// Fills in what the file left out. Paths count from its folder.
    pub(super) fn complete(&mut self, file: &Path) {
        let folder = file.parent().unwrap_or(Path::new(""));
        if file == Path::new(locate::SYSTEM_CONFIG) && std::env::var_os("HF_HOME").is_none() {
            self.local_models.dir.get_or_insert_with(|| locate::SYSTEM_MODELS.into());
        }
        if let Some(mail) = &mut self.mail {
            mail.complete();
        }
        if let Some(owner) = self.review.owner.take() {
            let (name, address) = super::mail::name_and_address(&owner);
            self.review.name = self.review.name.take().or(name);
            self.review.owner = Some(address.to_owned());
        }
        for server in &mut self.mcp {
            server.folder = Path::new(".").join(folder);
        }
        for briefing in &mut self.briefings {
            briefing.channels = channel::labelled(briefing.channels.drain(..));
        }
        self.review.channel = channel::labelled(self.review.channel.take()).pop();
        for path in self.paths() {
            *path = resolved(path, folder);
        }
        self.uses_starter_feeds = self.sources.is_empty();
        if self.uses_starter_feeds {
            self.sources = starter_feeds();
        }
        name_sources(&mut self.sources);
        if self.briefings.is_empty() {
            self.briefings.push(Briefing::default());
        }
    }

    /// Every setting that names a file or a folder.
    fn paths(&mut self) -> Vec<&mut PathBuf> {
        let mut settings = vec![&mut self.local_models.dir, &mut self.review.templates];
        for source in &mut self.sources {
            settings.push(&mut source.path);
        }
        for briefing in &mut self.briefings {
            settings.push(&mut briefing.rules);
            for channel in &mut briefing.channels {
                settings.extend(channel.paths());
            }
        }
        for server in &mut self.mcp {
            settings.push(&mut server.token_file);
        }
        if let Some(channel) = &mut self.review.channel {
            settings.extend(channel.paths());
        }
        if let Some(mail) = &mut self.mail {
            settings.extend(mail.paths());
        }
        if let Some(model) = &mut self.model {
            settings.push(&mut model.api_key_file);
        }
        settings.into_iter().flatten().chain(&mut self.ask.folders).collect()
    }

    /// The sources, and each `[ask]` folder that is not one of them.
    pub fn sources_for_questions(&self) -> Vec<Source> {
        let mut sources = self.sources.clone();
        for folder in &self.ask.folders {
            let folder = Source { path: Some(folder.clone()), ..Source::default() };
            if self.sources.iter().all(|source| source.key() != folder.key()) {
                sources.push(folder);
            }
        }
        name_sources(&mut sources);
        sources
    }

    pub fn sources_of(&self, briefing: &Briefing) -> Vec<Source> {
        let wanted =
            |source: &&Source| briefing.sources.is_empty() || briefing.sources.contains(&source.name);
        self.sources.iter().filter(wanted).cloned().collect()
    }
}

/// A path that starts with `~` counts from the home folder, and any other relative one from `folder`.
fn resolved(path: &Path, folder: &Path) -> PathBuf {
    if let Ok(rest) = path.strip_prefix("~")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(rest);
    }
    folder.join(path)
}
