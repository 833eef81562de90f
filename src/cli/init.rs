//! `briefd init`: asks a few questions, or takes flags, and writes a commented config.

use std::{io::IsTerminal, path::PathBuf};

use anyhow::{Context, Result, bail};
use minijinja::{Value, value::Serde};
use serde_json::json;

use super::output::{print, prompt};
use crate::{
    config::{Config, PRESETS, home_dir, starter_feeds, starter_interests},
    error::BadInput,
    render,
    text::{self, link, pattern},
};

#[derive(clap::Args)]
pub struct Args {
    /// "china" suits mainland China: Chinese, reachable feeds, DeepSeek and a model mirror
    #[arg(long, value_parser = ["default", "china"])]
    preset: Option<String>,
    /// Your address, which gets each draft; without it, drafts are files
    #[arg(long, value_name = "ADDRESS")]
    owner: Option<String>,
    /// The mailbox that sends [default: the owner's]
    #[arg(long, value_name = "ADDRESS")]
    from: Option<String>,
    /// gmail, outlook, qq, 163, fastmail or an SMTP host [default: from the sender's address]
    #[arg(long, value_name = "PROVIDER")]
    mail: Option<String>,
    /// Who gets the approved issue; may be repeated [default: the owner]
    #[arg(long = "recipient", value_name = "ADDRESS")]
    recipients: Vec<String>,
    /// May be repeated
    #[arg(long = "interest", value_name = "TEXT")]
    interests: Vec<String>,
    /// A feed's address, a file or a folder; may be repeated [default: starter feeds of AI news]
    #[arg(long = "source", value_name = "SOURCE")]
    sources: Vec<String>,
    #[arg(long, value_parser = ["en", "zh"])]
    language: Option<String>,
    #[arg(long)]
    timezone: Option<String>,
    /// Such as "Mon 08:00"
    #[arg(long)]
    schedule: Option<String>,
    /// Ask nothing, and take the defaults
    #[arg(long)]
    yes: bool,
    /// Replace a config that exists; the old one is kept beside it
    #[arg(long)]
    force: bool,
}

fn provider_of(address: &str) -> String {
    match address.rsplit('@').next().unwrap_or_default().to_lowercase().as_str() {
        "googlemail.com" => "gmail".into(),
        "foxmail.com" => "qq".into(),
        "hotmail.com" | "live.com" => "outlook".into(),
        domain => PRESETS
            .iter()
            .find(|preset| domain == format!("{}.com", preset.name))
            .map_or(format!("smtp.{domain}"), |preset| preset.name.into()),
    }
}

fn answers(args: Args) -> Result<serde_json::Value> {
    let asks = !args.yes && std::io::stdin().is_terminal();
    let one = |given: Option<String>, question: &str, default: &str| -> Result<String> {
        let asked =
            (given.is_none() && asks).then(|| prompt(&format!("{question} [{default}]: "))).transpose()?;
        Ok(given.or(asked).filter(|answer| !answer.is_empty()).unwrap_or(default.into()))
    };
    let many = |given: Vec<String>, question: &str, default: &str| -> Result<Vec<String>> {
        let typed = || {
            Ok(one(None, question, default)?
                .split([';', '；'])
                .map(text::one_line)
                .filter(|part| !part.is_empty())
                .collect())
        };
        if given.is_empty() { typed() } else { Ok(given) }
    };
    let china = one(args.preset, "Preset: default, or china for mainland China", "default")? == "china";
    let zone = if china { "Asia/Shanghai" } else { Config::load(None)?.timezone.name() };
    let interests = if china {
        "新发布的大模型; 开源模型; AI 编程工具".into()
    } else {
        starter_interests()[..3].iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
    };
    let mut answers = json!({
        "china": china,
        "language": one(args.language, "Language: en or zh", if china { "zh" } else { "en" })?,
        "timezone": one(args.timezone, "Time zone", zone)?,
        "schedule": one(args.schedule, "When", "Mon 08:00")?,
        "interests": many(args.interests, "Interests, parted by semicolons", &interests)?,
    });
    let own_sources: Vec<_> = args
        .sources
        .iter()
        .map(|place| match link::web_url(place) {
            Some(_) => json!({"url": place}),
            None => json!({"path": std::path::absolute(place).unwrap_or_default().to_string_lossy()}),
        })
        .collect();
    let starters = starter_feeds().into_iter().filter(|feed| !china || feed.name.contains(text::is_cjk));
    let starters = starters.map(|feed| json!({"name": feed.name, "url": feed.url, "speaks_for": feed.speaks_for, "timezone": feed.timezone}));
    answers["sources"] = if own_sources.is_empty() { starters.collect() } else { own_sources.into() };
    answers["recipients"] = json!(args.recipients);
    let owner = one(args.owner, "Your mail address, or nothing to keep drafts as files", "")?;
    if !owner.is_empty() {
        let from = one(args.from, "The mailbox that sends", &owner)?;
        let server = one(
            args.mail,
            "Its provider (gmail, outlook, qq, 163, fastmail) or SMTP host",
            &provider_of(&from),
        )?;
        let advice = PRESETS.iter().find(|preset| preset.name == server).map(|preset| preset.login_advice);
        answers["mail"] = json!({"owner": owner, "from": from, "server": server, "advice": advice});
        answers["recipients"] =
            json!(many(args.recipients, "Recipients, parted by semicolons, or nothing for you alone", "")?);
    }
    Ok(answers)
}

pub fn init(args: Args, file: Option<PathBuf>) -> Result<()> {
    let own = || Some(home_dir("XDG_CONFIG_HOME", ".config")?.join("briefd/briefd.toml"));
    let file = file
        .or_else(own)
        .ok_or_else(|| BadInput("there is no home folder; name the file with --config".into()))?;
    let exists = file.exists();
    if exists && !args.force {
        bail!(BadInput(format!("{} exists; edit it, or pass --force to replace it", file.display())));
    }
    let answers = answers(args)?;
    let mut environment = render::environment()?;
    environment.add_filter("toml", |text: String| toml_edit::Value::from(text).to_string());
    let text = environment.render_str(include_str!("init.toml.jinja"), Value::from(Serde(&answers)))?;
    Config::parse(&text, "answer".as_ref()).map_err(|error| {
        // The file does not exist, so its lines are quoted in place of their numbers.
        let line = |found: &regex::Captures| {
            found[1].parse().ok().and_then(|number: usize| text.lines().nth(number - 1)).unwrap_or_default()
        };
        BadInput(format!(
            "nothing was written, as {}",
            pattern!("answer:([0-9]+)").replace_all(&error.to_string(), line)
        ))
    })?;
    let write = || {
        file.parent().map(std::fs::create_dir_all).transpose()?;
        exists.then(|| std::fs::copy(&file, file.with_added_extension("old"))).transpose()?;
        std::fs::write(&file, &text)
    };
    write().with_context(|| format!("cannot write {}; check its permissions", file.display()))?;
    let mut lines = vec![format!("Wrote {}. Next:", file.display())];
    if answers.get("mail").is_some() {
        lines.push("  set BRIEFD_MAIL_PASSWORD, in the environment or as a credential of the service".into());
    }
    if answers["china"] == true {
        lines.push("  set DEEPSEEK_API_KEY in the same way, and check the model's name".into());
    }
    lines.push("  briefd check    tries everything, and says what to mend\n  briefd run      writes a draft now\n  briefd serve    keeps the schedule".into());
    print(&lines.join("\n"))
}
