//! The names of the months, which are listed in `months.txt`.

use std::sync::LazyLock;

use super::word_list::data_lines;

struct Month {
    number: u32,
    english: Vec<&'static str>,
    other_languages: Vec<&'static str>,
}

static MONTHS: LazyLock<Vec<Month>> = LazyLock::new(|| {
    let mut months = Vec::new();
    for (number, line) in (1..).zip(data_lines(include_str!("months.txt"))) {
        let (english, others) = line.split_once('|').expect("a test reads every month");
        months.push(Month {
            number,
            english: english.split_whitespace().collect(),
            other_languages: others.split_whitespace().collect(),
        });
    }
    months
});

/// The number of an English month, from 1. Other languages' months, such as Mars and Mei, are also names.
pub fn month_number(name: &str) -> Option<u32> {
    let is_named = |month: &&Month| month.english.iter().any(|known| known.eq_ignore_ascii_case(name));
    MONTHS.iter().find(is_named).map(|month| month.number)
}

/// For a word that stands between a day and a year, and so can only be a month.
pub fn month_in_any_language(name: &str) -> Option<u32> {
    if let Some(number) = month_number(name) {
        return Some(number);
    }
    let name = name.to_lowercase();
    MONTHS.iter().find(|month| month.other_languages.contains(&name.as_str())).map(|month| month.number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_languages_count_only_where_they_are_asked_for() {
        assert_eq!(MONTHS.len(), 12);
        assert_eq!(["Jan", "SEPT", "December", "Mars"].map(month_number), [Some(1), Some(9), Some(12), None]);
        assert_eq!(["Mars", "Декабря", "Monday"].map(month_in_any_language), [Some(3), Some(12), None]);
    }
}
