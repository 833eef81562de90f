//! Words a fault of the service: what is wrong, since when, and the remedy.

use chrono_tz::Tz;

use super::wording::time_name;
use crate::{
    model::fault::{FaultKind, ServiceFault},
    text::language::{Language, say},
};

/// The fault in three lines.
pub fn described(fault: &ServiceFault, language: Language, zone: Tz) -> String {
    let what = headline(fault, language);
    let since = time_name(fault.since, zone, language);
    let heading = say!(language, "faults.what_since_since", what, since);
    format!("{heading}\n{}\n{}", fault.detail, remedy(fault.kind, language))
}

pub fn headline(fault: &ServiceFault, language: Language) -> String {
    let subject = &fault.subject;
    match fault.kind {
        FaultKind::Database => {
            say!(language, "faults.briefd_cannot_work")
        }
        FaultKind::Disk => say!(language, "faults.disk_full"),
        FaultKind::Clock => say!(language, "faults.clock"),
        FaultKind::Config => say!(language, "faults.config_refused"),
        FaultKind::Page => say!(language, "faults.page_down"),
        FaultKind::Task => say!(language, "faults.task_fails", subject),
        FaultKind::Collection => say!(language, "faults.sources_not_being"),
        FaultKind::Sources => say!(language, "faults.most_sources_cannot"),
        FaultKind::Run => say!(language, "faults.last_run_failed", subject),
        FaultKind::MailMissing | FaultKind::MailSecret | FaultKind::MailServer => {
            say!(language, "faults.briefd_cannot_send")
        }
        FaultKind::OwnerMail => {
            say!(language, "faults.owner_mail")
        }
        FaultKind::Mailbox => say!(language, "faults.briefd_cannot_read"),
        FaultKind::ChannelSecret => {
            say!(language, "faults.channel_lacks_secret", subject)
        }
        FaultKind::OwnerChannel => {
            say!(language, "faults.owner_chat")
        }
        FaultKind::Delivery => {
            say!(language, "faults.undelivered", subject)
        }
        FaultKind::Archive => say!(language, "faults.archive_cannot_written"),
    }
}

pub fn remedy(kind: FaultKind, language: Language) -> &'static str {
    match kind {
        FaultKind::Database => language.words("faults.database_remedy"),
        FaultKind::Disk => language.words("faults.free_some_disk"),
        FaultKind::Clock => language.words("faults.clock_remedy"),
        FaultKind::Config => language.words("faults.old_config_stays"),
        FaultKind::Page => language.words("faults.page_remedy"),
        FaultKind::Task => language.words("faults.briefd_check_may"),
        FaultKind::Collection => language.words("faults.items_may_missed"),
        FaultKind::Sources => language.words("faults.check_network_fetch"),
        FaultKind::Run => language.words("faults.nothing_sent_recipients"),
        FaultKind::MailMissing => language.words("faults.put_mail_back"),
        FaultKind::MailSecret | FaultKind::ChannelSecret => language.words("faults.give_service_secret"),
        FaultKind::MailServer => language.words("faults.briefd_check_finds"),
        FaultKind::OwnerMail => language.words("faults.check_review_owner"),
        FaultKind::Mailbox => language.words("faults.briefd_check_finds_fault"),
        FaultKind::OwnerChannel => language.words("faults.check_review_channel"),
        FaultKind::Delivery => language.words("faults.briefd_outbox_lists"),
        FaultKind::Archive => language.words("faults.check_archive_state"),
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn the_manual_says_what_to_do_about_each_kind() {
        for kind in FaultKind::iter() {
            assert!(include_str!("../../docs/service.md").contains(&format!("`{kind}`")), "{kind}");
        }
    }
}
