//! Does what the forms ask for.

use std::time::Duration;

use anyhow::{Result, bail};
use axum::{
    Form,
    extract::{Path, State},
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use serde_json::json;
use tokio::task::JoinHandle;

use super::{
    changes::Progress,
    draft_page::{self, Setback},
    form::{Action, Fields, Unsaved},
    lists,
    site::Site,
    visit::{Page, UNSAVED_COOKIE, Visit},
};
use crate::{
    deliver::subscribers,
    error::{Refused, is_for_user},
    model::{
        ids::{DraftId, MemoryId},
        outbox::Stopped,
        review::{Actor, Way},
    },
    review::{Change, Gate, current, feedback, preview},
    text::language::say,
};

/// A slow change that takes longer goes on in the background, and the page says so.
const PATIENCE: Duration = Duration::from_secs(3);
/// How long a browser keeps what was typed while its sign-in had expired.
const UNSAVED_SECONDS: u32 = 3600;

/// Does what a form on a draft's page asks for, and shows the draft again.
pub async fn act(
    State(site): State<Site>,
    Path(id): Path<DraftId>,
    visit: Visit,
    Form(fields): Form<Fields>,
) -> Page {
    let unsaved = Unsaved::new(id, fields.clone());
    if visit.session.is_none() {
        return keep_until_signed_in(&visit, id, unsaved);
    }
    let language = visit.language_of(id)?;
    let refuse =
        |visit: &Visit, status, why| draft_page::after_setback(visit, id, status, Setback { why, unsaved });
    if !visit.made(&fields) {
        let why = say!(language, "page.page_from_earlier");
        return refuse(&visit, StatusCode::FORBIDDEN, why);
    }
    let Some(action) = fields.action() else {
        return refuse(&visit, StatusCode::BAD_REQUEST, say!(language, "page.tick_box_first"));
    };
    let draft = format!("/drafts/{id}");
    let next = match carry_out(action, id, &fields, &site, &visit) {
        Ok(Next::Feedback) => return lists::feedback_page(&visit, Some(id)),
        Ok(Next::Draft) => Ok(draft),
        Ok(Next::Preview) => Ok(format!("{draft}/preview?mailed=true")),
        Ok(Next::Work { work, is_slow }) => wait_for(work, is_slow).await.map(|()| draft),
        Err(error) => Err(error),
    };
    match next {
        Ok(next) => Ok(visit.with_cookie(Redirect::to(&next).into_response(), UNSAVED_COOKIE, "", 0)?),
        Err(error) if is_for_user(&error) => refuse(&visit, StatusCode::CONFLICT, error.to_string()),
        Err(error) => {
            tracing::error!("A form failed: {error:#}");
            let why = say!(language, "page.something_failed_services");
            refuse(&visit, StatusCode::INTERNAL_SERVER_ERROR, why)
        }
    }
}

/// The page to show after a form, or the work that comes before the draft's.
enum Next {
    Draft,
    Feedback,
    Preview,
    Work { work: JoinHandle<Result<()>>, is_slow: bool },
}

fn carry_out(action: Action, id: DraftId, fields: &Fields, site: &Site, visit: &Visit) -> Result<Next> {
    let (config, store, number) = (&visit.config, &visit.store, fields.revision);
    let (gate, actor) = (Gate::new(config, store), Actor { who: config.owner().to_owned(), how: Way::Web });
    let shown = || store.revision(id, Some(number))?.map_or_else(|| current::latest_revision(store, id), Ok);
    match action {
        Action::Approve => gate.approve(id, number, &actor).map(|_approved| Next::Draft),
        Action::Reject { reason } => gate.reject(id, number, &reason, &actor).map(|()| Next::Draft),
        Action::Wish { kind, entry } => {
            feedback::remember_wish(&shown()?, entry, kind, Way::Web, store).map(|_memory| Next::Feedback)
        }
        Action::MailCopy => preview::mail_to_owner(&shown()?, config, store).map(|()| Next::Preview),
        Action::Change(change) => begin(change, id, fields, site, visit),
    }
}

/// Has the worker make the change, which outlasts the request.
fn begin(change: Change, id: DraftId, fields: &Fields, site: &Site, visit: &Visit) -> Result<Next> {
    let revision = fields.revision;
    let language = current::open_revision(&visit.store, id, revision)?.draft.language;
    if !site.changes.begin(id) {
        bail!(Refused(say!(language, "page.your_last_change")));
    }
    let is_slow = change.is_slow();
    let (site, config, unsaved) = (site.clone(), visit.config.clone(), Unsaved::new(id, fields.clone()));
    let runtime = tokio::runtime::Handle::current();
    let work = tokio::task::spawn_blocking(move || {
        let made = runtime.block_on(site.worker.change(id, revision, &change, &config));
        let failure = made.as_ref().err().map(|error| Progress::Failed {
            revision,
            why: error.to_string(),
            unsaved: unsaved.map(Box::new),
        });
        site.changes.end(id, failure);
        made
    });
    Ok(Next::Work { work, is_slow })
}

async fn wait_for(work: JoinHandle<Result<()>>, is_slow: bool) -> Result<()> {
    if !is_slow {
        return work.await?;
    }
    match tokio::time::timeout(PATIENCE, work).await {
        Ok(ended) => ended?,
        Err(_still_running) => Ok(()),
    }
}

/// Shows what was typed, and has the browser keep it for the draft's page.
fn keep_until_signed_in(visit: &Visit, id: DraftId, unsaved: Option<Unsaved>) -> Page {
    let content = json!({"sign_in": true, "next": format!("/drafts/{id}"), "unsaved": unsaved});
    let page = visit.page(StatusCode::FORBIDDEN, "message.html", visit.language(), content)?;
    match unsaved.and_then(|unsaved| unsaved.to_cookie()) {
        Some(kept) => Ok(visit.with_cookie(page, UNSAVED_COOKIE, &kept, UNSAVED_SECONDS.into())?),
        None => Ok(page),
    }
}

pub async fn forget(Path(id): Path<MemoryId>, visit: Visit, Form(fields): Form<Fields>) -> Page {
    if !visit.made(&fields) {
        return visit.ask_to_sign_in(StatusCode::FORBIDDEN, "/feedback");
    }
    visit.store.forget(id)?;
    Ok(Redirect::to("/feedback").into_response())
}

/// Stops a reader's mail. RFC 8058 lets the body be urlencoded or multipart, and forbids a redirect.
pub async fn unsubscribe(Path(token): Path<String>, visit: Visit, body: String) -> Page {
    let is_meant = body.contains("One-Click") || body.contains("confirm=yes");
    if !is_meant {
        return visit.unconfirmed();
    }
    let Some(subscriber) = visit.store.subscriber_with(&token)? else {
        return visit.unconfirmed();
    };
    subscribers::stop(&subscriber, Stopped::Unsubscribed, &visit.config, &visit.store)?;
    let language =
        visit.config.briefing(Some(&subscriber.briefing)).map_or(visit.language(), |own| own.language);
    visit.message(StatusCode::OK, language, say!(language, "page.you_unsubscribed"))
}
