//! What each request works with: the settings, the store and who is asking.

use std::{fmt::Display, sync::Arc};

use anyhow::Result;
use axum::{
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
    response::{Html, IntoResponse, Response},
};
use minijinja::value::{Kwargs, Serde};
use serde::Serialize;
use serde_json::json;

use super::{
    changes::Changes,
    form::{Fields, Unsaved},
    site::Site,
};
use crate::{
    clock,
    config::Config,
    model::ids::DraftId,
    ops::health,
    render::{self, faults},
    store::{self, Pass, Store},
    text::{
        self,
        language::{Language, say},
    },
};

pub const SESSION_COOKIE: &str = "briefd_session";
pub const UNSAVED_COOKIE: &str = "briefd_unsaved";

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("templates/", $name)))),*] };
}

const TEMPLATES: [(&str, &str); 11] = templates!(
    "base.html",
    "forms.html",
    "home.html",
    "feedback.html",
    "draft.html",
    "entry.html",
    "evidence.html",
    "find.html",
    "history.html",
    "preview.html",
    "message.html"
);

pub struct Visit {
    pub config: Arc<Config>,
    pub store: Store,
    /// The secret of a browser that is signed in.
    pub session: Option<String>,
    /// What the browser kept of a form that was sent without a sign-in.
    pub unsaved: Option<Unsaved>,
    pub changes: Changes,
}

pub type Page = Result<Response, Failure>;

impl Visit {
    pub fn language(&self) -> Language {
        self.config.language()
    }

    pub fn language_of(&self, draft: DraftId) -> Result<Language> {
        Ok(self.store.revision(draft, None)?.map_or(self.language(), |revision| revision.draft.language))
    }

    /// Whether the form is from a page that was made for this signed-in browser.
    pub fn made(&self, fields: &Fields) -> bool {
        self.csrf().is_some_and(|expected| expected == fields.csrf)
    }

    /// With no `seconds`, the cookie is removed.
    pub fn with_cookie(
        &self,
        mut response: Response,
        name: &str,
        value: &str,
        seconds: i64,
    ) -> Result<Response> {
        let secure = if self.config.web.is_public() { "; Secure" } else { "" };
        let cookie = format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
        response.headers_mut().append(header::SET_COOKIE, cookie.parse()?);
        Ok(response)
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
        environment.add_function("t", move |key: &str, values: Kwargs| message(language, key, &values));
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

    pub fn message(&self, status: StatusCode, language: Language, message: String) -> Page {
        self.page(status, "message.html", language, json!({"message": message}))
    }

    pub fn unconfirmed(&self) -> Page {
        let language = self.language();
        let advice = say!(language, "page.nothing_done_go");
        self.message(StatusCode::BAD_REQUEST, language, advice)
    }

    pub fn gone(&self) -> Page {
        let language = self.language();
        self.message(StatusCode::NOT_FOUND, language, say!(language, "page.link_not_valid"))
    }

    /// `next` is the page to come back to.
    pub fn ask_to_sign_in(&self, status: StatusCode, next: &str) -> Page {
        self.page(status, "message.html", self.language(), json!({"sign_in": true, "next": next}))
    }
}

/// A template's `t("key", name=value)`.
fn message(language: Language, key: &str, values: &Kwargs) -> Result<String, minijinja::Error> {
    let mut given = Vec::new();
    for name in values.args() {
        given.push((name, values.get::<minijinja::Value>(name)?));
    }
    let given: Vec<(&str, &dyn Display)> =
        given.iter().map(|(name, value)| (*name, value as &dyn Display)).collect();
    Ok(language.say(key, &given))
}

impl FromRequestParts<Site> for Visit {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Failure> {
        let store = Store::open(&site.state)?;
        let mut session = None;
        if let Some(secret) = cookie(parts, SESSION_COOKIE)
            && store.is_valid_pass(Pass::Session, secret, clock::now())?
        {
            session = Some(secret.to_owned());
        }
        let unsaved = cookie(parts, UNSAVED_COOKIE).and_then(Unsaved::from_cookie);
        Ok(Self {
            config: site.config.borrow().clone(),
            store,
            session,
            unsaved,
            changes: site.changes.clone(),
        })
    }
}

fn cookie<'a>(parts: &'a Parts, wanted: &str) -> Option<&'a str> {
    for cookies in parts.headers.get_all(header::COOKIE) {
        for cookie in cookies.to_str().unwrap_or_default().split(';') {
            if let Some((name, value)) = cookie.trim().split_once('=')
                && name == wanted
            {
                return Some(value);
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
        // The config may be what failed, so it is said in both languages.
        let words = |language: Language| match store::is_of_database(&self.0) {
            true => say!(language, "page.database_cannot_used"),
            false => say!(language, "page.something_failed_services_log"),
        };
        (StatusCode::INTERNAL_SERVER_ERROR, format!("{}\n{}\n", words(Language::En), words(Language::Zh)))
            .into_response()
    }
}
