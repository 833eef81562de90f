//! Words a fault of the service: what is wrong, since when, and the remedy.

use chrono_tz::Tz;

use super::wording::local_time;
use crate::{
    model::fault::{FaultKind, ServiceFault},
    text::language::{Language, say},
};

/// The fault in three lines.
pub fn described(fault: &ServiceFault, language: Language, zone: Tz) -> String {
    let what = headline(fault, language);
    let since = local_time(fault.since, zone);
    let heading = say!(language, "{what}, since {since}.", "{what}，始于 {since}。");
    format!("{heading}\n{}\n{}", fault.detail, remedy(fault.kind, language))
}

pub fn headline(fault: &ServiceFault, language: Language) -> String {
    let subject = &fault.subject;
    match fault.kind {
        FaultKind::Database => {
            say!(language, "briefd cannot work without its database", "数据库不可用，briefd 无法工作")
        }
        FaultKind::Disk => say!(language, "The disk is full", "磁盘已满"),
        FaultKind::Clock => say!(language, "The clock is wrong, or was", "系统时间有误，或曾经有误"),
        FaultKind::Config => say!(language, "The changed config was not taken", "修改后的配置未被采用"),
        FaultKind::Page => say!(language, "The review page is not being served", "审阅页面未能启动"),
        FaultKind::Task => say!(language, "The task “{subject}” fails", "任务“{subject}”出错"),
        FaultKind::Collection => say!(language, "The sources are not being collected", "来源未能采集"),
        FaultKind::Sources => say!(language, "Most sources cannot be read", "大多数来源无法读取"),
        FaultKind::Run => say!(language, "The last run of {subject} failed", "{subject} 的上次运行失败"),
        FaultKind::MailMissing | FaultKind::MailSecret | FaultKind::MailServer => {
            say!(language, "briefd cannot send mail", "briefd 无法发送邮件")
        }
        FaultKind::OwnerMail => {
            say!(language, "Mail to the owner does not get through", "发给审阅人的邮件无法送达")
        }
        FaultKind::Mailbox => say!(language, "briefd cannot read your replies", "briefd 无法读取你的回复"),
        FaultKind::ChannelSecret => {
            say!(language, "The channel {subject} lacks its secret", "频道 {subject} 缺少密钥")
        }
        FaultKind::OwnerChannel => {
            say!(language, "Chat to the owner does not get through", "发给审阅人的聊天消息无法送达")
        }
        FaultKind::Delivery => {
            say!(language, "The last issue of {subject} was not delivered", "{subject} 的上一期未能送达")
        }
        FaultKind::Archive => say!(language, "The archive cannot be written", "归档无法写入"),
    }
}

pub fn remedy(kind: FaultKind, language: Language) -> &'static str {
    let (english, chinese) = match kind {
        FaultKind::Database => (
            "Nothing is drafted or sent until this is mended. `briefd status` says how.",
            "修复之前不会生成或发送任何内容。`briefd status` 会说明修复方法。",
        ),
        FaultKind::Disk => (
            "Free some disk space. What was stored is intact, and briefd goes on by itself.",
            "请清理磁盘空间。已存内容完好，之后 briefd 会自行继续。",
        ),
        FaultKind::Clock => (
            "Check the time with `timedatectl`. If it is right now, this ends by itself within a day.",
            "请用 `timedatectl` 检查时间。如果现在的时间正确，此故障会在一天内自行结束。",
        ),
        FaultKind::Config => (
            "The old config stays in force. Mend the file, and briefd takes it up by itself.",
            "旧配置仍然有效。改好文件后，briefd 会自动加载。",
        ),
        FaultKind::Page => (
            "Free the port or set another [web] listen, and restart the service. Replies and the terminal still work.",
            "请释放端口或修改 [web] listen，然后重启服务。邮件回复和终端仍可使用。",
        ),
        FaultKind::Task => (
            "`briefd check` may find the cause. briefd keeps trying.",
            "可用 `briefd check` 排查。briefd 会继续重试。",
        ),
        FaultKind::Collection => (
            "Items may be missed. `briefd collect` shows the cause, and briefd keeps trying.",
            "可能漏掉条目。`briefd collect` 可显示原因，briefd 会继续重试。",
        ),
        FaultKind::Sources => (
            "Check the network and [fetch] proxy. `briefd status` gives each source's error.",
            "请检查网络和 [fetch] proxy。`briefd status` 会列出每个来源的错误。",
        ),
        FaultKind::Run => (
            "Nothing was sent to recipients. `briefd check` finds the fault, and `briefd run` tries again.",
            "未向收件人发送任何内容。可用 `briefd check` 排查，用 `briefd run` 重试。",
        ),
        FaultKind::MailMissing => (
            "Put [mail] back into the config, or give the mails up with `briefd outbox cancel`.",
            "请在配置中恢复 [mail]，或用 `briefd outbox cancel` 放弃这些邮件。",
        ),
        FaultKind::MailSecret | FaultKind::ChannelSecret => (
            "Give the service that secret, and restart it. What is queued waits until then.",
            "请为服务提供该密钥并重启。在此之前，待发内容会一直等待。",
        ),
        FaultKind::MailServer => (
            "`briefd check` finds the fault, and `briefd outbox` lists what has not gone out. An issue is tried for three days.",
            "可用 `briefd check` 排查，用 `briefd outbox` 查看尚未发出的邮件。每期最多重试三天。",
        ),
        FaultKind::OwnerMail => (
            "Check [review] owner and the sending account. Then `briefd outbox retry` sends what is left.",
            "请检查 [review] owner 和发件账号，然后用 `briefd outbox retry` 补发。",
        ),
        FaultKind::Mailbox => (
            "`briefd check` finds the fault. The review page and the terminal still work, and no reply is lost.",
            "可用 `briefd check` 排查。审阅页面和终端仍可使用，回复不会丢失。",
        ),
        FaultKind::OwnerChannel => (
            "Check [review.channel]. `briefd check --post` tries it.",
            "请检查 [review.channel]，可用 `briefd check --post` 测试。",
        ),
        FaultKind::Delivery => (
            "`briefd outbox` lists the rows. `briefd outbox retry` sends them again, and `briefd outbox cancel` gives them up.",
            "`briefd outbox` 可列出明细，`briefd outbox retry` 可重发，`briefd outbox cancel` 可放弃。",
        ),
        FaultKind::Archive => (
            "Check archive/ in the state folder. Mail still goes out, and the archive catches up by itself.",
            "请检查状态目录中的 archive/。邮件照常发送，归档之后会自动补上。",
        ),
    };
    language.pick(english, chinese)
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
