//! Ends a run: its outcome, its draft, its slot and the owner's mail are stored together or not at all.

use anyhow::Result;

use super::{Cause, Request};
use crate::{
    domain::{draft::Draft, language::say, letter::Letter},
    editor::Candidate,
    review::Gate,
    store::{DraftState, Revision, RunId, SlotState},
};

/// None for a redo that found nothing, which leaves the draft as it was.
pub fn draft(
    request: &Request,
    gate: &Gate,
    run: RunId,
    mut draft: Draft,
    shortlist: &[Candidate],
) -> Result<Option<Revision>> {
    let (store, name, language) = (gate.store, &request.briefing.name, draft.language);
    let is_scheduled = matches!(request.cause, Cause::Slot(_));
    if let Cause::Slot(slot) = request.cause {
        store.end_slot(name, slot, SlotState::Done)?;
    }
    let revision = match &request.cause {
        Cause::Redo(_) if draft.entries.is_empty() => return Ok(None),
        Cause::Redo(base) => {
            draft.note = base.draft.note.clone();
            gate.revise(base, draft, say!(language, "The draft was written again.", "草稿已重写。"))?
        }
        _ if draft.entries.is_empty() => {
            let revision = store.save_draft(run, name, DraftState::Empty, draft)?;
            if !matches!(request.cause, Cause::Standalone) {
                gate.report_empty(&revision, is_scheduled)?;
            }
            return Ok(Some(revision));
        }
        Cause::Standalone => return store.save_draft(run, name, DraftState::Standalone, draft).map(Some),
        Cause::Asked | Cause::Slot(_) => {
            let revision = store.save_draft(run, name, DraftState::Open, draft)?;
            gate.offer(&revision, None, is_scheduled)?;
            revision
        }
    };
    let with_ids = |story| (story, Candidate::document_ids(story));
    store.save_stories(revision.id, &shortlist.iter().map(with_ids).collect::<Vec<_>>())?;
    Ok(Some(revision))
}

pub fn failure_notice(title: &str, language: crate::domain::language::Language, why: &str) -> Letter {
    let advice = say!(
        language,
        "Nothing was sent to recipients. `briefd check` finds the fault, and `briefd run` tries again.",
        "未向收件人发送任何内容。可用 `briefd check` 排查，用 `briefd run` 重试。"
    );
    Letter::plain(
        say!(language, "{title}: the run failed", "{title}：运行失败"),
        format!("{why}\n\n{advice}"),
    )
}
