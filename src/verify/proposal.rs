//! What goes into a check, and what comes out.

use super::evidence;
use crate::{
    model::{
        document::Passage,
        draft::{Claim, Role},
    },
    text::sentences,
};

/// What an editor would like to say, and the passages that it rests on.
#[derive(Clone)]
pub struct Proposal<'a> {
    pub text: String,
    pub cites: Vec<Passage<'a>>,
    pub role: Role,
}

/// A claim with its status, or why it is refused.
pub type Verdict = Result<Claim, String>;

impl<'a> Proposal<'a> {
    /// Cites whichever of `pool` bear on the text.
    pub fn finding(text: &str, pool: &[Passage<'a>]) -> Self {
        Self { text: text.to_owned(), cites: evidence::completed(text, &[], pool), role: Role::Fact }
    }

    /// A source's own sentence.
    pub fn quoting(passage: Passage<'a>, role: Role) -> Self {
        Self { text: sentences::tidied(passage.text()), cites: vec![passage], role }
    }
}
