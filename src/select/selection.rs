//! What a selection gives: the stories, and why the other items are out.

use super::story::Story;
use crate::model::{
    draft::Funnel,
    ids::ItemId,
    item::Item,
    reason::{Reason, ReasonKind},
};

#[derive(Clone, Default)]
pub struct Selection {
    /// The stories that qualify and the doubtful ones, best first. They point into the items that were given.
    pub stories: Vec<Story>,
    /// The stories that are further from the interests, closest first.
    pub off_topic: Vec<Story>,
    /// Why each of the other items is out.
    pub reasons: Vec<(ItemId, Reason)>,
    pub funnel: Funnel,
}

impl Selection {
    /// Records the reason for each of the items, which count as one in the funnel.
    pub(super) fn leave_out<'a>(&mut self, items: impl Iterator<Item = &'a Item>, reason: &Reason) {
        let count = match reason.kind {
            ReasonKind::Future => &mut self.funnel.future,
            ReasonKind::Undated => &mut self.funnel.undated,
            ReasonKind::Old => &mut self.funnel.old,
            ReasonKind::Retold => &mut self.funnel.retold,
            ReasonKind::Roundup => &mut self.funnel.roundups,
            ReasonKind::AlreadyTold => &mut self.funnel.already_told,
            ReasonKind::Avoided => &mut self.funnel.avoided,
            _ => &mut self.funnel.off_topic,
        };
        *count += 1;
        self.reasons.extend(items.map(|item| (item.id, reason.clone())));
    }
}
