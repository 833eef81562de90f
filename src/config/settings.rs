//! The settings as the rest of the program sees them, with their defaults.

use std::path::{Path, PathBuf};

use chrono_tz::Tz;
use serde::{Deserialize, Deserializer};

use super::{
    Interest,
    channel::{self, Channel},
    short_forms,
};
use crate::{
    model::{
        item::{Origin, Selectors},
        schedule::Schedule,
    },
    text::{self, language::Language, link},
};

const STARTER_FEEDS: &str = include_str!("starter_feeds.txt");
const STARTER_INTERESTS: [&str; 4] = [
    "new AI model release",
    "open-weight language models",
    "AI products and developer tools",
    "AI company funding, acquisitions and regulation",
];

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    #[serde(default = "system_zone", deserialize_with = "zone")]
    pub timezone: Tz,
    #[serde(default, rename = "briefing")]
    pub briefings: Vec<Briefing>,
    #[serde(default, rename = "source")]
    pub sources: Vec<Source>,
    #[serde(default)]
    pub fetch: Fetch,
    #[serde(default)]
    pub local_models: LocalModels,
    pub model: Option<super::Model>,
    #[serde(default)]
    pub mcp: Vec<super::McpServer>,
    pub mail: Option<super::Mail>,
    #[serde(default)]
    pub review: super::Review,
    #[serde(default)]
    pub web: super::Web,
    #[serde(default)]
    pub service: super::Service,
    #[serde(default)]
    pub ask: Ask,
    /// The file as it was read, for a child process.
    #[serde(skip)]
    pub text: String,
    /// No source was configured, so the starter feeds stand in.
    #[serde(skip)]
    pub uses_starter_feeds: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Briefing {
    pub name: String,
    pub title: Option<String>,
    pub schedule: Option<String>,
    pub language: Language,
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
            name: "weekly".into(),
            title: None,
            schedule: None,
            language: Language::En,
            interests: Vec::new(),
            avoid: Vec::new(),
            we_use: Vec::new(),
            about: None,
            rules: None,
            recipients: Vec::new(),
            channels: Vec::new(),
            max_entries: 3,
            window_days: 7,
            sources: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Source {
    pub name: String,
    pub url: Option<String>,
    pub path: Option<PathBuf>,
    pub primary: bool,
    pub speaks_for: Vec<String>,
    /// Multiplies the odds of its stories.
    pub weight: Option<f32>,
    pub muted: bool,
    #[serde(deserialize_with = "optional_zone")]
    pub timezone: Option<Tz>,
    pub proxy: Option<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub headers: std::collections::BTreeMap<String, String>,
    /// Makes `url` a SearXNG endpoint.
    pub search: Option<String>,
    pub selectors: Option<Selectors>,
}

impl Source {
    pub fn address(&self) -> Option<url::Url> {
        let mut url = short_forms::address(self.url.as_ref()?)?;
        if let Some(query) = &self.search {
            url.query_pairs_mut().extend_pairs([
                ("q", query.as_str()),
                ("format", "json"),
                ("time_range", "month"),
            ]);
        }
        Some(url)
    }

    pub fn mail_folder(&self) -> Option<&str> {
        self.url.as_ref()?.strip_prefix(short_forms::MAIL_FOLDER)
    }

    /// A source as named on the command line.
    pub fn at(place: &str) -> Self {
        match short_forms::is_address(place) {
            true => Self { url: Some(place.to_owned()), ..Self::default() },
            false => Self { path: Some(place.into()), ..Self::default() },
        }
    }

    /// Identifies the source in the store. It outlasts a change of name, and holds no secret from the address.
    pub fn key(&self) -> String {
        let path = self.path.as_ref().map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()));
        let place = self.url.clone().or(path.map(|path| path.display().to_string())).unwrap_or_default();
        text::fingerprint(&(place + self.search.as_deref().unwrap_or_default()))
    }

    pub fn origin(&self) -> Origin {
        let Self { name, primary, speaks_for, include, exclude, weight, muted, .. } = self.clone();
        Origin { name, primary, speaks_for, include, exclude, weight, muted: muted || weight == Some(0.0) }
    }

    pub(super) fn default_name(&self) -> String {
        let host =
            || Some(link::web_url(self.url.as_ref()?)?.host_str()?.trim_start_matches("www.").to_owned());
        let file = || Some(self.path.as_ref()?.file_name()?.to_string_lossy().into_owned());
        host().or_else(file).or(self.url.clone()).unwrap_or_else(|| "files".into())
    }
}

/// Names each unnamed source after its host or file, and keeps the names distinct.
pub fn name_sources(sources: &mut [Source]) {
    for index in 0..sources.len() {
        if sources[index].name.is_empty() {
            let base = sources[index].default_name();
            sources[index].name =
                text::distinct(&base, |name| sources.iter().any(|source| source.name == name));
        }
    }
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
        if file == Path::new(super::locate::SYSTEM_CONFIG) && std::env::var_os("HF_HOME").is_none() {
            self.local_models.dir.get_or_insert_with(|| super::locate::SYSTEM_MODELS.into());
        }
        self.mail.iter_mut().for_each(super::Mail::complete);
        self.mcp.iter_mut().for_each(|server| server.folder = Path::new(".").join(folder));
        for briefing in &mut self.briefings {
            briefing.channels = channel::labelled(briefing.channels.drain(..));
        }
        self.review.channel = channel::labelled(self.review.channel.take()).pop();
        let paths = self
            .sources
            .iter_mut()
            .map(|source| &mut source.path)
            .chain([&mut self.local_models.dir, &mut self.review.templates])
            .chain(self.mail.iter_mut().flat_map(super::Mail::paths));
        let of_briefings = self.briefings.iter_mut().flat_map(|Briefing { channels, rules, .. }| {
            channels.iter_mut().flat_map(Channel::paths).chain([rules])
        });
        let paths = paths.chain(of_briefings).chain(self.review.channel.iter_mut().flat_map(Channel::paths));
        for path in paths
            .chain(self.mcp.iter_mut().map(|server| &mut server.token_file))
            .chain(self.model.as_mut().map(|model| &mut model.api_key_file))
            .flatten()
            .chain(&mut self.ask.folders)
        {
            let in_home =
                path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
            *path = in_home.unwrap_or_else(|| folder.join(&*path));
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

    pub fn sources_for_questions(&self) -> Vec<Source> {
        let folders =
            self.ask.folders.iter().map(|folder| Source { path: Some(folder.clone()), ..Source::default() });
        let mut sources = self.sources.clone();
        sources
            .extend(folders.filter(|folder| self.sources.iter().all(|source| source.key() != folder.key())));
        name_sources(&mut sources);
        sources
    }

    pub fn sources_of(&self, briefing: &Briefing) -> Vec<Source> {
        let wanted =
            |source: &&Source| briefing.sources.is_empty() || briefing.sources.contains(&source.name);
        self.sources.iter().filter(wanted).cloned().collect()
    }
}

pub fn starter_interests() -> Vec<Interest> {
    STARTER_INTERESTS.map(Interest::from).to_vec()
}

pub fn starter_feeds() -> Vec<Source> {
    let feed = |line: &str| {
        let mut fields = line.split(" | ");
        let (name, url) = (fields.next()?.to_owned(), fields.next()?);
        let speaks_for: Vec<String> = fields.map(str::to_owned).collect();
        let timezone = name.contains(text::is_cjk).then_some(Tz::Asia__Shanghai);
        Some(Source { name, primary: !speaks_for.is_empty(), speaks_for, timezone, ..Source::at(url) })
    };
    STARTER_FEEDS.lines().filter(|line| !line.starts_with('#')).filter_map(feed).collect()
}

fn system_zone() -> Tz {
    let name = std::env::var("TZ").ok().or_else(|| iana_time_zone::get_timezone().ok());
    name.and_then(|name| name.parse().ok()).unwrap_or(Tz::UTC)
}

fn zone<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Tz, D::Error> {
    Tz::from_str_insensitive(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

fn optional_zone<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Tz>, D::Error> {
    zone(deserializer).map(Some)
}
