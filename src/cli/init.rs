//! `briefd init`: asks a few questions, or takes flags, and writes a commented config.

use std::{io::IsTerminal, path::PathBuf};

use anyhow::Result;

use super::output::{print, prompt, remark};
use crate::{
    config::{Interest, Pack, Source, starter_interests, system_zone},
    ops::{
        self,
        init::{self, Choices, MailChoices},
    },
    text::{self, language::counted},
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
    /// The heading that readers see
    #[arg(long)]
    title: Option<String>,
    /// An address, an OPML file, a document or a folder; may be repeated
    #[arg(long = "source", value_name = "SOURCE")]
    sources: Vec<String>,
    /// A pack of feeds; may be repeated [default, without --source: those that fit the interests]
    #[arg(long = "topic", value_name = "NAME")]
    topics: Vec<String>,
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

pub async fn init(args: Args, file: Option<PathBuf>) -> Result<()> {
    let file = init::target(file, args.force)?;
    let choices = choices(args).await?;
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

async fn choices(args: Args) -> Result<Choices> {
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
    let language = ask.one(args.language, "Language: en or zh", if china { "zh" } else { "en" })?;
    let question = "What do you care about? Part several interests by semicolons";
    let given = ask.many(args.interests, question, &interests)?;
    let title = if language == "zh" { "每周简报" } else { "This week" };
    let title = ask.one(args.title, "What is the briefing called?", title)?;
    let mut sources = own_sources(&args.sources, &ask)?;
    // The starter feeds are those of the starter interests.
    let is_starter = given.join("; ") == interests;
    let proposes = args.topics.is_empty() && (ask.is_interactive || (sources.is_empty() && !is_starter));
    let proposed = if proposes { proposed_packs(&given, &ask).await? } else { String::new() };
    sources.extend(pack_sources(&args.topics, &proposed, &ask)?);
    if sources.is_empty() && !is_starter {
        print(
            "No source was chosen, so the starter feeds of AI news are written. Replace them with your own.",
        )?;
    }
    let mut choices = Choices {
        china,
        language,
        title,
        timezone: ask.one(args.timezone, "Time zone", zone)?,
        schedule: ask.one(args.schedule, "When", "Mon 08:00")?,
        interests: given,
        sources,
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

fn own_sources(places: &[String], ask: &Questions) -> Result<Vec<Source>> {
    // A flag may name a folder that is yet to be made.
    let at = |place: &String| match Source::at(place) {
        source if !places.is_empty() && source.path.as_ref().is_some_and(|path| !path.exists()) => {
            Ok(vec![source])
        }
        _ => ops::sources::at(place),
    };
    let question =
        "Which sources do you follow already? Addresses, an OPML file or a folder, parted by semicolons";
    ask.until_valid(places, question, "", |answers| {
        Ok(answers.iter().map(at).collect::<Result<Vec<_>>>()?.concat())
    })
}

/// The ids of the packs that fit, as an answer would give them.
async fn proposed_packs(interests: &[String], ask: &Questions) -> Result<String> {
    let interests: Vec<Interest> = interests.iter().map(|name| name.as_str().into()).collect();
    let packs = ops::packs::by_words(&interests).await?;
    let ids =
        |packs: Vec<&Pack>| packs.into_iter().map(|pack| pack.id.as_str()).collect::<Vec<_>>().join("; ");
    if ask.is_interactive {
        print(&format!("There are packs of feeds for: {}", ids(Pack::all().iter().collect())))?;
    }
    Ok(ids(packs))
}

fn pack_sources(names: &[String], proposed: &str, ask: &Questions) -> Result<Vec<Source>> {
    let packs = ask.until_valid(names, "Which packs do you want, or \"none\"?", proposed, |answers| {
        answers
            .iter()
            .filter(|&name| name != "none")
            .map(|name| Pack::named(name))
            .collect::<Result<Vec<_>>>()
    })?;
    let sources = Pack::sources(&packs);
    if !packs.is_empty() {
        let ids: Vec<&str> = packs.iter().map(|pack| pack.id.as_str()).collect();
        print(&format!("Taking {} from the packs for: {}", counted(sources.len(), "feed"), ids.join(", ")))?;
    }
    Ok(sources)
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

    /// Asks again after a wrong answer, so that those before it are not lost.
    fn until_valid<T>(
        &self,
        given: &[String],
        question: &str,
        default: &str,
        read: impl Fn(&[String]) -> Result<T>,
    ) -> Result<T> {
        loop {
            match read(&self.many(given.to_vec(), question, default)?) {
                Err(error) if self.is_interactive && given.is_empty() => remark(&format!("{error:#}")),
                result => return result,
            }
        }
    }

    fn many(&self, given: Vec<String>, question: &str, default: &str) -> Result<Vec<String>> {
        if !given.is_empty() {
            return Ok(given);
        }
        let answer = self.one(None, question, default)?;
        Ok(answer.split([';', '；']).map(text::one_line).filter(|part| !part.is_empty()).collect())
    }
}
