//! The part of a draft that only its owner sees.

use serde::Serialize;

use super::{decisions, wording::live};
use crate::{
    model::draft::{Aside, Draft, Entry, Funnel, Review, SourceReport, Usage},
    text::{
        self,
        language::{Language, counted, say},
    },
};

/// Near misses are numbered on from the entries, for `swap`.
pub const FIRST_NEAR_MISS: usize = 4;
/// Keeps the notes short when hundreds of sources or files fail.
const MOST_LINES: usize = 20;
/// These two keep the end of the mail to a few lines. The second is in characters.
const NOTES_IN_MAIL: usize = 3;
const LONGEST_NAMES: usize = 200;

#[derive(Serialize)]
pub struct Section {
    heading: &'static str,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    subject: Option<String>,
    link: Option<String>,
    text: String,
}

/// For the terminal: the sections that have anything to say.
pub fn sections(draft: &Draft) -> Vec<Section> {
    let language = draft.language;
    let review = &draft.review;
    let all = [
        (
            language.words("notes.before_you_approve"),
            decisions::needed(draft).into_iter().map(Line::plain).collect(),
        ),
        (language.words("notes.why_these"), reasons_for_entries(&draft.entries)),
        (language.words("notes.near_misses"), near_misses(&review.near_misses)),
        (language.words("notes.unreadable_heading"), asides(&review.unreadable)),
        (language.words("notes.removed_by_checks"), asides(&review.removed)),
        (language.words("notes.undated_left_out"), asides(&review.undated)),
        (language.words("notes.source_faults_heading"), source_faults(&review.sources)),
        (language.words("notes.funnel"), funnel(&review.funnel, language)),
        (language.words("notes.this_run"), run_notes(review, language)),
    ];
    filled(all, language)
}

/// For the draft's mail: the near misses, and a few lines on the run. The page has the rest.
pub fn in_brief(draft: &Draft) -> Vec<Section> {
    let language = draft.language;
    let review = &draft.review;
    let Funnel { items, relevant, .. } = review.funnel;
    let counts = say!(language, "notes.items_read_stories", items, relevant);
    let mut lines = vec![counts + language.pick(" ", "") + &editor_and_cost(review, language)];
    let is_troubled = |source: &&SourceReport| source.error.is_some() || !source.warnings.is_empty();
    let troubled: Vec<&str> =
        review.sources.iter().filter(is_troubled).map(|source| source.name.as_str()).collect();
    if !troubled.is_empty() {
        let names = text::shortened(&troubled.join(language.pick(", ", "、")), LONGEST_NAMES);
        lines.push(say!(language, "notes.not_read_full", names));
    }
    if let count @ 1.. = review.removed.len() {
        lines.push(say!(language, "notes.checks_removed_sentence", count));
    }
    lines.extend(review.notes.iter().take(NOTES_IN_MAIL).cloned());
    lines.push(say!(language, "notes.review_page_briefd"));
    let all = [
        (language.words("notes.near_misses"), near_misses(&review.near_misses)),
        (language.words("notes.this_run"), lines.into_iter().map(Line::plain).collect()),
    ];
    filled(all, language)
}

fn filled<const N: usize>(all: [(&'static str, Vec<Line>); N], language: Language) -> Vec<Section> {
    let with_lines = all.into_iter().filter(|(_, lines)| !lines.is_empty());
    with_lines.map(|(heading, lines)| Section { heading, lines: capped(lines, language) }).collect()
}

impl Line {
    fn plain(text: String) -> Self {
        Self { subject: None, link: None, text }
    }

    fn with_subject(subject: String, text: &str) -> Self {
        Self { subject: Some(subject), link: None, text: text.to_owned() }
    }

    fn for_aside(subject: String, aside: &Aside) -> Self {
        Self { link: live(&aside.link), ..Self::with_subject(subject, aside.words()) }
    }
}

/// The first [`MOST_LINES`], and then one that says how many more there are.
fn capped(mut lines: Vec<Line>, language: Language) -> Vec<Line> {
    if lines.len() > MOST_LINES {
        let more = lines.len() - MOST_LINES;
        lines.truncate(MOST_LINES);
        lines.push(Line::plain(say!(language, "notes.more_which_briefd", more)));
    }
    lines
}

fn reasons_for_entries(entries: &[Entry]) -> Vec<Line> {
    (1..)
        .zip(entries)
        .map(|(number, entry)| Line::with_subject(format!("#{number}"), entry.reason()))
        .collect()
}

fn near_misses(misses: &[Aside]) -> Vec<Line> {
    let numbered = (FIRST_NEAR_MISS..).zip(misses);
    numbered.map(|(number, miss)| Line::for_aside(format!("#{number} {}", miss.title), miss)).collect()
}

fn asides(asides: &[Aside]) -> Vec<Line> {
    asides.iter().map(|aside| Line::for_aside(aside.title.clone(), aside)).collect()
}

fn source_faults(sources: &[SourceReport]) -> Vec<Line> {
    let mut lines = Vec::new();
    for source in sources {
        for fault in source.error.iter().chain(&source.warnings) {
            lines.push(Line::with_subject(source.name.clone(), fault));
        }
    }
    lines
}

fn run_notes(review: &Review, language: Language) -> Vec<Line> {
    let mut lines = vec![Line::plain(editor_and_cost(review, language))];
    lines.extend(review.notes.iter().cloned().map(Line::plain));
    lines
}

fn editor_and_cost(review: &Review, language: Language) -> String {
    let Review { editor, run, .. } = review;
    let (Some(model), Some(usage)) = (&review.model, review.usage) else {
        return say!(language, "notes.run_without_cost", run, editor);
    };
    let Usage { requests, input_tokens, output_tokens, cost } = usage;
    let cost = match &review.currency {
        Some(currency) => format!("{cost:.4} {currency}"),
        None => say!(language, "notes.cost_unknown"),
    };
    let asked = counted(requests, "request");
    say!(
        language,
        "notes.run_editor_model",
        run,
        editor,
        model,
        asked,
        input_tokens,
        output_tokens,
        cost,
        requests
    )
}

/// One line on the items and their dates, and one on the events and their content.
fn funnel(funnel: &Funnel, language: Language) -> Vec<Line> {
    let Funnel { items, in_window, events, relevant, .. } = *funnel;
    let out_by_date = [
        (funnel.old, language.words("notes.old")),
        (funnel.future, language.words("notes.in_the_future")),
        (funnel.undated, language.words("notes.undated")),
    ];
    let roundups = say!(language, "notes.roundup", count = funnel.roundups);
    let out_by_content = [
        (funnel.retold, language.words("notes.retold")),
        (funnel.roundups, &roundups),
        (funnel.already_told, language.words("notes.already_told")),
        (funnel.avoided, language.words("notes.to_be_avoided")),
        (funnel.off_topic, language.words("notes.off_topic")),
    ];
    let item_counts = say!(language, "notes.item_window", in_window, count = items);
    let event_counts = say!(language, "notes.count_event", count = events)
        + &say!(language, "notes.relevant_story", count = relevant);
    vec![
        Line::plain(item_counts + &left_out(&out_by_date, language)),
        Line::plain(event_counts + &left_out(&out_by_content, language)),
    ]
}

/// " (out: 2 old, 1 undated)", from counts with their names. Empty if all are zero.
fn left_out(counts: &[(usize, &str)], language: Language) -> String {
    let some = counts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> =
        some.map(|(count, name)| say!(language, "notes.count_name", count, name)).collect();
    if parts.is_empty() {
        return String::new();
    }
    let list = parts.join(language.pick(", ", "，"));
    say!(language, "notes.out_list", list)
}
