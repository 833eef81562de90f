//! Numbers, amounts and days in a sentence, in a form that can be compared across languages.

use regex::Captures;

use super::{
    head,
    months::month_number,
    numerals::{SMALL_NUMBERS, chinese_number, english_number, multiplier},
    pattern,
    terms::{is_stop_word, narrowed, terms},
    units::{is_currency, unit_at},
};

/// A rounded figure may be off by this share of the true one, and no more.
const MOST_ROUNDING: f64 = 0.05;
/// Two figures that differ by this share are the same but for floating-point error.
const FLOAT_ERROR: f64 = 1e-9;
/// How far after a figure the word that it counts is looked for.
const NOUN_CHARACTERS: usize = 24;
/// The English months, as a pattern. Case matters: "may" and "march" are verbs.
const MONTH: &str = "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|\
    Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?";

#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub value: Value,
    pub written: String,
    /// Written in words, which is as often a manner of speech as a count.
    pub spelled: bool,
    /// Directly after a name, as in "Falcon 2".
    pub named: bool,
    /// The word that follows, such as "jobs".
    pub of: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `precision` is the size of the last digit that was written.
    Amount {
        value: f64,
        precision: f64,
        unit: Option<&'static str>,
    },
    /// A number such as 5.10 or 2.7.0, whose digits matter as written.
    Version(String),
    Day {
        month: Option<u32>,
        day: Option<u32>,
    },
}

impl Quantity {
    /// Whether evidence that says `source` lets a writer say `self`. Some rounding is allowed.
    pub fn follows_from(&self, source: &Self) -> bool {
        if self.in_smallest_unit().is_some_and(|own| Some(own) == source.in_smallest_unit()) {
            return true;
        }
        match (&self.value, &source.value) {
            (
                Value::Amount { value, precision, unit },
                Value::Amount { value: known, unit: known_unit, .. },
            ) => {
                let gap = (value - known).abs();
                let is_equal = gap <= known * FLOAT_ERROR;
                let may_round = !self.named && !self.is_year();
                let is_rounded = may_round && gap <= precision / 2.0 && gap <= known * MOST_ROUNDING;
                let unit_fits = unit == known_unit || unit.is_none() || source.can_take_unit(*unit);
                (is_equal || is_rounded) && unit_fits
            }
            (Value::Day { month, day }, Value::Day { month: known_month, day: known_day }) => {
                let same_month =
                    month == known_month || (day.is_some() && (month.is_none() || known_month.is_none()));
                same_month && (day.is_none() || day == known_day)
            }
            (Value::Version(version), Value::Version(known)) => {
                version == known
                    || known.strip_prefix(version.as_str()).is_some_and(|rest| rest.starts_with('.'))
            }
            (Value::Version(version), Value::Amount { .. }) => source.written.starts_with(version.as_str()),
            (Value::Amount { value, .. }, Value::Version(known)) => {
                let whole = known.trim_end_matches(".0");
                self.written.starts_with(known.as_str())
                    || (whole.parse() == Ok(*value) && !whole.contains('.'))
            }
            _ => false,
        }
    }

    /// A span of time in months or in minutes, so that a year equals twelve months.
    fn in_smallest_unit(&self) -> Option<(f64, &'static str)> {
        let Value::Amount { value, unit: Some(unit), .. } = self.value else { return None };
        match unit {
            "years" => Some((value * 12.0, "months")),
            "months" | "minutes" => Some((value, unit)),
            "hours" => Some((value * 60.0, "minutes")),
            "days" => Some((value * 1440.0, "minutes")),
            "weeks" => Some((value * 10_080.0, "minutes")),
            _ => None,
        }
    }

    /// Whether a unit may be read into it: a bare number can start a range, "5 to 10%", but money needs
    /// its currency.
    fn can_take_unit(&self, unit: Option<&str>) -> bool {
        matches!(self.value, Value::Amount { unit: None, .. }) && !unit.is_some_and(is_currency)
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.follows_from(other) || other.follows_from(self)
    }

    /// A figure that measures something, and is no year or version.
    pub fn is_amount(&self) -> bool {
        matches!(self.value, Value::Amount { .. }) && !(self.spelled || self.named || self.is_year())
    }

    pub fn is_year(&self) -> bool {
        pattern!(r"^(19|20)[0-9]{2}$").is_match(&self.written)
    }

    /// Whether the two could be rival answers to one question.
    pub fn same_kind(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Amount { unit, .. }, Value::Amount { unit: other_unit, .. }) => {
                unit == other_unit && !(self.is_year() || other.is_year() || self.named || other.named)
            }
            (Value::Day { day: Some(_), .. }, Value::Day { day: Some(_), .. }) => true,
            _ => false,
        }
    }
}

/// Every quantity in `text`, in order.
pub fn quantities(text: &str) -> Vec<Quantity> {
    let text = narrowed(text);
    // The forms, in order: 2026-09-18; 9月18日; 18 September; September 18; the 18th; 2.7.0; and an amount,
    // which is a sign, a number in digits or words, and a multiplier.
    let quantity = pattern!(format!(
        r"(?x)
        (?<year>(?:19|20)[0-9]{{2}})-(?<m0>[01][0-9])-(?<d0>[0-3][0-9])
        | (?<m1>[0-9]{{1,2}})\s?月(?:\s?(?<d1>[0-9]{{1,2}})\s?[日号號])?
        | (?<d2>[0-9]{{1,2}})(?:st|nd|rd|th)?\ (?:of\ )?(?<m2>{MONTH})(?-u:\b)
        | (?-u:\b)(?<m3>{MONTH})(?-u:\b)(?:\.?\ (?<d3>[0-9]{{1,2}})(?:st|nd|rd|th)?(?-u:\b))?
        | (?<d4>[0-9]{{1,2}})(?:(?:st|nd|rd|th)(?-u:\b)|\s?[日号號])
        | (?<version>[0-9]+(?:\.[0-9]+){{2,}})
        | (?<before>(?i:US\$|HK\$|NT\$|[$€£¥]|(?-u:\b)(?:USD|RMB|EUR|CNY)\ ?)|百分之)?
          (?: (?<digits>[0-9]{{1,3}}(?:,[0-9]{{3}})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?)
            | (?-u:\b)(?<word>(?i:{SMALL_NUMBERS})(?:-(?:{SMALL_NUMBERS}))?)(?-u:\b)
            | (?<han>[零一二两兩三四五六七八九十百千][零一二两兩三四五六七八九十百千]*) )
          (?: [\ -]?[多余餘]?(?<scale>万亿|萬億|千[万萬亿億]|百[万萬亿億]|[万萬亿億千]
                |(?i:hundred|thousand|[mb]illion|trillion|bn)(?-u:\b))
            | (?<letter>[kKmMbBT])(?-u:\b) )?"
    ));
    quantity.captures_iter(&text).filter_map(|found| read(&text, &found)).collect()
}

fn read(text: &str, found: &Captures) -> Option<Quantity> {
    let whole = found.get_match();
    let mut end = whole.end();
    let mut named = false;
    let value = if let Some(day) = read_day(found) {
        day
    } else if let Some(version) = group(found, &["version"]) {
        Value::Version(version.to_owned())
    } else {
        let scale = group(found, &["scale", "letter"]).map_or(1.0, multiplier);
        let mut unit = group(found, &["before"]).and_then(leading_unit);
        if let Some(following) = unit_at(&text[end..]) {
            // After four digits, 年 names a year and measures nothing.
            let is_year = following.name == "years" && whole.len() == 4;
            if !is_year {
                unit = unit.or(Some(following.name));
                end += following.length;
            }
        }
        let is_bare_digits = scale == 1.0 && unit.is_none() && found.name("digits").is_some();
        named = is_bare_digits && ends_with_name(&text[..whole.start()]);
        read_number(found, scale, unit)?
    };
    let is_month_alone = found.name("m3").is_some() && found.name("d3").is_none();
    Some(Quantity {
        value,
        written: text[whole.start()..end].to_owned(),
        spelled: is_month_alone || group(found, &["word", "han"]).is_some(),
        named,
        of: first_term(&text[end..]),
    })
}

/// The text of the first of these groups that took part in the match.
fn group<'t>(found: &Captures<'t>, names: &[&str]) -> Option<&'t str> {
    names.iter().find_map(|name| found.name(name)).map(|group| group.as_str())
}

fn read_day(found: &Captures) -> Option<Value> {
    let month = match group(found, &["m0", "m1"]) {
        Some(digits) => digits.parse().ok(),
        None => group(found, &["m2", "m3"]).and_then(month_number),
    };
    let day = group(found, &["d0", "d1", "d2", "d3", "d4"]).and_then(|digits| digits.parse().ok());
    if month.is_none() && day.is_none() {
        return None;
    }
    Some(Value::Day { month, day })
}

fn read_number(found: &Captures, scale: f64, unit: Option<&'static str>) -> Option<Value> {
    let Some(digits) = group(found, &["digits"]) else {
        let value = match group(found, &["word"]) {
            Some(words) => english_number(words),
            None => chinese_number(group(found, &["han"])?),
        };
        return Some(Value::Amount { value: value * scale, precision: scale, unit });
    };
    let digits = digits.replace(',', "");
    if scale == 1.0 && unit.is_none() && digits.contains('.') {
        return Some(Value::Version(digits));
    }
    let value = digits.parse::<f64>().ok()?;
    Some(Value::Amount { value: value * scale, precision: precision(&digits) * scale, unit })
}

/// The size of the last digit that counts: 0.1 for "1.2", and 1000 for "6000".
fn precision(digits: &str) -> f64 {
    match digits.split_once('.') {
        Some((_, decimals)) => 0.1_f64.powi(decimals.len() as i32),
        None => 10_f64.powi((digits.len() - digits.trim_end_matches('0').len()) as i32),
    }
}

/// The unit of a sign that stands before its number.
fn leading_unit(sign: &str) -> Option<&'static str> {
    if sign == "百分之" { Some("%") } else { unit_at(sign).map(|unit| unit.name) }
}

/// Whether a number after this text would be a part of a name, as in "Falcon 2" or "v2".
fn ends_with_name(text: &str) -> bool {
    if text.ends_with(|c: char| c.is_ascii_alphabetic()) {
        return true;
    }
    let text = text.strip_suffix([' ', '-']).unwrap_or(text);
    let last_word = text.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    last_word.contains(char::is_uppercase) && !is_stop_word(&last_word.to_lowercase())
}

/// The first term before any comma or full stop, or an empty string.
fn first_term(text: &str) -> String {
    let clause = head(text, NOUN_CHARACTERS).split([',', '.', '，', '。']).next().unwrap_or_default();
    terms(clause).into_iter().next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn follows(claim: &str, source: &str) -> bool {
        let (claimed, known) = (quantities(claim), quantities(source));
        assert!(!claimed.is_empty(), "{claim}");
        claimed.iter().all(|quantity| known.iter().any(|source| quantity.follows_from(source)))
    }

    #[test]
    fn the_same_amount_in_other_words_follows() {
        for (claim, source) in [
            ("12 亿美元", "$1.2 billion"),
            ("12000万元", "1.2亿元人民币"),
            ("45 euros", "€45"),
            ("200 Mbps", "200 megabits per second"),
            ("about 6,000", "6,120 copies"),
            ("30B", "300 亿参数"),
            ("9月18日", "September 18th"),
            ("the 18th", "2026-09-18"),
            ("50 tabs", "fifty tabs"),
            ("25%", "百分之二十五"),
            ("version 2.7", "2.7.0"),
        ] {
            assert!(follows(claim, source), "{claim} / {source}");
        }
    }

    #[test]
    fn another_amount_unit_or_version_does_not() {
        for (claim, source) in [
            ("1.2 亿美元", "$1.2 billion"),
            ("12 亿元", "$1.2 billion"),
            ("200 megabytes", "200 megabits"),
            ("DB 5.1", "DB 5.10"),
            ("1,400 jobs", "140 jobs"),
            ("in 2020", "in 2021"),
            ("20 September", "18 September"),
            ("3 weeks", "3 months"),
        ] {
            assert!(!follows(claim, source), "{claim} / {source}");
        }
    }
}
