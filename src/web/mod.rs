//! The review page, rendered on the server. GET changes nothing, and a draft's secret link only displays.

mod actions;
mod changes;
mod draft_page;
mod draft_tools;
mod form;
mod guard;
mod lists;
mod pages;
mod sign_in;
mod site;
mod visit;

use anyhow::{Context, Result};
use axum::{
    Router,
    extract::{DefaultBodyLimit, Request},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use tokio::net::TcpListener;

use crate::config::Config;

pub use self::{changes::Changes, sign_in::sign_in_link, site::Site};

/// Bounds the body of a request, in bytes.
const LARGEST_FORM: usize = 64 << 10;

pub async fn listen(config: &Config) -> Result<TcpListener> {
    let address = config.web.listen;
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; set another [web] listen, or enabled = false"))
}

pub async fn serve(listener: TcpListener, site: Site) -> Result<()> {
    let router = Router::new()
        .route("/", get(lists::home))
        .route("/feedback", get(lists::feedback))
        .route("/feedback/{id}", post(actions::forget))
        .route("/d/{token}", get(pages::by_secret_link))
        .route("/drafts/{id}", get(draft_page::latest).post(actions::act))
        .route("/drafts/{id}/preview", get(draft_tools::preview))
        .route("/drafts/{id}/mail/{revision}", get(draft_tools::mail))
        .route("/drafts/{id}/history", get(draft_tools::history))
        .route("/drafts/{id}/entries/{entry}", get(draft_tools::evidence))
        .route("/drafts/{id}/find", get(draft_tools::find))
        .route("/signin", post(sign_in::mail_link))
        .route("/signin/{code}", get(sign_in::question).post(sign_in::sign_in))
        .route("/signout", post(sign_in::sign_out))
        .route("/unsubscribe/{token}", get(pages::unsubscribe).post(actions::unsubscribe))
        .route("/style.css", get(async || ([(header::CONTENT_TYPE, "text/css")], include_str!("style.css"))))
        .layer(middleware::from_fn_with_state(site.clone(), guard::guard))
        // A monitor may call by any name, and learns nothing but "ok" or not.
        .route("/health", get(pages::health))
        .layer(middleware::from_fn(on_own_thread))
        .layer(DefaultBodyLimit::max(LARGEST_FORM))
        .with_state(site);
    Ok(axum::serve(listener, router).await?)
}

/// A request may wait for the database, which must hold up no other.
async fn on_own_thread(request: Request, next: Next) -> Response {
    let runtime = tokio::runtime::Handle::current();
    let answered = tokio::task::spawn_blocking(move || runtime.block_on(next.run(request))).await;
    answered.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}
