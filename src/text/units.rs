//! The units that an amount can have: currencies, shares, sizes and spans of time.

use super::pattern;

/// Each unit's name, and a pattern of its spellings. Longer spellings that share a start come first.
const UNITS: [(&str, &str); 22] = [
    ("HKD", r"hk\$|hkd|港元|港币|港幣"),
    ("TWD", r"nt\$|新台币|新台幣|台幣"),
    ("USD", r"us\$|\$|usd|(?:us )?dollars?|美元|美金"),
    ("EUR", r"€|eur(?:os?)?|欧元|歐元"),
    ("GBP", r"£|gbp|pounds?|英镑|英鎊"),
    ("JPY", r"jpy|yen|日元|日圓"),
    ("KRW", r"krw|韩元|韓元"),
    ("CNY", r"¥|rmb|cny|yuan|元|块|人民币"),
    ("points", r"percentage points?|个百分点"),
    ("%", r"%|per ?cent"),
    ("Mbit", r"mbps|mbit|megabits?"),
    ("Gbit", r"gbps|gbit|gigabits?"),
    ("KB", r"kb|kilobytes?"),
    ("MB", r"mb|megabytes?"),
    ("GB", r"gb|gigabytes?"),
    ("TB", r"tb|terabytes?"),
    ("minutes", r"minutes?|分钟|分鐘"),
    ("hours", r"hours?|个?小时|小時"),
    ("days", r"days?|天"),
    ("weeks", r"weeks?|周|週"),
    ("months", r"months?|个月|個月"),
    ("years", r"years?|年"),
];

pub struct WrittenUnit {
    pub name: &'static str,
    /// The bytes that it takes up in the text.
    pub length: usize,
}

/// The unit that `text` starts with.
pub fn unit_at(text: &str) -> Option<WrittenUnit> {
    // One group for each unit, in the order of `UNITS`.
    let any_unit = pattern!(format!(
        r"(?i)^[ -]?[多余]?(?:{})",
        UNITS.map(|(_, spellings)| format!("({spellings})")).join("|")
    ));
    let found = any_unit.captures(text)?;
    let (written, after) = text.split_at(found[0].len());
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let starts_longer_word = written.ends_with(is_letter) && after.starts_with(is_letter);
    // In "5 $10 plans" the sign belongs to the next number.
    let starts_next_amount =
        written.ends_with(['$', '€', '£', '¥']) && after.starts_with(|c: char| c.is_ascii_digit());
    if starts_longer_word || starts_next_amount {
        return None;
    }
    let index = found.iter().skip(1).position(|group| group.is_some())?;
    let (name, _) = UNITS[index];
    Some(WrittenUnit { name, length: written.len() })
}

/// Currencies, and no other units, are named by three capitals.
pub fn is_currency(unit: &str) -> bool {
    unit.len() == 3 && unit.chars().all(|c| c.is_ascii_uppercase())
}
