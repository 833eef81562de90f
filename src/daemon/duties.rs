//! The service's three loops: the schedule, the outbox and the mailbox.

use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::Utc;
use tokio::{sync::Notify, time::sleep};

use super::{
    Daemon,
    ledger::{self, Due},
    systemd::{Pulse, log_error},
};
use crate::{
    config::{Briefing, Config},
    deliver::{self, Left},
    domain::letter::Letter,
    mail::Login,
    pipeline::{child::time_allowed, failure_notice, status::MAILBOX_FAULT},
    review::Gate,
    store::{SlotState, Store},
};

const OUTBOX_PAUSE: Duration = Duration::from_secs(2);
/// Longer than all the timeouts of one mail together.
const STEP_TIME: Duration = Duration::from_secs(600);
/// Mail servers drop a connection now and then; only a fault that lasts is the owner's business.
const MAILBOX_FAILURES_TOLERATED: u32 = 10;

impl Daemon {
    pub(super) async fn keep_schedule(&self, tick: &Notify, pulse: &Pulse) {
        let (mut store, mut last_upkeep) = (None, None::<Instant>);
        let mut last_wake = None;
        loop {
            self.round(&mut store, async |config, store| {
                let now = Utc::now();
                if last_wake.replace(now).is_none_or(|last| last > now) {
                    ledger::forget_wrong_clock(store, now)?;
                }
                for briefing in &config.briefings {
                    if let Some(due) = ledger::due(store, briefing, config.timezone, Utc::now())? {
                        pulse.expect_within(time_allowed(config) + STEP_TIME);
                        self.fill(briefing, due, config, store).await?;
                    }
                }
                Gate::new(config, store).remind()?;
                let is_scheduled = config.briefings.iter().any(|briefing| briefing.schedule.is_some());
                if is_scheduled
                    && last_upkeep.is_none_or(|last| {
                        last.elapsed().as_secs() >= config.service.collect_minutes as u64 * 60
                    })
                {
                    last_upkeep = Some(Instant::now());
                    pulse.expect_within(time_allowed(config) + STEP_TIME);
                    self.child.run(config, &["collect".into()]).await?;
                }
                Ok(())
            })
            .await;
            pulse.expect_within(STEP_TIME);
            tick.notified().await;
        }
    }

    /// The child commits the slot with its draft, so the ledger says whether it worked.
    async fn fill(&self, briefing: &Briefing, due: Due, config: &Config, store: &Store) -> Result<()> {
        eprintln!("Running {} for {}", briefing.name, due.slot.with_timezone(&config.timezone));
        let mut arguments = vec![
            "run".to_owned(),
            format!("--briefing={}", briefing.name),
            format!("--slot={}", due.slot.to_rfc3339()),
        ];
        arguments.extend(due.words_only.then(|| "--after-kill".to_owned()));
        let ended = self.child.run(config, &arguments).await?;
        self.has_mail.notify_one();
        if store.slot(&briefing.name, due.slot)?.is_some_and(|slot| slot.state == SlotState::Done) {
            return Ok(());
        }
        log_error(&format!("The run of {} failed: {}", briefing.name, ended.message));
        store.atomically(|| {
            match ledger::record_failure(store, &briefing.name, due, ended.was_killed, Utc::now())? {
                true => Gate::new(config, store).alert(&failure_notice(
                    briefing.title(),
                    briefing.language,
                    &ended.message,
                )),
                false => Ok(()),
            }
        })
    }

    /// Ends once the service is stopping.
    pub(super) async fn keep_sending(&self, pulse: &Pulse) {
        let (mut store, mut complaint) = (None, String::new());
        let goes_on = || {
            pulse.expect_within(STEP_TIME);
            !self.is_stopping.get()
        };
        while goes_on() {
            self.round(&mut store, async |config, store| {
                let Some(Left::NoSecrets(why)) = deliver::drain(config, store, &goes_on).await? else {
                    return Ok(());
                };
                if why != complaint {
                    log_error(&format!("Not everything can be sent: {why}"));
                    complaint = why;
                }
                match config.mail.as_ref().map(Login::check_secrets) {
                    Some(Err(missing)) => {
                        deliver::report::mail_is_broken(config, store, &format!("{missing:#}"))
                    }
                    _ => Ok(()),
                }
            })
            .await;
            let _ = tokio::time::timeout(OUTBOX_PAUSE, self.has_mail.notified()).await;
        }
    }

    pub(super) async fn keep_reading(&self, pulse: &Pulse) {
        let (mut store, mut failures) = (None, 0);
        loop {
            let config = self.config();
            let Some((mail, imap)) = config.mail.as_ref().and_then(|mail| Some((mail, mail.imap.as_ref()?)))
            else {
                pulse.expect_within(STEP_TIME);
                sleep(Duration::from_secs(20)).await;
                continue;
            };
            pulse.expect_within(time_allowed(&config) + 6 * STEP_TIME);
            self.round(&mut store, async |config, store| {
                let gate = Gate::new(config, store);
                let read = gate
                    .read_replies(mail, imap, async |offer, change| {
                        self.child.change(config, offer.draft, offer.revision, change).await
                    })
                    .await;
                failures = if read.is_ok() { 0 } else { failures + 1 };
                self.has_mail.notify_one();
                note_mailbox(read, failures, &gate)
            })
            .await;
            // Providers lock an account that keeps failing to log in.
            let pause = (imap.poll_seconds.unwrap_or(20) << failures.min(5)).min(3600);
            pulse.expect_within(Duration::from_secs(pause) + STEP_TIME);
            sleep(Duration::from_secs(pause)).await;
        }
    }
}

fn note_mailbox(read: Result<()>, failures: u32, gate: &Gate) -> Result<()> {
    let known = gate.store.mark::<Option<String>>(MAILBOX_FAULT)?.flatten();
    let Err(error) = read else {
        return known.map_or(Ok(()), |_| gate.store.set_mark(MAILBOX_FAULT, &None::<String>));
    };
    let fault = format!("Replies cannot be read: {error:#}");
    log_error(&fault);
    if failures < MAILBOX_FAILURES_TOLERATED || known.is_some() {
        return Ok(());
    }
    gate.store.set_mark(MAILBOX_FAULT, &fault)?;
    gate.alert(&Letter::plain(
        "briefd cannot read your replies".into(),
        format!("{fault}\n\nThe review page and the terminal still work."),
    ))
}
