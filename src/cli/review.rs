//! `briefd approve`, `reject`, `edit` and `signin`.

use std::io::IsTerminal;

use anyhow::{Result, bail};
use serde_json::json;

use super::{
    context::Context,
    drafts::{DraftName, channels_of, draft_json, for_owner},
    outbox::send_now,
    output::{print, print_json, prompt, remark},
};
use crate::{
    config::Config,
    error::BadInput,
    model::{
        letter::UNSUBSCRIBE_PLACEHOLDER,
        review::{Actor, Revision, Way},
    },
    render::delivery,
    review::{
        Approved, Change, Gate, current, files,
        reach::{self, Reach},
    },
    run,
    store::Store,
    text::{
        self,
        language::{Language, counted},
        word_list,
    },
    web,
};

pub async fn approve(name: DraftName, yes: bool, context: &Context) -> Result<()> {
    let store = context.store()?;
    let gate = Gate::new(&context.config, &store);
    let id = name.id;
    let number = revision_number(name, &store)?;
    if yes && name.revision.is_none() {
        bail!(BadInput(format!("--yes needs the revision that you read, such as {id}@{number}")));
    }
    if !yes
        && store.approval(id)?.is_none()
        && !confirmed(&current::open_revision(&store, id, number)?, &context.config, &store)?
    {
        return print("Not approved. Nothing was sent.");
    }
    // A refusal may have queued a new draft for the owner, so the outbox is drained before it is reported.
    let approved = gate.approve(id, number, &actor());
    if approved.as_ref().is_ok_and(|approved| *approved == Approved::Before) {
        remark(&format!("{id}@{number} was already approved, so nothing more is sent."));
    } else {
        send_now(&context.config, &store).await?;
    }
    approved?;
    let rows = store.outbox(Some(id))?;
    if context.json {
        return print_json(&json!({
            "id": id.to_string(),
            "revision": number,
            "approval": store.approval(id)?,
            "outbox": rows,
        }));
    }
    let mut lines = vec![format!("Approved {id}@{number}: {}.", delivery::summary(&rows, Language::En))];
    lines.extend(delivery::details(&rows, Language::En));
    if context.config.mail.is_none() {
        let folder = store.folder().join("outgoing");
        lines.push(format!("There is no [mail], so the mails are files in {}", folder.display()));
    }
    print(&text::printable(&lines.join("\n")))
}

pub fn reject(name: DraftName, reason: &str, context: &Context) -> Result<()> {
    let store = context.store()?;
    let gate = Gate::new(&context.config, &store);
    gate.reject(name.id, revision_number(name, &store)?, reason, &actor())?;
    if context.json {
        print_json(&json!({"id": name.id.to_string(), "state": "rejected"}))
    } else {
        print(&format!("Rejected draft {}. Nothing is sent.", name.id))
    }
}

pub async fn edit(name: DraftName, change: &Change, context: &Context) -> Result<()> {
    let store = context.store()?;
    let revision =
        run::change_draft(name.id, revision_number(name, &store)?, change, &context.config, &store).await?;
    let saved = files::save(&revision, store.folder())?;
    send_now(&context.config, &store).await?;
    if context.json {
        return print_json(&draft_json(&revision, &saved, &channels_of(&revision, &store)?));
    }
    let (id, number) = (revision.id, revision.number);
    print(&format!(
        "{}\nThis is {id}@{number}. To send it: briefd approve {id}@{number}",
        for_owner(&revision, &store)?
    ))
}

pub fn signin(context: &Context) -> Result<()> {
    let link = web::sign_in_link(&context.config, &context.store()?)?;
    remark("Open this within 30 minutes, while `briefd serve` runs. It signs one browser in.");
    if context.json { print_json(&json!({"link": link})) } else { print(&link) }
}

fn actor() -> Actor {
    let name = ["SUDO_USER", "USER"].iter().find_map(|name| std::env::var(name).ok());
    Actor {
        who: name.unwrap_or_else(|| format!("uid {}", rustix::process::getuid().as_raw())),
        how: Way::Cli,
    }
}

fn revision_number(name: DraftName, store: &Store) -> Result<u32> {
    Ok(name.revision.unwrap_or(current::latest_revision(store, name.id)?.number))
}

/// Shows the issue and who would get it, and asks. It does not ask about what the gate will refuse.
fn confirmed(revision: &Revision, config: &Config, store: &Store) -> Result<bool> {
    let Reach { offer: Some(offer), mut recipients, channels, added } =
        reach::compare(revision, config, store)?
    else {
        return Ok(true);
    };
    recipients.extend(channels.into_iter().map(|posts| format!("the channel {}", posts.channel)));
    // The gate will refuse it, and say why.
    if !added.is_empty() {
        return Ok(true);
    }
    let shown = format!(
        "Subject: {}\nTo: {}\n\n{}",
        offer.issue.subject,
        recipients.join(", "),
        offer.issue.text.replace(UNSUBSCRIBE_PLACEHOLDER, "(their own link)")
    );
    remark(&shown);
    let to = counted(recipients.len(), "recipient");
    let answer = prompt(&format!("Send {}@{} to {to}? [y/N] ", revision.id, revision.number))?;
    if answer.is_empty() && !std::io::stdin().is_terminal() {
        bail!(BadInput(format!(
            "no answer came; in a script, use `briefd approve {}@{} --yes`",
            revision.id, revision.number
        )));
    }
    Ok(word_list!("review.words.toml", "yes").is_match(&answer.to_lowercase()))
}
