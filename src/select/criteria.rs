//! What a selection is asked for.

use crate::{
    config::{Briefing, Interest},
    model::{ids::ItemId, item::Item, memory::Memory, time::Window},
    text::language::Language,
};

#[derive(Clone, Copy)]
pub struct Criteria<'a> {
    pub interests: &'a [Interest],
    pub avoid: &'a [Interest],
    pub we_use: &'a [String],
    pub max_entries: usize,
    /// The language in which reasons are given.
    pub language: Language,
    pub window: Window,
    pub allow_undated: bool,
    /// The reports behind what readers were already sent, whether or not a source still offers them.
    pub told: &'a [Item],
    pub memories: &'a [Memory],
    /// One item of each story that a model chose from the headlines, best first.
    pub chosen: &'a [ItemId],
}

impl<'a> Criteria<'a> {
    /// The briefing's own criteria, with nothing told, remembered or chosen.
    pub fn for_briefing(briefing: &'a Briefing, window: Window) -> Self {
        Self {
            interests: &briefing.interests,
            avoid: &briefing.avoid,
            we_use: &briefing.we_use,
            max_entries: briefing.max_entries,
            language: briefing.language,
            window,
            allow_undated: false,
            told: &[],
            memories: &[],
            chosen: &[],
        }
    }
}
