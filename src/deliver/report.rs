//! Tells the owner how the delivery of an approved issue stands, and when mail is broken.

use anyhow::Result;
use chrono::{Duration, Utc};

use crate::{
    config::Config,
    domain::{
        language::{Language, say},
        letter::Letter,
    },
    store::{Delivery, OutboxRow, Store},
};

/// A list that takes longer gets a report on its progress first.
const PATIENCE: Duration = Duration::seconds(20);
const ROWS_LISTED: usize = 40;
/// A mark that is true from that notice until a mail gets through.
const TOLD_MAIL_IS_BROKEN: &str = "told mail is broken";

/// "2 of 3 sent, 1 waiting".
pub fn summary(rows: &[OutboxRow], language: Language) -> String {
    let count = |holds: fn(Delivery) -> bool| rows.iter().filter(|row| holds(row.state)).count();
    let (sent, all) = (count(|state| state == Delivery::Sent), rows.len());
    let others = [
        (count(Delivery::is_waiting), "waiting", "份等待发送"),
        (count(|state| state == Delivery::Failed), "failed", "份失败"),
        (count(|state| state == Delivery::Unknown), "unknown", "份结果不明"),
        (count(|state| state == Delivery::Skipped), "skipped", "份已跳过"),
        (count(|state| state == Delivery::Cancelled), "cancelled", "份已取消"),
    ];
    let others = others
        .into_iter()
        .filter(|other| other.0 > 0)
        .map(|(count, english, chinese)| say!(language, ", {count} {english}", "，{count} {chinese}"));
    say!(language, "{sent} of {all} sent", "共 {all} 份，已发送 {sent} 份") + &others.collect::<String>()
}

/// The rows that did not simply go out, and what can be done about them.
pub fn details(rows: &[OutboxRow], language: Language) -> Vec<String> {
    let unusual = rows.iter().filter(|row| row.state != Delivery::Sent && row.detail.is_some());
    let line = |row: &OutboxRow| {
        let (to, detail) =
            (row.recipient.as_deref().unwrap_or("owner"), row.detail.as_deref().unwrap_or_default());
        format!("#{} {to}: {}: {detail}", row.id, row.state.name())
    };
    let mut lines: Vec<String> = unusual.take(ROWS_LISTED).map(line).collect();
    let any = |state| rows.iter().any(|row| row.state == state);
    lines.extend(any(Delivery::Unknown).then(|| {
        say!(
            language,
            "An unknown one may have arrived, so it is not sent again unless you ask.",
            "结果不明的可能已送达，除非你要求，否则不会重发。"
        )
    }));
    lines.extend((any(Delivery::Unknown) || any(Delivery::Failed)).then(|| {
        say!(language, "`briefd outbox retry NUMBER` sends one again.", "`briefd outbox retry 编号` 可重发。")
    }));
    lines.extend(any(Delivery::Skipped).then(|| {
        say!(
            language,
            "`briefd outbox resubscribe ADDRESS` undoes a skip.",
            "`briefd outbox resubscribe 地址` 可撤销跳过。"
        )
    }));
    lines
}

pub(super) fn queue_due(config: &Config, store: &Store) -> Result<()> {
    let now = Utc::now();
    for approval in store.unreported_approvals()? {
        let is_done = !store.is_delivering(approval.draft)?;
        if !is_done
            && (approval.reported != "nothing"
                || ((now - approval.at).abs() < PATIENCE && store.is_moving(approval.draft, now)?))
        {
            continue;
        }
        let Some(revision) = store.revision(approval.draft, Some(approval.revision))? else { continue };
        let (rows, language) = (store.outbox(Some(approval.draft))?, revision.draft.language);
        let (title, id, summary) = (&revision.draft.title, approval.draft, summary(&rows, language));
        let mut lines =
            vec![say!(language, "Draft {id} was approved: {summary}.", "第 {id} 号草稿已批准：{summary}。")];
        lines.extend((!is_done).then(|| {
            say!(language, "You will hear again when the rest has an outcome.", "其余的有结果后会再通知你。")
        }));
        lines.extend(details(&rows, language));
        store.atomically(|| {
            let notice =
                Letter::plain(say!(language, "{title}: {summary}", "{title}：{summary}"), lines.join("\n"));
            if config.mail.is_some() {
                store.queue_notice(&notice, now)?;
            } else if config.review.channel.is_some() {
                store.queue_chat_notice(&notice, now)?;
            }
            store.mark_reported(id, if is_done { "result" } else { "progress" })
        })?;
    }
    Ok(())
}

/// Says so on the owner's channel, once for each outage.
pub fn mail_is_broken(config: &Config, store: &Store, why: &str) -> Result<()> {
    if config.review.channel.is_none() || store.mark(TOLD_MAIL_IS_BROKEN)? == Some(true) {
        return Ok(());
    }
    let language = config.briefings[0].language;
    let notice = Letter::plain(
        say!(language, "briefd cannot send mail", "briefd 无法发送邮件"),
        say!(
            language,
            "{why}\n`briefd check` finds the fault, and `briefd outbox` lists what has not gone out.",
            "{why}\n可用 `briefd check` 排查，用 `briefd outbox` 查看尚未发出的邮件。"
        ),
    );
    store.atomically(|| {
        store.set_mark(TOLD_MAIL_IS_BROKEN, &true)?;
        store.queue_chat_notice(&notice, Utc::now())
    })
}

pub(super) fn mail_works(store: &Store) -> Result<()> {
    if store.mark(TOLD_MAIL_IS_BROKEN)? == Some(true) {
        store.set_mark(TOLD_MAIL_IS_BROKEN, &false)
    } else {
        Ok(())
    }
}
