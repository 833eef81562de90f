//! The sentences of a report that could be put before a reader.

use super::flaws;
use crate::{
    model::document::{Document, Passage},
    text::{
        self, cues, pattern, platforms, sentences,
        terms::{TermSet, term_set},
        tidy,
    },
};

/// In [`text::weight`]. A longer sentence would fill an entry.
const LONGEST_SENTENCE: usize = 480;
/// News is told from the top; further down come background and asides.
const SENTENCES_READ: usize = 14;
/// In passages, on either side of one that may stand inside it.
const LONGEST_QUOTATION: usize = 4;
/// A body that has no more than this many bytes beyond its title only repeats it.
const TITLE_MARGIN: usize = 12;

/// A passage as it would be printed.
#[derive(Clone)]
pub(super) struct Sentence<'a> {
    pub passage: Passage<'a>,
    pub text: String,
    pub terms: TermSet,
}

impl<'a> Sentence<'a> {
    pub fn new(passage: Passage<'a>) -> Self {
        let text = sentences::tidied(passage.text());
        Self { passage, terms: term_set(&text), text }
    }

    pub fn weight(&self) -> usize {
        text::weight(&self.text)
    }

    pub fn comes_right_after(&self, other: &Self) -> bool {
        self.passage.document.id == other.passage.document.id
            && self.passage.number == other.passage.number + 1
    }
}

/// The first sentences of a report that are whole, and are its own text.
pub(super) fn quotable(report: &Document) -> Vec<Sentence<'_>> {
    let those = |is_whole: fn(&str) -> bool| -> Vec<Sentence> {
        let all = report.body().map(|(number, _)| Sentence::new(Passage { document: report, number }));
        all.filter(|sentence| is_whole(&sentence.text) && is_quotable(sentence))
            .take(SENTENCES_READ)
            .collect()
    };
    let prose = those(sentences::is_prose);
    if !prose.is_empty() {
        return prose;
    }
    // A post of one sentence is headed by it, and has no other.
    if is_untitled_post(report) {
        let only = Sentence::new(Passage { document: report, number: 1 });
        return Some(only)
            .filter(|only| sentences::is_prose(&only.text) && is_sound(only))
            .into_iter()
            .collect();
    }
    // Notices are often lists without full stops.
    if is_notice(report) { those(sentences::is_statement) } else { Vec::new() }
}

/// Whether the report has a sentence to quote that its source did not end with an ellipsis. A summary
/// that ends so is most likely whole, which is enough to choose it, and too little to rest a story on.
pub fn has_whole_sentence(report: &Document) -> bool {
    quotable(report).iter().any(|sentence| !ends_in_ellipsis(sentence))
}

/// It comes from the party itself, or from the owner's own folder.
pub(super) fn is_notice(report: &Document) -> bool {
    report.attribution.primary || is_file(report) || is_release(report)
}

/// Its notes were put in order of importance when they were read.
pub(super) fn is_release(report: &Document) -> bool {
    platforms::released_project(&report.link).is_some()
        || pattern!(r"(?i)/(?:change.?log|changes|release.?notes|releases)\.md$").is_match(&report.link)
}

/// Its title is its first sentence, with the full stop that no headline has.
fn is_untitled_post(report: &Document) -> bool {
    sentences::is_prose(report.title())
        && report.body().next().is_some_and(|(_, first)| first == report.title())
}

pub(super) fn is_file(report: &Document) -> bool {
    report.link.starts_with("file:")
}

fn is_quotable(sentence: &Sentence) -> bool {
    is_sound(sentence) && (is_file(sentence.passage.document) || !is_title(sentence))
}

fn is_sound(sentence: &Sentence) -> bool {
    let report = sentence.passage.document;
    let may_be_cut = ends_in_ellipsis(sentence) && tidy::may_be_cut(report.body().map(|(_, text)| text));
    sentence.weight() <= LONGEST_SENTENCE
        && !sentence.text.ends_with(['?', '？'])
        && !may_be_cut
        && !is_inside_quotation(sentence.passage)
        && !cues::instruction(&sentence.text)
        && !flaws::is_broken(&sentence.text)
        && (is_file(report) || !(flaws::is_about_the_page(&sentence.text) || is_caption(sentence.passage)))
}

fn ends_in_ellipsis(sentence: &Sentence) -> bool {
    sentence.passage.text().ends_with("...")
}

/// It is the middle of what somebody said, and would pass for the report's own words.
fn is_inside_quotation(passage: Passage) -> bool {
    let passages = &passage.document.passages;
    let is_open = |other: &String| other.matches(['"', '“', '”']).count() % 2 == 1;
    let before =
        passages[1..passage.number].iter().rev().take(LONGEST_QUOTATION).find(|other| is_open(other));
    let mut after = passages[passage.number + 1..].iter().take(LONGEST_QUOTATION);
    // A mark that opens a quotation has a word right after it.
    let last_mark_opens = pattern!(r#"(?:“|(?:^|\s)")\w[^"”]*$"#);
    before.is_some_and(|other| last_mark_opens.is_match(other)) && after.any(is_open)
}

/// A picture's credit comes right after it.
fn is_caption(passage: Passage) -> bool {
    passage.document.passages.get(passage.number + 1).is_some_and(|next| flaws::opens_with_credit(next))
}

/// A feed that repeats its title as the body has given no body.
fn is_title(sentence: &Sentence) -> bool {
    let title = sentence.passage.document.title();
    let (said, headline) = (text::letters(&sentence.text), text::letters(text::headline(title)));
    let ends_a_menu =
        !sentences::is_prose(&sentence.text) && !headline.is_empty() && said.ends_with(&headline);
    ends_a_menu
        || sentence.passage.text() == title
        || (said.starts_with(&headline) && sentence.text.len() <= title.len() + TITLE_MARGIN)
}
