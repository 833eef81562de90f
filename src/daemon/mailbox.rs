//! Looks into the mailbox over one kept connection, and records a failure that lasts.

use std::{sync::Arc, time::Duration};

use anyhow::Result;

use crate::{
    clients::mail::imap::CommandRefused,
    config::{Config, Imap, Mail},
    inbox::Inbox,
    model::{fault::FaultKind, review::Offer},
    review::Change,
    store::{self, Store},
};

/// A server drops a connection or refuses a command now and then. This many failures in a row are a fault.
const FAILURES_THAT_SHOW_A_FAULT: u32 = 3;
/// Providers lock an account that keeps failing to log in, so the pause doubles this often, up to an hour.
const MOST_DOUBLINGS: u32 = 5;
const LONGEST_PAUSE: Duration = Duration::from_hours(1);

#[derive(Default)]
pub struct MailboxReader {
    /// The connection, and the config under which it was opened.
    kept: Option<(Inbox, Arc<Config>)>,
    failures: u32,
}

impl MailboxReader {
    /// Fails only if the database does.
    pub async fn look(
        &mut self,
        config: &Arc<Config>,
        store: &Store,
        make_change: &impl AsyncFn(&Offer, &Change) -> Result<()>,
    ) -> Result<()> {
        let Some((mail, imap)) = settings(config) else { return Ok(()) };
        match self.read(mail, imap, config, store, make_change).await {
            Ok(()) => {
                self.failures = 0;
                store.set_fault(FaultKind::Mailbox, "", None)
            }
            Err(error) if store::is_of_database(&error) => Err(error),
            Err(error) => {
                tracing::warn!("Replies cannot be read: {error:#}");
                self.failures += 1;
                if self.failures < FAILURES_THAT_SHOW_A_FAULT {
                    return Ok(());
                }
                store.note_fault(FaultKind::Mailbox, "", &format!("{error:#}"))
            }
        }
    }

    /// How long to wait before the next look, beyond the usual interval.
    pub fn pause(&self, config: &Config) -> Duration {
        match settings(config) {
            Some((_, imap)) if self.failures > 0 => {
                LONGEST_PAUSE.min(imap.poll_interval() * 2_u32.pow(self.failures.min(MOST_DOUBLINGS)))
            }
            _ => Duration::ZERO,
        }
    }

    async fn read(
        &mut self,
        mail: &Mail,
        imap: &Imap,
        config: &Arc<Config>,
        store: &Store,
        make_change: &impl AsyncFn(&Offer, &Change) -> Result<()>,
    ) -> Result<()> {
        // After a refusal the connection is good, but a new one now and then may be let in where it is not.
        let is_worn = self.failures > 0 && self.failures.is_multiple_of(FAILURES_THAT_SHOW_A_FAULT);
        if let Some((mut inbox, opened_under)) = self.kept.take()
            && Arc::ptr_eq(&opened_under, config)
            && !is_worn
        {
            let read = inbox.read(config, store, make_change).await;
            // Servers close connections that are old or idle, which is no failure.
            if leaves_connection_good(&read) {
                self.kept = Some((inbox, opened_under));
                return read;
            }
        }
        let mut inbox = Inbox::open(mail, imap, config, store).await?;
        let read = inbox.read(config, store, make_change).await;
        if leaves_connection_good(&read) {
            self.kept = Some((inbox, Arc::clone(config)));
        }
        read
    }
}

fn leaves_connection_good(read: &Result<()>) -> bool {
    read.as_ref().err().is_none_or(|error| error.is::<CommandRefused>())
}

fn settings(config: &Config) -> Option<(&Mail, &Imap)> {
    let mail = config.mail.as_ref()?;
    Some((mail, mail.imap.as_ref()?))
}
