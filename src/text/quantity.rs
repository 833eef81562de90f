//! Numbers, amounts and days in a sentence, in a form that can be compared across languages.

use regex::Captures;

use super::{
    fractions::{FRACTION, fraction, is_share},
    head,
    months::month_number,
    numerals::{SMALL_NUMBERS, chinese_number, english_number, multiplier},
    pattern,
    terms::{is_stop_word, narrowed, terms},
    units::{conversion, is_currency, unit_at},
};

/// A rounded figure may be off by this share of the true one, and no more.
const MOST_ROUNDING: f64 = 0.05;
/// Two figures that differ by this share are the same but for floating-point error.
const FLOAT_ERROR: f64 = 1e-9;
/// In percentage points: "a third" may stand for 32% or 35%.
const SHARE_PRECISION: f64 = 5.0;
/// How far after a figure the word that it counts is looked for.
const NOUN_CHARACTERS: usize = 24;
/// The English months, as a pattern. Case matters: "may" and "march" are verbs.
const MONTH: &str = "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|\
    Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?";

#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub value: Value,
    pub written: String,
    /// Where it starts in the [`narrowed`] text.
    pub start: usize,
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
        match (&self.value, &source.value) {
            (
                Value::Amount { value, precision, unit },
                Value::Amount { value: known, unit: known_unit, .. },
            ) => {
                let factor = known_unit.zip(*unit).and_then(|(from, to)| conversion(from, to));
                let known = known * factor.unwrap_or(1.0);
                let gap = (value - known).abs();
                let is_equal = gap <= known * FLOAT_ERROR;
                let may_round = !self.named && !self.is_year();
                let is_rounded = may_round && gap <= precision / 2.0 && gap <= known * MOST_ROUNDING;
                let unit_fits =
                    unit == known_unit || factor.is_some() || unit.is_none() || source.can_take_unit(*unit);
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

    /// Its amount in the unit of `other`, beside the amount of `other`.
    pub fn amounts_beside(&self, other: &Self) -> Option<(f64, f64)> {
        let Value::Amount { value, unit, .. } = self.value else { return None };
        let Value::Amount { value: other_value, unit: other_unit, .. } = other.value else { return None };
        let factor = if unit == other_unit { 1.0 } else { conversion(unit?, other_unit?)? };
        Some((value * factor, other_value))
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

    pub fn has_unit(&self) -> bool {
        matches!(self.value, Value::Amount { unit: Some(_), .. })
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
    // which is a sign, a number in digits or words or as a fraction, and a multiplier.
    let quantity = pattern!(format!(
        r"(?x)
        (?<year>(?:19|20)[0-9]{{2}})-(?<m0>[01][0-9])-(?<d0>[0-3][0-9])
        | (?<m1>[0-9]{{1,2}})\s?月(?:\s?(?<d1>[0-9]{{1,2}})\s?[日号號])?
        | (?<d2>[0-9]{{1,2}})(?:st|nd|rd|th)?\ (?:of\ )?(?<m2>{MONTH})(?-u:\b)
        | (?-u:\b)(?<m3>{MONTH})(?-u:\b)(?:\.?\ (?<d3>[0-9]{{1,2}})(?:st|nd|rd|th)?(?-u:\b))?
        | (?<d4>[0-9]{{1,2}})(?:(?:st|nd|rd|th)(?-u:\b)|\s?[日号號])
        | (?<version>[0-9]+(?:\.[0-9]+){{2,}})
        | (?<before>(?i:US\$|HK\$|NT\$|[$€£¥]|(?-u:\b)(?:USD|RMB|EUR|CNY)\ ?)|百分之)?
          (?: (?<fraction>{FRACTION})
            | (?<digits>[0-9]{{1,3}}(?:,[0-9]{{3}})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?)
            | (?-u:\b)(?<word>(?i:{SMALL_NUMBERS})(?:-(?:{SMALL_NUMBERS}))?)(?-u:\b)
            | (?<han>[零一二两兩三四五六七八九十百千][零一二两兩三四五六七八九十百千]*) )
          (?: [\ -]?[多余餘]?(?<scale>万亿|萬億|千[万萬亿億]|百[万萬亿億]|[万萬亿億千]
                |(?i:hundred|thousand|[mb]illion|trillion|bn)(?-u:\b))
            | (?<letter>[kKmMbBT])(?-u:\b) )?"
    ));
    let mut all: Vec<Quantity> = Vec::new();
    for found in quantity.captures_iter(&text) {
        // The 千 of 千瓦 was read as the unit of the figure before.
        if all
            .last()
            .is_some_and(|previous| found.get_match().start() < previous.start + previous.written.len())
        {
            continue;
        }
        let Some(figure) = read(&text, &found) else { continue };
        if let (Some(previous), Some(scale)) = (all.last_mut(), group(&found, &["scale"])) {
            share_scale(previous, &figure, multiplier(scale), &text);
        }
        all.push(figure);
    }
    all
}

/// In "5 to 10 million" and "250-620亿", the multiplier holds for both ends of the range.
fn share_scale(low: &mut Quantity, high: &Quantity, scale: f64, text: &str) {
    let between = text.get(low.start + low.written.len()..high.start).unwrap_or_default();
    if !pattern!(r"^ ?(?:[-–~至到]|to) ?$").is_match(between) || low.is_year() {
        return;
    }
    if let (Value::Amount { value, precision, .. }, Value::Amount { value: upper, .. }) =
        (&mut low.value, &high.value)
        && *value * scale < *upper
    {
        *value *= scale;
        *precision *= scale;
    }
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
        let mut scale = group(found, &["scale", "letter"]).map_or(1.0, multiplier);
        // In 千瓦 and 千米 the thousand belongs to the unit.
        if group(found, &["scale"]) == Some("千") && unit_at(&text[end - '千'.len_utf8()..]).is_some() {
            scale = 1.0;
            end -= '千'.len_utf8();
        }
        let mut unit = group(found, &["before"]).and_then(leading_unit);
        if let Some(following) = unit_at(&text[end..]) {
            // After four digits, 年 names a year and measures nothing.
            let is_year = following.name == "years" && whole.len() == 4;
            if !is_year {
                unit = unit.or(Some(following.name));
                end += following.length;
            }
        }
        if let Some(words) = group(found, &["fraction"])
            && scale == 1.0
            && unit.is_none()
            && !is_share(words, &text[..whole.start()], &text[end..])
        {
            return None;
        }
        let is_bare_digits = scale == 1.0 && unit.is_none() && found.name("digits").is_some();
        named = is_bare_digits && ends_with_name(&text[..whole.start()]);
        let mut number = read_number(found, scale, unit)?;
        if let Value::Amount { value, precision, unit: Some("years") } = &mut number
            && text[end..].starts_with('半')
        {
            *value += 0.5;
            *precision = 0.0;
            end += '半'.len_utf8();
        }
        number
    };
    let is_month_alone = found.name("m3").is_some() && found.name("d3").is_none();
    Some(Quantity {
        value,
        start: whole.start(),
        written: text[whole.start()..end].to_owned(),
        spelled: is_month_alone || group(found, &["word", "han", "fraction"]).is_some(),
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
    if let Some(words) = group(found, &["fraction"]) {
        let value = fraction(words)? * scale;
        if scale == 1.0 && unit.is_none() {
            return Some(Value::Amount { value: value * 100.0, precision: SHARE_PRECISION, unit: Some("%") });
        }
        return Some(Value::Amount { value, precision: scale / 10.0, unit });
    }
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
            ("0.9 billion users", "900 million users"),
            ("half a billion dollars", "5 亿美元"),
            ("1.5 years", "18 months"),
            ("two and a half years", "30 months"),
            ("一年半", "18 个月"),
            ("半年", "six months"),
            ("a fifth", "20 percent"),
            ("two-thirds", "67%"),
            ("三成", "30%"),
            ("四分之一", "25%"),
            ("1.2 GW", "1,200 megawatts"),
            ("120万千瓦", "1.2 gigawatts"),
            ("50千瓦", "50 kW"),
            ("320,000 kilometres", "32 万公里"),
            ("250亿至620亿美元", "250-620亿美元"),
            ("20% fewer", "fell by a fifth after that"),
            ("about 160 km", "100 miles"),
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
            ("1.2 MW", "1.2 GW"),
            ("2 MWh", "2 MW"),
            ("100 km", "100 miles"),
            ("a third", "20%"),
            ("half a million", "5 million"),
        ] {
            assert!(!follows(claim, source), "{claim} / {source}");
        }
    }
}
