//! Lays out stories and passages for a model, within a size, and records which passages that shows.

use chrono_tz::Tz;

use super::{
    Assignment, Candidate,
    excerpt::{self, Gist},
};
use crate::{
    clients::llm::tokens,
    model::document::{Document, Passage, PassageId},
    text::{self, cues, sentences},
};

const REPORTS_OPENED: usize = 4;
const REPORTS_LISTED: usize = 10;
const SKIPPED: &str = "[site boilerplate]\n";
const LINKS_LISTED: usize = 10;

#[derive(Default)]
pub struct Material {
    pub text: String,
    pub passages: Vec<PassageId>,
}

impl Material {
    pub fn plain(text: String) -> Self {
        Self { text, passages: Vec::new() }
    }

    pub fn line(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }

    pub fn passage(&mut self, passage: Passage) {
        self.line(&format!("{} {}", passage.id(), passage.text()));
        self.passages.push(passage.id());
    }

    pub fn heading(&mut self, document: &Document, remark: &str, zone: Tz) {
        self.line(&format!(
            "## d{} {}{remark}: {}",
            document.id,
            document.byline(zone),
            text::shortened(document.title(), 140)
        ));
        self.passages.push(PassageId { document: document.id, number: 0 });
    }

    /// Adds passages from `from` on until `room` tokens are used, and says where it stopped.
    fn body(&mut self, document: &Document, from: usize, room: usize) {
        let mut used = 0;
        for (number, sentence) in document.body().skip(from.saturating_sub(1)) {
            if text::weight(sentence) < 200 && cues::boilerplate(sentence) {
                self.text += if self.text.ends_with(SKIPPED) { "" } else { SKIPPED };
                continue;
            }
            used += tokens(sentence) + 3;
            if used > room && used > tokens(sentence) + 3 {
                return self.line(&format!(
                    "[cut: passages {number} to {} are not shown]",
                    document.passages.len() - 1
                ));
            }
            self.passage(Passage { document, number });
        }
        if used == 0 || document.passages.last().is_some_and(|last| !sentences::is_prose(last)) {
            self.line("[the source gives no more text]");
        }
    }

    pub fn of_document(document: &Document, from: usize, room: usize, zone: Tz) -> Self {
        let mut material = Self::default();
        material.heading(document, "", zone);
        material.body(document, from, room * 4 / 5);
        let own_site = crate::text::link::site(&document.link);
        let mut links: Vec<&String> = document.links.iter().filter(|link| link.len() < 200).collect();
        links.sort_by_key(|link| crate::text::link::site(link) == own_site);
        links.retain(|link| tokens(link) * LINKS_LISTED < room);
        for link in links.iter().take(LINKS_LISTED) {
            material.line(&format!("link: {link}"));
        }
        if links.len() > LINKS_LISTED {
            material.line(&format!("[cut: {} more links]", links.len() - LINKS_LISTED));
        }
        material
    }

    /// The best reports of the main event, and the opening of each later or earlier one that changes it.
    pub fn of_story(number: usize, story: &Candidate, room: usize, zone: Tz) -> Self {
        let mut core = story.documents_of(&story.core);
        let gist = Gist::from_reports(&core);
        let merit = |report: &Document| {
            excerpt::merit(report, &gist, report.language()).unwrap_or(-9.0)
                + 3.0 * f32::from(report.attribution.primary)
        };
        core.sort_by_cached_key(|report| std::cmp::Reverse((merit(report) * 100.0) as i32));
        let mut opened: Vec<(&Document, usize)> = core
            .iter()
            .take(REPORTS_OPENED)
            .zip([4, 3, 2, 2])
            .map(|(report, share)| (*report, share))
            .collect();
        let changes =
            |report: &&Document| report.passages.iter().take(3).any(|sentence| cues::change(sentence));
        let follow_ups = story.follow_ups.iter().filter_map(|event| {
            story
                .documents_of(&event.documents)
                .into_iter()
                .find(|report| !report.attribution.forum && report.passages.len() > 1)
        });
        for report in story
            .documents
            .iter()
            .filter(changes)
            .take(2)
            .chain(follow_ups.take(3))
            .chain(story.documents.iter().take(3))
        {
            if opened.iter().all(|(known, _)| known.id != report.id)
                && (opened.len() < 3 || !story.core.contains(&report.id) || changes(&report))
            {
                opened.push((report, 1));
            }
        }
        let mut material = Self::plain(format!("# s{number}\n"));
        let shares: usize = opened.iter().map(|(_, share)| share).sum();
        let remark = |report: &Document| match report.item.is_none_or(|item| story.items.contains(&item)) {
            _ if story.core.contains(&report.id) => "",
            true => " (follow-up)",
            false => " (background, not news)",
        };
        // What the lesser reports leave of their share goes to the better ones.
        let (mut left, mut parts) = ((room * 3 / 4, shares), Vec::new());
        for &(report, share) in opened.iter().rev() {
            let mut part = Self::default();
            part.heading(report, remark(report), zone);
            part.body(report, 1, (left.0 * share / left.1).saturating_sub(40));
            left = (left.0.saturating_sub(tokens(&part.text)), left.1 - share);
            parts.push(part);
        }
        for part in parts.into_iter().rev() {
            material.text += &part.text;
            material.passages.extend(part.passages);
        }
        let rest: Vec<&Document> = story
            .documents
            .iter()
            .filter(|report| opened.iter().all(|(known, _)| known.id != report.id))
            .collect();
        let mut listed = 0;
        while let Some(report) =
            rest.get(listed).filter(|_| listed < REPORTS_LISTED && tokens(&material.text) < room)
        {
            material.heading(
                report,
                &format!("{}, {} passages not shown", remark(report), report.passages.len() - 1),
                zone,
            );
            listed += 1;
        }
        if rest.len() > listed {
            material.line(&format!("[cut: {} more reports]", rest.len() - listed));
        }
        material
    }
}

/// One story on the shortlist. Its opening is there to choose by, and has no id to cite.
pub fn blurb(number: usize, story: &Candidate, assignment: &Assignment) -> String {
    let (zone, language) = (assignment.window.zone, assignment.language);
    let reports = story.documents_of(&story.core);
    let gist = Gist::from_reports(&reports);
    let best = reports.iter().filter_map(|report| Some((*report, excerpt::merit(report, &gist, language)?)));
    let best =
        best.max_by(|a, b| a.1.total_cmp(&b.1)).and_then(|(report, _)| excerpt::opening(report, &gist));
    let opening = best.map_or("(no whole sentence to show here)", |(passage, _)| {
        sentences::without_dateline(passage.text())
    });
    let day = story.published.map_or("undated".to_owned(), |date| date.day(zone).to_string());
    let update = if story.is_update { ", update of an earlier story" } else { "" };
    let (title, cut) = (text::shortened(&story.title, 110), text::head_by_weight(opening, 170));
    let ellipsis = if cut.len() < opening.len() { "…" } else { "" };
    let follow_up = story
        .follow_ups
        .first()
        .filter(|event| event.reports > 1)
        .and_then(|event| story.documents_of(&event.documents).first().copied());
    let also = follow_up
        .map(|report| format!("\n   Also: {}", text::head_by_weight(report.title(), 110)))
        .unwrap_or_default();
    format!("s{number} ({day}, {} reports{update}) {title}\n   {cut}{ellipsis}{also}", story.links.len())
}

/// The model's role, and the rules that its writing is held to.
pub fn system(assignment: &Assignment) -> String {
    let writing = include_str!("prompts/writing.txt");
    let rules = writing.split_once("\n\n").map(|(_, rules)| rules).filter(|_| assignment.is_question());
    rules.map_or(writing.to_owned(), |rules| format!("{}\n{rules}", include_str!("prompts/answering.txt")))
}
