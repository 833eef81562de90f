//! The units that an amount can have: currencies, shares, sizes, power, distance, mass and time.

use super::pattern;

struct Unit {
    name: &'static str,
    /// A pattern. Among the units, longer spellings that share a start come first.
    spellings: &'static str,
    /// Its size in the base unit of what it measures, if other units measure the same.
    size: Option<(f64, &'static str)>,
}

const fn alone(name: &'static str, spellings: &'static str) -> Unit {
    Unit { name, spellings, size: None }
}

const fn scaled(name: &'static str, spellings: &'static str, size: f64, base: &'static str) -> Unit {
    Unit { name, spellings, size: Some((size, base)) }
}

/// Months and years are kept apart from days, as a month has no fixed length.
const UNITS: &[Unit] = &[
    alone("HKD", r"hk\$|hkd|港元|港币|港幣"),
    alone("TWD", r"nt\$|新台币|新台幣|台幣"),
    alone("USD", r"us\$|\$|usd|(?:us )?dollars?|美元|美金"),
    alone("EUR", r"€|eur(?:os?)?|欧元|歐元"),
    alone("GBP", r"£|gbp|pounds?|英镑|英鎊"),
    alone("JPY", r"jpy|yen|日元|日圓"),
    alone("KRW", r"krw|韩元|韓元"),
    alone("CNY", r"¥|rmb|cny|yuan|元|块|人民币"),
    alone("points", r"percentage points?|个百分点"),
    alone("%", r"%|per ?cent"),
    scaled("Mbit", r"mbps|mbit|megabits?", 1.0, "Mbit"),
    scaled("Gbit", r"gbps|gbit|gigabits?", 1e3, "Mbit"),
    scaled("KB", r"kb|kilobytes?", 1.0, "KB"),
    scaled("MB", r"mb|megabytes?", 1e3, "KB"),
    scaled("GB", r"gb|gigabytes?", 1e6, "KB"),
    scaled("TB", r"tb|terabytes?", 1e9, "KB"),
    scaled("kWh", r"kwh|kilowatt[ -]hours?|千瓦时|度电", 1.0, "kWh"),
    scaled("MWh", r"mwh|megawatt[ -]hours?|兆瓦时", 1e3, "kWh"),
    scaled("GWh", r"gwh|gigawatt[ -]hours?|吉瓦时", 1e6, "kWh"),
    scaled("TWh", r"twh|terawatt[ -]hours?|太瓦时", 1e9, "kWh"),
    scaled("W", r"watts?|瓦", 1.0, "W"),
    scaled("kW", r"kw|kilowatts?|千瓦", 1e3, "W"),
    scaled("MW", r"mw|megawatts?|兆瓦", 1e6, "W"),
    scaled("GW", r"gw|gigawatts?|吉瓦", 1e9, "W"),
    scaled("TW", r"tw|terawatts?|太瓦", 1e12, "W"),
    scaled("km", r"km|kilomet(?:re|er)s?|公里|千米", 1e3, "m"),
    scaled("miles", r"miles?|英里", 1609.344, "m"),
    scaled("cm", r"cm|centimet(?:re|er)s?|厘米|公分", 1e-2, "m"),
    scaled("mm", r"mm|millimet(?:re|er)s?|毫米", 1e-3, "m"),
    scaled("m", r"met(?:re|er)s?|米", 1.0, "m"),
    scaled("kg", r"kg|kilo(?:gram)?s?|公斤|千克", 1e3, "g"),
    scaled("g", r"grams?|克", 1.0, "g"),
    scaled("tonnes", r"tonnes?|(?:metric )?tons?|吨|噸", 1e6, "g"),
    scaled("seconds", r"seconds|秒钟?", 1.0, "seconds"),
    scaled("minutes", r"minutes?|分钟|分鐘", 60.0, "seconds"),
    scaled("hours", r"hours?|个?小时|小時", 3600.0, "seconds"),
    scaled("days", r"days?|天", 86_400.0, "seconds"),
    scaled("weeks", r"weeks?|周|週|个?星期", 604_800.0, "seconds"),
    scaled("months", r"months?|个月|個月", 1.0, "months"),
    scaled("years", r"years?|年", 12.0, "months"),
    scaled("decades", r"decades?", 120.0, "months"),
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
        UNITS.iter().map(|unit| format!("({})", unit.spellings)).collect::<Vec<_>>().join("|")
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
    Some(WrittenUnit { name: UNITS[index].name, length: written.len() })
}

/// How many of `to` make one `from`, if they measure the same.
pub fn conversion(from: &str, to: &str) -> Option<f64> {
    let size = |name: &str| UNITS.iter().find(|unit| unit.name == name)?.size;
    let (from_size, from_base) = size(from)?;
    let (to_size, to_base) = size(to)?;
    (from_base == to_base).then_some(from_size / to_size)
}

/// Currencies, and no other units, are named by three capitals.
pub fn is_currency(unit: &str) -> bool {
    unit.len() == 3 && unit.chars().all(|c| c.is_ascii_uppercase())
}
