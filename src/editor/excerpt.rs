//! Chooses a source, its key sentences and a headline, for an editor that cannot write.

use rustc_hash::FxHashMap;

use crate::{
    model::document::{Document, Passage},
    text::{
        self, cues,
        language::Language,
        pattern,
        quantity::quantities,
        sentences,
        terms::{TermSet, coverage, proper_names, term_set},
    },
};

const MOST_SENTENCES: usize = 3;
const ENTRY_WEIGHT: usize = 620;
const LONGEST_SENTENCE: usize = 480;
/// News is told from the top; further down come background and asides.
const SENTENCES_READ: usize = 14;

/// What the reports of one event have in common: the share of them that use each term up front.
pub struct Gist(FxHashMap<String, f32>);

impl Gist {
    pub fn from_reports(reports: &[&Document]) -> Self {
        let mut shares = FxHashMap::default();
        for report in reports {
            let opening = report.body().take(3).map(|(_, sentence)| sentence).collect::<Vec<_>>().join(" ");
            for (text, weight) in [(text::headline(report.title()), 0.75), (&opening, 0.25)] {
                for term in term_set(text) {
                    *shares.entry(term).or_default() += weight / reports.len() as f32;
                }
            }
        }
        Self(shares)
    }

    /// How much of the common ground a text covers, from 0 to 1.
    pub fn share_in(&self, text: &str) -> f32 {
        let held: f32 =
            term_set(text).iter().filter_map(|term| self.0.get(term)).map(|share| share * share).sum();
        held / self.0.values().map(|share| share * share).sum::<f32>().max(f32::EPSILON)
    }
}

fn flag(holds: bool, weight: f32) -> f32 {
    if holds { weight } else { 0.0 }
}

fn said<'a>(passage: &Passage<'a>) -> &'a str {
    sentences::without_dateline(passage.text())
}

/// The sentences that could be put before a reader as they are.
fn quotable(document: &Document) -> Vec<Passage<'_>> {
    let title = text::letters(text::headline(document.title()));
    let is_fit = |sentence: &str| {
        let balanced = sentence.matches('“').count() == sentence.matches('”').count()
            && sentence.matches('"').count().is_multiple_of(2);
        balanced
            && text::weight(sentence) <= LONGEST_SENTENCE
            && !sentence.ends_with(['?', '？'])
            && !cues::instruction(sentence)
            && !is_jumble(sentence)
            && !pattern!(r"^[a-z]+ |^[\p{P}--[“\x22「《(（]]").is_match(sentence)
    };
    let those = |is_whole: fn(&str) -> bool| {
        let passages = document.body().map(|(number, _)| Passage { document, number });
        let usable = passages.filter(|passage| is_whole(said(passage)) && is_fit(said(passage)));
        // A feed that repeats its title as the body has given no body.
        let has_more = |passage: &Passage| {
            document.link.starts_with("file:")
                || !text::letters(said(passage)).starts_with(&title)
                || said(passage).len() > document.title().len() + 12
        };
        usable.filter(has_more).take(SENTENCES_READ).collect::<Vec<_>>()
    };
    let prose = those(sentences::is_prose);
    // Release notes and notices are often lists without full stops.
    if prose.is_empty() && (document.attribution.primary || document.link.starts_with("file:")) {
        those(sentences::is_statement)
    } else {
        prose
    }
}

fn is_chatty(sentence: &str) -> bool {
    pattern!(r"(?i)(?-u:\b)(?:I|I['’](?:m|ve|ll)|my|you['’]re|imagine|think of|let['’]s)(?-u:\b)|[!！]|我[^们們国國]|大家|咱|小编|[啊呀嘛吧呢啦]").is_match(sentence)
}

/// Labels and buttons run together: a sentence starts where none has ended.
fn is_jumble(sentence: &str) -> bool {
    let restart = pattern!(
        r"([\w%]+) (?:The|A|An|Our|Your|This|It|We|Learn|Read|Try|Get|Create|See|Back|Share|Published) [a-z]"
    );
    restart
        .captures_iter(sentence)
        .any(|found| !matches!(&found[1], "Series" | "Class" | "Plan" | "Type" | "series"))
}

/// A heading that lost its line break runs into the sentence after it.
fn has_run_in_heading(sentence: &str) -> bool {
    pattern!(r"^(?:[A-Z][\w.-]*:? (?:(?:and|of|the|in|for|to) )?){4}[A-Z]|^(?:[A-Z][\w.-]* ){1,4}(?:The|A|An|In|This) ").is_match(sentence)
}

/// It opens with a name that only a sentence that was left out introduces.
fn names_a_stranger(passage: &Passage, chosen: &[Passage]) -> bool {
    let Some(first) = pattern!(r"^[A-Z][a-z]+").find(said(passage)).map(|word| word.as_str()) else {
        return false;
    };
    let introduces = |sentence: &str| proper_names(sentence).contains(&first.to_lowercase());
    !chosen.iter().any(|known| said(known).contains(first))
        && passage.document.body().take(passage.number - 1).any(|(_, sentence)| introduces(sentence))
}

/// The sentence that best says what happened, and how well it does.
pub fn opening<'a>(document: &'a Document, gist: &Gist) -> Option<(Passage<'a>, f32)> {
    let merit = |place: usize, sentence: &str| {
        2.0 * gist.share_in(sentence) + flag(cues::news(sentence), 0.3) + 0.4 / (1.0 + place as f32)
            - flag(cues::continuation(sentence), 0.6)
            - flag(is_chatty(sentence), 0.6)
            - flag(text::weight(sentence) < 50, 0.3)
            - flag(text::weight(sentence) > 330, 0.3)
            - flag(cues::superlative(sentence), 0.15)
            - flag(has_run_in_heading(sentence), 0.6)
            - flag(pattern!(r"(?i)^yesterday|^last (?:night|week)|^昨[天日晚]").is_match(sentence), 0.4)
    };
    let merits = quotable(document)
        .into_iter()
        .enumerate()
        .map(|(place, passage)| (passage, merit(place, said(&passage))));
    merits.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// How good a lead source the document would be.
pub fn merit(document: &Document, gist: &Gist, language: Language) -> Option<f32> {
    let (first, merit) = opening(document, gist)?;
    let title = document.title();
    Some(
        merit
            + 0.15 * quotable(document).len().min(4) as f32
            + flag(document.language() == language, 1.5)
            + 0.8 * gist.share_in(title)
            + flag(cues::news(title), 0.2)
            + flag(document.attribution.primary, 0.5)
            + flag(cues::correction(title) || cues::correction(said(&first)), 1.0)
            - flag(document.attribution.forum, 3.0)
            - flag(cues::roundup(title), 1.0)
            - flag(cues::opinion(title) || cues::opinion(title.rsplit(": ").next().unwrap_or_default()), 0.9)
            - flag(cues::clickbait(title), 0.5)
            - flag(cues::rumour(title) || cues::rumour(said(&first)), 0.5),
    )
}

/// What happened, the facts that follow it most closely, and always a limit if the source states one.
pub fn key_sentences<'a>(document: &'a Document, gist: &Gist) -> Vec<Passage<'a>> {
    let Some((first, _)) = opening(document, gist) else { return Vec::new() };
    let rest = quotable(document);
    let mut chosen = vec![first];
    let is_new = |passage: &Passage, chosen: &[Passage]| {
        let known: TermSet = chosen.iter().flat_map(|passage| term_set(said(passage))).collect();
        chosen.iter().all(|known| known.number != passage.number)
            && coverage(&term_set(said(passage)), &known) < 0.75
    };
    let stands = |passage: &Passage, chosen: &[Passage]| {
        !is_chatty(said(passage))
            && !has_run_in_heading(said(passage))
            && !names_a_stranger(passage, chosen)
            && (!cues::continuation(said(passage))
                || chosen.iter().any(|known| known.number + 1 == passage.number))
    };
    let merit = |passage: &Passage| {
        let sentence = said(passage);
        gist.share_in(sentence)
            + flag(quantities(sentence).iter().any(|figure| !figure.spelled), 0.25)
            + flag(cues::correction(sentence) || cues::deadline(sentence), 0.6)
            + if passage.number > first.number { 0.7 / (passage.number - first.number) as f32 } else { -0.2 }
            - flag(cues::superlative(sentence) || cues::praise(sentence), 0.2)
            - flag(sentence.contains(['“', '"']), 0.15)
            - flag(
                cues::background(sentence) && !cues::deadline(sentence) && !cues::correction(sentence),
                2.0,
            )
    };
    while chosen.len() < MOST_SENTENCES {
        let room =
            ENTRY_WEIGHT.saturating_sub(chosen.iter().map(|passage| text::weight(said(passage))).sum());
        let fitting = rest.iter().filter(|passage| {
            text::weight(said(passage)) <= room && is_new(passage, &chosen) && stands(passage, &chosen)
        });
        let Some(next) =
            fitting.filter(|passage| merit(passage) > 0.15).max_by(|a, b| merit(a).total_cmp(&merit(b)))
        else {
            break;
        };
        chosen.push(*next);
    }
    if !chosen.iter().any(|passage| cues::limit(said(passage))) {
        let is_close = |passage: &Passage| {
            passage.number.abs_diff(first.number) <= 5 || gist.share_in(said(passage)) > 0.2
        };
        let limit = rest.iter().find(|passage| {
            cues::limit(said(passage))
                && is_close(passage)
                && !is_chatty(said(passage))
                && !names_a_stranger(passage, &chosen)
        });
        chosen.extend(limit);
    }
    chosen.sort_by_key(|passage| (passage.number != first.number, passage.number));
    chosen
}

/// For a lead source that says little: what the next best reports open with, where it adds something.
pub fn supplement<'a>(chosen: &[Passage], others: &[&'a Document], gist: &Gist) -> Option<Passage<'a>> {
    let length: usize = chosen.iter().map(|passage| text::weight(said(passage))).sum();
    let known: TermSet = chosen.iter().flat_map(|passage| term_set(said(passage))).collect();
    let sentences = others.iter().flat_map(|report| quotable(report).into_iter().take(3));
    let mut adding = sentences.filter(|passage| {
        let sentence = said(passage);
        let stands = !(is_chatty(sentence)
            || cues::continuation(sentence)
            || has_run_in_heading(sentence)
            || names_a_stranger(passage, chosen));
        stands
            && length + text::weight(sentence) <= ENTRY_WEIGHT
            && gist.share_in(sentence) > 0.4
            && coverage(&term_set(sentence), &known) < 0.45
    });
    if length * 3 < ENTRY_WEIGHT && chosen.len() == 1 { adding.next() } else { None }
}

/// The titles that could head the entry, plainest first.
pub fn headlines<'a>(reports: &[&'a Document], lead: &Document, gist: &Gist) -> Vec<&'a Document> {
    let merit = |report: &Document| {
        let title = text::headline(report.title());
        gist.share_in(title) + flag(report.id == lead.id, 0.35) + flag(cues::news(title), 0.25)
            - flag(cues::clickbait(title), 0.7)
            - flag(cues::opinion(title), 0.5)
            - flag(cues::superlative(title) || cues::praise(title), 0.4)
            - flag(cues::rumour(title) != cues::rumour(lead.title()), 0.5)
            - flag(!(32..=130).contains(&text::weight(title)), 0.3)
    };
    let fits = |report: &&Document| {
        report.id == lead.id
            || (Language::detect(report.title()) == lead.language()
                && !report.attribution.forum
                && !cues::clickbait(text::headline(report.title())))
    };
    let mut titles: Vec<&Document> =
        reports.iter().copied().filter(fits).filter(|report| !cues::instruction(report.title())).collect();
    titles.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    titles
}
