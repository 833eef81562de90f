//! Finds the passages that a model cites. It may cite only what it was shown of the story.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::{
    model::document::{Document, Passage, PassageId},
    text,
};

/// A claim's further citations are ignored, which bounds what the verifier reads for it.
const MOST_CITATIONS: usize = 4;
/// How many characters of a malformed name are repeated to the model.
const ECHOED_LENGTH: usize = 30;

/// The passages behind one claim.
pub type Citations<'d> = Result<Vec<Passage<'d>>, BadCitation>;

#[derive(Debug, PartialEq)]
pub enum BadCitation {
    Missing,
    Malformed(String),
    NotInStory(PassageId),
    NotShown(PassageId),
}

/// The passages of `documents` with these names, or what is wrong with the first bad name.
pub fn find_cited<'d>(
    names: &[String],
    documents: &'d [Document],
    shown: &FxHashSet<PassageId>,
) -> Citations<'d> {
    let mut passages = Vec::new();
    for name in names.iter().take(MOST_CITATIONS) {
        let Ok(id) = name.parse::<PassageId>() else { return Err(BadCitation::Malformed(name.clone())) };
        let Some(passage) = Passage::find(documents, id) else { return Err(BadCitation::NotInStory(id)) };
        if !shown.contains(&id) {
            return Err(BadCitation::NotShown(id));
        }
        passages.push(passage);
    }
    if passages.is_empty() {
        return Err(BadCitation::Missing);
    }
    passages.dedup_by_key(|passage| passage.id());
    Ok(passages)
}

/// As the model is told it.
impl fmt::Display for BadCitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("it cites no passage"),
            Self::Malformed(name) => {
                write!(f, "\"{}\" is not a passage id such as d12.3", text::shortened(name, ECHOED_LENGTH))
            }
            Self::NotInStory(id) => {
                write!(f, "there is no passage {id} in this story; if it belongs here, join the stories")
            }
            Self::NotShown(id) => write!(f, "you were not shown {id}; read it first"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editor::fixture;

    fn id(name: &str) -> PassageId {
        name.parse().unwrap()
    }

    /// The story holds d101, of which passage 2 was not shown. Another story's d102.1 was.
    fn check(names: &[&str], expected: Result<Vec<&str>, BadCitation>) {
        let [story, ..] = fixture::shortlist();
        let shown = ["d101.0", "d101.1", "d102.1"].into_iter().map(id).collect();
        let names: Vec<String> = names.iter().map(ToString::to_string).collect();
        let found = find_cited(&names, &story.documents, &shown);
        let found = found.map(|passages| passages.iter().map(Passage::id).collect::<Vec<_>>());
        assert_eq!(found, expected.map(|names| names.into_iter().map(id).collect()), "{names:?}");
    }

    #[test]
    fn a_claim_may_cite_only_shown_passages_of_its_story() {
        check(&["d101.1"], Ok(vec!["d101.1"]));
        check(&[], Err(BadCitation::Missing));
        check(&["d101"], Err(BadCitation::Malformed("d101".into())));
        check(&["d101.9"], Err(BadCitation::NotInStory(id("d101.9"))));
        check(&["d102.1"], Err(BadCitation::NotInStory(id("d102.1"))));
        check(&["d101.1", "d101.2"], Err(BadCitation::NotShown(id("d101.2"))));
    }

    #[test]
    fn repeats_and_citations_after_the_fourth_are_dropped() {
        check(&["d101.1", " 101.1 "], Ok(vec!["d101.1"]));
        check(&["d101.0", "d101.0", "d101.0", "d101.1", "d101.2"], Ok(vec!["d101.0", "d101.1"]));
    }
}
