//! The page of one revision. The fields of the structs here are the variables of `templates/draft.html`.

use axum::http::StatusCode;
use serde::Serialize;

use super::visit::{Page, Visit};
use crate::{
    model::{
        document::Document,
        draft::{Claim, Draft, Entry, Evidence, Review, Status},
        entry_date::EntryDate,
        ids::DraftId,
        review::{Approval, DraftState, Revision},
    },
    render::{self, FIRST_NEAR_MISS, day_name, delivery},
    text::published::Published,
};

/// `is_outdated` says that the draft has a later revision.
pub fn show(visit: &Visit, revision: &Revision, is_outdated: bool) -> Page {
    let draft = &revision.draft;
    let claims = draft.entries.iter().flat_map(|entry| &entry.claims);
    let cited: Vec<_> =
        claims.flat_map(|claim| &claim.evidence).map(|evidence| evidence.passage.document).collect();
    let documents = visit.store.documents(&cited)?;
    let is_signed_in = visit.session.is_some();
    let view = DraftView {
        id: revision.id,
        revision: revision.number,
        state: revision.state,
        outdated: is_outdated,
        can_act: revision.state == DraftState::Open && is_signed_in && !is_outdated,
        title: &draft.title,
        date: day(Published::At(draft.window.to), draft),
        note: draft.note.as_deref(),
        shortfall: draft.shortfall.as_deref(),
        entries: draft.entries.iter().map(|entry| entry_view(entry, draft, &documents)).collect(),
        near_misses: near_miss_views(draft),
        review: &draft.review,
        sending: if is_signed_in { sending_view(visit, revision)? } else { SendingView::default() },
    };
    visit.page(StatusCode::OK, "draft.html", draft.language, view)
}

#[derive(Serialize)]
struct DraftView<'a> {
    id: DraftId,
    revision: u32,
    state: DraftState,
    outdated: bool,
    can_act: bool,
    title: &'a str,
    date: String,
    note: Option<&'a str>,
    shortfall: Option<&'a str>,
    entries: Vec<EntryView<'a>>,
    near_misses: Vec<NearMissView<'a>>,
    review: &'a Review,
    #[serde(flatten)]
    sending: SendingView,
}

/// Who gets the issue, and how that stands. Whoever was merely shown the link learns none of it.
#[derive(Default, Serialize)]
struct SendingView {
    subject: Option<String>,
    recipients: Option<Vec<String>>,
    channels: Option<Vec<String>>,
    approval: Option<Approval>,
    delivery: Option<Vec<String>>,
}

fn sending_view(visit: &Visit, revision: &Revision) -> anyhow::Result<SendingView> {
    let mut view = SendingView { approval: visit.store.approval(revision.id)?, ..SendingView::default() };
    if let Some(offer) = visit.store.offer(revision.id, revision.number)? {
        view.channels = Some(offer.channel_labels());
        view.subject = Some(offer.issue.subject);
        view.recipients = Some(offer.recipients);
    }
    let rows = visit.store.outbox(Some(revision.id))?;
    if !rows.is_empty() {
        let mut lines = vec![delivery::summary(&rows, revision.draft.language)];
        lines.extend(delivery::details(&rows, revision.draft.language));
        view.delivery = Some(lines);
    }
    Ok(view)
}

#[derive(Serialize)]
struct EntryView<'a> {
    title: &'a str,
    by_owner: bool,
    date: Option<String>,
    language_mark: Option<String>,
    act_by: Option<String>,
    why: &'a str,
    for_us: Option<&'a str>,
    not_known: Option<&'a str>,
    claims: Vec<ClaimView<'a>>,
}

fn entry_view<'a>(entry: &'a Entry, draft: &Draft, documents: &'a [Document]) -> EntryView<'a> {
    EntryView {
        title: &entry.title,
        by_owner: entry.title_by_owner,
        date: EntryDate::for_entry(entry, draft.window.zone)
            .map(|date| render::entry_date(date, draft.language, |day| day_name(day, draft.language))),
        language_mark: render::language_mark(entry, draft.language),
        act_by: entry.act_by.map(|date| day(Published::Day(date), draft)),
        why: &entry.why,
        for_us: entry.for_us.as_deref(),
        not_known: entry.not_known.as_deref(),
        claims: entry.claims.iter().map(|claim| claim_view(claim, draft, documents)).collect(),
    }
}

#[derive(Serialize)]
struct ClaimView<'a> {
    text: &'a str,
    status: Status,
    label: Option<String>,
    evidence: Vec<EvidenceView<'a>>,
}

fn claim_view<'a>(claim: &'a Claim, draft: &Draft, documents: &'a [Document]) -> ClaimView<'a> {
    ClaimView {
        text: &claim.text,
        status: claim.status,
        label: render::label(claim, false, draft.language),
        evidence: claim.evidence.iter().map(|evidence| evidence_view(evidence, draft, documents)).collect(),
    }
}

/// A quote between the sentences around it.
#[derive(Serialize)]
struct EvidenceView<'a> {
    before: Option<&'a String>,
    quote: &'a str,
    after: Option<&'a String>,
    publisher: &'a str,
    date: Option<String>,
    link: Option<String>,
    against: bool,
    translation: Option<&'a str>,
}

fn evidence_view<'a>(evidence: &'a Evidence, draft: &Draft, documents: &'a [Document]) -> EvidenceView<'a> {
    let document = documents.iter().find(|document| document.id == evidence.passage.document);
    // Passage 0 is the title.
    let body_passage = |number: usize| if number == 0 { None } else { document?.passages.get(number) };
    EvidenceView {
        before: body_passage(evidence.passage.number.saturating_sub(1)),
        quote: &evidence.quote,
        after: body_passage(evidence.passage.number + 1),
        publisher: &evidence.publisher,
        date: evidence.published.map(|date| day(date, draft)),
        link: render::live(&evidence.link),
        against: evidence.against,
        translation: evidence.translation.as_deref(),
    }
}

#[derive(Serialize)]
struct NearMissView<'a> {
    number: usize,
    title: &'a str,
    reason: &'a str,
    link: Option<String>,
}

fn near_miss_views(draft: &Draft) -> Vec<NearMissView<'_>> {
    let mut views = Vec::new();
    for (number, miss) in (FIRST_NEAR_MISS..).zip(&draft.review.near_misses) {
        views.push(NearMissView {
            number,
            title: &miss.title,
            reason: &miss.reason,
            link: render::live(&miss.link),
        });
    }
    views
}

fn day(date: Published, draft: &Draft) -> String {
    day_name(date.day(draft.window.zone), draft.language)
}
