//! Tries everything that the config names. It sends the owner a test mail, and nothing else unless asked to.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, anyhow, bail};
use chrono_tz::Tz;
use serde::Serialize;

use super::reply_check;
use crate::{
    clients::{
        chat::Endpoint,
        llm::{Llm, Prompt, Purpose, Tool},
        local_models::{Job, Models, files::RELEVANCE},
        mail::{Login, smtp::Connection},
        mcp::Toolbox,
    },
    clock,
    collect::{Collector, Expect},
    config::{Briefing, Channel, Config, EditorKind, Imap, Mail, McpServer, Model, Places},
    deliver::unqueued,
    inbox::Inbox,
    model::{
        draft::{Draft, Entry, Review, SourceReport},
        fault::FaultKind,
        letter::Letter,
        time::Window,
    },
    render::{Audience, Format, Layout, local_time},
    store::{self, Store, TemporaryFolder},
    text::{
        self,
        language::{Language, counted},
    },
};

const NEXT_RUNS_LISTED: usize = 3;

#[derive(Serialize)]
pub struct Finding {
    pub what: String,
    pub ok: bool,
    pub detail: String,
}

pub struct Options {
    /// Each chat channel gets a test line.
    pub post: bool,
    /// How long to wait for the owner's reply to the test mail.
    pub wait: Duration,
}

/// Gives `found` each finding as it comes, since some take long. Returns the names of the sources that are dead.
pub async fn check(
    config: &Config,
    places: &Places,
    Options { post, wait }: Options,
    mut found: impl FnMut(Finding) -> Result<()>,
) -> Result<Vec<String>> {
    let mut add = |what: &str, result: Result<String>| {
        let ok = result.is_ok();
        found(Finding { what: what.into(), ok, detail: result.unwrap_or_else(|error| format!("{error:#}")) })
    };
    let config_file = match &places.config {
        Some(file) => format!("{} is valid", file.display()),
        None => "there is none, so the defaults apply; `briefd init` writes one".into(),
    };
    add("config", Ok(config_file))?;
    let (store, opened) =
        match Store::open(&places.state).and_then(|store| store.check_whole().map(|()| store)) {
            Ok(store) => (Some(store), Ok(places.state.display().to_string())),
            Err(error) => (None, Err(anyhow!(store::explained(&error, &places.state)))),
        };
    add("state", opened)?;

    let folder = TemporaryFolder::new()?;
    let mut scratch = Store::open(folder.path())?;
    if store.is_some() {
        scratch = scratch.sharing_accounts_of(&places.state)?;
    }
    let mut dead = Vec::new();
    for report in Collector::new(config, &scratch, clock::now()).poll(&config.sources, Expect::Feed).await? {
        if report.is_dead {
            dead.push(report.name.clone());
        }
        add(&format!("source {}", report.name), source(report))?;
    }
    add("local models", local_models(config).await)?;
    if let Some(settings) = &config.model {
        add("model", model(settings, config, &scratch).await)?;
    }
    for server in &config.mcp {
        add(&format!("MCP server {}", server.name), tool_server(server, config).await)?;
    }
    let mut mail_works = false;
    let mut inbox = None;
    if let Some(mail) = &config.mail {
        let logged_in = smtp(mail, store.as_ref()).await;
        mail_works = logged_in.is_ok();
        add("SMTP", logged_in)?;
        if let Some(settings) = &mail.imap {
            let opened = imap(settings, mail, config, store.as_ref().unwrap_or(&scratch)).await;
            let opened = opened.map(|(opened, proof)| {
                inbox = Some(opened);
                proof
            });
            add("IMAP", opened)?;
        }
    }
    for briefing in &config.briefings {
        for settings in &briefing.channels {
            let what = format!("channel {} of {}", settings.label, briefing.name);
            add(&what, channel(settings, briefing.title(), post).await)?;
        }
    }
    if let Some(settings) = &config.review.channel {
        let tried = channel(settings, "briefd", post).await;
        if post
            && tried.is_ok()
            && let Some(store) = &store
        {
            store.end_fault(FaultKind::OwnerChannel, "")?;
        }
        add("the owner's channel", tried)?;
    }
    if let Some(folder) = &config.review.templates {
        add("templates", templates(folder, config.timezone))?;
    }
    for briefing in &config.briefings {
        add(&format!("next runs of {}", briefing.name), Ok(next_runs(briefing, config.timezone)))?;
    }
    if mail_works
        && config.mails_owner()
        && let Some(store) = &store
    {
        add("a test mail", reply_check::test(inbox.as_mut(), wait, config, store).await)?;
    }
    if let Some(inbox) = inbox {
        inbox.close().await;
    }
    Ok(dead)
}

fn source(report: SourceReport) -> Result<String> {
    match report.error {
        Some(error) => bail!(error),
        None => Ok([vec![counted(report.items, "item")], report.warnings].concat().join("; ")),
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
    models.entail(&[("A test.", "A test.")])?;
    if RELEVANCE.is_ready(&RELEVANCE.folder(&config.local_models)?) {
        return Ok("both run, and the one for `ask` is there".into());
    }
    Ok("both run; the first `ask` fetches a third, as does `briefd models fetch`".into())
}

async fn model(model: &Model, config: &Config, scratch: &Store) -> Result<String> {
    let run = scratch.begin_run("check", &Window::ending(clock::now(), 1, config.timezone))?;
    let llm = Llm::new(model, scratch, run, config.timezone)?;
    if model.editor != EditorKind::Agent {
        llm.ask(&Prompt::new("Answer with the word OK.".into(), "Hello.".into()), Purpose::Probing).await?;
        return Ok(format!("{} answers", model.name));
    }
    let tool = Tool {
        name: "confirm".into(),
        description: "Confirm that tools can be called.".into(),
        parameters: serde_json::json!({
            "type": "object", "required": ["word"], "properties": {"word": {"type": "string"}},
        }),
    };
    let task = Prompt::new("Only tool calls count.".into(), "Call the tool confirm with the word OK.".into());
    let reply = llm.ask(&Prompt { tools: vec![tool], ..task }, Purpose::Editing).await?;
    if !reply.calls.iter().any(|call| call.name == "confirm") {
        bail!(
            "{} answers, but did not call the tool that it was asked to; \
             set [model] editor = \"workflow\", or switch on tool calls in its server",
            model.name
        );
    }
    Ok(format!("{} answers, and calls a tool", model.name))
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
    let login = Login::for_account(&mail.account, mail, store).await?;
    Connection::open(mail, &login).await?.close().await;
    let of_login = if login.secret.is_some() { " and the login" } else { "; no password is set" };
    Ok(format!("{} takes the connection{of_login}", mail.account.host))
}

/// Opens the mailbox, and says what a reply needs.
async fn imap(imap: &Imap, mail: &Mail, config: &Config, store: &Store) -> Result<(Inbox, String)> {
    let mut inbox = Inbox::open(mail, imap, config, store).await?;
    inbox.try_folders().await?;
    let proof = if config.review.accept_unproven_replies {
        "replies count without proof of their sender".to_owned()
    } else if config.is_one_mailbox() {
        let folder = inbox.sent_folder().context("no Sent folder was found; set [mail.imap] sent_folder")?;
        format!("replies count once they are in {folder}")
    } else {
        format!("replies count if {} vouches for their sender", config.trusted_authservs().join(" or "))
    };
    Ok((inbox, proof))
}

async fn channel(channel: &Channel, title: &str, post: bool) -> Result<String> {
    let endpoint = Endpoint::for_channel(channel)?;
    if !post {
        return Ok(format!(
            "it leads to {}, and was not tried; `briefd check --post` posts a test line",
            endpoint.host()
        ));
    }
    let line = Letter::plain(title.into(), "This is a test. 这是一条测试消息。".into());
    unqueued::post(&line, channel).await.map(|()| format!("{} took a test line", endpoint.host()))
}

/// Renders an invented draft in each format.
fn templates(folder: &Path, zone: Tz) -> Result<String> {
    if !folder.is_dir() {
        bail!("it is not a folder; check [review] templates");
    }
    let draft = Draft {
        title: String::new(),
        language: Language::En,
        window: Window::ending(clock::now(), 7, zone),
        sample: true,
        note: None,
        subject: None,
        signature: None,
        also: Vec::new(),
        entries: vec![Entry::default()],
        shortfall: None,
        review: Review::default(),
    };
    let layout = Layout { templates: Some(folder), ..Layout::new(Audience::Recipients) };
    for format in [Format::Text, Format::Markdown, Format::Html] {
        layout.render(&draft, format)?;
    }
    Ok("they render".into())
}

fn next_runs(briefing: &Briefing, zone: Tz) -> String {
    let Some(schedule) = briefing.schedule() else { return "none; it has no `schedule`".into() };
    let first = schedule.next_after(clock::now(), zone);
    let slots = std::iter::successors(first, |&slot| schedule.next_after(slot, zone));
    slots.take(NEXT_RUNS_LISTED).map(|slot| local_time(slot, zone)).collect::<Vec<_>>().join(", ")
}
