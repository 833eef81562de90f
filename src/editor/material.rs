//! Lays out stories and passages for a model, within a size, and records which passages that shows.
//!
//! A *room* is such a size, in tokens.

use std::cmp::Reverse;

use chrono_tz::Tz;

use super::{
    assignment::Assignment,
    candidate::Candidate,
    excerpt::{self, Gist},
};
use crate::{
    clients::llm::tokens,
    model::document::{Document, Passage, PassageId},
    text::{self, cues, language::Language, link, sentences},
};

/// How the best reports of the main event share a story's room, best first. Any other report has one share.
const MAIN_SHARES: [usize; 4] = [4, 3, 2, 2];
/// The most reports that are opened besides, because they open with a change or tell another event.
const CHANGES_OPENED: usize = 2;
const FOLLOW_UPS_OPENED: usize = 3;
/// A story's first documents are opened too, until it has this many open.
const FIRST_DOCUMENTS_OPENED: usize = 3;
/// How many passages, with the title, count as a report's opening.
const OPENING_PASSAGES: usize = 3;
/// Puts a report with nothing to quote behind the others, and a primary source ahead of them.
const MERIT_WITHOUT_TEXT: f32 = -9.0;
const PRIMARY_SOURCE_MERIT: f32 = 3.0;

/// The percentage of the room that passages get. The rest lists a story's other reports, or a page's links.
const STORY_TEXT_PERCENT: usize = 75;
const DOCUMENT_TEXT_PERCENT: usize = 80;
const REPORTS_LISTED: usize = 10;
const LINKS_LISTED: usize = 10;
/// A link of this many bytes is not listed.
const OVERLONG_LINK: usize = 200;
/// The tokens that are allowed for a report's heading, and for the id before a passage.
const HEADING_TOKENS: usize = 40;
const PASSAGE_ID_TOKENS: usize = 3;
/// A sentence of this [`text::weight`] is shown even if it sounds like boilerplate.
const LONG_SENTENCE: usize = 200;
const SKIPPED: &str = "[site boilerplate]\n";

/// How much is shown of a title in a heading, and of a title and a first sentence on the shortlist.
const HEADING_TITLE_LENGTH: usize = 140;
const BLURB_TITLE_LENGTH: usize = 110;
const BLURB_OPENING_WEIGHT: usize = 170;

/// Text for a model, and the passages that it shows.
#[derive(Default)]
pub struct Material {
    pub text: String,
    pub passages: Vec<PassageId>,
}

/// A report whose text is shown, and its share of the story's room.
struct OpenedReport<'a> {
    report: &'a Document,
    share: usize,
}

impl Material {
    /// Text that shows no passage.
    pub fn plain(text: String) -> Self {
        Self { text, passages: Vec::new() }
    }

    /// The best reports of the main event, the opening of each other one that changes it, and then
    /// the headings of the rest.
    pub fn from_story(number: usize, story: &Candidate, room: usize, zone: Tz) -> Self {
        let opened = reports_to_open(story);
        let mut material = Self::plain(format!("# s{number}\n"));
        material.add_reports(&opened, story, room * STORY_TEXT_PERCENT / 100, zone);

        let unopened: Vec<&Document> =
            story.documents.iter().filter(|report| !is_among(report, &opened)).collect();
        for (listed, report) in unopened.iter().enumerate() {
            if listed == REPORTS_LISTED || tokens(&material.text) >= room {
                material.add_line(&format!("[cut: {} more reports]", unopened.len() - listed));
                break;
            }
            let remark =
                format!("{}, {} passages not shown", remark(report, story), report.passages.len() - 1);
            material.add_heading(report, &remark, zone);
        }
        material
    }

    /// A document from passage `from` on, and its links, with those to other sites first.
    pub fn from_document(document: &Document, from: usize, room: usize, zone: Tz) -> Self {
        let mut material = Self::default();
        material.add_heading(document, "", zone);
        material.add_body(document, from, room * DOCUMENT_TEXT_PERCENT / 100);

        let is_short = |link: &&String| link.len() < OVERLONG_LINK && tokens(link) * LINKS_LISTED < room;
        let mut links: Vec<&String> = document.links.iter().filter(is_short).collect();
        let own_site = link::site(&document.link);
        links.sort_by_key(|address| link::site(address) == own_site);
        for link in links.iter().take(LINKS_LISTED) {
            material.add_line(&format!("link: {link}"));
        }
        if links.len() > LINKS_LISTED {
            material.add_line(&format!("[cut: {} more links]", links.len() - LINKS_LISTED));
        }
        material
    }

    pub fn add_line(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }

    pub fn add_passage(&mut self, passage: Passage) {
        self.add_line(&format!("{} {}", passage.id(), passage.text()));
        self.passages.push(passage.id());
    }

    /// Adds a document's byline and title, which is its passage 0.
    pub fn add_heading(&mut self, document: &Document, remark: &str, zone: Tz) {
        let title = text::shortened(document.title(), HEADING_TITLE_LENGTH);
        self.add_line(&format!("## d{} {}{remark}: {title}", document.id, document.byline(zone)));
        self.passages.push(PassageId { document: document.id, number: 0 });
    }

    /// Adds each report within its share of `room`. They are laid out from the last, so that what the
    /// lesser ones leave of their share goes to the better ones.
    fn add_reports(&mut self, opened: &[OpenedReport], story: &Candidate, room: usize, zone: Tz) {
        let mut room_left = room;
        let mut shares_left: usize = opened.iter().map(|opened| opened.share).sum();
        let mut parts = Vec::new();
        for &OpenedReport { report, share } in opened.iter().rev() {
            let mut part = Self::default();
            part.add_heading(report, remark(report, story), zone);
            part.add_body(report, 1, (room_left * share / shares_left).saturating_sub(HEADING_TOKENS));
            room_left = room_left.saturating_sub(tokens(&part.text));
            shares_left -= share;
            parts.push(part);
        }
        for part in parts.into_iter().rev() {
            self.text += &part.text;
            self.passages.extend(part.passages);
        }
    }

    /// Adds passages from `from` on, at least one, until `room` is used, and says where it stopped.
    fn add_body(&mut self, document: &Document, from: usize, room: usize) {
        let mut used = 0;
        for (number, sentence) in document.body().skip(from.saturating_sub(1)) {
            if text::weight(sentence) < LONG_SENTENCE && cues::boilerplate(sentence) {
                if !self.text.ends_with(SKIPPED) {
                    self.text += SKIPPED;
                }
                continue;
            }
            let is_first = used == 0;
            used += tokens(sentence) + PASSAGE_ID_TOKENS;
            if used > room && !is_first {
                let last = document.passages.len() - 1;
                self.add_line(&format!("[cut: passages {number} to {last} are not shown]"));
                return;
            }
            self.add_passage(Passage { document, number });
        }
        let breaks_off = document.passages.last().is_some_and(|last| !sentences::is_prose(last));
        if used == 0 || breaks_off {
            self.add_line("[the source gives no more text]");
        }
    }
}

/// One story on the shortlist. Its opening is there to choose by, and has no id to cite.
pub fn blurb(number: usize, story: &Candidate, assignment: &Assignment) -> String {
    let day = match story.published {
        Some(date) => date.day(assignment.window.zone).to_string(),
        None => "undated".to_owned(),
    };
    let update = if story.is_update { ", update of an earlier story" } else { "" };
    let title = text::shortened(&story.title, BLURB_TITLE_LENGTH);
    let opening = best_opening(story, assignment.language).unwrap_or("(no whole sentence to show here)");
    let cut = text::head_by_weight(opening, BLURB_OPENING_WEIGHT);
    let mut blurb = format!("s{number} ({day}, {} reports{update}) {title}\n   {cut}", story.links.len());
    if cut.len() < opening.len() {
        blurb.push('…');
    }
    if let Some(follow_up) = story.follow_ups.first()
        && follow_up.reports > 1
        && let Some(report) = story.documents_of(&follow_up.documents).first()
    {
        blurb += &format!("\n   Also: {}", text::head_by_weight(report.title(), BLURB_TITLE_LENGTH));
    }
    blurb
}

/// The model's role, and the rules that its writing is held to. A question has its own role.
pub fn system_prompt(assignment: &Assignment) -> String {
    let writing = include_str!("prompts/writing.txt");
    if assignment.is_question()
        && let Some((_role, rules)) = writing.split_once("\n\n")
    {
        return format!("{}\n{rules}", include_str!("prompts/answering.txt"));
    }
    writing.to_owned()
}

/// The opening sentence of the best report of the main event.
fn best_opening(story: &Candidate, language: Language) -> Option<&str> {
    let reports = story.documents_of(&story.core);
    let gist = Gist::from_reports(&reports);
    let (best, _) = reports
        .iter()
        .filter_map(|&report| Some((report, excerpt::merit(report, &gist, language)?)))
        .max_by(|(_, merit), (_, other)| merit.total_cmp(other))?;
    let (passage, _) = excerpt::opening(best, &gist)?;
    Some(sentences::without_dateline(passage.text()))
}

fn reports_to_open(story: &Candidate) -> Vec<OpenedReport<'_>> {
    let mut opened = Vec::new();
    for (report, share) in main_reports_best_first(story).into_iter().zip(MAIN_SHARES) {
        opened.push(OpenedReport { report, share });
    }
    let changes = story.documents.iter().filter(|report| opens_with_change(report)).take(CHANGES_OPENED);
    let follow_ups = story.follow_ups.iter().filter_map(|event| {
        let reports = story.documents_of(&event.documents);
        reports.into_iter().find(|report| !report.attribution.forum && report.passages.len() > 1)
    });
    let first_documents = story.documents.iter().take(FIRST_DOCUMENTS_OPENED);
    for report in changes.chain(follow_ups.take(FOLLOW_UPS_OPENED)).chain(first_documents) {
        let tells_more = !story.core.contains(&report.id) || opens_with_change(report);
        if !is_among(report, &opened) && (tells_more || opened.len() < FIRST_DOCUMENTS_OPENED) {
            opened.push(OpenedReport { report, share: 1 });
        }
    }
    opened
}

fn main_reports_best_first(story: &Candidate) -> Vec<&Document> {
    let mut reports = story.documents_of(&story.core);
    let gist = Gist::from_reports(&reports);
    reports.sort_by_cached_key(|report| {
        let mut merit = excerpt::merit(report, &gist, report.language()).unwrap_or(MERIT_WITHOUT_TEXT);
        if report.attribution.primary {
            merit += PRIMARY_SOURCE_MERIT;
        }
        let hundredths = (merit * 100.0) as i32;
        Reverse(hundredths)
    });
    reports
}

fn opens_with_change(report: &Document) -> bool {
    report.passages.iter().take(OPENING_PASSAGES).any(|sentence| cues::change(sentence))
}

fn is_among(report: &Document, opened: &[OpenedReport]) -> bool {
    opened.iter().any(|opened| opened.report.id == report.id)
}

/// Tells the model how a report stands to the story's main event.
fn remark(report: &Document, story: &Candidate) -> &'static str {
    if story.core.contains(&report.id) {
        ""
    } else if report.item.is_none() || story.has_as_news(report) {
        " (follow-up)"
    } else {
        " (background, not news)"
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editor::fixture;

    fn report(number: i64, sentences: usize) -> Document {
        let body: String = (1..=sentences)
            .map(|stop| format!("The harbour ferry calls at pier {stop} twice on every working day. "))
            .collect();
        fixture::report(number, "Harbour Council opens a ferry line", &body)
    }

    /// The material fits its room, counts as shown just what it prints, and ends as expected.
    #[track_caller]
    fn check(material: &Material, room: usize, ending: &str) {
        let text = &material.text;
        assert!(tokens(text) <= room, "{} tokens in a room of {room}:\n{text}", tokens(text));
        let mut printed = Vec::new();
        for line in text.lines() {
            let words: Vec<&str> = line.split(' ').collect();
            let name = if words[0] == "##" { format!("{}.0", words[1]) } else { words[0].to_owned() };
            if let Ok(id) = name.parse::<PassageId>() {
                printed.push(id);
            }
        }
        assert_eq!(material.passages, printed);
        assert!(text.trim_end().ends_with(ending), "{text}");
    }

    #[test]
    fn a_document_stays_within_its_room_and_says_where_it_was_cut() {
        for (sentences, from, room, ending) in [
            (3, 1, 300, "d101.3 The harbour ferry calls at pier 3 twice on every working day."),
            (200, 1, 300, "[cut: passages 11 to 200 are not shown]"),
            (200, 101, 300, "[cut: passages 111 to 200 are not shown]"),
            (200, 1, 2000, "[cut: passages 67 to 200 are not shown]"),
            (3, 4, 300, "[the source gives no more text]"),
            (0, 1, 300, "[the source gives no more text]"),
        ] {
            check(&Material::from_document(&report(1, sentences), from, room, Tz::UTC), room, ending);
        }
    }

    #[test]
    fn a_document_lists_ten_links_with_its_own_site_last() {
        for (to_other_sites, ending) in [(9, "link: https://site1.example/own"), (12, "[cut: 3 more links]")]
        {
            let mut document = report(1, 1);
            document.links.push("https://site1.example/own".into());
            document.links.extend((0..to_other_sites).map(|page| format!("https://other.example/{page}")));
            check(&Material::from_document(&document, 1, 300, Tz::UTC), 300, ending);
        }
    }

    #[test]
    fn a_story_stays_within_its_room_and_counts_the_reports_left_out() {
        for (reports, sentences, room, ending) in [
            (1, 2, 300, "pier 2 twice on every working day."),
            (1, 200, 300, "to 200 are not shown]"),
            (4, 200, 1000, "to 200 are not shown]"),
            (5, 200, 1000, "200 passages not shown: Harbour Council opens a ferry line"),
            (20, 200, 2000, "[cut: 6 more reports]"),
        ] {
            let story = fixture::story((1..=reports).map(|number| report(number, sentences)).collect());
            check(&Material::from_story(1, &story, room, Tz::UTC), room, ending);
        }
    }
}
