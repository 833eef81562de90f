//! What an editor is asked to do, and how a model is told it.

use serde::{Deserialize, Serialize};

use crate::{
    config::Briefing,
    model::{draft::Entry, memory::Memory, time::Window},
    text::{self, language::Language},
    verify::Verifier,
};

/// How many of the newest memories a model is told, and how many characters of each.
const MEMORIES_TOLD: usize = 20;
const MEMORY_LENGTH: usize = 200;
/// In characters. With these limits, guidance takes a small part of the smallest context.
const HOUSE_RULES_LENGTH: usize = 4000;
const EARLIER_ANSWER_LENGTH: usize = 500;

#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    pub task: Task<'a>,
    pub language: Language,
    pub max_entries: usize,
    pub window: Window,
    pub verifier: Verifier<'a>,
}

#[derive(Clone, Copy)]
pub enum Task<'a> {
    Briefing(&'a Guidance<'a>),
    Question(Question<'a>),
}

/// What an editor knows of the readers and of the owner's wishes.
pub struct Guidance<'a> {
    pub briefing: &'a Briefing,
    /// What readers were already sent.
    pub told: Vec<Entry>,
    pub memories: Vec<Memory>,
    pub house_rules: Option<String>,
    pub wish: Option<OwnerWish>,
}

/// Why the owner has an editor work on a draft again.
pub enum OwnerWish {
    Redo {
        old_titles: Vec<String>,
        wish: String,
    },
    /// The shortlist holds one story, which the owner chose.
    ThisStory,
}

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub text: &'a str,
    pub earlier: &'a [Exchange],
}

/// A question that was asked before, with its answer. Stored as JSON.
#[derive(Serialize, Deserialize)]
pub struct Exchange {
    pub question: String,
    pub answer: String,
    /// The answer without what holds only today, or was replaced. None in a store of format 5.
    pub lasting: Option<String>,
}

impl Assignment<'_> {
    pub fn is_question(&self) -> bool {
        matches!(self.task, Task::Question(_))
    }

    /// The task, as a model is told it.
    pub fn describe(&self) -> String {
        match self.task {
            Task::Briefing(guidance) => guidance.describe(&self.window, self.max_entries),
            Task::Question(question) => question.describe(&self.window, self.language),
        }
    }

    /// All that the owner has said of the readers, which a line of opinion may draw on.
    pub fn known_of_readers(&self) -> String {
        let Task::Briefing(guidance) = self.task else { return String::new() };
        let mut known = guidance.owners_words();
        known.extend(guidance.briefing.we_use.iter().cloned());
        known.extend(guidance.briefing.interests.iter().map(|interest| interest.name.clone()));
        known.join(" ")
    }
}

impl<'a> Guidance<'a> {
    /// With only what the config says.
    pub fn new(briefing: &'a Briefing) -> Self {
        Self { briefing, told: Vec::new(), memories: Vec::new(), house_rules: None, wish: None }
    }

    /// Tells a model who the briefing is for, and what it must hold.
    pub fn describe(&self, window: &Window, max_entries: usize) -> String {
        let briefing = self.briefing;
        let mut lines = vec![format!(
            "Today is {} ({}). The window began on {}. The briefing holds up to {max_entries} entries, \
             written in {}, whatever the sources' language.",
            window.today().format("%A %Y-%m-%d"),
            window.zone,
            window.from.with_timezone(&window.zone).date_naive(),
            briefing.language.name(),
        )];
        let lists: [(&str, Vec<String>); 4] = [
            ("Interests", briefing.interests.iter().map(ToString::to_string).collect()),
            ("Avoid", briefing.avoid.iter().map(ToString::to_string).collect()),
            ("The readers use", briefing.we_use.clone()),
            (
                "Already told, so only what is new counts",
                self.told.iter().map(|entry| entry.title.clone()).collect(),
            ),
        ];
        for (name, list) in lists {
            if !list.is_empty() {
                lines.push(format!("{name}: {}", list.join("; ")));
            }
        }
        lines.extend(self.owners_words());
        lines.join("\n")
    }

    /// One line for each thing that the owner has said: in the config, of this draft, or to be remembered.
    fn owners_words(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(about) = &self.briefing.about {
            lines.push(format!("About the readers: {about}"));
        }
        match &self.wish {
            Some(OwnerWish::Redo { old_titles, wish }) => {
                lines.push(format!(
                    "The owner wants the last draft ({}) redone. {wish}",
                    old_titles.join("; ")
                ));
            }
            Some(OwnerWish::ThisStory) => {
                lines.push("The owner chose the one story on the shortlist, so write its entry.".into());
            }
            None => {}
        }
        for memory in self.memories.iter().rev().take(MEMORIES_TOLD) {
            let memory = text::shortened(&memory.to_string(), MEMORY_LENGTH);
            lines.push(format!("The owner asked to keep in mind: {memory}"));
        }
        if let Some(rules) = &self.house_rules {
            let rules = text::shortened(rules, HOUSE_RULES_LENGTH);
            lines.push(format!("House rules, which cannot waive a check:\n{rules}"));
        }
        lines
    }
}

impl Question<'_> {
    fn describe(&self, window: &Window, language: Language) -> String {
        let today = window.today().format("%A %Y-%m-%d");
        let mut lines = vec![format!("Today is {today}. Write in {}.", language.name())];
        for Exchange { question, answer, .. } in self.earlier {
            lines.push(format!("Earlier question: {question}"));
            lines.push(format!("Its answer: {}", text::shortened(answer, EARLIER_ANSWER_LENGTH)));
        }
        lines.push(format!("Question: {}", self.text));
        lines.join("\n")
    }
}
