//! Signs a browser in by a link that works once, and out again.

use anyhow::Result;
use axum::{
    Form,
    extract::Path,
    http::{StatusCode, header},
    response::{IntoResponse, Redirect},
};
use chrono::{DateTime, Duration, Utc};

use super::{
    actions::Fields,
    visit::{COOKIE, Page, Visit},
};
use crate::{
    clock,
    config::Config,
    notify::{notices, tell_owner},
    store::{Pass, Store},
};

/// How long a sign-in link works.
const LINK_LIFETIME: Duration = Duration::minutes(30);
/// How long a browser stays signed in.
const SESSION_LIFETIME: Duration = Duration::days(180);
/// Names a stored value.
const LAST_LINK_SENT: &str = "sign-in mail";
/// Keeps a stranger from flooding the owner with sign-in links.
const BETWEEN_LINKS: Duration = Duration::minutes(5);

pub fn sign_in_link(config: &Config, store: &Store) -> Result<String> {
    let code = store.new_pass(Pass::Code, clock::now() + LINK_LIFETIME)?;
    Ok(format!("{}/signin/{code}", config.web.base_url()))
}

/// Mails a sign-in link. Anyone may ask, but the link goes only to the owner, and seldom.
pub async fn mail_link(visit: Visit, Form(fields): Form<Fields>) -> Page {
    if !fields.is_confirmed() || !visit.config.mails_owner() {
        return visit.unconfirmed();
    }
    let now = clock::now();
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
    if !fields.is_confirmed() {
        return visit.unconfirmed();
    }
    let store = &visit.store;
    let now = clock::now();
    let session = store.atomically(|| {
        if !store.is_valid_pass(Pass::Code, &code, now)? {
            return Ok(None);
        }
        store.void_pass(&code)?;
        store.new_pass(Pass::Session, now + SESSION_LIFETIME).map(Some)
    })?;
    let Some(session) = session else { return visit.not_signed_in(StatusCode::FORBIDDEN) };
    let secure = if visit.config.web.is_public() { "; Secure" } else { "" };
    let cookie = format!(
        "{COOKIE}={session}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{secure}",
        SESSION_LIFETIME.num_seconds()
    );
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response())
}

pub async fn sign_out(visit: Visit, Form(fields): Form<Fields>) -> Page {
    if let Some(session) = &visit.session
        && fields.is_from(&visit)
    {
        visit.store.void_pass(session)?;
    }
    Ok(Redirect::to("/").into_response())
}
