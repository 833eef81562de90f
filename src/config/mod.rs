//! The owner's settings: one TOML file with `BRIEFD__…` variables over it, checked strictly before use.

mod briefing;
mod channel;
mod environment;
mod interest;
mod locate;
mod mail;
mod mcp;
mod model;
mod packs;
mod presets;
mod schema;
mod secret;
mod service;
mod settings;
mod short_forms;
mod source;
mod validate;
mod zone;

use std::path::Path;

use anyhow::{Result, bail};

use self::environment::Environment;
use crate::{
    error::BadInput,
    text::{charset, language::Language},
};

pub use self::{
    briefing::{Briefing, starter_interests},
    channel::{Channel, ChannelKind},
    interest::Interest,
    locate::{Places, home_dir},
    mail::*,
    mcp::McpServer,
    model::*,
    packs::Pack,
    presets::PRESETS,
    settings::*,
    source::{Source, name_sources, starter_feeds},
    zone::system_zone,
};

impl Config {
    /// Reads `file`, or takes the built-in defaults, and layers the environment over that.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let Some(file) = file else { return Self::parse("", Path::new("")) };
        match std::fs::read(file) {
            Ok(bytes) => Self::parse(&charset::decode(&bytes, None), file),
            Err(error) => bail!(BadInput(format!(
                "cannot read the config {}: {error}. \
                 Check its path and permissions, or name another with --config",
                file.display()
            ))),
        }
    }

    /// Layers the environment over `text`, which is what `file` holds.
    pub fn parse(text: &str, file: &Path) -> Result<Self> {
        Self::from_layers(text, file, &Environment::read())
    }

    /// Reads `text` alone, whatever the environment says.
    pub fn parse_without_environment(text: &str, file: &Path) -> Result<Self> {
        Self::from_layers(text, file, &Environment::default())
    }

    fn from_layers(text: &str, file: &Path, environment: &Environment) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let faults = validate::faults(&text, environment);
        if !faults.is_empty() {
            let lines: Vec<String> = faults.iter().map(|fault| fault.describe(file)).collect();
            bail!(BadInput(format!("the config needs mending:\n  {}", lines.join("\n  "))));
        }
        let layers = config::Config::builder()
            .add_source(config::File::from_str(&text, config::FileFormat::Toml))
            .add_source(environment.layer());
        let parsed = layers.build().and_then(config::Config::try_deserialize);
        let mut config: Self = parsed.map_err(|error| BadInput(format!("{}: {error}", file.display())))?;
        config.complete(file);
        config.text = text;
        Ok(config)
    }

    pub fn owner(&self) -> &str {
        self.review
            .owner
            .as_deref()
            .or(self.mail.as_ref().map(|mail| mail.from.as_str()))
            .unwrap_or("owner@localhost")
    }

    /// The name that signs an issue: the owner's, or else the sender's.
    pub fn signature(&self) -> Option<String> {
        let name = self.review.name.as_ref().or_else(|| self.mail.as_ref()?.from_name.as_ref())?;
        Some(crate::text::one_line(name))
    }

    /// The language of what concerns the whole service.
    pub fn language(&self) -> Language {
        self.briefings[0].language
    }

    /// Whether anything may be mailed before an approval.
    pub fn mails_owner(&self) -> bool {
        self.mail.is_some() && self.review.email_draft
    }

    pub fn reads_replies(&self) -> bool {
        self.mail.as_ref().is_some_and(|mail| mail.imap.is_some())
    }

    pub fn is_one_mailbox(&self) -> bool {
        self.mail.as_ref().is_some_and(|mail| mail.from.eq_ignore_ascii_case(self.owner()))
    }

    /// The sites whose Authentication-Results are believed: that of the provider who receives the replies.
    pub fn trusted_authservs(&self) -> Vec<String> {
        if let Some(configured) = &self.review.authserv_id {
            return vec![configured.clone()];
        }
        let Some(mail) = &self.mail else { return Vec::new() };
        let imap_host = mail.imap.as_ref().map(|imap| imap.account.host.as_str());
        let by_imap_host = PRESETS.iter().find(|preset| Some(preset.imap_host) == imap_host);
        let name = by_imap_host.or(mail.provider()).map(|provider| provider.authserv).or(imap_host);
        name.map(str::to_owned).into_iter().collect()
    }

    /// The briefing of this name, or the only one.
    pub fn briefing(&self, name: Option<&str>) -> Result<&Briefing> {
        let names =
            self.briefings.iter().map(|briefing| briefing.name.as_str()).collect::<Vec<_>>().join(", ");
        match (name, self.briefings.as_slice()) {
            (None, [only]) => Ok(only),
            (None, _) => {
                bail!(BadInput(format!("there are several briefings; choose with --briefing: {names}")))
            }
            (Some(name), all) => all.iter().find(|briefing| briefing.name == name).ok_or_else(|| {
                BadInput(format!("no briefing is named \"{name}\"; choose with --briefing: {names}")).into()
            }),
        }
    }
}

/// What must hold for any bytes, in the tests and in `fuzz/`.
#[cfg(any(test, fuzzing))]
pub fn is_read_or_explained(bytes: &[u8]) {
    if let Err(error) =
        Config::parse_without_environment(&charset::decode(bytes, None), Path::new("briefd.toml"))
    {
        assert!(error.is::<BadInput>() && error.to_string().contains("briefd.toml:"), "{error}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        Config::parse_without_environment(text, Path::new("briefd.toml"))
            .expect_err("the config is faulty")
            .to_string()
    }

    #[test]
    fn every_fault_is_named_at_once_with_its_line() {
        let message = error(
            "timezone = \"Asia/Shanghia\"\n[[briefing]]\nname = \"a\"\nintrests = []\nmax_entries = 2.7\n\
             sources = [\"lbs\"]\n[[source]]\nname = \"labs\"\nprimary = \"yes\"\n",
        );
        for expected in [
            "briefd.toml:1: `timezone`: unknown time zone; did you mean \"Asia/Shanghai\"?",
            "briefd.toml:4: unknown key `intrests`; did you mean `interests`?",
            "briefd.toml:5: `max_entries` must be a whole number from 1 to 3",
            "briefd.toml:6: no source is named \"lbs\"; did you mean \"labs\"?",
            "briefd.toml:7: a source needs either `url` or `path`",
            "briefd.toml:9: `primary` must be true or false",
        ] {
            assert!(message.contains(expected), "{expected} is missing from {message}");
        }
    }

    #[test]
    fn a_variable_takes_the_type_of_its_key_and_leaves_the_rest_of_the_table() {
        let environment = Environment::with_variables(&[
            ("BRIEFD__MODEL__NAME", "007"),
            ("BRIEFD__MODEL__CURRENCY", "a\"b'\n[web]"),
            ("BRIEFD__MODEL__FALLBACK", "false"),
            ("BRIEFD__MODEL__INPUT_PRICE", "2"),
            ("BRIEFD__MODEL__EXTRA_BODY", "{ topK = 5 }"),
            ("BRIEFD__MAIL__IMAP__PORT", "1143"),
            ("BRIEFD__MAIL__USERNAME", "0123"),
            ("BRIEFD__ASK__FOLDERS", "['notes']"),
        ]);
        let text = "mail = { from = 'a@a.example', host = 'a.example' }\n[[source]]\npath = 'feed.xml'\n\
                    [model]\nbase_url = 'http://127.0.0.1'\nname = 'old'\noutput_price = 3\n\
                    extra_body = { seed = 1 }";
        let config = Config::from_layers(text, Path::new("/srv/briefd.toml"), &environment).unwrap();
        let model = config.model.unwrap();
        assert_eq!(model.name, "007");
        assert_eq!(model.currency, "a\"b'\n[web]");
        assert!(!model.fallback);
        assert_eq!([model.input_price, model.output_price], [Some(2.0), Some(3.0)]);
        assert_eq!(serde_json::Value::from(model.extra_body), serde_json::json!({"seed": 1, "topK": 5}));
        let imap = config.mail.unwrap().imap.unwrap().account;
        assert_eq!(imap.port, Some(1143));
        assert_eq!(imap.username.as_deref(), Some("0123"));
        assert_eq!(config.ask.folders, [Path::new("/srv/notes")]);
    }

    #[test]
    fn a_key_in_the_wrong_table_is_sent_to_the_right_one() {
        assert!(error("[[briefing]]\ntimezone = \"UTC\"").contains("belongs at the top of the file"));
        assert!(error("interests = [\"a\"]").contains("belongs under [[briefing]]"));
    }

    #[test]
    fn quotes_from_a_word_processor_are_named() {
        assert!(error("\ntimezone = “UTC”").contains("briefd.toml:2: `“` is not TOML"));
    }

    #[test]
    fn a_syntax_error_does_not_echo_a_secret() {
        assert!(!error("[[source]]\nurl = \"https://a.example/?key=hunter2").contains("hunter2"));
    }

    #[test]
    fn sources_get_distinct_names_and_paths_beside_the_file() {
        let text = "[[source]]\nurl = \"https://a.example/1\"\n[[source]]\nurl = \"https://a.example/2\"\n\
                    [[source]]\npath = \"notes\"";
        let config = Config::parse_without_environment(text, Path::new("/etc/briefd/briefd.toml")).unwrap();
        let names: Vec<&str> = config.sources.iter().map(|source| source.name.as_str()).collect();
        assert_eq!(names, ["a.example", "a.example-2", "notes"]);
        assert_eq!(config.sources[2].path.as_deref(), Some(Path::new("/etc/briefd/notes")));
    }

    #[test]
    fn any_mix_of_the_examples_lines_is_read_or_explained() {
        let lines: Vec<&str> = include_str!("../../config/briefd.toml")
            .lines()
            .map(|line| line.trim_start_matches('#'))
            .collect();
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let kept = lines.iter().filter(|line| !line.starts_with(' ') && random.u8(..8) > 0);
            let text = kept.copied().collect::<Vec<_>>().join("\n");
            is_read_or_explained(&text.as_bytes()[..random.usize(..=text.len())]);
        }
    }

    #[test]
    fn the_shipped_example_is_valid_with_every_option_switched_on() {
        let example = include_str!("../../config/briefd.toml");
        let switched_on = crate::text::pattern!(r"(?m)^#([a-z\[])").replace_all(example, "$1");
        assert_ne!(example, switched_on);
        for text in [example, &switched_on] {
            Config::parse_without_environment(text, Path::new("briefd.toml")).unwrap();
        }
    }
}
