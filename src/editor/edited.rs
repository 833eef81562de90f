//! What an editor hands back.

use crate::{
    config::EditorKind,
    model::draft::{Aside, Entry, Usage},
};

#[derive(Default)]
pub struct Edited {
    pub entries: Vec<Entry>,
    /// Places on the shortlist whose story had no usable text.
    pub unreadable: Vec<usize>,
    /// Places whose story gave way to one further down that is told better.
    pub poorly_told: Vec<usize>,
    /// Claims that the verifier refused.
    pub removed: Vec<Aside>,
    /// Stories that the provider would not take.
    pub set_aside: Vec<Aside>,
    pub editor: EditorKind,
    pub usage: Option<Usage>,
    pub warning: Option<String>,
    pub notes: Vec<String>,
    /// The model's own reason for finishing, which nothing has checked.
    pub last_word: Option<String>,
    pub hit_limit: bool,
    /// The model is unusable, and the builtin editor may not step in.
    pub failed: bool,
}
