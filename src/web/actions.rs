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
    deliver::subscribers,
    model::{
        ids::DraftId,
        memory::MemoryKind,
        outbox::Stopped,
        review::{Actor, Way},
    },
    notify::{notices, tell_owner},
    review::{Change, Gate, feedback},
    store::Pass,
};

const SESSION_DAYS: i64 = 180;
/// Names a stored value.
const LAST_LINK_SENT: &str = "sign-in mail";
/// Keeps a stranger from flooding the owner with sign-in links.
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

/// What a form on a draft's page asks for.
enum Action {
    Approve,
    Reject(String),
    Wish(MemoryKind, usize),
    Change(Change),
}

impl Fields {
    /// None for an unknown action, or a decision whose box is not ticked.
    fn into_action(self) -> Option<Action> {
        let Self { action, confirm, entry, claim, near_miss, text, .. } = self;
        Some(match action.as_str() {
            "approve" if confirm == "yes" => Action::Approve,
            "reject" if confirm == "yes" => Action::Reject(text),
            "more" => Action::Wish(MemoryKind::More, entry),
            "less" => Action::Wish(MemoryKind::Less, entry),
            "drop" => Action::Change(Change::Drop { entry, reason: text }),
            "swap" => Action::Change(Change::Swap { entry, near_miss }),
            "headline" => Action::Change(Change::Headline { entry, text }),
            "claim" => Action::Change(Change::Claim { entry, claim, text }),
            "note" => Action::Change(Change::Note { text }),
            "redo" => Action::Change(Change::Redo { wish: text }),
            _ => return None,
        })
    }
}

pub async fn act(
    State(site): State<Site>,
    Path(id): Path<DraftId>,
    visit: Visit,
    Form(fields): Form<Fields>,
) -> Page {
    if visit.csrf().is_none_or(|expected| expected != fields.csrf) {
        return visit.not_signed_in(StatusCode::FORBIDDEN);
    }
    let revision = fields.revision;
    let Some(action) = fields.into_action() else { return unconfirmed(&visit) };
    let config = visit.config.clone();
    let actor = Actor { who: config.owner().to_owned(), how: Way::Web };
    let done = match action {
        Action::Approve => Gate::new(&config, &visit.store).approve(id, revision, &actor).map(drop),
        Action::Reject(reason) => Gate::new(&config, &visit.store).reject(id, revision, &reason, &actor),
        Action::Wish(kind, entry) => return remember_wish(&visit, id, revision, entry, kind),
        Action::Change(change) => site.worker.change(id, revision, &change, &config).await,
    };
    match done {
        Ok(()) => Ok(Redirect::to(&format!("/drafts/{id}")).into_response()),
        Err(error) => visit.refusal(error, id),
    }
}

fn remember_wish(visit: &Visit, id: DraftId, revision: u32, entry: usize, kind: MemoryKind) -> Page {
    let Some(shown) = visit.store.revision(id, Some(revision))? else { return unconfirmed(visit) };
    match feedback::remember_wish(&shown, entry, kind, Way::Web, &visit.store) {
        Ok(_) => visit.message(
            StatusCode::OK,
            "Saved. `briefd memory` lists it.",
            "已保存，可用 `briefd memory` 查看。",
        ),
        Err(error) => visit.refusal(error, id),
    }
}

/// Anyone may ask, but the link goes only to the owner, and seldom.
pub async fn mail_link(visit: Visit, Form(fields): Form<Fields>) -> Page {
    if fields.confirm != "yes" || !visit.config.mails_owner() {
        return unconfirmed(&visit);
    }
    let now = Utc::now();
    let last_sent: Option<DateTime<Utc>> = visit.store.value(LAST_LINK_SENT)?;
    if last_sent.is_none_or(|last| (now - last).abs() > BETWEEN_LINKS) {
        let link = sign_in_link(&visit.config, &visit.store)?;
        tell_owner(&notices::sign_in_link(&link, visit.language()), &visit.config, &visit.store)?;
        visit.store.set_value(LAST_LINK_SENT, &now)?;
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
    let store = &visit.store;
    let now = Utc::now();
    let session = store.atomically(|| {
        if !store.is_valid_pass(Pass::Code, &code, now)? {
            return Ok(None);
        }
        store.void_pass(&code)?;
        store.new_pass(Pass::Session, now + Duration::days(SESSION_DAYS)).map(Some)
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
    subscribers::stop(&subscriber, Stopped::Unsubscribed, &visit.config, &visit.store)?;
    visit.message(StatusCode::OK, "You are unsubscribed.", "你已退订。")
}
