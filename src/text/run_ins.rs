//! Parts the sentences that a flattened page has run together with its title, its standfirst or each other.

use super::{is_cjk, pattern, sentences, weight, word_list};

/// A shorter title may be a mere name, which the text has every reason to use.
const LIGHTEST_TITLE: usize = 30;
/// A standfirst and the sentence after it each have this many words at least. With fewer, a capital
/// inside a word is more likely a name from a program.
const FEWEST_WORDS: usize = 8;

/// The sentences of a body, with run-ins parted. Each is a slice of `body`.
///
/// It cuts more carefully than [`sentences::split`], which must stay as the ranking was fitted on it.
pub fn split<'a>(title: &str, body: &'a str) -> Vec<&'a str> {
    let mut passages = Vec::new();
    let abbreviations = word_list!("sentences.words.toml", "rarer_abbreviation");
    let sentences = sentences::split_but_not_after(body, &|word| abbreviations.is_match(word));
    for (place, sentence) in sentences.into_iter().enumerate() {
        let mut ends = stops_without_space(sentence);
        ends.extend(end_of_title(title, sentence));
        if place == 0 {
            ends.extend(end_of_standfirst(sentence));
        }
        ends.sort_unstable();
        let mut start = 0;
        for end in ends.into_iter().chain([sentence.len()]) {
            passages.push(sentence[start..end].trim());
            start = end;
        }
    }
    passages.retain(|passage| !passage.is_empty());
    passages
}

/// "…bought Bolt.The price…"
fn stops_without_space(sentence: &str) -> Vec<usize> {
    let stops =
        pattern!(r"(?: [A-Za-z][a-z]{2,}\.[”’]?)(?<next>(?:The|This|That|It|In|On|But|An?|We|He|She|They) )");
    stops.captures_iter(sentence).filter_map(|found| Some(found.name("next")?.start())).collect()
}

/// "Home News Acme buys Bolt for $2 billion Acme has agreed…"
fn end_of_title(title: &str, sentence: &str) -> Option<usize> {
    if weight(title) < LIGHTEST_TITLE {
        return None;
    }
    let end = sentence.find(title)? + title.len();
    let next = sentence[end..].strip_prefix(' ')?.chars().next()?;
    (next.is_uppercase() || is_cjk(next)).then_some(end)
}

/// "…a rival, report saysAcme is considering…"
fn end_of_standfirst(sentence: &str) -> Option<usize> {
    let joint = pattern!(r" [a-z]{3,}(?<next>[A-Z](?:[a-z]|[A-Z]*[ -][a-z]))");
    let end = joint.captures_iter(sentence).last()?.name("next")?.start();
    let is_long = |part: &str| part.split(' ').count() >= FEWEST_WORDS;
    let is_system = sentence[end..].starts_with("OS");
    (is_long(&sentence[..end]) && is_long(&sentence[end..]) && !is_system).then_some(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_that_runs_into_the_text_is_parted_from_it() {
        let title = "Acme buys Bolt for $2 billion in cash";
        assert_eq!(
            split(title, &format!("Home News {title} Acme has agreed to buy Bolt.The price is high.")),
            [&format!("Home News {title}"), "Acme has agreed to buy Bolt.", "The price is high."]
        );
    }

    #[test]
    fn a_standfirst_is_parted_and_a_name_with_a_capital_inside_is_not() {
        let standfirst = "The maker of chips is weighing two offers, report says";
        let sentence = "Acme is considering a sale to one of its two largest rivals.";
        assert_eq!(split("", &format!("{standfirst}{sentence}")), [standfirst, sentence]);
        let named =
            "The new release of the editor now runs on macOS and on every other system that it sells.";
        assert_eq!(split("", named), [named]);
    }
}
