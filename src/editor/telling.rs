//! Chooses the source, the sentences and the headline with which the builtin editor tells a story.

use chrono_tz::Tz;

use super::{
    Assignment, Candidate,
    changes::reversal,
    excerpt::{self, Gist, Headline},
};
use crate::{
    fitted::{Fitted, Signal, chance_of},
    model::{
        document::{Document, Passage},
        draft::Status,
    },
    text::{self, cues, language::Language, sentences},
    verify::{Case, conflict, may_be_confirmed, support},
};

/// Whether a subscriber would forward the entry as it is.
static ENTRY: Fitted = Fitted::named("entry");

/// How many of the best sources, and of the best titles, are held against the rest of the story, which is slow.
const MOST_CHECKED: usize = 4;
/// How many of a report's sentences may bear out a title.
const SENTENCES_BEHIND_TITLE: usize = 40;
/// Further down a report, a denial is of something else, unless it is called a correction.
const SENTENCES_ON_THE_NEWS: usize = 8;
/// What a source gains if another bears out its opening: as much as being the party itself.
const BORNE_OUT: f32 = 0.5;
/// What the entry's log-odds count for beside the points of its source.
const POINTS_PER_LOG_ODDS: f32 = 0.5;
/// The most chance that an entry has if its opening has a flaw that no reader would miss.
const CHANCE_IF_FLAWED: f32 = 0.4;
/// What a report loses if a later one replaces or reverses it, and if another contradicts it.
const OUTDATED: f32 = 3.0;
const CONTRADICTED: f32 = 1.4;

/// One way to tell a story.
pub struct Telling<'a> {
    /// The reports of the event that is told.
    pub reports: Vec<&'a Document>,
    pub lead: &'a Document,
    pub sentences: Vec<Passage<'a>>,
    /// None if no title stands, and the opening has no clause that could be one.
    pub headline: Option<String>,
    /// What was measured on the headline and the sentences.
    pub signals: Vec<Signal>,
    /// How good a source the lead is.
    pub points: f32,
}

impl<'a> Telling<'a> {
    pub fn choose(candidate: &'a Candidate, assignment: &Assignment) -> Option<Self> {
        Self::all(candidate, assignment).into_iter().next()
    }

    /// The ways to tell the main event in the readers' language, or else a follow-up in it, or else the main
    /// event in the other language. The best is first.
    pub fn all(candidate: &'a Candidate, assignment: &Assignment) -> Vec<Self> {
        let core = candidate.documents_of(&candidate.core);
        if !core.iter().any(|report| excerpt::has_whole_sentence(report)) {
            return Vec::new();
        }
        let own = assignment.language;
        let follow_ups =
            candidate.follow_ups.iter().map(|event| (candidate.documents_of(&event.documents), own));
        let choices = [(core.clone(), own)].into_iter().chain(follow_ups);
        let mut from_forum = Vec::new();
        for (reports, language) in choices.chain([(core, own.pick(Language::Zh, Language::En))]) {
            let tellings = Self::in_language(&reports, language, candidate, assignment);
            if tellings.first().is_some_and(|best| !best.lead.attribution.forum) {
                return tellings;
            }
            if from_forum.is_empty() {
                from_forum = tellings;
            }
        }
        from_forum
    }

    /// The chance that it can be sent as it is. What a party itself asks of readers can, however it is worded, and
    /// so can an entry whose only fault is to be brief.
    pub fn chance(&self) -> f32 {
        if excerpt::is_news_itself(self.lead, &self.sentences) || excerpt::is_flawless(&self.signals) {
            return 1.0;
        }
        chance_of(self.log_odds())
    }

    fn log_odds(&self) -> f32 {
        let fitted = ENTRY.log_odds(&self.signals, false);
        if excerpt::is_plainly_flawed(&self.signals) {
            return fitted.min((CHANCE_IF_FLAWED / (1.0 - CHANCE_IF_FLAWED)).ln());
        }
        fitted
    }

    fn in_language(
        reports: &[&'a Document],
        language: Language,
        candidate: &Candidate,
        assignment: &Assignment,
    ) -> Vec<Self> {
        let gist = Gist::in_language(reports, language);
        let sources = best_sources(reports, language, &gist, candidate, assignment);
        let mut tellings = Vec::new();
        for &(lead, points) in &sources {
            let mut others: Vec<&Document> = sources.iter().map(|&(other, _)| other).collect();
            others.retain(|other| other.id != lead.id && !other.attribution.forum);
            let mut sentences = excerpt::key_sentences(lead, reports, &gist);
            sentences.extend(excerpt::supplement(&sentences, &others, reports, &gist));
            let reports = reports.to_vec();
            let mut telling = Self { reports, lead, sentences, headline: None, signals: Vec::new(), points };
            telling.headline = telling.best_headline(&gist, &candidate.documents, assignment.window.zone);
            let headline = telling.headline.as_deref();
            telling.signals = excerpt::entry_signals(headline, &telling.sentences, &telling.reports, &gist);
            tellings.push(telling);
        }
        let merit = |telling: &Self| telling.points + POINTS_PER_LOG_ODDS * telling.log_odds();
        tellings.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        tellings
    }

    /// A headline is a claim too: the plainest title that nothing in the story contradicts, and that the text
    /// bears out. If every such title shouts or teases, the opening's main clause is taken before it.
    fn best_headline(&self, gist: &Gist, story: &[Document], zone: Tz) -> Option<String> {
        let sentences: Vec<String> =
            self.sentences.iter().map(|passage| sentences::tidied(passage.text())).collect();
        let sentences: Vec<&str> = sentences.iter().map(String::as_str).collect();
        let is_uncontested = |text: &str, report: &Document| !is_contested(text, report, story, zone);
        let titles = excerpt::headlines(&self.reports, self.lead, &sentences, gist).into_iter().enumerate();
        let best = titles
            .filter(|(place, title)| *place < MOST_CHECKED || title.report.id == self.lead.id)
            .map(|(_, title)| title)
            .find(|title| is_uncontested(&title.text, title.report) && self.bears_out(title));
        if best.as_ref().is_some_and(|title| title.is_plain) {
            return best.map(|title| title.text);
        }
        let clause =
            excerpt::headline_from(sentences.first()?).filter(|clause| is_uncontested(clause, self.lead));
        // A poor title is still better than an entry that says one thing twice.
        let says_more = |clause: &String| text::weight(&sentences.concat()) >= 2 * text::weight(clause);
        clause.filter(|clause| best.is_none() || says_more(clause)).or(best.map(|title| title.text))
    }

    /// Another report's title must say no more than the lead's text and its own do.
    fn bears_out(&self, title: &Headline) -> bool {
        let body = |document: &'a Document| {
            document.body().take(SENTENCES_BEHIND_TITLE).map(move |(number, _)| Passage { document, number })
        };
        let own =
            self.reports.iter().filter(|report| report.id == title.report.id).flat_map(|report| body(report));
        let text: Vec<Passage> = body(self.lead).chain(own).collect();
        title.report.id == self.lead.id || support::bears_out_title(&Case::new(&title.text, &[], &text))
    }
}

/// Whether the report itself takes a title back, or another one contradicts or reverses it. A party's own title stands until
/// something replaces it.
fn is_contested(title: &str, report: &Document, story: &[Document], zone: Tz) -> bool {
    let takes_back = |(number, sentence): (usize, &str)| {
        (number <= SENTENCES_ON_THE_NEWS || cues::correction(sentence))
            && conflict::takes_back(sentence, title)
    };
    let against = conflict::against(title, report, story, zone);
    report.body().any(takes_back)
        || reversal(report, story, zone).is_some()
        || against.is_some_and(|(status, _)| status == Status::Superseded || !report.attribution.primary)
}

/// The best reports in a language with their points, best first. One that others contradict or replace makes a
/// poor lead, however well it reads.
fn best_sources<'a>(
    reports: &[&'a Document],
    language: Language,
    gist: &Gist,
    candidate: &Candidate,
    assignment: &Assignment,
) -> Vec<(&'a Document, f32)> {
    let zone = assignment.window.zone;
    // Days after the event, a piece comments on the news more than it tells it.
    let lateness = |report: &Document| {
        let hours = candidate
            .published
            .zip(report.published)
            .map(|(first, own)| (own.earliest(zone) - first.latest(zone)).num_hours());
        (hours.unwrap_or(0) - 18).clamp(0, 48) as f32 / 100.0
    };
    let merit = |report: &'a Document| {
        let is_reversed = reversal(report, &candidate.documents, zone).is_some();
        let losses = lateness(report) + if is_reversed { OUTDATED } else { 0.0 };
        Some((report, excerpt::merit(report, gist, language)? - losses))
    };
    let in_language = reports.iter().copied().filter(|report| report.language() == language);
    let mut merits: Vec<(&Document, f32)> = in_language.filter_map(merit).collect();
    merits.sort_by(|a, b| b.1.total_cmp(&a.1));
    merits.truncate(MOST_CHECKED);
    for (report, merit) in &mut merits {
        let against =
            |passage: &Passage| conflict::against(passage.text(), report, &candidate.documents, zone);
        let sentences = excerpt::key_sentences(report, reports, gist);
        if sentences.first().is_some_and(|&opening| may_be_confirmed(opening, &candidate.documents)) {
            *merit += BORNE_OUT;
        }
        *merit -= match sentences.iter().find_map(against) {
            Some((Status::Superseded, _)) => OUTDATED,
            Some(_) => CONTRADICTED,
            None => 0.0,
        };
    }
    merits.sort_by(|a, b| b.1.total_cmp(&a.1));
    merits
}
