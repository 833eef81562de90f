//! A question as it is searched for: its words, and the kinds of fact that it asks for.

use regex::Regex;

use super::words::{Word, words_of};
use crate::text::{
    self,
    language::Language,
    quantity::{Value, quantities},
    word_list,
};

/// Bounds the work that one question can ask for.
const MOST_WORDS: usize = 32;
/// The earlier questions of a conversation give the subject, but the latest says what is wanted.
const EARLIER_WORD: f32 = 0.5;

pub struct Asked {
    /// Without any order to write or save a notice.
    pub text: String,
    pub language: Language,
    pub words: Vec<Word>,
    pub facts: Vec<Fact>,
}

impl Asked {
    pub fn new(question: &str) -> Self {
        let text = text::one_line(&word_list!("question.words.toml", "order").replace_all(question, " "));
        let mut words = words_of(&text);
        words.truncate(MOST_WORDS);
        Self { language: Language::detect(question), words, facts: Fact::asked_for(&text), text }
    }

    /// Adds an earlier question, as a follow-up need not name its subject again.
    pub fn after(mut self, earlier: &str) -> Self {
        let earlier = Self::new(earlier);
        // Only its subject is taken: its "when" would pull the meaning to the earlier answer.
        let subject: Vec<&str> = earlier.words.iter().map(Word::written).collect();
        self.text = format!("{} {}", self.text, subject.join(" "));
        for mut word in earlier.words {
            word.weight *= EARLIER_WORD;
            self.words.push(word);
        }
        self.words.truncate(MOST_WORDS);
        if self.facts.is_empty() {
            self.facts = earlier.facts;
        }
        self
    }
}

/// A kind of fact that a question can ask for, and that a sentence can be seen to give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fact {
    Hour,
    /// A day or an hour.
    Time,
    Span,
    Money,
    Figure,
    Address,
    Place,
    Person,
    Reason,
}

impl Fact {
    fn asked_for(question: &str) -> Vec<Self> {
        let is_asked = |fact: &Self| fact.asking_words().is_match(question);
        // Within a group, the narrowest kind that fits is meant.
        let groups: [&[Self]; 5] = [
            &[Self::Hour, Self::Time],
            &[Self::Address, Self::Span, Self::Money, Self::Figure],
            &[Self::Place],
            &[Self::Person],
            &[Self::Reason],
        ];
        groups.iter().filter_map(|group| group.iter().copied().find(is_asked)).collect()
    }

    fn asking_words(self) -> &'static Regex {
        match self {
            Self::Hour => word_list!("question.words.toml", "asks_hour"),
            Self::Time => word_list!("question.words.toml", "asks_time"),
            Self::Span => word_list!("question.words.toml", "asks_span"),
            Self::Money => word_list!("question.words.toml", "asks_money"),
            Self::Figure => word_list!("question.words.toml", "asks_figure"),
            Self::Address => word_list!("question.words.toml", "asks_address"),
            Self::Place => word_list!("question.words.toml", "asks_place"),
            Self::Person => word_list!("question.words.toml", "asks_person"),
            Self::Reason => word_list!("question.words.toml", "asks_reason"),
        }
    }

    /// Whether a sentence that gives it can be told by its form. A place, a person or a reason often cannot.
    pub fn has_fixed_form(self) -> bool {
        !matches!(self, Self::Place | Self::Person | Self::Reason)
    }

    pub fn is_given_by(self, sentence: &str) -> bool {
        let gives_hour = || word_list!("facts.words.toml", "hour").is_match(sentence);
        let gives_span = || word_list!("facts.words.toml", "span").is_match(sentence);
        let gives_day = || {
            word_list!("facts.words.toml", "day").is_match(sentence)
                || quantities(sentence).iter().any(|figure| matches!(figure.value, Value::Day { .. }))
        };
        match self {
            Self::Hour => gives_hour(),
            Self::Time => gives_day() || gives_hour(),
            Self::Span => gives_span() || word_list!("facts.words.toml", "range").is_match(sentence),
            Self::Money => word_list!("facts.words.toml", "money").is_match(sentence),
            Self::Figure => {
                let without_hours = word_list!("facts.words.toml", "hour").replace_all(sentence, " ");
                quantities(&without_hours)
                    .iter()
                    .any(|figure| matches!(figure.value, Value::Amount { .. }) && !figure.is_year())
                    || word_list!("facts.words.toml", "count").is_match(sentence)
            }
            Self::Address => word_list!("facts.words.toml", "address").is_match(sentence),
            Self::Place => word_list!("facts.words.toml", "place").is_match(sentence),
            Self::Person => word_list!("facts.words.toml", "person").is_match(sentence),
            Self::Reason => word_list!("facts.words.toml", "reason").is_match(sentence),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_may_ask_for_several_facts() {
        assert_eq!(Asked::new("When and where do we meet?").facts, [Fact::Time, Fact::Place]);
        assert_eq!(Asked::new("门票多少钱？").facts, [Fact::Money]);
        assert_eq!(Asked::new("Is it open when it rains?").facts, []);
    }

    #[test]
    fn a_follow_up_keeps_the_earlier_fact_unless_it_asks_for_its_own() {
        assert_eq!(Asked::new("And the autumn one?").after("When is the spring fair?").facts, [Fact::Time]);
        assert_eq!(Asked::new("Where is it?").after("When is the spring fair?").facts, [Fact::Place]);
    }

    #[test]
    fn a_day_or_an_hour_is_no_count() {
        assert!(!Fact::Figure.is_given_by("It opens on 3 May 2026 at 9:30."));
        assert!(Fact::Figure.is_given_by("It has forty seats."));
    }
}
