//! The answer to a question, and how it is put into words.

use std::cmp::Reverse;

use serde::Serialize;

use super::deadline::deadline_remark;
use crate::{
    collect::calendar,
    editor::{Candidate, Edited},
    model::{
        document::{Document, Passage},
        draft::{Claim, Evidence, Usage},
        ids::RunId,
        time::Window,
    },
    render::label,
    text::{
        self, cues,
        language::{Language, say},
        published::Published,
        terms::{TermSet, term_set},
    },
    verify::conflict,
};

/// How many passages of each document are given when no model writes the answer.
const PASSAGES_OF_A_DOCUMENT: usize = 2;
const PASSAGES_OF_AN_EVENT: usize = 4;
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
            language,
            window,
        }
    }

    /// What will still hold on another day, if anything will.
    pub(super) fn lasting_text(&self) -> Option<String> {
        Some(self.lasting.join(" ")).filter(|lasting| !lasting.is_empty())
    }

    /// Takes what a model wrote and the checks let through. If there is nothing, says why.
    pub(super) fn take_from(&mut self, edited: Edited, story: &Candidate, topic: &str) {
        self.usage = edited.usage;
        self.notes = edited.warning.iter().cloned().chain(edited.notes).collect();
        for claim in edited.entries.iter().flat_map(|entry| &entry.claims) {
            self.add_claim(claim);
        }
        if edited.entries.is_empty() {
            match edited.warning {
                Some(warning) if edited.failed => self.end_with(AskOutcome::Failed, warning),
                Some(warning) if story.documents.is_empty() => self.end_with(AskOutcome::NeedsInput, warning),
                Some(_) => self.give_passages(story, topic),
                None => self.say_model_found_nothing(edited.last_word.as_deref()),
            }
        }
        if edited.hit_limit {
            self.outcome = AskOutcome::Limit;
        }
    }

    /// Answers with the best passages and their dates, newest first.
    pub(super) fn give_passages(&mut self, story: &Candidate, topic: &str) {
        let asked = term_set(topic);
        let zone = self.window.zone;
        let mut documents: Vec<&Document> = story.documents.iter().collect();
        documents.sort_by_key(|document| Reverse(document.published.map(|date| date.latest(zone))));
        for document in documents {
            for passage in best_passages(document, &asked) {
                self.add_passage(passage, story);
            }
        }
        self.notes.push(say!(
            self.language,
            "These are the best matching passages, newest first. No model wrote an answer from them.",
            "以上是最相关的原文，较新的在前；未经模型整理成答案。"
        ));
    }

    pub(super) fn ask_which(&mut self, events: &[String]) {
        let names = events.join(self.language.pick("; ", "；"));
        let question = say!(
            self.language,
            "Several events fit: {names}. Which do you mean?",
            "有多个日程符合：{names}。你指的是哪一个？"
        );
        self.end_with(AskOutcome::NeedsInput, question);
    }

    pub(super) fn say_nothing_matches(&mut self) {
        let advice = say!(
            self.language,
            "Nothing that was read matches. Try other words, or add the document to an [ask] folder.",
            "已读取的资料中没有相关内容。请换个说法，或把文件放入 [ask] 的文件夹。"
        );
        self.end_with(AskOutcome::NeedsInput, advice);
    }

    /// Opens the answer with what could not be read, and asks for a readable copy.
    pub(super) fn warn_of_unread(&mut self, unread: &[String]) {
        if unread.is_empty() || self.outcome == AskOutcome::Failed {
            return;
        }
        let names = unread.join("; ");
        let request = say!(
            self.language,
            "Unverified, because this could not be read: {names}. \
             It may change the answer; please provide a readable copy.",
            "未经核实，因为以下文件无法读取：{names}。它可能改变答案，请提供可读的副本。"
        );
        self.text = format!("{request}\n{}", self.text);
        self.lasting.insert(0, request);
        if self.outcome != AskOutcome::Limit {
            self.outcome = AskOutcome::NeedsInput;
        }
    }

    fn say_model_found_nothing(&mut self, last_word: Option<&str>) {
        let language = self.language;
        let nothing =
            say!(language, "The model found no answer in the documents.", "模型未能从资料中找到答案。");
        self.end_with(AskOutcome::NeedsInput, nothing);
        if let Some(words) = last_word {
            let words = text::shortened(&text::one_line(words), LAST_WORD_LENGTH);
            self.add_line(&say!(language, "It says (unchecked): {words}", "模型表示（未经核对）：{words}"));
        }
    }

    fn add_claim(&mut self, claim: &Claim) {
        let line = match label(claim, false, self.language) {
            Some(label) => format!("{label}{}{}", self.language.pick(" ", ""), claim.text),
            None => claim.text.clone(),
        };
        self.add_lasting_line(line);
        if claim.stands() {
            self.add_deadline_remark(&claim.text, claim.evidence[0].published);
        }
        self.evidence.extend_from_slice(&claim.evidence);
    }

    fn add_passage(&mut self, passage: Passage, story: &Candidate) {
        let zone = self.window.zone;
        let sentence = passage.text();
        let line = match passage.document.published {
            Some(date) => format!("{}: {sentence}", date.day(zone)),
            None => sentence.to_owned(),
        };
        if conflict::against(sentence, passage.document, &story.documents, zone).is_some() {
            self.add_line(&say!(
                self.language,
                "{line} (another source says otherwise)",
                "{line}（另有来源说法不同）"
            ));
        } else {
            self.add_lasting_line(line);
            self.add_deadline_remark(sentence, passage.document.published);
        }
        self.evidence.push(Evidence::from(passage));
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

/// The passages that hold the most of the asked terms, in reading order. A correction counts as one term.
fn best_passages<'d>(document: &'d Document, asked: &TermSet) -> Vec<Passage<'d>> {
    let fit = |sentence: &str| {
        term_set(sentence).intersection(asked).count() + usize::from(cues::correction(sentence))
    };
    let most = if calendar::is_event(&document.link) { PASSAGES_OF_AN_EVENT } else { PASSAGES_OF_A_DOCUMENT };
    let mut passages: Vec<Passage> =
        document.body().map(|(number, _)| Passage { document, number }).collect();
    passages.sort_by_key(|passage| Reverse(fit(passage.text())));
    passages.truncate(most);
    passages.sort_by_key(|passage| passage.number);
    passages
}
