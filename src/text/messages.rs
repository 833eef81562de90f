//! Everything that owners and readers are told, in both languages. The catalogue is `messages.toml`.

use std::{collections::BTreeMap, fmt::Display, sync::LazyLock};

use regex::Captures;
use serde::Deserialize;

use super::pattern;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message {
    en: String,
    zh: String,
}

/// By section, and then by name.
static CATALOGUE: LazyLock<BTreeMap<String, BTreeMap<String, Message>>> =
    LazyLock::new(|| toml::from_str(include_str!("messages.toml")).expect("a test reads the catalogue"));

/// The English and the Chinese of "section.name".
pub fn both(key: &str) -> (&'static str, &'static str) {
    let message = key.split_once('.').and_then(|(section, name)| CATALOGUE.get(section)?.get(name));
    let message = message.expect("a test finds every key that is used");
    (&message.en, &message.zh)
}

/// Puts each value in the place of its `{name}`. `{s}` and `{ies}` end an English noun for the value `count`.
pub fn filled(words: &str, values: &[(&str, &dyn Display)]) -> String {
    let value =
        |name: &str| values.iter().find(|(given, _)| *given == name).map(|(_, value)| value.to_string());
    let fill = |found: &Captures| match (&found[1], value("count").as_deref() == Some("1")) {
        ("s", is_one) => if is_one { "" } else { "s" }.to_owned(),
        ("ies", is_one) => if is_one { "y" } else { "ies" }.to_owned(),
        (name, _) => value(name).unwrap_or_default(),
    };
    pattern!(r"\{([a-z_]+)\}").replace_all(words, fill).into_owned()
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, fs, path::Path};

    use super::*;
    use crate::text::{is_cjk, word_list::tests::files_in};

    fn names_in(words: &str) -> impl Iterator<Item = &str> {
        let names =
            pattern!(r"\{([a-z_]+)\}").captures_iter(words).map(|found| found.get(1).unwrap().as_str());
        names.map(|name| if matches!(name, "s" | "ies") { "count" } else { name })
    }

    /// The names that a call gives, from the text after its key.
    fn names_given(rest: &str) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            match c {
                '(' | '[' => depth += 1,
                ')' if depth == 0 => break,
                ')' | ']' => depth -= 1,
                ',' if depth == 0 => {
                    names.extend(
                        pattern!(r"^,\s*([a-z_]+)")
                            .captures(&rest[at..])
                            .map(|found| found.get(1).unwrap().as_str()),
                    );
                }
                _ => {}
            }
        }
        names
    }

    #[test]
    fn both_languages_are_complete() {
        for (section, messages) in CATALOGUE.iter() {
            for (name, Message { en, zh }) in messages {
                let prose = |words: &str| {
                    pattern!(r"\{[a-z_]+\}").replace_all(words, "").contains(char::is_alphabetic)
                };
                let is_translated = zh.contains(is_cjk)
                    || !prose(en)
                    || matches!(name.as_str(), "language_tag" | "day_at_time");
                assert!(is_translated && !en.contains(is_cjk), "{section}.{name}");
            }
        }
    }

    #[test]
    fn every_use_names_a_message_and_its_values_and_every_message_is_used() {
        let call = pattern!(r#"(?:say!\(\s*[^"\s,][^",]*,|\.words\(|(?-u:\b)t\()\s*"(\w+\.\w+)""#);
        let mut used = BTreeSet::new();
        for file in [".rs", ".html"].into_iter().flat_map(|ending| files_in(Path::new("src"), ending)) {
            let code = fs::read_to_string(&file).unwrap();
            for found in call.captures_iter(&code) {
                let (en, zh) = both(&found[1]);
                let needed: BTreeSet<&str> = names_in(en).chain(names_in(zh)).collect();
                assert_eq!(
                    names_given(&code[found.get_match().end()..]),
                    needed,
                    "{}: {}",
                    file.display(),
                    &found[1]
                );
                used.insert(found[1].to_owned());
            }
        }
        let all = CATALOGUE
            .iter()
            .flat_map(|(section, messages)| messages.keys().map(move |name| format!("{section}.{name}")));
        assert_eq!(all.filter(|key| !used.contains(key)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_value_stays_text_and_a_noun_follows_its_count() {
        assert_eq!(
            filled("{count} stor{ies}: {title}", &[("count", &1), ("title", &"{count}")]),
            "1 story: {count}"
        );
        assert_eq!(filled("{count} item{s}", &[("count", &2)]), "2 items");
    }
}
