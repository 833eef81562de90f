//! Numbers, amounts and days in a sentence, in a form that can be compared across languages.

use regex::Captures;

use super::{dates::month_number, pattern, terms::narrowed};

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

/// Spellings of each unit. Longer spellings that share a start come first.
#[rustfmt::skip]
const UNITS: [(&str, &str); 22] = [
    ("HKD", r"hk\$|hkd|港元|港币|港幣"), ("TWD", r"nt\$|新台币|新台幣|台幣"),
    ("USD", r"us\$|\$|usd|(?:us )?dollars?|美元|美金"), ("EUR", r"€|eur(?:os?)?|欧元|歐元"),
    ("GBP", r"£|gbp|pounds?|英镑|英鎊"), ("JPY", r"jpy|yen|日元|日圓"), ("KRW", r"krw|韩元|韓元"),
    ("CNY", r"¥|rmb|cny|yuan|元|块|人民币"),
    ("points", r"percentage points?|个百分点"), ("%", r"%|per ?cent"),
    ("Mbit", r"mbps|mbit|megabits?"), ("Gbit", r"gbps|gbit|gigabits?"),
    ("KB", r"kb|kilobytes?"), ("MB", r"mb|megabytes?"), ("GB", r"gb|gigabytes?"), ("TB", r"tb|terabytes?"),
    ("minutes", r"minutes?|分钟|分鐘"), ("hours", r"hours?|个?小时|小時"), ("days", r"days?|天"),
    ("weeks", r"weeks?|周|週"), ("months", r"months?|个月|個月"), ("years", r"years?|年"),
];

const SMALL_NUMBERS: &str = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|\
    fifteen|sixteen|seventeen|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety";
const MONTH: &str = "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|\
    Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?";

impl Quantity {
    /// Whether evidence that says `source` lets a writer say `self`. Rounding is allowed, within a twentieth.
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
                let rounded = gap <= precision / 2.0 && gap <= known * 0.05 && !self.named && !self.is_year();
                (gap <= known * 1e-9 || rounded)
                    && (unit == known_unit || unit.is_none() || source.is_bare(*unit))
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
                    || whole.parse() == Ok(*value) && !whole.contains('.')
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

    /// A bare number can be the start of a range, "5 to 10%", but money needs its currency.
    fn is_bare(&self, wanted: Option<&str>) -> bool {
        let money =
            wanted.is_some_and(|unit| unit.len() == 3 && unit.chars().all(|c| c.is_ascii_uppercase()));
        matches!(self.value, Value::Amount { unit: None, .. }) && !money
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

pub fn quantities(text: &str) -> Vec<Quantity> {
    let text = narrowed(text);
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
          (?: [\ -]?[多余餘]?(?<scale>万亿|萬億|千[万萬亿億]|百[万萬亿億]|[万萬亿億千]|(?i:hundred|thousand|[mb]illion|trillion|bn)(?-u:\b))
            | (?<letter>[kKmMbBT])(?-u:\b) )?"
    ));
    quantity.captures_iter(&text).filter_map(|found| read(&text, &found)).collect()
}

fn read(text: &str, found: &Captures) -> Option<Quantity> {
    let whole = found.get(0)?;
    let part = |names: &[&str]| names.iter().find_map(|name| found.name(name)).map(|part| part.as_str());
    let (before, mut after) = (&text[..whole.start()], &text[whole.end()..]);
    let mut written = whole.as_str().to_owned();
    let last_word =
        before.strip_suffix([' ', '-']).unwrap_or(before).rsplit(|c: char| !c.is_ascii_alphabetic()).next();
    let after_name = before.ends_with(|c: char| c.is_ascii_alphabetic())
        || last_word.is_some_and(|word| {
            word.contains(char::is_uppercase) && !super::terms::is_stop_word(&word.to_lowercase())
        });
    let month = part(&["m0", "m1"]).and_then(|month| month.parse().ok());
    let month = month.or_else(|| month_number(part(&["m2", "m3"])?));
    let day = part(&["d0", "d1", "d2", "d3", "d4"]).and_then(|day| day.parse().ok());
    let mut named = false;
    let value = if month.is_some() || day.is_some() {
        Value::Day { month, day }
    } else if let Some(version) = part(&["version"]) {
        Value::Version(version.to_owned())
    } else {
        let scale = part(&["scale", "letter"]).map_or(1.0, scale);
        let mut unit = part(&["before"])
            .and_then(|mark| if mark == "百分之" { Some("%") } else { Some(unit_at(mark)?.0) });
        // After four digits, 年 names a year and measures nothing.
        if let Some((following, length)) =
            unit_at(after).filter(|&(unit, _)| unit != "years" || written.len() != 4)
        {
            unit = unit.or(Some(following));
            written.push_str(&after[..length]);
            after = &after[length..];
        }
        let digits = part(&["digits"]).map(|digits| digits.replace(',', ""));
        let plain = scale == 1.0 && unit.is_none();
        named = after_name && plain && digits.is_some();
        match digits {
            Some(digits) if plain && digits.contains('.') => Value::Version(digits),
            Some(digits) => Value::Amount {
                value: digits.parse::<f64>().ok()? * scale,
                precision: precision(&digits) * scale,
                unit,
            },
            None => {
                let value =
                    part(&["word"]).map(english_number).or_else(|| part(&["han"]).map(chinese_number))?;
                Value::Amount { value: value * scale, precision: scale, unit }
            }
        }
    };
    let of = super::terms::terms(crate::text::head(after, 24).split([',', '.', '，', '。']).next()?)
        .into_iter()
        .next();
    let spelled = part(&["word", "han"]).is_some() || (day.is_none() && part(&["m3"]).is_some());
    Some(Quantity { value, written, spelled, named, of: of.unwrap_or_default() })
}

/// The unit that `text` starts with, and its length.
fn unit_at(text: &str) -> Option<(&'static str, usize)> {
    let unit = pattern!(format!(
        r"(?i)^[ -]?[多余]?(?:{})",
        UNITS.map(|(_, spellings)| format!("({spellings})")).join("|")
    ));
    let found = unit.captures(text)?;
    let length = found[0].len();
    let letter = |c: char| c.is_ascii_alphabetic();
    // In "5 $10 plans" the sign belongs to the next number.
    let runs_on = text[length..].starts_with(|c: char| {
        (letter(c) && found[0].ends_with(letter))
            || (c.is_ascii_digit() && found[0].ends_with(['$', '€', '£', '¥']))
    });
    let index = found.iter().skip(1).position(|group| group.is_some())?;
    (!runs_on).then_some((UNITS[index].0, length))
}

fn scale(word: &str) -> f64 {
    match word.to_lowercase().as_str() {
        "hundred" => 1e2,
        "k" | "thousand" => 1e3,
        "m" | "million" => 1e6,
        "b" | "bn" | "billion" => 1e9,
        "t" | "trillion" => 1e12,
        chinese => chinese.chars().filter_map(place_value).product(),
    }
}

fn place_value(c: char) -> Option<f64> {
    let places = [("十", 1e1), ("百", 1e2), ("千", 1e3), ("万萬", 1e4), ("亿億", 1e8)];
    places.iter().find(|(names, _)| names.contains(c)).map(|&(_, value)| value)
}

fn precision(digits: &str) -> f64 {
    match digits.split_once('.') {
        Some((_, decimals)) => 0.1_f64.powi(decimals.len() as i32),
        None => 10_f64.powi((digits.len() - digits.trim_end_matches('0').len()) as i32),
    }
}

fn english_number(words: &str) -> f64 {
    let rank = |word: &str| SMALL_NUMBERS.split('|').position(|known| known.eq_ignore_ascii_case(word));
    words
        .split('-')
        .filter_map(rank)
        .map(|rank| if rank <= 20 { rank } else { (rank - 18) * 10 } as f64)
        .sum()
}

fn chinese_number(numerals: &str) -> f64 {
    let (mut total, mut digit) = (0.0, None);
    for c in numerals.chars() {
        match place_value(c) {
            Some(place) => total += digit.take().unwrap_or(1.0) * place,
            None => {
                digit = Some("零一二三四五六七八九".chars().position(|known| known == c).unwrap_or(2) as f64)
            }
        }
    }
    total + digit.unwrap_or(0.0)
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
