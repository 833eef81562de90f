//! What each request works with: the settings, the store and who is asking.

use std::sync::Arc;

use anyhow::Result;
use axum::{
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
    response::{Html, IntoResponse, Response},
};
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::json;

use super::site::Site;
use crate::{
    clock,
    config::Config,
    error::is_for_user,
    model::ids::DraftId,
    ops::health,
    render::{self, faults},
    store::{self, Pass, Store},
    text::{self, language::Language},
};

pub const COOKIE: &str = "briefd_session";
const TEMPLATES: [(&str, &str); 4] = [
    ("base.html", include_str!("templates/base.html")),
    ("home.html", include_str!("templates/home.html")),
    ("draft.html", include_str!("templates/draft.html")),
    ("message.html", include_str!("templates/message.html")),
];

pub struct Visit {
    pub config: Arc<Config>,
    pub store: Store,
    /// The secret of a browser that is signed in.
    pub session: Option<String>,
}

pub type Page = Result<Response, Failure>;

impl Visit {
    pub fn language(&self) -> Language {
        self.config.language()
    }

    /// What a form must carry to act for this browser.
    pub fn csrf(&self) -> Option<String> {
        self.session.as_ref().map(|secret| text::fingerprint(&format!("form {secret}")))
    }

    /// Renders a template, whose variables are the fields of `content`.
    pub fn page(
        &self,
        status: StatusCode,
        template: &str,
        language: Language,
        content: impl Serialize,
    ) -> Page {
        let mut content = serde_json::to_value(content)?;
        let mut environment = render::environment()?;
        for (name, source) in TEMPLATES {
            environment.add_template(name, source)?;
        }
        environment
            .add_function("t", move |english: String, chinese: String| language.pick(english, chinese));
        content["csrf"] = json!(self.csrf());
        if self.session.is_some() {
            let described = |fault| faults::described(&fault, language, self.config.timezone);
            let open = health::open_faults(&self.config, &self.store)?;
            content["faults"] = open.into_iter().map(described).collect();
        }
        content["can_mail"] = json!(self.config.mails_owner());
        let html = environment.get_template(template)?.render(minijinja::Value::from(Serde(&content)))?;
        Ok((status, Html(html)).into_response())
    }

    pub fn message(&self, status: StatusCode, english: &str, chinese: &str) -> Page {
        self.page(
            status,
            "message.html",
            self.language(),
            json!({"message": self.language().pick(english, chinese)}),
        )
    }

    pub fn unconfirmed(&self) -> Page {
        self.message(
            StatusCode::BAD_REQUEST,
            "Nothing was done. Go back, and tick the box first.",
            "未执行任何操作。请返回并先勾选确认框。",
        )
    }

    pub fn not_signed_in(&self, status: StatusCode) -> Page {
        self.page(status, "message.html", self.language(), json!({"sign_in": true}))
    }

    /// Shows the owner why an action was refused; any other error stays in the log.
    pub fn refusal(&self, error: anyhow::Error, draft: DraftId) -> Page {
        if !is_for_user(&error) {
            return Err(error.into());
        }
        self.page(
            StatusCode::CONFLICT,
            "message.html",
            self.language(),
            json!({"message": error.to_string(), "refused": true, "back": draft}),
        )
    }
}

impl FromRequestParts<Site> for Visit {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Failure> {
        let store = Store::open(&site.state)?;
        let mut session = None;
        if let Some(secret) = session_cookie(parts)
            && store.is_valid_pass(Pass::Session, secret, clock::now())?
        {
            session = Some(secret.to_owned());
        }
        Ok(Self { config: site.config.borrow().clone(), store, session })
    }
}

fn session_cookie(parts: &Parts) -> Option<&str> {
    for cookies in parts.headers.get_all(header::COOKIE) {
        for cookie in cookies.to_str().unwrap_or_default().split(';') {
            if let Some((COOKIE, secret)) = cookie.trim().split_once('=') {
                return Some(secret);
            }
        }
    }
    None
}

/// An error that is logged, and answered with a bare 500.
pub struct Failure(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        tracing::error!("A page failed: {:#}", self.0);
        let words = if store::is_of_database(&self.0) {
            "The database cannot be used. `briefd status` says why, and what to do.\n"
        } else {
            "Something failed. The service's log says what.\n"
        };
        (StatusCode::INTERNAL_SERVER_ERROR, words).into_response()
    }
}
