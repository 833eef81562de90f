//! Signs a browser in by a link that works once, and out again.

use anyhow::Result;
use axum::{
    Form,
    extract::{Path, Query},
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use chrono::{DateTime, Duration, Utc};
use serde_json::json;

use super::{
    form::Fields,
    visit::{Page, SESSION_COOKIE, Visit},
};
use crate::{
    clock,
    config::Config,
    notify::{notices, tell_owner},
    store::{Pass, Store},
    text::{language::say, pattern},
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
    let (now, language, next) = (clock::now(), visit.language(), own_page(&fields.next));
    let last_sent: Option<DateTime<Utc>> = visit.store.value(LAST_LINK_SENT)?;
    if last_sent.is_some_and(|last| (now - last).abs() <= BETWEEN_LINKS) {
        let message = say!(language, "page.link_sent_moment", minutes = BETWEEN_LINKS.num_minutes());
        return visit.page(
            StatusCode::OK,
            "message.html",
            language,
            json!({"message": message, "sign_in": true, "next": next}),
        );
    }
    let mut link = sign_in_link(&visit.config, &visit.store)?;
    if next != "/" {
        link += &format!("?next={next}");
    }
    tell_owner(&notices::sign_in_link(&link, language), &visit.config, &visit.store)?;
    visit.store.set_value(LAST_LINK_SENT, &now)?;
    let message = say!(language, "page.link_sent");
    visit.message(StatusCode::OK, language, message)
}

/// Only asks, so that a scanner which follows the link does not use it up.
pub async fn question(Path(code): Path<String>, Query(query): Query<Fields>, visit: Visit) -> Page {
    if !visit.store.is_valid_pass(Pass::Code, &code, clock::now())? {
        return expired(&visit, StatusCode::NOT_FOUND, own_page(&query.next));
    }
    let language = visit.language();
    let question = json!({
        "confirm": language.words("page.my_own_browser"),
        "button": language.words("page.sign_in"),
    });
    visit.page(StatusCode::OK, "message.html", language, question)
}

pub async fn sign_in(
    Path(code): Path<String>,
    Query(query): Query<Fields>,
    visit: Visit,
    Form(fields): Form<Fields>,
) -> Page {
    if !fields.is_confirmed() {
        return visit.unconfirmed();
    }
    let (store, now, next) = (&visit.store, clock::now(), own_page(&query.next));
    let session = store.atomically(|| {
        if !store.is_valid_pass(Pass::Code, &code, now)? {
            return Ok(None);
        }
        store.void_pass(&code)?;
        store.new_pass(Pass::Session, now + SESSION_LIFETIME).map(Some)
    })?;
    let Some(session) = session else { return expired(&visit, StatusCode::FORBIDDEN, next) };
    Ok(visit.with_cookie(
        Redirect::to(next).into_response(),
        SESSION_COOKIE,
        &session,
        SESSION_LIFETIME.num_seconds(),
    )?)
}

/// Offers a new link, unless the browser is signed in already.
fn expired(visit: &Visit, status: StatusCode, next: &str) -> Page {
    if visit.session.is_some() {
        return Ok(Redirect::to(next).into_response());
    }
    let language = visit.language();
    let message = say!(language, "page.link_expired");
    visit.page(status, "message.html", language, json!({"message": message, "sign_in": true, "next": next}))
}

/// The path if it is one of ours, and else the home page, so that no link leads away from here.
fn own_page(path: &str) -> &str {
    if pattern!(r"^/(?:feedback|drafts/[0-9]{1,12}(?:/[a-z]{1,12}(?:/[0-9])?)?)$").is_match(path) {
        path
    } else {
        "/"
    }
}

pub async fn sign_out(visit: Visit, Form(fields): Form<Fields>) -> Page {
    if let Some(session) = &visit.session
        && visit.made(&fields)
    {
        visit.store.void_pass(session)?;
    }
    Ok(Redirect::to("/").into_response())
}
