//! What makes a sentence unfit to be read apart from its page. The words are in `flaws.words.toml`.

use crate::text::{self, cues, language::Language, pattern, word_list};

/// The marks that open, and those that must close them.
const PAIRS: [(&str, &str); 4] = [("(（", ")）"), ("「", "」"), ("《", "》"), ("[", "]")];
/// A sentence whose quotations take more than this share of it is a remark, and not a report.
const MOST_QUOTED: f32 = 0.5;

/// What a page says of itself, or sells.
pub fn is_about_the_page(sentence: &str) -> bool {
    word_list!("flaws.words.toml", "about_the_page").is_match(sentence)
}

pub fn opens_with_credit(passage: &str) -> bool {
    word_list!("flaws.words.toml", "credit").is_match(passage)
}

/// A piece of a sentence, several run together, or bytes that are no text.
pub fn is_broken(sentence: &str) -> bool {
    let count = |marks: &str| sentence.chars().filter(|&c| marks.contains(c)).count();
    let starts_midway = pattern!(r"^[a-z]+ |^[\p{P}--[“‘\x22\x27「《(（]]").is_match(sentence);
    // Writers mix the kinds of quotation mark, so only their number tells.
    let quotation_marks = count("\"“”") + sentence.matches("‘‘").count();
    starts_midway
        || quotation_marks % 2 == 1
        || PAIRS.iter().any(|&(left, right)| count(left) > count(right))
        || sentence.contains('\u{fffd}')
        || is_jumble(sentence)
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

/// A heading, a menu or a list marker that lost its line break is a part of it.
pub fn has_run_in(sentence: &str) -> bool {
    word_list!("flaws.words.toml", "run_in").is_match(sentence)
}

/// The writer speaks as a person, or to the reader.
pub fn is_chatty(sentence: &str) -> bool {
    word_list!("flaws.words.toml", "chatty").is_match(&unquoted(sentence))
}

/// It says "we", which a reader of the issue would take for its sender.
pub fn says_we(sentence: &str) -> bool {
    word_list!("flaws.words.toml", "we").is_match(&unquoted(sentence))
}

/// Praise, drama or a figure of speech.
pub fn is_florid(text: &str) -> bool {
    word_list!("flaws.words.toml", "florid").is_match(text)
}

/// The writer's own view or guess, or a general truth.
pub fn is_comment(sentence: &str) -> bool {
    word_list!("flaws.words.toml", "comment").is_match(&unquoted(sentence))
}

/// It names a day from the writer's present, which is past when the issue is read.
pub fn has_stale_day(sentence: &str) -> bool {
    word_list!("flaws.words.toml", "stale_day").is_match(sentence)
}

/// It names a week from the writer's present, which may be over when the issue is read.
pub fn has_stale_week(sentence: &str) -> bool {
    word_list!("flaws.words.toml", "stale_week").is_match(sentence)
}

/// It needs the sentence before it: for a pronoun, or for what it adds to or argues against.
pub fn leans_back(sentence: &str) -> bool {
    let is_dated = pattern!(r"^This (?:week|month|year)|^其实").is_match(sentence);
    (cues::continuation(sentence) && !is_dated)
        || word_list!("flaws.words.toml", "leans_back").is_match(sentence)
}

/// Its subject is "the company" or the like, which something before it must have named.
pub fn has_unnamed_subject(sentence: &str) -> bool {
    word_list!("flaws.words.toml", "unnamed_subject").is_match(sentence)
}

/// "Last year, Acme…" gives the background of the news.
pub fn opens_in_the_past(sentence: &str) -> bool {
    word_list!("flaws.words.toml", "past").is_match(sentence)
}

/// It tells what a page holds, or has no subject.
pub fn is_blurb(sentence: &str) -> bool {
    word_list!("flaws.words.toml", "blurb").is_match(sentence)
}

/// It is about a share's price or an analyst's rating, which is an echo of the news.
pub fn is_market_talk(text: &str) -> bool {
    word_list!("flaws.words.toml", "market_talk").is_match(text)
}

/// It opens with somebody's words, or is little else.
pub fn is_remark(sentence: &str) -> bool {
    let spoken = text::weight(sentence) - text::weight(&unquoted(sentence));
    pattern!(r#"^["“][^"”]{25}|^[“「][^”」]*[，。]"#).is_match(sentence)
        || spoken as f32 > MOST_QUOTED * text::weight(sentence) as f32
}

/// The title of a view, a lesson or a review. In "Court declines to review the rule", the act outweighs the word.
pub fn heads_an_opinion(title: &str) -> bool {
    let first_word = |part: &str| cues::opinion(part.split(' ').next().unwrap_or_default());
    match Language::detect(title) {
        Language::En if cues::act(title) => title.split(": ").any(first_word) || title.contains('?'),
        _ => title.split(": ").any(cues::opinion),
    }
}

/// It is in Traditional characters, which a reader of Simplified ones reads less easily.
pub fn is_traditional(text: &str) -> bool {
    word_list!("flaws.words.toml", "traditional").is_match(text)
}

fn unquoted(sentence: &str) -> std::borrow::Cow<'_, str> {
    pattern!(r#""[^"]*"|“[^”]*”|「[^」]*」|《[^》]*》"#).replace_all(sentence, "")
}
