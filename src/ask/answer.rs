//! The answer to a question, and how it is put into words.

use serde::Serialize;

use super::{
    deadline::deadline_remark,
    finding::{Found, Part},
    notice::Notice,
    places::is_memory,
};
use crate::{
    collect::calendar,
    editor::{Candidate, Edited},
    model::{
        document::Passage,
        draft::{Caveat, Claim, Evidence, Usage},
        ids::RunId,
        time::Window,
    },
    render::label,
    text::{
        self,
        language::{Language, say},
        published::Published,
    },
    verify::conflict,
};

/// How many characters are shown of a model's unchecked reason for giving no answer.
const LAST_WORD_LENGTH: usize = 300;

pub struct Answer {
    pub run: RunId,
    pub outcome: AskOutcome,
    pub text: String,
    pub evidence: Vec<Evidence>,
    pub notes: Vec<String>,
    pub usage: Option<Usage>,
    /// The lines of the text that will still hold on another day.
    lasting: Vec<String>,
    notice: Notice,
    language: Language,
    window: Window,
}

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AskOutcome {
    Answered,
    NeedsInput,
    Limit,
    Failed,
}

impl Answer {
    pub(super) fn new(run: RunId, language: Language, window: Window) -> Self {
        Self {
            run,
            outcome: AskOutcome::Answered,
            text: String::new(),
            evidence: Vec::new(),
            notes: Vec::new(),
            usage: None,
            lasting: Vec::new(),
            notice: Notice::default(),
            language,
            window,
        }
    }

    /// What will still hold on another day. It is empty if nothing was found.
    pub(super) fn lasting_text(&self) -> String {
        self.lasting.join(" ")
    }

    /// The answer as a notice for others, if any of it stands.
    pub fn notice(&self) -> Option<String> {
        self.notice.text()
    }

    /// Takes what a model wrote and the checks let through. If there is nothing, says why.
    pub(super) fn take_from(&mut self, edited: Edited, story: &Candidate, found: &Found) {
        self.usage = edited.usage;
        self.notes = edited.warning.iter().cloned().chain(edited.notes).collect();
        for entry in &edited.entries {
            self.notice.offer_heading(&entry.title);
            for claim in &entry.claims {
                self.add_claim(claim);
                self.add_claim_to_notice(claim, story, found.is_own);
            }
        }
        if edited.entries.is_empty() {
            match edited.warning {
                Some(warning) if edited.failed => self.end_with(AskOutcome::Failed, warning),
                Some(warning) if story.documents.is_empty() => self.end_with(AskOutcome::NeedsInput, warning),
                Some(_) => self.give_passages(story, found),
                None => self.say_model_found_nothing(edited.last_word.as_deref()),
            }
        }
        if edited.hit_limit {
            self.outcome = AskOutcome::Limit;
        }
    }

    /// Answers with the passages that were found, best first. The story has a document for each item found.
    pub(super) fn give_passages(&mut self, story: &Candidate, found: &Found) {
        if found.quotes.is_empty() {
            return self.say_nothing_matches(None);
        }
        let mut answering = Vec::new();
        for quote in &found.quotes {
            let document = story.documents.get(quote.item);
            let Some(document) = document.filter(|document| quote.number < document.passages.len()) else {
                continue;
            };
            let passage = Passage { document, number: quote.number };
            let stands = self.add_passage(passage, quote.part, story);
            if stands && quote.part == Part::Answer {
                answering.push((quote.item, passage));
            }
        }
        answering.sort_by_key(|(item, passage)| (*item, passage.number));
        for (_, passage) in answering {
            if !is_memory(&passage.document.link) {
                self.notice.offer_heading(passage.document.title());
            }
            self.notice.add_sentence(passage.text());
            self.notice.add_source(passage.document, self.window.zone);
        }
        self.notes.push(say!(self.language, "questions.these_best_matching"));
    }

    pub(super) fn note_missing_model(&mut self, problem: &str, can_embed: bool) {
        self.notes.push(if can_embed {
            say!(self.language, "questions.search_without_relevance", problem)
        } else {
            say!(self.language, "questions.search_by_words", problem)
        });
    }

    pub(super) fn ask_which(&mut self, events: &[String]) {
        let names = events.join(self.language.pick("; ", "；"));
        let question = say!(self.language, "questions.several_events_fit", names);
        self.end_with(AskOutcome::NeedsInput, question);
    }

    pub(super) fn say_nothing_matches(&mut self, closest: Option<&str>) {
        let advice = say!(self.language, "questions.nothing_found_answers");
        if let Some(title) = closest {
            self.notes.push(say!(self.language, "questions.your_documents_comes", title));
        }
        self.end_with(AskOutcome::NeedsInput, advice);
    }

    /// Opens the answer with what could not be read, and asks for a readable copy.
    pub(super) fn warn_of_unread(&mut self, unread: &[String]) {
        if unread.is_empty() || self.outcome == AskOutcome::Failed {
            return;
        }
        let names = unread.join("; ");
        let request = say!(self.language, "questions.unverified", names);
        self.text = format!("{request}\n{}", self.text);
        self.lasting.insert(0, request);
        if self.outcome != AskOutcome::Limit {
            self.outcome = AskOutcome::NeedsInput;
        }
    }

    fn say_model_found_nothing(&mut self, last_word: Option<&str>) {
        let language = self.language;
        let nothing = say!(language, "questions.model_found_nothing");
        self.end_with(AskOutcome::NeedsInput, nothing);
        if let Some(words) = last_word {
            let words = text::shortened(&text::one_line(words), LAST_WORD_LENGTH);
            self.add_line(&say!(language, "questions.says_unchecked", words));
        }
    }

    fn add_claim(&mut self, claim: &Claim) {
        self.add_lasting_line(self.labelled(claim));
        if claim.stands() {
            self.add_deadline_remark(&claim.text, claim.evidence[0].published);
        }
        self.evidence.extend_from_slice(&claim.evidence);
    }

    /// The owner's own documents need no attribution in the owner's notice.
    fn add_claim_to_notice(&mut self, claim: &Claim, story: &Candidate, is_own: bool) {
        if !claim.stands() {
            return;
        }
        let needs_label = !is_own || claim.caveat == Some(Caveat::Hearsay);
        self.notice.add_sentence(&if needs_label { self.labelled(claim) } else { claim.text.clone() });
        for evidence in claim.evidence.iter().filter(|evidence| !evidence.against) {
            if let Some(passage) = Passage::find(&story.documents, evidence.passage) {
                self.notice.add_source(passage.document, self.window.zone);
            }
        }
    }

    fn labelled(&self, claim: &Claim) -> String {
        match label(claim, false, self.language) {
            Some(label) => format!("{label}{}{}", self.language.pick(" ", ""), claim.text),
            None => claim.text.clone(),
        }
    }

    /// Adds a passage under its date and title, and tells whether it stands.
    fn add_passage(&mut self, passage: Passage, part: Part, story: &Candidate) -> bool {
        let Passage { document, number } = passage;
        let (zone, language) = (self.window.zone, self.language);
        let sentence = passage.text();
        let day = document.published.map(|date| date.day(zone).to_string());
        let needs_title = number > 0 && !is_memory(&document.link) && !calendar::is_event(&document.link);
        let origin: Vec<&str> =
            day.as_deref().into_iter().chain(needs_title.then(|| document.title())).collect();
        let line = if origin.is_empty() {
            sentence.to_owned()
        } else {
            format!("{}: {sentence}", origin.join(", "))
        };
        self.evidence.push(Evidence::from(passage));
        if part == Part::Replaced {
            self.add_line(&say!(language, "questions.later_notice_changes", line));
            return false;
        }
        if conflict::against(sentence, document, &story.documents, zone).is_some() {
            self.add_line(&say!(language, "questions.another_source_says", line));
            return false;
        }
        if part == Part::Answer {
            self.add_lasting_line(line);
        } else {
            self.add_line(&line);
        }
        self.add_deadline_remark(sentence, document.published);
        true
    }

    fn add_deadline_remark(&mut self, sentence: &str, published: Option<Published>) {
        let today = self.window.today();
        let written = published.map_or(today, |date| date.day(self.window.zone));
        if let Some(remark) = deadline_remark(sentence, written, today, self.language) {
            self.add_line(&remark);
        }
    }

    fn add_lasting_line(&mut self, line: String) {
        self.add_line(&line);
        self.lasting.push(line);
    }

    fn add_line(&mut self, line: &str) {
        self.text = format!("{}\n{line}", self.text).trim().to_owned();
    }

    fn end_with(&mut self, outcome: AskOutcome, text: String) {
        self.outcome = outcome;
        self.text = text;
    }
}
