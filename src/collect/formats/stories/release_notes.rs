//! Makes a list of changes readable: what breaks comes first, and what is only for contributors goes.

use std::ops::Range;

use super::heads::heading_levels;
use crate::{
    collect::formats::html::Layout,
    text::{self, pattern, word_list},
};

/// In the order in which changes are told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Breaking,
    /// The maintainers' own words on the release.
    Summary,
    Feature,
    Other,
    Fix,
    /// Left out.
    Housekeeping,
}

/// These lines of a layout, one change to a line, each ended as a sentence.
pub fn changes(layout: &Layout, lines: Range<usize>) -> String {
    let levels = heading_levels(layout);
    let (is_listed, is_code) = (lines_inside("li", layout), lines_inside("pre", layout));
    let mut section = None;
    let mut heading = "";
    let mut changes = Vec::new();
    for index in lines.filter(|&index| !is_code[index]) {
        let line = &layout.lines[index].text;
        let is_label = !is_listed[index] && pattern!(r"^[^.。]{0,30}[^.。!！]$").is_match(line);
        if levels[index].is_some() || is_label {
            (section, heading) = (kind_of_section(line), line);
            continue;
        }
        let kind = kind_of_change(line, section, is_listed[index]);
        if kind != Kind::Housekeeping {
            let change = as_sentence(line, is_listed[index]);
            changes.push((kind, if is_listed[index] { with_verb(change, heading) } else { change }));
        }
    }
    changes.retain(|(_, change)| change.contains(char::is_alphabetic));
    changes.sort_by_key(|&(kind, _)| kind);
    changes.into_iter().map(|(_, change)| change).collect::<Vec<_>>().join("\n")
}

/// The title with the project's name, which a bare tag lacks.
pub fn headline(project: &str, title: &str) -> String {
    if text::letters(title).contains(&text::letters(project)) {
        title.to_owned()
    } else {
        format!("{project} {title}")
    }
}

/// Whether a heading only sorts changes, as "Bug fixes" does.
pub fn is_section_name(heading: &str) -> bool {
    word_list!("stories.words.toml", "change_section").is_match(heading)
}

fn lines_inside(name: &str, layout: &Layout) -> Vec<bool> {
    let mut is_inside = vec![false; layout.lines.len()];
    for region in layout.regions.iter().filter(|region| region.element.name() == name) {
        is_inside[region.lines.clone()].fill(true);
    }
    is_inside
}

fn kind_of_section(heading: &str) -> Option<Kind> {
    [
        (word_list!("stories.words.toml", "breaking_section"), Kind::Breaking),
        (word_list!("stories.words.toml", "housekeeping_section"), Kind::Housekeeping),
        (word_list!("stories.words.toml", "fix"), Kind::Fix),
        (word_list!("stories.words.toml", "feature"), Kind::Feature),
    ]
    .into_iter()
    .find_map(|(words, kind)| words.is_match(heading).then_some(kind))
}

fn kind_of_change(line: &str, section: Option<Kind>, is_listed: bool) -> Kind {
    if word_list!("stories.words.toml", "housekeeping").is_match(line) {
        return Kind::Housekeeping;
    }
    // A paragraph stays with those around it, which it may lean on.
    if is_listed && word_list!("stories.words.toml", "breaking").is_match(line) {
        return Kind::Breaking;
    }
    match section {
        Some(kind) => kind,
        None if !is_listed => Kind::Summary,
        None if word_list!("stories.words.toml", "fix").is_match(line) => Kind::Fix,
        None if word_list!("stories.words.toml", "feature").is_match(line) => Kind::Feature,
        None => Kind::Other,
    }
}

/// Under "Removed", a change may only name the thing, and would then read as its opposite.
fn with_verb(change: String, heading: &str) -> String {
    let is_verb = pattern!(r"^(?:Added|Removed|Deprecated|Fixed)$").is_match(heading);
    let has_own = pattern!(
        r"(?i)^\w+ed |\b(?:add|remov|deprecat|fix|drop)|\b(?:is|are|was|were|has|have|can|will|now|no longer)\b|\p{Han}"
    );
    if is_verb && !has_own.is_match(&change) { format!("{heading}: {change}") } else { change }
}

/// Without the type of commit, its author, its number and its hash.
fn as_sentence(line: &str, is_listed: bool) -> String {
    let line = word_list!("stories.words.toml", "commit_marks").replace_all(line, "");
    let line = text::one_line(&line);
    if !is_listed {
        return line;
    }
    let first = text::head(&line, 1);
    // "uv_lock" and "iOS" are names, and keep their spelling.
    let first = if pattern!(r"^[a-z]+ ").is_match(&line) { first.to_uppercase() } else { first.to_owned() };
    let stop = match line.chars().last() {
        Some('.' | '!' | '?' | ':' | '。' | '！' | '：') | None => "",
        Some(_) if line.contains(text::is_cjk) => "。",
        Some(_) => ".",
    };
    format!("{first}{}{stop}", &line[first.len()..])
}
