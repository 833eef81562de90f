//! The forms. Each needs a choice that a scanner, posting the defaults, does not make.

use anyhow::Result;
use axum::{
    Form,
    extract::{Path, State},
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use serde::Deserialize;

use super::{
    site::Site,
    visit::{Page, Visit},
};
use crate::{
    deliver::subscribers,
    model::{
        ids::DraftId,
        memory::MemoryKind,
        outbox::Stopped,
        review::{Actor, Way},
    },
    review::{Change, Gate, feedback},
};

/// Does what a form on a draft's page asks for, and shows the draft again.
pub async fn act(
    State(site): State<Site>,
    Path(id): Path<DraftId>,
    visit: Visit,
    Form(fields): Form<Fields>,
) -> Page {
    if !fields.is_from(&visit) {
        return visit.not_signed_in(StatusCode::FORBIDDEN);
    }
    let revision = fields.revision;
    let Some(action) = fields.into_action() else { return visit.unconfirmed() };
    let config = visit.config.clone();
    let actor = Actor { who: config.owner().to_owned(), how: Way::Web };
    let done: Result<()> = match action {
        Action::Approve => Gate::new(&config, &visit.store).approve(id, revision, &actor).map(|_approved| ()),
        Action::Reject { reason } => Gate::new(&config, &visit.store).reject(id, revision, &reason, &actor),
        Action::Wish { kind, entry } => return remember_wish(&visit, id, revision, entry, kind),
        Action::Change(change) => site.worker.change(id, revision, &change, &config).await,
    };
    match done {
        Ok(()) => Ok(Redirect::to(&format!("/drafts/{id}")).into_response()),
        Err(error) => visit.refusal(error, id),
    }
}

fn remember_wish(visit: &Visit, id: DraftId, revision: u32, entry: usize, kind: MemoryKind) -> Page {
    let Some(shown) = visit.store.revision(id, Some(revision))? else { return visit.unconfirmed() };
    match feedback::remember_wish(&shown, entry, kind, Way::Web, &visit.store) {
        Ok(_) => visit.message(
            StatusCode::OK,
            "Saved. `briefd memory` lists it.",
            "已保存，可用 `briefd memory` 查看。",
        ),
        Err(error) => visit.refusal(error, id),
    }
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
    visit.message(StatusCode::OK, "You are unsubscribed.", "你已退订。")
}

/// The fields of all forms. Each form sends those that it needs.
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

/// What a form on a draft's page asks for.
enum Action {
    Approve,
    Reject { reason: String },
    Wish { kind: MemoryKind, entry: usize },
    Change(Change),
}

impl Fields {
    /// The form's box was ticked.
    pub fn is_confirmed(&self) -> bool {
        self.confirm == "yes"
    }

    /// The form is from a page that was made for this signed-in browser.
    pub fn is_from(&self, visit: &Visit) -> bool {
        visit.csrf().is_some_and(|expected| expected == self.csrf)
    }

    /// None for an unknown action, or a decision whose box is not ticked.
    fn into_action(self) -> Option<Action> {
        let is_confirmed = self.is_confirmed();
        let Self { action, entry, claim, near_miss, text, .. } = self;
        Some(match action.as_str() {
            "approve" if is_confirmed => Action::Approve,
            "reject" if is_confirmed => Action::Reject { reason: text },
            "more" => Action::Wish { kind: MemoryKind::More, entry },
            "less" => Action::Wish { kind: MemoryKind::Less, entry },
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
