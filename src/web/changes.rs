//! The owner's changes that are still being made, or that failed after their request was answered.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::form::Unsaved;
use crate::model::ids::DraftId;

#[derive(Clone, Default)]
pub struct Changes(Arc<Mutex<HashMap<DraftId, Progress>>>);

#[derive(Clone)]
pub enum Progress {
    Running,
    /// It is shown until the draft has moved on from `revision`, or the owner tries again.
    Failed {
        revision: u32,
        why: String,
        unsaved: Option<Box<Unsaved>>,
    },
}

impl Changes {
    /// False if one is running already.
    pub fn begin(&self, draft: DraftId) -> bool {
        !matches!(self.all().insert(draft, Progress::Running), Some(Progress::Running))
    }

    pub fn end(&self, draft: DraftId, failure: Option<Progress>) {
        match failure {
            Some(failure) => self.all().insert(draft, failure),
            None => self.all().remove(&draft),
        };
    }

    pub fn progress(&self, draft: DraftId) -> Option<Progress> {
        self.all().get(&draft).cloned()
    }

    fn all(&self) -> MutexGuard<'_, HashMap<DraftId, Progress>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
