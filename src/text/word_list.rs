//! Word lists, which live in `*.words.toml` files beside the code that reads them.
//!
//! Each table of such a file is one list. Its entries are regular expressions, and case is ignored.
//!
//! ```toml
//! # Hearsay: the writer does not vouch for it.
//! [rumour]
//! words = ['reportedly', 'rumou?rs?']   # match whole words only
//! parts = ['据悉', '^传']                # match anywhere, as Chinese needs
//! must_match = ["It is reportedly for sale.", "据悉该公司将上市"]
//! must_not_match = ["It was reported to the police."]
//! ```
//!
//! A plain set of words, which is looked up and not searched for, is a text file read by [`data_lines`].

use std::collections::BTreeMap;

use regex::Regex;
use serde::Deserialize;

/// The list of this name in a file beside the caller, as a `&Regex` that is compiled on first use.
macro_rules! word_list {
    ($file:literal, $name:expr) => {{
        static LIST: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::text::word_list::compile(include_str!($file), $name));
        &*LIST
    }};
}
pub(crate) use word_list;

/// The list called `name` in the text of a `*.words.toml` file. Call it through [`word_list!`].
pub fn compile(file: &str, name: &str) -> Regex {
    let lists: BTreeMap<String, WordList> = toml::from_str(file).expect("a test reads every word list");
    lists[name].regex()
}

/// The lines of a plain text data file, without its comments and blank lines.
pub fn data_lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(test), expect(dead_code, reason = "only the test reads the examples"))]
struct WordList {
    #[serde(default)]
    words: Vec<String>,
    #[serde(default)]
    parts: Vec<String>,
    must_match: Vec<String>,
    must_not_match: Vec<String>,
}

impl WordList {
    fn regex(&self) -> Regex {
        let mut choices = Vec::new();
        if !self.words.is_empty() {
            // An ASCII word boundary also holds between a Latin word and a Chinese character.
            choices.push(format!(r"(?-u:\b)(?:{})(?-u:\b)", self.words.join("|")));
        }
        choices.extend_from_slice(&self.parts);
        Regex::new(&format!("(?i){}", choices.join("|"))).expect("a test compiles every word list")
    }
}

#[cfg(test)]
pub mod tests {
    use std::{
        fs,
        path::{Path, PathBuf},
    };

    use super::*;
    use crate::text::pattern;

    pub fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                found.extend(files_in(&path, ending));
            } else if path.to_string_lossy().ends_with(ending) {
                found.push(path);
            }
        }
        found
    }

    fn lists_in(file: &Path) -> BTreeMap<String, WordList> {
        let text = fs::read_to_string(file).unwrap();
        toml::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
    }

    #[test]
    fn every_list_agrees_with_its_examples() {
        let files = files_in(Path::new("src"), ".words.toml");
        assert!(!files.is_empty());
        let mut faults = Vec::new();
        for file in files {
            for (name, list) in lists_in(&file) {
                let regex = list.regex();
                if list.must_match.is_empty() || list.must_not_match.is_empty() {
                    faults.push(format!("{name} needs examples of both kinds"));
                }
                for example in list.must_match.iter().filter(|example| !regex.is_match(example)) {
                    faults.push(format!("{name} must match: {example}"));
                }
                for example in list.must_not_match.iter().filter(|example| regex.is_match(example)) {
                    faults.push(format!("{name} must not match: {example}"));
                }
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn every_list_that_the_code_names_exists() {
        for source in files_in(Path::new("src"), ".rs") {
            let code = fs::read_to_string(&source).unwrap();
            for named in pattern!(r#"word_list!\(\s*"([^"]+)",\s*"(\w+)""#).captures_iter(&code) {
                let lists = lists_in(&source.with_file_name(&named[1]));
                assert!(lists.contains_key(&named[2]), "{}: {}", source.display(), &named[0]);
            }
        }
    }
}
