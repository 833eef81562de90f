//! Finds the line of a document that gives its date of publication.

use chrono_tz::Tz;

use crate::text::{
    self,
    dates::{self, Stamp},
    pattern,
    word_list::word_list,
};

/// A document's date stands within this many lines of its head, or of its foot.
const HEAD_LINES: usize = 8;
const FOOT_LINES: usize = 3;
/// A dateline opens one of the first few paragraphs, within this many characters.
const DATELINE_LINES: usize = 3;
const DATELINE_LENGTH: usize = 80;
/// In bytes. A longer line is a paragraph.
const LONGEST_LINE: usize = 200;
/// What may stand beside the date, in [`text::weight`]: a place or an author, and more after a label.
const MOST_BESIDE_DATE: usize = 45;
const MOST_BESIDE_LABELLED_DATE: usize = 70;
/// With a full stop and more than this beside the date, the line is a sentence.
const LEAST_OF_SENTENCE: usize = 12;

/// The date of a date line at the head or the foot, or of a dateline that opens the text. A date inside a
/// sentence is about something else.
pub fn date_in_text(lines: &[&str], zone: Tz) -> Option<Stamp> {
    let mut edges = lines.iter().take(HEAD_LINES).chain(lines.iter().rev().take(FOOT_LINES));
    let line = edges
        .find(|line| is_date_line(line))
        .or_else(|| lines.iter().take(DATELINE_LINES).find(|line| opens_with_dateline(line)))?;
    let date = dates::mentions(line).next().filter(|date| date.or.is_none())?;
    Some(dates::with_time(line, &date, zone))
}

/// Whether a line gives a date and little else.
pub fn is_date_line(line: &str) -> bool {
    if line.len() >= LONGEST_LINE {
        return false;
    }
    let Some(date) = dates::mentions(line).next() else { return false };
    let beside = text::weight(line) - text::weight(&line[date.span]);
    let is_labelled = word_list!("date_lines.words.toml", "publication_label").is_match(line);
    let most = if is_labelled { MOST_BESIDE_LABELLED_DATE } else { MOST_BESIDE_DATE };
    let is_sentence = line.ends_with(['.', '。']) && beside > LEAST_OF_SENTENCE;
    !is_other_date(line) && !is_sentence && beside < most
}

/// Whether the words before a date say that it is not the day of publication.
pub fn is_other_date(before: &str) -> bool {
    word_list!("date_lines.words.toml", "other_date").is_match(before)
}

/// As in "Berlin, 10 September 2026 — …".
fn opens_with_dateline(line: &str) -> bool {
    let Some(date) = dates::mentions(text::head(line, DATELINE_LENGTH)).next() else { return false };
    word_list!("date_lines.words.toml", "before_dateline").is_match(&line[..date.span.start])
        && pattern!(r"^\s*(?:[—–:：|).-]|消息|讯|电)").is_match(&line[date.span.end..])
}
