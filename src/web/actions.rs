//! The forms. Each needs a choice that a scanner, posting the defaults, does not make.

use axum::{
    Form,
    extract::{Path, State},
    http::{StatusCode, header},
    response::{IntoResponse, Redirect},
};
use chrono::{DateTime, Duration, Utc};
use serde::Deserialize;

use super::{
    Site, sign_in_link,
    visit::{COOKIE, Page, Visit},
};
use crate::{
    domain::{language::say, letter::Letter, memory::MemoryKind},
    review::command::Change,
    store::Actor,
};

const SESSION_DAYS: i64 = 180;
const BETWEEN_LINKS: Duration = Duration::minutes(5);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    csrf: String,
    confirm: String,
    action: String,
    revision: u32,
    entry: usize,
    claim: usize,
    near_miss: usize,
    text: String,
}

fn unconfirmed(visit: &Visit) -> Page {
    visit.message(
        StatusCode::BAD_REQUEST,
        "Nothing was done. Go back, and tick the box first.",
        "未执行任何操作。请返回并先勾选确认框。",
    )
}

pub async fn act(
    State(site): State<Site>,
    Path(id): Path<i64>,
    visit: Visit,
    Form(fields): Form<Fields>,
) -> Page {
    if visit.csrf().is_none_or(|expected| expected != fields.csrf) {
        return visit.not_signed_in(StatusCode::FORBIDDEN);
    }
    let Fields { revision, entry, claim, near_miss, text, .. } = fields;
    let actor = Actor { who: visit.config.owner().to_owned(), how: "web" };
    let change = match fields.action.as_str() {
        "approve" | "reject" if fields.confirm != "yes" => return unconfirmed(&visit),
        "approve" => Err(visit.gate().approve(id, revision, &actor).map(drop)),
        "reject" => Err(visit.gate().reject(id, revision, &text, &actor)),
        "more" | "less" => {
            let kind = if fields.action == "more" { MemoryKind::More } else { MemoryKind::Less };
            let Some(shown) = visit.store.revision(id, Some(revision))? else { return unconfirmed(&visit) };
            match visit.gate().note_feedback(&shown, entry, kind, "web") {
                Ok(_) => {
                    return visit.message(
                        StatusCode::OK,
                        "Saved. `briefd memory` lists it.",
                        "已保存，可用 `briefd memory` 查看。",
                    );
                }
                Err(error) => Err(Err(error)),
            }
        }
        "drop" => Ok(Change::Drop { entry, reason: text }),
        "swap" => Ok(Change::Swap { entry, near_miss }),
        "headline" => Ok(Change::Headline { entry, text }),
        "claim" => Ok(Change::Claim { entry, claim, text }),
        "note" => Ok(Change::Note { text }),
        "redo" => Ok(Change::Redo { wish: text }),
        _ => return unconfirmed(&visit),
    };
    let config = visit.config.clone();
    let done = match change {
        Ok(change) => site.child.change(&config, id, revision, &change).await,
        Err(decided) => decided,
    };
    done.map_or_else(
        |error| visit.refusal(error, id),
        |()| Ok(Redirect::to(&format!("/drafts/{id}")).into_response()),
    )
}

/// Anyone may ask, but the link goes only to the owner, and seldom.
pub async fn mail_link(visit: Visit, Form(fields): Form<Fields>) -> Page {
    if fields.confirm != "yes" || !visit.config.mails_owner() {
        return unconfirmed(&visit);
    }
    let (now, language) = (Utc::now(), visit.language());
    if visit
        .store
        .mark::<DateTime<Utc>>("sign-in mail")?
        .is_none_or(|last| (now - last).abs() > BETWEEN_LINKS)
    {
        let link = sign_in_link(&visit.config, &visit.store)?;
        let text = say!(
            language,
            "Open this within 30 minutes, in the browser that you review with. Do not forward it.\n\n{link}\n\nIf you did not ask for it, ignore it.",
            "请在 30 分钟内用你审阅时使用的浏览器打开，不要转发。\n\n{link}\n\n如果不是你本人申请的，请忽略。"
        );
        visit.gate().notify(&Letter::plain(say!(language, "Sign in to briefd", "登录 briefd"), text))?;
        visit.store.set_mark("sign-in mail", &now)?;
    }
    visit.message(
        StatusCode::OK,
        "A sign-in link is on its way to the owner's address.",
        "登录链接已发往审阅人的邮箱。",
    )
}

pub async fn sign_in(Path(code): Path<String>, visit: Visit, Form(fields): Form<Fields>) -> Page {
    if fields.confirm != "yes" {
        return unconfirmed(&visit);
    }
    let (store, now) = (&visit.store, Utc::now());
    let session = store.atomically(|| {
        let is_valid = store.is_valid_pass("code", &code, now)?;
        is_valid
            .then(|| {
                store
                    .void_pass(&code)
                    .and_then(|()| store.new_pass("session", now + Duration::days(SESSION_DAYS)))
            })
            .transpose()
    })?;
    let Some(session) = session else { return visit.not_signed_in(StatusCode::FORBIDDEN) };
    let secure = if visit.config.web.is_public() { "; Secure" } else { "" };
    let cookie = format!(
        "{COOKIE}={session}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{secure}",
        SESSION_DAYS * 86_400
    );
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response())
}

pub async fn sign_out(visit: Visit, Form(fields): Form<Fields>) -> Page {
    if let Some(session) = visit.session.as_ref().filter(|_| visit.csrf() == Some(fields.csrf)) {
        visit.store.void_pass(session)?;
    }
    Ok(Redirect::to("/").into_response())
}

/// RFC 8058 lets the body be urlencoded or multipart, and forbids a redirect.
pub async fn unsubscribe(Path(token): Path<String>, visit: Visit, body: String) -> Page {
    let is_meant = body.contains("One-Click") || body.contains("confirm=yes");
    let Some(subscriber) = visit.store.subscriber_with(&token)?.filter(|_| is_meant) else {
        return unconfirmed(&visit);
    };
    visit.gate().stop_mail_to(&subscriber, "unsubscribed")?;
    visit.message(StatusCode::OK, "You are unsubscribed.", "你已退订。")
}
