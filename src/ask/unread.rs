//! Names the documents that could not be read and may change an answer.

use super::places::Places;
use crate::{
    model::{draft::SourceReport, item::Item},
    text::terms::term_set,
};

/// Bounds the list of unreadable files that an answer opens with.
const MOST_UNREAD: usize = 5;

/// What could not be read and may matter: it lies beside a match, or its name fits the `questions`.
/// With no match at all, anything may matter.
pub fn unread(reports: &[SourceReport], matches: &[Item], questions: &str, places: &Places) -> Vec<String> {
    let asked = term_set(questions);
    let mut unread = Vec::new();
    for report in reports {
        let is_beside_match = matches
            .iter()
            .any(|item| item.origin.name == report.name && item.posting.link.starts_with("file:"));
        // A feed's warnings are about its health, and name no document.
        let warnings = report.warnings.iter().filter(|_| places.has_documents_of(&report.name));
        for problem in report.error.iter().chain(warnings) {
            if matches.is_empty() || is_beside_match || !term_set(file_name(problem)).is_disjoint(&asked) {
                unread.push(format!("{}/{problem}", report.name));
            }
        }
    }
    unread.truncate(MOST_UNREAD);
    unread
}

/// The file that a source's problem is about, which is stored as "FILE: what went wrong".
fn file_name(problem: &str) -> &str {
    problem.split_once(": ").map_or(problem, |(name, _)| name)
}
