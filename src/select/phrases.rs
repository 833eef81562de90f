//! Splits an interest with an "and" into the phrases that it stands for.

use std::borrow::Cow;

use crate::text::{self, pattern, terms, word_list};

/// A side of fewer characters, or less [`text::weight`], is part of a word, as in 共和党.
const SHORTEST_SIDE: usize = 2;

/// The phrase, then each side of an "and" with what the sides share: "AI funding and acquisitions" also stands
/// for "AI funding" and for "AI acquisitions".
pub fn phrases(whole: &str) -> Vec<String> {
    let whole = text::one_line(&terms::narrowed(whole));
    let sides: Vec<&str> =
        word_list!("phrases.words.toml", "conjunction").split(&whole).map(str::trim).collect();
    let mut phrases = vec![whole.clone()];
    let [first, .., last] = sides[..] else { return phrases };
    if !sides.iter().all(|side| stands_alone(side)) {
        return phrases;
    }
    let qualifier =
        word_list!("phrases.words.toml", "qualifier").find(last).map_or("", |found| found.as_str());
    let first_word = first_of_several_words(first);
    for side in sides {
        let before = match first_word {
            Some(word) if side != first && carries_over(word, side) => word,
            _ => "",
        };
        let after = if side == last { "" } else { qualifier };
        phrases.push(format!("{before} {side}{after}").trim().to_owned());
    }
    phrases
}

pub fn without_article(phrase: &str) -> Cow<'_, str> {
    word_list!("phrases.words.toml", "leading_article").replace(phrase, "")
}

fn stands_alone(side: &str) -> bool {
    text::weight(side) >= SHORTEST_SIDE
        && side.chars().count() >= SHORTEST_SIDE
        && !word_list!("phrases.words.toml", "refers_back").is_match(side)
}

/// The ASCII word that opens a side, if another word follows: "AI" in "AI funding" and in "AI芯片".
fn first_of_several_words(side: &str) -> Option<&str> {
    let word = pattern!(r"^([!-~]+) ?[^!-~]*[^ ]").captures(side)?.get(1)?.as_str();
    let is_whole_word = side[word.len()..].starts_with(|c| c == ' ' || text::is_cjk(c));
    is_whole_word.then_some(word)
}

/// The first side's first word also belongs before this later side.
fn carries_over(word: &str, side: &str) -> bool {
    let is_acronym = word.chars().all(|c| c.is_ascii_uppercase());
    let side_is_one_word = side.is_ascii() && !side.contains(' ');
    let side_is_a_name = side.starts_with(char::is_uppercase);
    !side_is_a_name && (is_acronym || side_is_one_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sides_of_an_and_keep_what_they_share() {
        for (whole, sides) in [
            ("AI funding and acquisitions", vec!["AI funding", "AI acquisitions"]),
            ("strikes and pay deals in ports", vec!["strikes in ports", "pay deals in ports"]),
            ("solar panels and heat pumps", vec!["solar panels", "heat pumps"]),
            ("Apple and Google", vec!["Apple", "Google"]),
            ("AI芯片与半导体", vec!["AI芯片", "AI 半导体"]),
            ("ports and their unions", vec![]),
            ("共和党", vec![]),
        ] {
            assert_eq!(phrases(whole)[1..], sides, "{whole}");
        }
    }
}
