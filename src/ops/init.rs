//! Writes a first, commented config.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use minijinja::{Value, value::Serde};
use serde::Serialize;
use serde_json::json;

use crate::{
    config::{Config, PRESETS, Source, home_dir, starter_feeds},
    error::BadInput,
    render,
    text::{self, pattern},
};

/// What the owner chose. These are the variables of `init.toml.jinja`.
#[derive(Serialize)]
pub struct Choices {
    pub china: bool,
    pub language: String,
    pub timezone: String,
    pub schedule: String,
    pub interests: Vec<String>,
    pub title: String,
    /// With none, the starter feeds are written.
    #[serde(skip)]
    pub sources: Vec<Source>,
    pub recipients: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mail: Option<MailChoices>,
}

#[derive(Serialize)]
pub struct MailChoices {
    pub owner: String,
    pub from: String,
    /// A provider's name, or an SMTP host.
    pub server: String,
}

/// The file to write: the named one, or the user's own. It may exist only with `force`.
pub fn target(named: Option<PathBuf>, force: bool) -> Result<PathBuf> {
    let own = || Some(home_dir("XDG_CONFIG_HOME", ".config")?.join("briefd/briefd.toml"));
    let Some(file) = named.or_else(own) else {
        bail!(BadInput("there is no home folder; name the file with --config".into()));
    };
    if file.exists() && !force {
        bail!(BadInput(format!("{} exists; edit it, or pass --force to replace it", file.display())));
    }
    Ok(file)
}

/// Writes the config if the choices make a valid one. A file that exists is kept beside it.
pub fn write_config(choices: &Choices, file: &Path) -> Result<()> {
    let text = config_text(choices)?;
    check(&text)?;
    replace(file, &text).with_context(|| format!("cannot write {}; check its permissions", file.display()))
}

/// Guesses the provider, or else the SMTP host, of a mail address.
pub fn provider_of(address: &str) -> String {
    let domain = address.rsplit('@').next().unwrap_or_default().to_lowercase();
    match domain.as_str() {
        "googlemail.com" => "gmail".into(),
        "foxmail.com" => "qq".into(),
        "hotmail.com" | "live.com" => "outlook".into(),
        _ => match PRESETS.iter().find(|preset| domain == format!("{}.com", preset.name)) {
            Some(preset) => preset.name.into(),
            None => format!("smtp.{domain}"),
        },
    }
}

fn config_text(choices: &Choices) -> Result<String> {
    let mut variables = serde_json::to_value(choices)?;
    variables["sources"] = source_tables(choices).into();
    if let Some(mail) = &choices.mail {
        let preset = PRESETS.iter().find(|preset| preset.name == mail.server);
        variables["mail"]["advice"] = json!(preset.map(|preset| preset.login_advice));
    }
    let mut environment = render::environment()?;
    environment.add_filter("toml", |text: String| toml_edit::Value::from(text).to_string());
    Ok(environment.render_str(include_str!("init.toml.jinja"), Value::from(Serde(&variables)))?)
}

fn source_tables(choices: &Choices) -> Vec<serde_json::Value> {
    let mut sources = choices.sources.clone();
    if sources.is_empty() {
        sources = starter_feeds();
        sources.retain(|feed| !choices.china || feed.name.contains(text::is_cjk));
    }
    let mut keys = HashSet::new();
    sources.retain(|source| keys.insert(source.key()));
    let mut names: Vec<String> = Vec::new();
    let mut tables = Vec::new();
    for source in sources {
        let name =
            text::distinct(&source.name, |name| !name.is_empty() && names.iter().any(|known| known == name));
        let path = source.path.map(|path| std::path::absolute(path).unwrap_or_default());
        tables.push(json!({
            "name": name,
            "url": source.url,
            "path": path.as_deref().map(Path::to_string_lossy),
            "speaks_for": source.speaks_for,
            "timezone": source.timezone,
        }));
        names.push(name);
    }
    tables
}

/// Fails if the text is no valid config. The file does not exist, so lines are quoted in place of their numbers.
fn check(text: &str) -> Result<()> {
    let Err(error) = Config::parse_without_environment(text, "answer".as_ref()) else { return Ok(()) };
    let line = |found: &regex::Captures| {
        found[1].parse().ok().and_then(|number: usize| text.lines().nth(number - 1)).unwrap_or_default()
    };
    let error = error.to_string();
    let quoted = pattern!("answer:([0-9]+)").replace_all(&error, line);
    bail!(BadInput(format!("nothing was written, as {quoted}")))
}

fn replace(file: &Path, text: &str) -> std::io::Result<()> {
    if let Some(folder) = file.parent() {
        std::fs::create_dir_all(folder)?;
    }
    if file.exists() {
        std::fs::copy(file, file.with_added_extension("old"))?;
    }
    std::fs::write(file, text)
}
