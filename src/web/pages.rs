//! The pages that need no sign-in.

use axum::{
    extract::{Path, State},
    http::StatusCode,
    response::IntoResponse,
};
use serde_json::json;

use super::{
    draft_page,
    site::Site,
    visit::{Page, Visit},
};
use crate::ops::health;

pub async fn by_secret_link(Path(token): Path<String>, visit: Visit) -> Page {
    let Some(offer) = visit.store.offer_shown_by(&token)? else { return visit.gone() };
    match visit.store.revision(offer.draft, Some(offer.revision))? {
        Some(revision) => draft_page::show(&visit, &revision, StatusCode::OK, None),
        None => visit.gone(),
    }
}

pub async fn unsubscribe(Path(token): Path<String>, visit: Visit) -> Page {
    let Some(subscriber) = visit.store.subscriber_with(&token)? else { return visit.gone() };
    let language =
        visit.config.briefing(Some(&subscriber.briefing)).map_or(visit.language(), |own| own.language);
    let question = json!({
        "confirm": language.words("page.confirm_unsubscribe"),
        "button": language.words("issue.unsubscribe"),
    });
    visit.page(StatusCode::OK, "message.html", language, question)
}

pub async fn health(State(site): State<Site>) -> impl IntoResponse {
    let config = site.config.borrow().clone();
    if health::is_well(&config, &site.state, &site.database_fault) {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "not ok; `briefd status` says why\n")
    }
}
