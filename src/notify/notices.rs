//! Every notice that the owner can get. Add a new one here, and pass it to [`super::tell_owner`].

use anyhow::Result;

use super::{Notice, draft_mail};
use crate::{
    config::{Briefing, Config},
    model::{
        draft::Draft,
        fault::{FaultKind, ServiceFault, Ways},
        letter::Letter,
        outbox::{OutboxRow, Stopped, Subscriber},
        review::{Offer, Revision},
    },
    render::{Audience, Layout, delivery, faults, local_time},
    text::language::{Language, say},
};

/// A draft's first revision. `is_scheduled` has the monitor pinged once the mail is accepted.
pub fn new_draft(revision: &Revision, offer: &Offer, is_scheduled: bool, config: &Config) -> Result<Notice> {
    let mail = Letter { pings: is_scheduled, ..draft_mail::letter(revision, offer, None, config)? };
    Ok(Notice::MailAndChat { mail, chat: draft_is_waiting(revision, config) })
}

/// A revision that follows from something the owner did, under a line that says what.
pub fn draft_again(revision: &Revision, offer: &Offer, why: String, config: &Config) -> Result<Notice> {
    Ok(Notice::Mail(draft_mail::letter(revision, offer, Some(why), config)?))
}

pub fn reminder(revision: &Revision, offer: &Offer, config: &Config) -> Result<Notice> {
    let preface = say!(
        revision.draft.language,
        "Reminder: this draft is still waiting for you.",
        "提醒：这份草稿仍在等你审阅。"
    );
    let mail = draft_mail::letter(revision, offer, Some(preface), config)?;
    Ok(Notice::MailAndChat { mail, chat: draft_is_waiting(revision, config) })
}

pub fn empty_draft(draft: &Draft, is_scheduled: bool, config: &Config) -> Result<Notice> {
    let title = &draft.title;
    let subject = say!(
        draft.language,
        "{title}: no entries this time, and nothing was sent",
        "{title}：本期没有条目，未向收件人发送"
    );
    let layout = Layout { templates: config.review.templates.as_deref(), ..Layout::new(Audience::Owner) };
    Ok(Notice::MailAndChat {
        mail: Letter { pings: is_scheduled, ..layout.letter(subject.clone(), draft)? },
        chat: Letter::plain(subject, draft.shortfall.clone().unwrap_or_default()),
    })
}

pub fn answer_to_reply(offer: &Offer, text: String) -> Notice {
    Notice::Mail(Letter::plain(draft_mail::reply_subject(offer), text))
}

/// How the delivery of an approved issue stands.
pub fn delivery_report(revision: &Revision, rows: &[OutboxRow], is_done: bool) -> Notice {
    let Revision { id, draft: Draft { title, language, .. }, .. } = revision;
    let summary = delivery::summary(rows, *language);
    let mut lines =
        vec![say!(language, "Draft {id} was approved: {summary}.", "第 {id} 号草稿已批准：{summary}。")];
    if !is_done {
        lines.push(say!(
            language,
            "You will hear again when the rest has an outcome.",
            "其余的有结果后会再通知你。"
        ));
    }
    lines.extend(delivery::details(rows, *language));
    let subject = say!(language, "{title}: {summary}", "{title}：{summary}");
    Notice::MailOrChat(Letter::plain(subject, lines.join("\n")))
}

pub fn reader_stopped(subscriber: &Subscriber, why: Stopped, language: Language) -> Notice {
    let Subscriber { briefing, address, .. } = subscriber;
    let subject = match why {
        Stopped::Unsubscribed => {
            say!(language, "{briefing}: {address} unsubscribed", "{briefing}：{address} 已退订")
        }
        Stopped::Suspended => say!(
            language,
            "{briefing}: {address} does not exist, and is suspended",
            "{briefing}：{address} 不存在，已暂停发送"
        ),
    };
    let text = say!(
        language,
        "No more issues go to {address}. To undo this: briefd outbox resubscribe {address}",
        "此后不再发送给 {address}。如需撤销：briefd outbox resubscribe {address}"
    );
    Notice::Mail(Letter::plain(subject, text))
}

pub fn sign_in_link(link: &str, language: Language) -> Notice {
    let text = say!(
        language,
        "Open this within 30 minutes, in the browser that you review with. Do not forward it.\n\n{link}\n\nIf you did not ask for it, ignore it.",
        "请在 30 分钟内用你审阅时使用的浏览器打开，不要转发。\n\n{link}\n\n如果不是你本人申请的，请忽略。"
    );
    Notice::Mail(Letter::plain(say!(language, "Sign in to briefd", "登录 briefd"), text))
}

pub fn run_failed(briefing: &Briefing, why: &str) -> Notice {
    let (title, language) = (briefing.title(), briefing.language);
    let subject = say!(language, "{title}: the run failed", "{title}：运行失败");
    let text = format!("{why}\n\n{}", faults::remedy(FaultKind::Run, language));
    Notice::By(Ways::ALL, Letter::plain(subject, text))
}

pub fn fault_began(fault: &ServiceFault, ways: Ways, config: &Config) -> Notice {
    let language = config.language();
    let text = faults::described(fault, language, config.timezone);
    Notice::By(ways, Letter::plain(faults::headline(fault, language), text))
}

/// It says what the fault was, as the owner may not have heard of it.
pub fn fault_ended(fault: &ServiceFault, ways: Ways, config: &Config) -> Notice {
    let language = config.language();
    let what = faults::headline(fault, language);
    let from = local_time(fault.since, config.timezone);
    let to = local_time(fault.ended.unwrap_or(fault.since), config.timezone);
    let mut lines =
        vec![say!(language, "This fault lasted from {from} to {to}.", "此故障始于 {from}，已于 {to} 结束。")];
    if !fault.told.any() {
        lines.push(fault.detail.clone());
    }
    Notice::By(ways, Letter::plain(say!(language, "Mended: {what}", "已恢复：{what}"), lines.join("\n")))
}

/// What `briefd check` sends. With a `token`, it asks for a reply, which is judged as one to a draft would be.
pub fn test_mail(token: Option<&str>, language: Language) -> Notice {
    let mut subject = say!(language, "A test from briefd", "briefd 测试邮件");
    let mut text = say!(language, "Mail from briefd reaches you.", "briefd 的邮件可以送达。");
    if let Some(token) = token {
        subject += &format!(" {}", draft_mail::subject_tag(token));
        text += &say!(
            language,
            "\n\nTo see whether you can approve a draft by mail, reply with the word approve, and keep the subject. \
             That approves nothing.",
            "\n\n要确认能否通过回复批准草稿，请回复“批准”二字，不要改动主题。这不会批准任何内容。"
        );
    }
    Notice::Mail(Letter::plain(subject, text))
}

/// `obstacle` says why the reply to a test would not have counted.
pub fn test_result(obstacle: Option<String>, language: Language) -> Notice {
    let text = match obstacle {
        None => say!(language, "That reply would have been accepted.", "这样的回复可以被接受。"),
        Some(why) => {
            say!(language, "That reply would not have been accepted: {why}.", "这样的回复不会被接受：{why}。")
        }
    };
    Notice::Mail(Letter::plain(say!(language, "The result of your test reply", "回复测试的结果"), text))
}

/// For the owner's channel, so it holds neither the draft nor its token.
fn draft_is_waiting(revision: &Revision, config: &Config) -> Letter {
    let Revision { id, draft: Draft { title, language, .. }, .. } = revision;
    let mut lines = vec![say!(
        language,
        "Nothing is sent until you approve draft {id}.",
        "你批准第 {id} 号草稿之前不会发出。"
    )];
    if config.web.enabled {
        let page = format!("{}/drafts/{id}", config.web.base_url());
        lines.push(say!(language, "The review page: {page}", "审阅页面：{page}"));
    }
    lines.push(say!(language, "In a terminal: briefd approve {id}", "也可在终端运行：briefd approve {id}"));
    Letter::plain(say!(language, "{title}: a draft is waiting", "{title}：有一份草稿待审"), lines.join("\n"))
}
