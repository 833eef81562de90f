//! `briefd check`: tries everything that the config names, and sends nothing unless asked to.

use anyhow::{Context as _, Result, bail};
use chrono::Utc;
use serde::Serialize;
use serde_json::json;

use super::{Context, print, print_json};
use crate::{
    chat::Endpoint,
    collect::{Collector, Expect},
    config::{Channel, Config, EditorKind, Imap, Mail, McpServer, Model},
    deliver,
    domain::{
        draft::{Draft, Entry, Review},
        language::counted,
        letter::Letter,
        text,
        time::Window,
    },
    llm::{Llm, Prompt, Purpose},
    mail::{Login, imap::Mailbox, smtp::Connection},
    mcp::Toolbox,
    nlp::{Job, Models},
    pipeline::status::local_time,
    render::{Audience, Format, Layout},
    store::Store,
};

#[derive(Serialize)]
struct Finding {
    what: String,
    ok: bool,
    detail: String,
}

struct Findings {
    all: Vec<Finding>,
    prints: bool,
}

impl Findings {
    fn add(&mut self, what: &str, result: Result<String>) -> Result<()> {
        let (ok, detail) = (result.is_ok(), result.unwrap_or_else(|error| format!("{error:#}")));
        if self.prints {
            print(&text::printable(&format!("{} {what}: {detail}", if ok { "ok   " } else { "FAULT" })))?;
        }
        self.all.push(Finding { what: what.into(), ok, detail });
        Ok(())
    }
}

async fn local_models(config: &Config) -> Result<String> {
    if !config.local_models.enabled {
        return Ok("switched off; briefd goes by words alone".into());
    }
    let models = Models::prepare(&config.local_models, &[Job::Embedding, Job::Entailment]).await;
    if let Some(problem) = &models.problem {
        bail!("{problem}");
    }
    models.embed(&["A test."])?;
    models.entail(&[("A test.", "A test.")]).map(|_| "both run".into())
}

async fn model(model: &Model, config: &Config, scratch: &Store) -> Result<String> {
    let run = scratch.begin_run("check", &Window::ending(Utc::now(), 1, config.timezone))?;
    let llm = Llm::new(model, scratch, run, config.timezone)?;
    llm.ask(&Prompt::new("Answer with the word OK.".into(), "Hello.".into()), Purpose::Probing).await?;
    Ok(format!("{} answers", model.name))
}

async fn tool_server(server: &McpServer, config: &Config) -> Result<String> {
    let mut toolbox = Toolbox::open([server]).await;
    toolbox.close().await;
    let listed = |names: &[String]| {
        if names.is_empty() { "none".to_owned() } else { text::shortened(&names.join(", "), 600) }
    };
    let others = listed(&toolbox.withheld);
    if let Some((_, fault)) = toolbox.faults.first() {
        bail!(
            "{fault}{}",
            if toolbox.withheld.is_empty() { String::new() } else { format!("; its other tools: {others}") }
        );
    }
    let has_agent = config.model.as_ref().is_some_and(|model| model.editor == EditorKind::Agent);
    let unused =
        if has_agent { "" } else { "; nothing calls it without a [model] whose editor is \"agent\"" };
    Ok(format!("allowed tools: {}; not allowed: {others}{unused}", listed(&server.tools)))
}

async fn smtp(mail: &Mail, store: Option<&Store>) -> Result<String> {
    Connection::open(mail, &Login::of(&mail.account, mail, store).await?).await?.close().await;
    Ok(format!("{} takes the connection and the login", mail.account.host))
}

async fn imap(imap: &Imap, mail: &Mail, config: &Config, store: Option<&Store>) -> Result<String> {
    let mut mailbox = Mailbox::open(imap, mail, &Login::of(&imap.account, mail, store).await?).await?;
    mailbox.headers_after(imap.folder.as_deref().unwrap_or("INBOX"), Default::default(), Utc::now()).await?;
    let proof = match imap.sent_folder.clone() {
        _ if config.review.accept_unproven_replies => {
            "replies count without proof of their sender".to_owned()
        }
        _ if !config.is_one_mailbox() => {
            format!("replies need Authentication-Results from {}", config.trusted_authservs().join(" or "))
        }
        Some(folder) => format!("replies count once they are in {folder}"),
        None => format!(
            "replies count once they are in {}",
            mailbox.sent_folder().await?.context("no Sent folder was found; set [mail.imap] sent_folder")?
        ),
    };
    mailbox.close().await;
    Ok(proof)
}

async fn channel(channel: &Channel, title: &str, post: bool) -> Result<String> {
    let endpoint = Endpoint::of(channel)?;
    if !post {
        return Ok(format!(
            "it leads to {}, and was not tried; `briefd check --post` posts a test line",
            endpoint.host()
        ));
    }
    let line = Letter::plain(title.into(), "This is a test. 这是一条测试消息。".into());
    deliver::post_directly(channel, &line).await.map(|()| format!("{} took a test line", endpoint.host()))
}

fn templates(config: &Config) -> Result<String> {
    let folder = config
        .review
        .templates
        .as_deref()
        .filter(|folder| folder.is_dir())
        .context("it is not a folder; check [review] templates")?;
    let window = Window::ending(Utc::now(), 7, config.timezone);
    let draft = Draft {
        title: String::new(),
        language: Default::default(),
        window,
        sample: true,
        note: None,
        entries: vec![Entry::default()],
        shortfall: None,
        review: Review::default(),
    };
    let layout = Layout { templates: Some(folder), ..Layout::of(Audience::Recipients) };
    [Format::Text, Format::Markdown, Format::Html]
        .into_iter()
        .try_for_each(|format| layout.render(&draft, format).map(drop))?;
    Ok("they render".into())
}

pub async fn check(post: bool, context: &Context) -> Result<u8> {
    let (config, mut findings) = (&context.config, Findings { all: Vec::new(), prints: !context.json });
    let file = context.places.config.as_ref().map(|file| format!("{} is valid", file.display()));
    findings.add(
        "config",
        Ok(file.unwrap_or("there is none, so the defaults apply; `briefd init` writes one".into())),
    )?;
    let state = context.store();
    let store = state.as_ref().ok();
    findings.add(
        "state",
        state
            .as_ref()
            .map(|store| store.folder().display().to_string())
            .map_err(|error| anyhow::anyhow!("{error:#}")),
    )?;
    let folder = tempfile::tempdir()?;
    let scratch = Store::open(folder.path())?;
    for report in Collector::new(config, &scratch, Utc::now()).poll(&config.sources, Expect::Feed).await? {
        let found = [vec![counted(report.items, "item")], report.warnings].concat().join("; ");
        findings.add(
            &format!("source {}", report.name),
            report.error.map_or(Ok(found), |error| Err(anyhow::anyhow!(error))),
        )?;
    }
    findings.add("local models", local_models(config).await)?;
    if let Some(settings) = &config.model {
        findings.add("model", model(settings, config, &scratch).await)?;
    }
    for server in &config.mcp {
        findings.add(&format!("MCP server {}", server.name), tool_server(server, config).await)?;
    }
    if let Some(mail) = &config.mail {
        findings.add("SMTP", smtp(mail, store).await)?;
        if let Some(settings) = &mail.imap {
            findings.add("IMAP", imap(settings, mail, config, store).await)?;
        }
    }
    for briefing in &config.briefings {
        for settings in &briefing.channels {
            findings.add(
                &format!("channel {} of {}", settings.label, briefing.name),
                channel(settings, briefing.title(), post).await,
            )?;
        }
    }
    if let Some(settings) = &config.review.channel {
        findings.add("the owner's channel", channel(settings, "briefd", post).await)?;
    }
    if config.review.templates.is_some() {
        findings.add("templates", templates(config))?;
    }
    for briefing in &config.briefings {
        let slots = std::iter::successors(Some(Utc::now()), |&now| {
            briefing.schedule()?.next_after(now, config.timezone)
        });
        let next = slots.skip(1).take(3).map(|slot| local_time(slot, config)).collect::<Vec<_>>().join(", ");
        findings.add(
            &format!("next runs of {}", briefing.name),
            Ok(if next.is_empty() { "none; it has no `schedule`".into() } else { next }),
        )?;
    }
    let is_sound = findings.all.iter().all(|finding| finding.ok);
    if context.json {
        print_json(&json!({"ok": is_sound, "checks": findings.all}))?;
    }
    Ok(u8::from(!is_sound))
}
