//! Says how the delivery of an approved issue stands.

use crate::{
    model::outbox::{Delivery, OutboxRow},
    text::language::{Language, say},
};

/// Keeps the report short when a large list fails.
const ROWS_LISTED: usize = 40;

/// "2 of 3 sent, 1 waiting".
pub fn summary(rows: &[OutboxRow], language: Language) -> String {
    let sent = rows.iter().filter(|row| row.state == Delivery::Sent).count();
    let all = rows.len();
    let mut summary = say!(language, "delivery.sent_of_all", sent, all);
    for state in
        [Delivery::Queued, Delivery::Failed, Delivery::Unknown, Delivery::Skipped, Delivery::Cancelled]
    {
        let is_alike =
            |row: &&OutboxRow| row.state == state || (state.is_waiting() && row.state.is_waiting());
        if let count @ 1.. = rows.iter().filter(is_alike).count() {
            summary += &say!(language, "delivery.count_state", count, state = state_name(state, language));
        }
    }
    summary
}

pub fn state_name(state: Delivery, language: Language) -> &'static str {
    match state {
        Delivery::Queued | Delivery::Claimed | Delivery::Sending => language.words("delivery.waiting"),
        Delivery::Sent => language.words("delivery.sent"),
        Delivery::Failed => language.words("delivery.failed"),
        Delivery::Unknown => language.words("delivery.unknown"),
        Delivery::Skipped => language.words("delivery.skipped"),
        Delivery::Cancelled => language.words("delivery.cancelled"),
    }
}

/// The rows that did not simply go out, and what can be done about them.
pub fn details(rows: &[OutboxRow], language: Language) -> Vec<String> {
    let mut lines = Vec::new();
    for row in rows {
        if row.state != Delivery::Sent
            && let Some(detail) = &row.detail
        {
            let to = row.recipient.as_deref().unwrap_or("owner");
            lines.push(format!("#{} {to}: {}: {detail}", row.id, state_name(row.state, language)));
        }
    }
    lines.truncate(ROWS_LISTED);
    lines.extend(remedies(rows, language));
    lines
}

pub fn remedies(rows: &[OutboxRow], language: Language) -> Vec<String> {
    let mut lines = Vec::new();
    let any = |state| rows.iter().any(|row| row.state == state);
    if any(Delivery::Unknown) {
        lines.push(say!(language, "delivery.unknown_one_may"));
    }
    if any(Delivery::Unknown) || any(Delivery::Failed) {
        lines.push(say!(language, "delivery.briefd_outbox_retry"));
    }
    if any(Delivery::Skipped) {
        lines.push(say!(language, "delivery.briefd_outbox_resubscribe"));
    }
    lines
}
