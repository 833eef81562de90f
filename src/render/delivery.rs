//! Says how the delivery of an approved issue stands.

use crate::{
    model::outbox::{Delivery, OutboxRow},
    text::language::{Language, say},
};

/// Keeps the report short when a large list fails.
const ROWS_LISTED: usize = 40;

/// "2 of 3 sent, 1 waiting".
pub fn summary(rows: &[OutboxRow], language: Language) -> String {
    let count = |holds: fn(Delivery) -> bool| rows.iter().filter(|row| holds(row.state)).count();
    let sent = count(|state| state == Delivery::Sent);
    let all = rows.len();
    let mut summary = say!(language, "{sent} of {all} sent", "共 {all} 份，已发送 {sent} 份");
    for (count, english, chinese) in [
        (count(Delivery::is_waiting), "waiting", "份等待发送"),
        (count(|state| state == Delivery::Failed), "failed", "份失败"),
        (count(|state| state == Delivery::Unknown), "unknown", "份结果不明"),
        (count(|state| state == Delivery::Skipped), "skipped", "份已跳过"),
        (count(|state| state == Delivery::Cancelled), "cancelled", "份已取消"),
    ] {
        if count > 0 {
            summary += &say!(language, ", {count} {english}", "，{count} {chinese}");
        }
    }
    summary
}

/// The rows that did not simply go out, and what can be done about them.
pub fn details(rows: &[OutboxRow], language: Language) -> Vec<String> {
    let mut lines = Vec::new();
    for row in rows {
        if row.state != Delivery::Sent
            && let Some(detail) = &row.detail
        {
            let to = row.recipient.as_deref().unwrap_or("owner");
            lines.push(format!("#{} {to}: {}: {detail}", row.id, row.state));
        }
    }
    lines.truncate(ROWS_LISTED);
    let any = |state| rows.iter().any(|row| row.state == state);
    if any(Delivery::Unknown) {
        lines.push(say!(
            language,
            "An unknown one may have arrived, so it is not sent again unless you ask.",
            "结果不明的可能已送达，除非你要求，否则不会重发。"
        ));
    }
    if any(Delivery::Unknown) || any(Delivery::Failed) {
        lines.push(say!(
            language,
            "`briefd outbox retry NUMBER` sends one again.",
            "`briefd outbox retry 编号` 可重发。"
        ));
    }
    if any(Delivery::Skipped) {
        lines.push(say!(
            language,
            "`briefd outbox resubscribe ADDRESS` undoes a skip.",
            "`briefd outbox resubscribe 地址` 可撤销跳过。"
        ));
    }
    lines
}
