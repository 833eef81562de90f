//! Sends the owner a test mail, and finds whether their reply to it would count.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::{
    config::Config,
    deliver::unqueued,
    inbox::{Inbox, Obstacle, trial},
    model::fault::FaultKind,
    notify::notices,
    store::Store,
    text::language::Language,
};

const BETWEEN_LOOKS: Duration = Duration::from_secs(2);
/// In one mailbox, a reply can be in the inbox this long before its copy is in the Sent folder.
const COPY_TIME: Duration = Duration::from_secs(20);

/// Waits for a reply for at most `wait`. A reply to an earlier test counts too, and if that passes, no new test is
/// sent.
pub async fn test(
    inbox: Option<&mut Inbox>,
    wait: Duration,
    config: &Config,
    store: &Store,
) -> Result<String> {
    let owner = config.owner();
    let Some(inbox) = inbox else {
        send(None, config, store).await?;
        return Ok(format!("it was sent to {owner}"));
    };
    let token = trial::token(store)?;
    let mut verdict = inbox.test_reply(&token, config).await?;
    if !matches!(verdict, Some(Ok(()))) {
        send(Some(&token), config, store).await?;
        if !wait.is_zero() {
            tracing::info!("A test mail is on its way to {owner}. Reply to it; waiting {} s", wait.as_secs());
        }
        verdict = wait_for_reply(inbox, &token, wait, config).await?.or(verdict);
    }
    match verdict {
        Some(Ok(())) => Ok("your reply to it would be accepted".into()),
        Some(Err(obstacle)) => {
            bail!("your reply to it would not be accepted: {}", obstacle.worded(Language::En, config))
        }
        None => Ok(format!(
            "it was sent to {owner}. Replies are not proven yet: answer it, and run `briefd check` again"
        )),
    }
}

async fn send(token: Option<&str>, config: &Config, store: &Store) -> Result<()> {
    unqueued::tell_owner(&notices::test_mail(token, config.language()), config, Some(store)).await?;
    store.set_fault(FaultKind::OwnerMail, "", None)
}

async fn wait_for_reply(
    inbox: &mut Inbox,
    token: &str,
    wait: Duration,
    config: &Config,
) -> Result<Option<Result<(), Obstacle>>> {
    let mut deadline = Instant::now() + wait;
    let mut verdict = None;
    while Instant::now() < deadline {
        tokio::time::sleep(BETWEEN_LOOKS).await;
        match inbox.test_reply(token, config).await? {
            None => {}
            unproven @ Some(Err(Obstacle::Unproven(_))) if config.is_one_mailbox() => {
                verdict = unproven;
                deadline = deadline.min(Instant::now() + COPY_TIME);
            }
            decided => return Ok(decided),
        }
    }
    Ok(verdict)
}
