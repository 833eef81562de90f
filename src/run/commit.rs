//! The last stage: a run's outcome, its draft, its slot and the owner's notice are stored together or not at all.

use anyhow::Result;

use super::{Cause, Report, Run, summary::Drafted};
use crate::{
    editor::Candidate,
    model::{
        draft::Draft,
        draft::Edit,
        fault::FaultKind,
        review::{DraftState, Revision},
        schedule::SlotState,
    },
    notify::{faults, notices, tell_owner},
    review::Gate,
    text::language::say,
};

impl Run<'_> {
    pub fn commit(
        &self,
        Drafted { outcome, draft, reasons }: Drafted,
        shortlist: Vec<Candidate>,
    ) -> Result<Report> {
        let review = &draft.review;
        let mut report = Report {
            run: self.id,
            window: self.window,
            language: draft.language,
            outcome,
            editor: review.editor.clone(),
            warning: review.warning.clone(),
            notes: review.warning.iter().chain(&review.notes).cloned().collect(),
            sources: review.sources.clone(),
            shortlist,
            revision: None,
        };
        report.revision = self.store.atomically(|| {
            self.store.end_run(self.id, outcome, &reasons)?;
            let Some(why) = report.failure() else { return self.store_draft(draft, &report.shortlist) };
            // The service tries a slot again, and tells the owner only when it gives up.
            if matches!(self.request.cause, Cause::Asked) {
                faults::tell_of_failed_run(&self.request.briefing, &why, self.config, self.store)?;
            }
            Ok(None)
        })?;
        Ok(report)
    }

    /// None for a redo that found nothing, which leaves the draft as it was.
    fn store_draft(&self, mut draft: Draft, shortlist: &[Candidate]) -> Result<Option<Revision>> {
        let Self { config, store, request, .. } = *self;
        let gate = Gate::new(config, store);
        let save = |state, draft| store.save_draft(self.id, &request.briefing.name, state, draft);
        let is_scheduled = matches!(request.cause, Cause::Slot(_));
        if let Cause::Slot(slot) = request.cause {
            store.end_slot(&request.briefing.name, slot, SlotState::Done)?;
        }
        if matches!(request.cause, Cause::Asked | Cause::Slot(_)) {
            store.end_fault(FaultKind::Run, &request.briefing.name)?;
            let read = draft.review.sources.iter().filter(|source| source.error.is_none()).count();
            if 2 * read >= config.sources.len() {
                store.end_fault(FaultKind::Sources, "")?;
            }
        }
        let is_empty = draft.entries.is_empty();
        let revision = match &request.cause {
            Cause::Standalone if is_empty => save(DraftState::Empty, draft)?,
            Cause::Standalone => save(DraftState::Standalone, draft)?,
            Cause::Redo { .. } if is_empty => return Ok(None),
            Cause::Redo { base, .. } => {
                draft.note = base.draft.note.clone();
                draft.subject = base.draft.subject.clone();
                let why = say!(draft.language, "run.draft_written_again");
                gate.offer_revision(base, draft, Edit::described(why))?
            }
            Cause::Asked | Cause::Slot(_) if is_empty => {
                tell_owner(&notices::empty_draft(&draft, is_scheduled, config)?, config, store)?;
                save(DraftState::Empty, draft)?
            }
            Cause::Asked | Cause::Slot(_) => {
                let revision = save(DraftState::Open, draft)?;
                gate.offer(&revision, is_scheduled)?;
                revision
            }
        };
        if revision.state == DraftState::Open {
            let stories: Vec<_> = shortlist.iter().map(|story| (story, story.document_ids())).collect();
            store.save_stories(revision.id, &stories)?;
        }
        Ok(Some(revision))
    }
}
