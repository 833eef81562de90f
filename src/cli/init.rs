//! `briefd init`: asks a few questions, or takes flags, and writes a commented config.

use std::{io::IsTerminal, path::PathBuf};

use anyhow::Result;

use super::output::{print, prompt};
use crate::{
    config::{starter_interests, system_zone},
    ops::init::{self, Choices, MailChoices},
    text,
};

/// This many of the starter interests are offered as the default.
const INTERESTS_OFFERED: usize = 3;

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

pub fn init(args: Args, file: Option<PathBuf>) -> Result<()> {
    let file = init::target(file, args.force)?;
    let choices = choices(args)?;
    init::write_config(&choices, &file)?;

    let mut lines = vec![format!("Wrote {}. Next:", file.display())];
    if choices.mail.is_some() {
        lines.push("  set BRIEFD_MAIL_PASSWORD, in the environment or as a credential of the service".into());
    }
    if choices.china {
        lines.push("  set DEEPSEEK_API_KEY in the same way, and check the model's name".into());
    }
    lines.push("  briefd check    tries everything, and says what to mend".into());
    lines.push("  briefd run      writes a draft now".into());
    lines.push("  briefd serve    keeps the schedule".into());
    print(&lines.join("\n"))
}

fn choices(args: Args) -> Result<Choices> {
    let ask = Questions { is_interactive: !args.yes && std::io::stdin().is_terminal() };
    let china = ask.one(args.preset, "Preset: default, or china for mainland China", "default")? == "china";
    let zone = if china { "Asia/Shanghai" } else { system_zone().name() };
    let interests = if china {
        "新发布的大模型; 开源模型; AI 编程工具".into()
    } else {
        starter_interests()[..INTERESTS_OFFERED]
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join("; ")
    };
    let mut choices = Choices {
        china,
        language: ask.one(args.language, "Language: en or zh", if china { "zh" } else { "en" })?,
        timezone: ask.one(args.timezone, "Time zone", zone)?,
        schedule: ask.one(args.schedule, "When", "Mon 08:00")?,
        interests: ask.many(args.interests, "Interests, parted by semicolons", &interests)?,
        sources: args.sources,
        recipients: args.recipients,
        mail: None,
    };
    let owner = ask.one(args.owner, "Your mail address, or nothing to keep drafts as files", "")?;
    if !owner.is_empty() {
        let from = ask.one(args.from, "The mailbox that sends", &owner)?;
        let question = "Its provider (gmail, outlook, qq, 163, fastmail) or SMTP host";
        let server = ask.one(args.mail, question, &init::provider_of(&from))?;
        choices.mail = Some(MailChoices { owner, from, server });
        let question = "Recipients, parted by semicolons, or nothing for you alone";
        choices.recipients = ask.many(choices.recipients, question, "")?;
    }
    Ok(choices)
}

/// Takes each value from its flag, or else from the person at the terminal, or else from its default.
struct Questions {
    is_interactive: bool,
}

impl Questions {
    fn one(&self, given: Option<String>, question: &str, default: &str) -> Result<String> {
        let answer = match given {
            Some(given) => given,
            None if self.is_interactive => prompt(&format!("{question} [{default}]: "))?,
            None => String::new(),
        };
        Ok(if answer.is_empty() { default.into() } else { answer })
    }

    fn many(&self, given: Vec<String>, question: &str, default: &str) -> Result<Vec<String>> {
        if !given.is_empty() {
            return Ok(given);
        }
        let answer = self.one(None, question, default)?;
        Ok(answer.split([';', '；']).map(text::one_line).filter(|part| !part.is_empty()).collect())
    }
}
