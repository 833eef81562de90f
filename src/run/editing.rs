//! The third stage: an editor picks from the shortlist and writes, and the verifier checks each claim.

use anyhow::Result;

use super::{Run, collecting::Collected, selecting::Selected, shortlist};
use crate::{
    editor::{self, Assignment, Candidate, Edited, Task, access::SourceAccess},
    verify::Verifier,
};

pub struct Written {
    pub shortlist: Vec<Candidate>,
    pub edited: Edited,
}

impl Run<'_> {
    pub async fn edit_and_verify(&self, collected: &Collected, selected: &Selected) -> Result<Written> {
        let access = SourceAccess {
            reasons: &selected.selection.reasons,
            collector: self.article_reader(),
            ..SourceAccess::new(self.config, self.store, self.id, &self.request.sources, &collected.items)
        };
        self.store.atomically(|| collected.unread().iter().try_for_each(|step| access.trace(step)))?;

        tracing::info!("Writing and checking");
        let assignment = Assignment {
            task: Task::Briefing(&self.guidance),
            language: self.request.briefing.language,
            max_entries: self.request.briefing.max_entries,
            window: self.window,
            verifier: Verifier { models: &selected.models, zone: self.window.zone },
        };
        let shortlist = shortlist::candidates(
            &selected.selection.stories,
            self.request.briefing.also,
            &assignment,
            &access,
        )?;
        let edited =
            editor::edit(&shortlist, &assignment, &access, self.config.model.as_ref(), selected.spent)
                .await?;
        Ok(Written { shortlist, edited })
    }
}
