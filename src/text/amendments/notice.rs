//! A notice as it is compared: what it is about, and what it says each of its facts of.

use std::ops::Range;

use chrono::NaiveDate;

use super::{
    facts::{Fact, MASK, Value, facts, masked},
    words::{Vocabulary, Words},
};
use crate::text::{self, cues, language::Language, pattern, word_list};

/// A notice gives its facts within this many sentences. Further down, a long text turns to other things.
const SENTENCES_READ: usize = 20;
/// A text of more [`text::weight`] is an article, whose many figures are on many things.
const LONGEST_NOTICE: usize = 2000;

pub struct Notice {
    pub(super) day: Option<NaiveDate>,
    pub(super) language: Language,
    /// The parts of the title, as colons and dashes divide it.
    pub(super) title: Vec<Words>,
    /// The names in the title that end in their kind, such as 专业版.
    pub(super) kinds: Vec<String>,
    /// The words of the title as they are written.
    pub(super) title_words: Vec<String>,
    /// The title and the sentences that were read.
    pub(super) text: String,
    /// The first sentence.
    pub(super) opening: Words,
    /// The words of the whole notice, and of all but its title.
    pub(super) vocabulary: Vocabulary,
    pub(super) body: Vocabulary,
    pub(super) statements: Vec<Statement>,
    /// Its title, or a sentence with no fact, says that something has changed.
    pub(super) announces_change: bool,
    /// It adds one more of something, such as a second session.
    pub(super) announces_addition: bool,
    /// Somewhere it says why, that all else holds, that there is something more, or how far something has come.
    pub(super) gives_reason: bool,
    pub(super) says_rest_stands: bool,
    pub(super) offers_more: bool,
    pub(super) tells_progress: bool,
    pub(super) is_article: bool,
}

/// One fact, with what the words around it say.
#[derive(Debug)]
pub(super) struct Statement {
    pub fact: Fact,
    /// The fact as it is written.
    pub written: String,
    /// The number of its passage, and that with its facts masked.
    pub passage: usize,
    pub sentence: String,
    /// The words of its clause, and those of the clause's subject.
    pub about: Words,
    pub subject: Words,
    pub role: Role,
    /// Its sentence says that something has changed.
    pub is_change: bool,
    /// It is given as what used to hold.
    pub is_former: bool,
    /// Its clause says that it is not to be had: the reason for a change, or what an outage notice announces.
    pub is_ruled_out: bool,
    /// It is given as unchanged.
    pub is_kept: bool,
    /// It is given as one more, beside what holds.
    pub is_addition: bool,
    /// It is the day from which something holds.
    pub is_onset: bool,
    /// Its clause is about it, as in "Room 4B is being painted".
    pub opens_clause: bool,
}

/// The question that a fact answers, in whatever words it is put.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Role {
    pub signing_up: bool,
    pub paying: bool,
    pub deadline: bool,
    pub ending: bool,
    pub capacity: bool,
}

impl Role {
    fn read(text: &str) -> Self {
        Self {
            signing_up: word_list!("amendments.words.toml", "signing_up").is_match(text),
            paying: word_list!("amendments.words.toml", "paying").is_match(text),
            deadline: word_list!("amendments.words.toml", "deadline").is_match(text),
            ending: word_list!("amendments.words.toml", "ending").is_match(text),
            capacity: word_list!("amendments.words.toml", "capacity").is_match(text),
        }
    }

    pub fn is_last_moment(self) -> bool {
        self.deadline || self.ending
    }

    /// It says when readers must do something, and not when the thing itself happens.
    pub fn is_errand(self) -> bool {
        self.signing_up || self.deadline
    }
}

impl Notice {
    /// `passages` are the title and then each sentence. `day` is when it was published.
    pub fn read(passages: &[String], day: Option<NaiveDate>) -> Self {
        let title = passages.first().map_or("", String::as_str);
        let text = passages[..passages.len().min(SENTENCES_READ)].join("\n");
        let kinds = word_list!("amendments.words.toml", "one_of_a_kind").find_iter(title);
        let mut notice = Self {
            day,
            language: Language::detect(&text),
            kinds: kinds.map(|name| name.as_str().to_owned()).collect(),
            title_words: title.split_whitespace().map(str::to_owned).collect(),
            text,
            title: Vec::new(),
            opening: Words::default(),
            vocabulary: Vocabulary::default(),
            body: Vocabulary::default(),
            statements: Vec::new(),
            announces_change: false,
            announces_addition: word_list!("amendments.words.toml", "addition").is_match(title),
            gives_reason: false,
            says_rest_stands: false,
            offers_more: false,
            tells_progress: false,
            is_article: passages.iter().map(|passage| text::weight(passage)).sum::<usize>() > LONGEST_NOTICE,
        };
        for (number, sentence) in passages.iter().enumerate().take(SENTENCES_READ + 1) {
            let facts = facts(sentence);
            // A place may be what a notice is about, so it stays among its words.
            let words = masked(sentence, facts.iter().filter(|fact| !fact.is_place()));
            notice.vocabulary.add(&words);
            notice.note_wording(&masked(sentence, &facts));
            notice.announces_change |= (number == 0 || facts.is_empty()) && tells_of_change(sentence);
            if number == 0 {
                notice.title = pattern!(r"[:：—–，]| - ").split(&words).map(Words::read).collect();
                notice.title.retain(|part| !part.is_empty());
                continue;
            }
            notice.body.add(&masked(sentence, &facts));
            if notice.opening.is_empty() {
                notice.opening = Words::read(&masked(sentence, &facts));
            }
            if !cues::rumour(sentence) && !sentence.ends_with(['?', '？']) {
                notice.statements.extend(statements(sentence, number, facts, Role::read(title)));
            }
        }
        notice.announces_addition |=
            notice.statements.iter().any(|one| one.is_addition && one.fact.is_when());
        notice
    }

    fn note_wording(&mut self, masked: &str) {
        self.gives_reason |= word_list!("amendments.words.toml", "reason").is_match(masked);
        self.says_rest_stands |= word_list!("amendments.words.toml", "rest_stands").is_match(masked);
        self.offers_more |= word_list!("amendments.words.toml", "addition").is_match(masked)
            || word_list!("amendments.words.toml", "extra").is_match(masked);
        self.tells_progress |= word_list!("amendments.words.toml", "progress").is_match(masked);
    }

    /// Whether it gives a fact of something that its title names and `first` does not, such as the dinner before a race.
    pub(super) fn has_own_topic(&self, first: &Self) -> bool {
        self.statements.iter().any(|statement| self.is_on_own_topic(&statement.subject, first))
    }

    pub(super) fn is_on_own_topic(&self, words: &Words, first: &Self) -> bool {
        let mut title = Vocabulary::default();
        self.title.iter().for_each(|part| title.add_words(part));
        words.only_in(&title, &first.vocabulary) >= 1.0
    }

    /// The title and the first sentence, which say what it is about.
    pub(super) fn head(&self) -> String {
        self.text.lines().take(2).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn tells_of_change(&self) -> bool {
        self.announces_change || self.statements.iter().any(|statement| statement.is_change)
    }

    pub(super) fn days(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(|statement| matches!(statement.fact.value, Value::Day { .. }))
    }

    /// Whether it names the matter by a day that `first` gave, as in "the talk on 3 May has a new room".
    pub(super) fn repeats_a_day_of(&self, first: &Self) -> bool {
        self.days().any(|day| !day.is_onset && first.days().any(|old| old.fact.agrees_with(&day.fact)))
    }

    /// What it is about: its title, or its opening if the title could head any notice.
    pub(super) fn subject(&self) -> Words {
        let mut subject = Words::default();
        self.title.iter().for_each(|part| subject.extend(part));
        if subject.is_empty() { self.opening.clone() } else { subject }
    }
}

fn tells_of_change(text: &str) -> bool {
    let text = word_list!("amendments.words.toml", "no_change").replace_all(text, MASK);
    cues::change(&text) || word_list!("amendments.words.toml", "change").is_match(&text)
}

/// The clauses of a sentence whose facts are masked, without what stands between them.
pub(super) fn clauses(masked: &str) -> Vec<Range<usize>> {
    let mut clauses = Vec::new();
    let mut start = 0;
    for pause in word_list!("amendments.words.toml", "clause_break").find_iter(masked) {
        clauses.push(start..pause.start());
        start = pause.end();
    }
    clauses.push(start..masked.len());
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

fn statements(sentence: &str, passage: usize, facts: Vec<Fact>, title_role: Role) -> Vec<Statement> {
    let masked = masked(sentence, &facts);
    let is_change = tells_of_change(&masked);
    let mut statements = Vec::new();
    let mut earlier = Topic::default();
    for clause in clauses(&masked) {
        let own: Vec<&Fact> = facts.iter().filter(|fact| clause.contains(&fact.span.start)).collect();
        let whole = &masked[clause.clone()];
        if own.is_empty() && tells_of_change(whole) {
            earlier = Topic::read(whole);
        }
        for &fact in &own {
            // Facts of one kind share out their clause: each has the words before it, and the last has the rest.
            let rivals = || own.iter().filter(|other| other.same_kind(fact)).map(|other| &other.span);
            let start = rivals().map(|span| span.end).rfind(|&end| end <= fact.span.start);
            let is_last = rivals().all(|span| span.start <= fact.span.start);
            let before = &masked[start.unwrap_or(clause.start)..fact.span.start];
            let after = &masked[fact.span.end..clause.end];
            let suffix = pattern!(r"^ ?(?:[之以]?前.?|截止|为止)").find(after).map_or("", |end| end.as_str());
            let context = format!("{before}{MASK}{}", if is_last { after } else { suffix });
            let mut topic = Topic::read(&context);
            if topic.about.is_empty()
                && !word_list!("amendments.words.toml", "names_the_event").is_match(&context)
            {
                topic.continue_from(&earlier, start.is_some());
                if topic.role == Role::default() && title_role.deadline && is_change {
                    topic.role = title_role;
                }
            }
            earlier = topic.clone();
            let is_followed_by_change = facts.iter().any(|next| {
                next.same_kind(fact) && masked.get(fact.span.end..next.span.start).is_some_and(moves_on)
            });
            statements.push(Statement {
                fact: fact.clone(),
                written: sentence[fact.span.clone()].to_owned(),
                passage,
                sentence: masked.clone(),
                about: topic.about,
                subject: topic.subject,
                role: topic.role,
                is_change,
                is_former: is_followed_by_change || is_given_as_former(before),
                is_ruled_out: word_list!("amendments.words.toml", "ruled_out")
                    .is_match(&format!("{before}{MASK}{after}")),
                is_kept: word_list!("amendments.words.toml", "kept").is_match(whole),
                is_addition: word_list!("amendments.words.toml", "addition").is_match(&context),
                is_onset: fact.until.is_none()
                    && word_list!("amendments.words.toml", "onset").is_match(&context),
                opens_clause: pattern!("^(?i:the )?$").is_match(&masked[clause.start..fact.span.start]),
            });
        }
    }
    statements
}

/// What a clause speaks of.
#[derive(Clone, Default)]
struct Topic {
    about: Words,
    subject: Words,
    role: Role,
}

impl Topic {
    fn read(clause: &str) -> Self {
        let verb = word_list!("amendments.words.toml", "follows_subject").find(clause);
        let subject = &clause[..verb.map_or(0, |verb| verb.start())];
        Self { about: Words::read(clause), subject: Words::read(subject), role: Role::read(clause) }
    }

    /// A clause that names nothing, such as "and now closes on 3 May", speaks of what the one before it did.
    fn continue_from(&mut self, earlier: &Self, is_same_clause: bool) {
        let role = self.role;
        if is_same_clause || role == Role::default() {
            *self = earlier.clone();
        }
        if role != Role::default() {
            self.role =
                Role { signing_up: role.signing_up || (role.ending && earlier.role.signing_up), ..role };
        }
    }
}

/// Whether the words between two facts lead from the first, as the old one, to the second.
fn moves_on(between: &str) -> bool {
    let is_one_clause = clauses(between).len() <= 1;
    is_one_clause
        && tells_of_change(between)
        && !word_list!("amendments.words.toml", "former").is_match(between)
}

fn is_given_as_former(before: &str) -> bool {
    let is_former = word_list!("amendments.words.toml", "former").is_match(before)
        || word_list!("amendments.words.toml", "moves_from").is_match(before);
    is_former && !word_list!("amendments.words.toml", "bound").is_match(before)
}
