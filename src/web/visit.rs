//! What each request works with: the settings, the store and who is asking.

use std::sync::Arc;

use anyhow::Result;
use axum::{
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
    response::{Html, IntoResponse, Response},
};
use chrono::Utc;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::Site;
use crate::{
    config::Config,
    error::is_for_user,
    model::ids::DraftId,
    render,
    store::{Pass, Store},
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

pub struct Failure(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        tracing::error!("A page failed: {:#}", self.0);
        (StatusCode::INTERNAL_SERVER_ERROR, "Something failed. The service's log says what.\n")
            .into_response()
    }
}

pub type Page = Result<Response, Failure>;

impl FromRequestParts<Site> for Visit {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Failure> {
        let store = Store::open(&site.state)?;
        let cookies = parts
            .headers
            .get_all(header::COOKIE)
            .iter()
            .filter_map(|value| value.to_str().ok())
            .flat_map(|value| value.split(';'));
        let offered = cookies
            .filter_map(|cookie| cookie.trim().split_once('='))
            .find(|(name, _)| *name == COOKIE)
            .map(|(_, secret)| secret);
        let is_valid =
            offered.map(|secret| store.is_valid_pass(Pass::Session, secret, Utc::now())).transpose()?
                == Some(true);
        Ok(Self {
            config: site.config.borrow().clone(),
            store,
            session: offered.filter(|_| is_valid).map(str::to_owned),
        })
    }
}

impl Visit {
    pub fn language(&self) -> Language {
        self.config.briefings[0].language
    }

    /// What a form must carry to act for this browser.
    pub fn csrf(&self) -> Option<String> {
        self.session.as_ref().map(|secret| text::fingerprint(&format!("form {secret}")))
    }

    pub fn page(&self, status: StatusCode, template: &str, language: Language, mut content: Value) -> Page {
        let mut environment = render::environment()?;
        TEMPLATES.iter().try_for_each(|(name, source)| environment.add_template(name, source))?;
        environment
            .add_function("t", move |english: String, chinese: String| language.pick(english, chinese));
        content["csrf"] = json!(self.csrf());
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
