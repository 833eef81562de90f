//! The page of one revision. The fields of the structs here are the variables of `templates/draft.html`.

use axum::{extract::Path, http::StatusCode};
use serde::Serialize;

use super::{
    changes::Progress,
    form::Unsaved,
    visit::{Page, Visit},
};
use crate::{
    clock,
    model::{
        document::Document,
        draft::{Aside, Claim, Draft, Entry, Evidence, MOST_ENTRIES, Review, Status},
        entry_date::EntryDate,
        ids::DraftId,
        outbox::Delivery,
        review::{DraftState, Revision},
    },
    render::{self, FIRST_NEAR_MISS, day_name, decisions, delivery, issue, state_name, time_name},
    review::current,
    text::{published::Published, sentences},
};

/// The seconds after which the page loads itself again: while work goes on, and while mail waits for a retry.
const SOON: u32 = 2;
const LATER: u32 = 30;
/// Bounds the recipients that are listed. Those whose mail has not gone out come first.
const RECIPIENTS_LISTED: usize = 1000;

/// Why a form did nothing.
#[derive(Serialize)]
pub struct Setback {
    pub why: String,
    pub unsaved: Option<Unsaved>,
}

pub async fn latest(Path(id): Path<DraftId>, visit: Visit) -> Page {
    if visit.session.is_none() {
        return visit.ask_to_sign_in(StatusCode::FORBIDDEN, &format!("/drafts/{id}"));
    }
    match visit.store.revision(id, None)? {
        Some(revision) => show(&visit, &revision, StatusCode::OK, None),
        None => visit.gone(),
    }
}

/// The draft as it now stands, under what went wrong.
pub fn after_setback(visit: &Visit, id: DraftId, status: StatusCode, setback: Setback) -> Page {
    match visit.store.revision(id, None)? {
        Some(revision) => show(visit, &revision, status, Some(setback)),
        None => visit.gone(),
    }
}

pub fn show(visit: &Visit, revision: &Revision, status: StatusCode, mut setback: Option<Setback>) -> Page {
    let Revision { id, number, state, ref draft, .. } = *revision;
    let claims = draft.entries.iter().flat_map(|entry| &entry.claims);
    let cited: Vec<_> =
        claims.flat_map(|claim| &claim.evidence).map(|evidence| evidence.passage.document).collect();
    let documents = visit.store.documents(&cited)?;
    let is_signed_in = visit.session.is_some();
    let is_outdated = current::latest_revision(&visit.store, id)?.number != number;
    let mut is_working = false;
    match visit.changes.progress(id).filter(|_| is_signed_in) {
        Some(Progress::Running) => is_working = true,
        Some(Progress::Failed { revision, why, unsaved })
            if revision == number && state == DraftState::Open =>
        {
            setback = setback.or(Some(Setback { why, unsaved: unsaved.map(|unsaved| *unsaved) }));
        }
        _ => {}
    }
    let kept = || visit.unsaved.clone().filter(|unsaved| unsaved.draft == id && is_signed_in);
    let unsaved = setback.as_mut().map_or_else(kept, |setback| setback.unsaved.take());
    let mut sending = if is_signed_in { sending_view(visit, revision)? } else { SendingView::default() };
    if is_working {
        sending.refresh = Some(SOON);
    }
    // Loading the page again would wipe the text.
    sending.refresh.take_if(|_| unsaved.is_some());
    let view = DraftView {
        id,
        next: format!("/drafts/{id}"),
        revision: number,
        state,
        state_name: state_name(state, draft.language),
        outdated: is_outdated,
        working: is_working,
        can_act: state == DraftState::Open && is_signed_in && !is_outdated && !is_working,
        has_room: draft.entries.len() < MOST_ENTRIES,
        setback: setback.map(|setback| setback.why),
        unsaved,
        title: &draft.title,
        date: day(Published::At(draft.window.to), draft),
        subject: sending.subject.take().unwrap_or_else(|| issue::subject(draft)),
        decisions: if state == DraftState::Open { decisions::needed(draft) } else { Vec::new() },
        note: draft.note.as_deref(),
        shortfall: draft.shortfall.as_deref(),
        entries: draft.entries.iter().map(|entry| entry_view(entry, draft, &documents)).collect(),
        also: draft
            .also
            .iter()
            .map(|story| aside_view(0, &story.title, &story.publisher, &story.link))
            .collect(),
        near_misses: aside_views(&draft.review.near_misses, FIRST_NEAR_MISS),
        unreadable: aside_views(&draft.review.unreadable, 0),
        review: &draft.review,
        sending,
    };
    visit.page(status, "draft.html", draft.language, view)
}

#[derive(Serialize)]
struct DraftView<'a> {
    id: DraftId,
    next: String,
    revision: u32,
    state: DraftState,
    state_name: &'static str,
    outdated: bool,
    working: bool,
    can_act: bool,
    has_room: bool,
    setback: Option<String>,
    unsaved: Option<Unsaved>,
    title: &'a str,
    date: String,
    subject: String,
    decisions: Vec<String>,
    note: Option<&'a str>,
    shortfall: Option<&'a str>,
    entries: Vec<EntryView<'a>>,
    also: Vec<AsideView<'a>>,
    near_misses: Vec<AsideView<'a>>,
    unreadable: Vec<AsideView<'a>>,
    review: &'a Review,
    #[serde(flatten)]
    sending: SendingView,
}

/// Who gets the issue, and how that stands. Whoever was merely shown the link learns none of it.
#[derive(Default, Serialize)]
struct SendingView {
    #[serde(skip)]
    subject: Option<String>,
    recipients: Vec<String>,
    channels: Vec<String>,
    approved_at: Option<String>,
    delivery: Option<String>,
    deliveries: Vec<DeliveryView>,
    remedies: Vec<String>,
    refresh: Option<u32>,
}

#[derive(Serialize)]
struct DeliveryView {
    number: String,
    recipient: Option<String>,
    state: &'static str,
    needs_attention: bool,
    detail: Option<String>,
}

fn sending_view(visit: &Visit, revision: &Revision) -> anyhow::Result<SendingView> {
    let (store, language) = (&visit.store, revision.draft.language);
    let approved_at =
        store.approval(revision.id)?.map(|approval| time_name(approval.at, visit.config.timezone, language));
    let mut view = SendingView { approved_at, ..SendingView::default() };
    if let Some(offer) = store.offer(revision.id, revision.number)? {
        view.channels = offer.channel_labels();
        view.subject = Some(offer.issue.subject);
        view.recipients = offer.recipients;
    }
    let mut rows = store.outbox(Some(revision.id))?;
    if rows.is_empty() {
        return Ok(view);
    }
    view.delivery = Some(delivery::summary(&rows, language));
    view.remedies = delivery::remedies(&rows, language);
    if rows.iter().any(|row| row.state.is_waiting()) {
        view.refresh = Some(if store.is_moving(revision.id, clock::now())? { SOON } else { LATER });
    }
    rows.sort_by_key(|row| (!row.state.needs_attention(), row.state == Delivery::Sent));
    for row in rows.into_iter().take(RECIPIENTS_LISTED) {
        view.deliveries.push(DeliveryView {
            number: row.id.to_string(),
            recipient: row.recipient,
            state: delivery::state_name(row.state, language),
            needs_attention: row.state.needs_attention(),
            detail: row.detail.filter(|_| row.state != Delivery::Sent),
        });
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
        why: entry.reason(),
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
    /// It is a source's own sentence, so its quote would only repeat it.
    is_quoted: bool,
    evidence: Vec<EvidenceView<'a>>,
}

fn claim_view<'a>(claim: &'a Claim, draft: &Draft, documents: &'a [Document]) -> ClaimView<'a> {
    ClaimView {
        text: &claim.text,
        status: claim.status,
        is_quoted: claim.evidence.iter().any(|evidence| sentences::tidied(&evidence.quote) == claim.text),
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
struct AsideView<'a> {
    number: usize,
    title: &'a str,
    reason: &'a str,
    link: Option<String>,
}

fn aside_view<'a>(number: usize, title: &'a str, reason: &'a str, link: &str) -> AsideView<'a> {
    AsideView { number, title, reason, link: render::live(link) }
}

fn aside_views(asides: &[Aside], first: usize) -> Vec<AsideView<'_>> {
    (first..)
        .zip(asides)
        .map(|(number, aside)| aside_view(number, &aside.title, aside.words(), &aside.link))
        .collect()
}

fn day(date: Published, draft: &Draft) -> String {
    day_name(date.day(draft.window.zone), draft.language)
}
