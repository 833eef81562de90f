//! The editor that needs no hosted model: it takes the top stories and quotes their best source.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono_tz::Tz;

use super::{
    Assignment, Candidate, Edited, OwnerWish, Task,
    changes::{add_other_sides, development, later_change},
    excerpt::{self, Gist, Headline},
};
use crate::{
    model::{
        document::{Document, Passage},
        draft::{Claim, Entry, Role, Status},
    },
    text::{self, cues, language::Language, sentences},
    verify::{Case, Proposal, conflict, may_be_confirmed, support},
};

/// This many stories at the top of the shortlist are close enough in rank for their text to decide.
const LEADING_STORIES: usize = 8;
/// How many of the best sources, and of the best titles, are held against the rest of the story, which is slow.
const MOST_CHECKED: usize = 4;
/// How many of a report's sentences may bear out a title.
const SENTENCES_BEHIND_TITLE: usize = 40;
/// Further down a report, a denial is of something else, unless it is called a correction.
const SENTENCES_ON_THE_NEWS: usize = 8;
/// What a source gains if another bears out its opening: as much as being the party itself.
const BORNE_OUT: f32 = 0.5;
/// In characters, for a sentence that must serve as the headline.
const LONGEST_HEADLINE: usize = 140;

/// Fills the places that are still free. A leading story that no sentence tells well waits behind the other
/// leading ones, so that it only takes a place that would otherwise go to a far weaker story.
pub fn fill(shortlist: &[Candidate], assignment: &Assignment, edited: &mut Edited) -> Result<()> {
    let places: Vec<usize> = (0..shortlist.len()).filter(|&place| !shortlist[place].is_doubtful).collect();
    let (leading, rest) = places.split_at(places.len().min(LEADING_STORIES));
    let (waiting, ready): (Vec<usize>, Vec<usize>) =
        leading.iter().partition(|&&place| is_poorly_told(&shortlist[place], assignment));

    let mut written: BTreeMap<usize, Entry> = BTreeMap::new();
    for &place in ready.iter().chain(&waiting).chain(rest) {
        if edited.entries.len() + written.len() >= assignment.max_entries {
            break;
        }
        if is_told(&shortlist[place], edited.entries.iter().chain(written.values())) {
            continue;
        }
        match write(&shortlist[place], assignment)? {
            Some(entry) => {
                written.insert(place, entry);
            }
            None => edited.unreadable.push(place),
        }
    }

    let last_taken = written.keys().last().copied().unwrap_or_default();
    edited.entries.extend(written.into_values());
    for place in waiting.into_iter().filter(|&place| place < last_taken) {
        if !is_told(&shortlist[place], edited.entries.iter()) && !edited.unreadable.contains(&place) {
            edited.unreadable.push(place);
            edited.poorly_told.push(place);
        }
    }
    edited.unreadable.sort_unstable();
    Ok(())
}

fn is_told<'a>(candidate: &Candidate, mut entries: impl Iterator<Item = &'a Entry>) -> bool {
    entries.any(|entry| entry.items.iter().any(|item| candidate.items.contains(item)))
}

/// Its reports have text, and none says what happened. Harm to what the readers use is told all the same.
pub fn is_poorly_told(candidate: &Candidate, assignment: &Assignment) -> bool {
    let opens_poorly = |telling: Telling| !excerpt::opens_well(telling.lead, &telling.gist);
    !candidate.affects_readers && Telling::choose(candidate, assignment).is_some_and(opens_poorly)
}

/// Gives the story the headline and the lead link that its entry would have, so that it is known again there.
/// False if it has no report to quote.
pub fn name_as_entry(candidate: &mut Candidate, assignment: &Assignment) -> bool {
    let Some(telling) = Telling::choose(candidate, assignment) else { return false };
    let title = telling.headline(candidate, assignment);
    let lead = telling.lead.link.clone();
    if let Some(title) = title {
        candidate.title = title;
    }
    candidate.links.sort_by_key(|link| *link != lead);
    true
}

/// None if no report of the story has a sentence to quote, in a language that the readers take.
pub fn write(candidate: &Candidate, assignment: &Assignment) -> Result<Option<Entry>> {
    let Some(telling) = Telling::choose(candidate, assignment) else { return Ok(None) };
    let lead = telling.lead;
    if lead.language() != assignment.language && wants_only_own_language(assignment) {
        return Ok(None);
    }
    let mut proposals: Vec<Proposal> =
        telling.sentences.iter().map(|&passage| Proposal::quoting(passage, Role::Fact)).collect();
    let gist = Gist::from_reports(&telling.reports);
    let since = later_change(candidate, lead, &gist, assignment).or_else(|| {
        development(candidate, lead, &gist, &proposals, assignment)
            .filter(|&later| excerpt::can_stand_alone(later))
    });
    let is_untold = |later: &Passage| telling.sentences.iter().all(|told| told.id() != later.id());
    proposals.extend(since.filter(is_untold).map(|passage| Proposal::quoting(passage, Role::SinceThen)));
    add_other_sides(&mut proposals, &candidate.documents, assignment);
    let claims: Vec<Claim> =
        assignment.verifier.check(&proposals, &candidate.documents)?.into_iter().flatten().collect();
    let Some(first) = claims.iter().find(|claim| claim.status != Status::Superseded) else { return Ok(None) };
    let title = telling
        .headline(candidate, assignment)
        .or_else(|| excerpt::headline_from(&first.text))
        .unwrap_or_else(|| text::shortened(&first.text, LONGEST_HEADLINE));
    Ok(Some(candidate.entry(title, &lead.link, claims, &assignment.window)))
}

/// A story that the owner picks is told in whatever language it has.
fn wants_only_own_language(assignment: &Assignment) -> bool {
    let Task::Briefing(guidance) = assignment.task else { return false };
    guidance.briefing.only_my_language && !matches!(guidance.wish, Some(OwnerWish::ThisStory))
}

/// The source and the sentences with which a story is told.
struct Telling<'a> {
    /// The reports of the event that is told.
    reports: Vec<&'a Document>,
    gist: Gist,
    lead: &'a Document,
    sentences: Vec<Passage<'a>>,
}

impl<'a> Telling<'a> {
    /// Tells the main event in the readers' language, or else a follow-up in it, or else the main event in the other.
    fn choose(candidate: &'a Candidate, assignment: &Assignment) -> Option<Self> {
        let core = candidate.documents_of(&candidate.core);
        if !core.iter().any(|report| excerpt::has_whole_sentence(report)) {
            return None;
        }
        let own = assignment.language;
        let follow_ups =
            candidate.follow_ups.iter().map(|event| (candidate.documents_of(&event.documents), own));
        let choices = [(core.clone(), own)].into_iter().chain(follow_ups);
        let mut from_forum = None;
        for (reports, language) in choices.chain([(core, own.pick(Language::Zh, Language::En))]) {
            match Self::in_language(reports, language, candidate, assignment) {
                Some(telling) if telling.lead.attribution.forum => from_forum = from_forum.or(Some(telling)),
                Some(telling) => return Some(telling),
                None => {}
            }
        }
        from_forum
    }

    fn in_language(
        reports: Vec<&'a Document>,
        language: Language,
        candidate: &Candidate,
        assignment: &Assignment,
    ) -> Option<Self> {
        let gist = Gist::in_language(&reports, language);
        let mut sources = best_sources(&reports, language, &gist, candidate, assignment);
        let lead = *sources.first()?;
        let mut sentences = excerpt::key_sentences(lead, &reports, &gist);
        sources.retain(|other| other.id != lead.id && !other.attribution.forum);
        sentences.extend(excerpt::supplement(&sentences, &sources, &reports, &gist));
        Some(Self { reports, gist, lead, sentences })
    }

    /// A headline is a claim too: the plainest title that nothing in the story contradicts, and that the text
    /// bears out. If every such title shouts or teases, the opening's main clause is taken before it.
    fn headline(&self, candidate: &Candidate, assignment: &Assignment) -> Option<String> {
        let sentences: Vec<String> =
            self.sentences.iter().map(|passage| sentences::tidied(passage.text())).collect();
        let sentences: Vec<&str> = sentences.iter().map(String::as_str).collect();
        let is_uncontested = |text: &str, report: &Document| {
            !is_contested(text, report, &candidate.documents, assignment.window.zone)
        };
        let titles =
            excerpt::headlines(&self.reports, self.lead, &sentences, &self.gist).into_iter().enumerate();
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

/// Whether the report itself takes a title back, or another one contradicts it. A party's own title stands until
/// something replaces it.
fn is_contested(title: &str, report: &Document, story: &[Document], zone: Tz) -> bool {
    let takes_back = |(number, sentence): (usize, &str)| {
        (number <= SENTENCES_ON_THE_NEWS || cues::correction(sentence))
            && conflict::takes_back(sentence, title)
    };
    let against = conflict::against(title, report, story, zone);
    report.body().any(takes_back)
        || against.is_some_and(|(status, _)| status == Status::Superseded || !report.attribution.primary)
}

/// The reports in a language, best first. One that others contradict or replace makes a poor lead, however
/// well it reads.
fn best_sources<'a>(
    reports: &[&'a Document],
    language: Language,
    gist: &Gist,
    candidate: &Candidate,
    assignment: &Assignment,
) -> Vec<&'a Document> {
    let zone = assignment.window.zone;
    // Days after the event, a piece comments on the news more than it tells it.
    let lateness = |report: &Document| {
        let hours = candidate
            .published
            .zip(report.published)
            .map(|(first, own)| (own.earliest(zone) - first.latest(zone)).num_hours());
        (hours.unwrap_or(0) - 18).clamp(0, 48) as f32 / 100.0
    };
    let merit =
        |report: &'a Document| Some((report, excerpt::merit(report, gist, language)? - lateness(report)));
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
            Some((Status::Superseded, _)) => 3.0,
            Some(_) => 1.4,
            None => 0.0,
        };
    }
    merits.sort_by(|a, b| b.1.total_cmp(&a.1));
    merits.into_iter().map(|(report, _)| report).collect()
}
