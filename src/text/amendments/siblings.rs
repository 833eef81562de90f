//! Tells two of a series apart by their labels: the first instalment and the second, Block A and Block C.

use regex::Regex;

use super::notice::Notice;
use crate::text::word_list;

/// Whether `ours`, a part of the first notice, and `theirs`, a part of the later, each name one of a series that the
/// other notice never names.
pub fn name_siblings(ours: &str, first: &Notice, theirs: &str, later: &Notice) -> bool {
    let series = [
        word_list!("amendments.words.toml", "by_order"),
        word_list!("amendments.words.toml", "by_direction"),
        word_list!("amendments.words.toml", "by_season"),
        word_list!("amendments.words.toml", "by_size"),
        word_list!("amendments.words.toml", "by_number"),
    ];
    series.into_iter().any(|series| names_own(series, ours, later) && names_own(series, theirs, first))
}

fn names_own(series: &Regex, text: &str, other: &Notice) -> bool {
    let known: Vec<String> =
        series.find_iter(&other.text).map(|label| label.as_str().to_lowercase()).collect();
    series.find_iter(text).any(|label| !known.contains(&label.as_str().to_lowercase()))
}
