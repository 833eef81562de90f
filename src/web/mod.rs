//! The review page, rendered on the server. GET changes nothing, and a draft's secret link only displays.

mod actions;
mod pages;
mod visit;

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use axum::{
    Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use chrono::{Duration, Utc};
use tokio::{net::TcpListener, sync::watch};

use crate::{
    config::Config,
    store::{Pass, Store},
    worker::Worker,
};

const SECURITY_HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-robots-tag", "noindex"),
    ("cache-control", "no-store"),
];

#[derive(Clone)]
pub struct Site {
    pub config: watch::Receiver<Arc<Config>>,
    pub state: PathBuf,
    pub worker: Worker,
}

pub fn sign_in_link(config: &Config, store: &Store) -> Result<String> {
    Ok(format!(
        "{}/signin/{}",
        config.web.base_url(),
        store.new_pass(Pass::Code, Utc::now() + Duration::minutes(30))?
    ))
}

pub async fn listen(config: &Config) -> Result<TcpListener> {
    let address = config.web.listen;
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; set another [web] listen, or enabled = false"))
}

pub async fn serve(listener: TcpListener, site: Site) -> Result<()> {
    let router = Router::new()
        .route("/", get(pages::home))
        .route("/d/{token}", get(pages::by_secret_link))
        .route("/drafts/{id}", get(pages::draft).post(actions::act))
        .route("/signin", post(actions::mail_link))
        .route("/signin/{code}", get(pages::sign_in).post(actions::sign_in))
        .route("/signout", post(actions::sign_out))
        .route("/unsubscribe/{token}", get(pages::unsubscribe).post(actions::unsubscribe))
        .route("/style.css", get(async || ([(header::CONTENT_TYPE, "text/css")], include_str!("style.css"))))
        .layer(middleware::from_fn_with_state(site.clone(), guard))
        // A monitor may call by any name, and learns nothing but "ok" or not.
        .route("/health", get(pages::health))
        .layer(DefaultBodyLimit::max(64 << 10))
        .with_state(site);
    Ok(axum::serve(listener, router).await?)
}

/// Refuses a name that is not ours, which stops DNS rebinding, and a form that another site sent.
async fn guard(State(site): State<Site>, request: Request, next: Next) -> Response {
    let web = site.config.borrow().web.clone();
    let port = web.listen.port();
    let public = url::Url::parse(&web.base_url()).map(|url| url.authority().to_owned()).unwrap_or_default();
    let names = [
        public,
        web.listen.to_string(),
        format!("localhost:{port}"),
        format!("127.0.0.1:{port}"),
        format!("[::1]:{port}"),
    ];
    let headers = request.headers().clone();
    let named = |name| headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
    let is_ours = |name: &str| names.iter().any(|ours| ours.eq_ignore_ascii_case(name));
    let is_foreign_form = request.method() == Method::POST
        && !request.uri().path().starts_with("/unsubscribe/")
        && named(header::ORIGIN)
            .is_some_and(|origin| !origin.split_once("://").is_some_and(|(_, name)| is_ours(name)));
    let mut response = match named(header::HOST).is_some_and(is_ours) {
        false => {
            (StatusCode::MISDIRECTED_REQUEST, "This host name is not known. Set [web] public_url to it.\n")
                .into_response()
        }
        true if is_foreign_form => {
            (StatusCode::FORBIDDEN, "This form came from another site.\n").into_response()
        }
        true => next.run(request).await,
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
