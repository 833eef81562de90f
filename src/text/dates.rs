//! Reads dates as feeds, pages and people write them.

use std::ops::Range;

use chrono::{DateTime, Datelike, Duration, FixedOffset, NaiveDate, NaiveTime, Offset, TimeZone, Utc};
use chrono_tz::Tz;
use regex::Captures;

use super::{
    pattern,
    published::{Published, in_zone},
};

/// For each month: its English names, and its names in other languages.
#[rustfmt::skip]
const MONTHS: [(&str, &str); 12] = [
    ("january jan", "januar jänner jän janvier janv enero ene gennaio gen janeiro januari stycznia ocak января січня يناير"),
    ("february feb", "februar février févr fév febrero febbraio fevereiro fev februari lutego şubat февраля лютого فبراير"),
    ("march mar", "märz maerz mär mrz mars marzo março maart mrt maret marca mart марта березня مارس"),
    ("april apr", "avril avr abril abr aprile kwietnia nisan апреля квітня أبريل ابريل إبريل"),
    ("may", "mai mayo maggio mag maio mei maj maja mayıs мая травня مايو"),
    ("june jun", "juni juin junio giugno giu junho czerwca haziran июня червня يونيو"),
    ("july jul", "juli juillet juil julio luglio lug julho lipca temmuz июля липня يوليو"),
    ("august aug", "août aout agosto ago augustus augusti agustus sierpnia ağustos августа серпня أغسطس اغسطس"),
    ("september sept sep", "septembre septiembre settembre set setembro września eylül сентября вересня سبتمبر"),
    ("october oct", "oktober okt octobre octubre ottobre ott outubro października ekim октября жовтня أكتوبر اكتوبر"),
    ("november nov", "novembre noviembre novembro listopada kasım ноября листопада نوفمبر"),
    ("december dec", "dezember dez décembre déc diciembre dic dicembre dezembro desember grudnia aralık декабря грудня ديسمبر"),
];

/// Offsets in minutes. `CST` and `IST` mean different things to different people; see [`named_offset`].
#[rustfmt::skip]
const ZONES: [(&str, i32); 32] = [
    ("Z", 0), ("UT", 0), ("UTC", 0), ("GMT", 0), ("WET", 0), ("BST", 60), ("WEST", 60), ("CET", 60),
    ("MEZ", 60), ("CEST", 120), ("MESZ", 120), ("EET", 120), ("EEST", 180), ("MSK", 180), ("IST", 330),
    ("HKT", 480), ("SGT", 480), ("JST", 540), ("KST", 540), ("AEST", 600), ("AEDT", 660), ("NZST", 720),
    ("NZDT", 780), ("EDT", -240), ("EST", -300), ("CDT", -300), ("CST", -360), ("MDT", -360), ("MST", -420),
    ("PDT", -420), ("PST", -480), ("HST", -600),
];

/// English only: other languages' months, such as Mars and Mei, are also names.
pub fn month_number(name: &str) -> Option<u32> {
    let is_named = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    (1..).zip(MONTHS).find(|(_, (english, _))| is_named(english)).map(|(number, _)| number)
}

fn month_in_any_language(name: &str) -> Option<u32> {
    month_number(name).or_else(|| {
        let name = name.to_lowercase();
        let is_named = |names: &str| names.split(' ').any(|known| known == name);
        (1..).zip(MONTHS).find(|(_, (_, others))| is_named(others)).map(|(number, _)| number)
    })
}

/// A calendar day found in running text.
#[derive(Clone, Debug)]
pub struct Mention {
    pub day: NaiveDate,
    /// The other reading of a date such as 03/04/2026.
    pub or: Option<NaiveDate>,
    pub span: Range<usize>,
}

/// Every full date in `text`, in order.
pub fn mentions(text: &str) -> impl Iterator<Item = Mention> {
    let date = pattern!(
        r"(?x)
        (?<y1>(?:19|20)[0-9]{2}) \s?[-/.年년]\s? (?<m1>[0-9]{1,2}) \s?[-/.月월]\s? (?<d1>[0-9]{1,2}) (?:\s?[日号일])?
        | (?<d2>[0-9]{1,2}) (?i-u:st|nd|rd|th|er|\.)? [\s-]* (?i-u:of\ |de\ )? (?<m2>[A-Za-zÀ-ӿء-ي]{3,12}) \.? [,\s-]* (?:de\s)? (?<y2>(?:19|20)[0-9]{2})
        | (?-u:\b) (?<m3>[A-Za-zÀ-ÿ]{3,12}) \.? \s* (?<d3>[0-9]{1,2}) (?i-u:st|nd|rd|th)? [,.\s]+ (?<y3>(?:19|20)[0-9]{2})
        | (?<a>[0-9]{1,2}) (?<mark>[-/.])\s? (?<b>[0-9]{1,2}) [-/.]\s? (?<y4>(?:19|20)[0-9]{2})"
    );
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let found = date.captures_at(text, from)?;
            let span = found.get_match().range();
            let touches_digit = text[..span.start].ends_with(|c: char| c.is_ascii_digit())
                || (text[span.end..].starts_with(|c: char| c.is_ascii_digit())
                    && !pattern!(r"^[0-9]{1,2}:[0-9]{2}").is_match(&text[span.end..]));
            if let Some((day, or)) = read_day(&found).filter(|_| !touches_digit) {
                from = span.end;
                return Some(Mention { day, or, span });
            }
            // What only looked like a date may overlap a real one.
            from = text.ceil_char_boundary(span.start + 1);
        }
    })
}

fn read_day(found: &Captures) -> Option<(NaiveDate, Option<NaiveDate>)> {
    let number = |name: &str| found.name(name)?.as_str().parse::<u32>().ok();
    let named = |name: &str| month_in_any_language(found.name(name)?.as_str());
    let day = |year: u32, month, day| NaiveDate::from_ymd_opt(year as i32, month, day);
    if let Some(year) = number("y1") {
        return Some((day(year, number("m1")?, number("d1")?)?, None));
    }
    if let Some(year) = number("y2") {
        return Some((day(year, named("m2")?, number("d2")?)?, None));
    }
    if let Some(year) = number("y3") {
        return Some((day(year, named("m3")?, number("d3")?)?, None));
    }
    let (year, a, b) = (number("y4")?, number("a")?, number("b")?);
    match (day(year, b, a), day(year, a, b)) {
        // Nobody writes the month first with dots.
        (Some(day_first), _) if &found["mark"] == "." => Some((day_first, None)),
        (Some(day_first), Some(month_first)) if a != b => Some((month_first, Some(day_first))),
        (day_first, month_first) => Some((day_first.or(month_first)?, None)),
    }
}

/// A date as written, before any zone is assumed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub day: NaiveDate,
    pub time: Option<NaiveTime>,
    pub offset: Option<FixedOffset>,
}

impl Stamp {
    pub fn day(day: NaiveDate) -> Self {
        Self { day, time: None, offset: None }
    }

    /// `zone` stands in where the stamp names none.
    pub fn published(self, zone: Tz) -> Published {
        let Some(time) = self.time else { return Published::Day(self.day) };
        let local = self.day.and_time(time);
        Published::At(self.offset.map_or_else(|| in_zone(local, zone), |offset| (local - offset).and_utc()))
    }
}

/// Reads a field that holds one date. A date with two readings is no date.
pub fn parse(text: &str, zone: Tz) -> Option<Stamp> {
    let text = text.trim();
    if let Ok(at) = DateTime::parse_from_rfc3339(text) {
        return Some(stamp_of(at)).filter(is_credible);
    }
    // Most feeds give exactly this. The letter zones are left to `named_offset`.
    if let Ok(at) = DateTime::parse_from_rfc2822(text)
        && (text.ends_with(|c: char| c.is_ascii_digit()) || text.ends_with("GMT"))
    {
        return Some(stamp_of(at)).filter(is_credible);
    }
    let text = respelled(text);
    if let Some(epoch) = pattern!(r"^(1[0-9]{9})(?:[0-9]{3})?$").captures(&text) {
        return Some(stamp_of(DateTime::from_timestamp(epoch[1].parse().ok()?, 0)?.fixed_offset()));
    }
    let mention =
        mentions(&text).next().filter(|mention| mention.or.is_none() && mention.day.year() > 1970)?;
    Some(with_time(&text, &mention, zone))
}

/// Software that lacks a date gives the start of 1970, or a far year.
fn is_credible(stamp: &Stamp) -> bool {
    (1971..2200).contains(&stamp.day.year())
}

fn stamp_of(at: DateTime<FixedOffset>) -> Stamp {
    Stamp { day: at.date_naive(), time: Some(at.time()), offset: Some(*at.offset()) }
}

/// Rewrites the spellings that only make sense in a date field.
fn respelled(text: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    let text: String = text.nfkc().take(200).collect();
    let compact = pattern!(
        r"^((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])(?:T?([0-9]{2}):?([0-9]{2}):?([0-9]{2})?(.*))?$"
    );
    if let Some(c) = compact.captures(&text) {
        let part = |index| c.get(index).map_or("00", |found| found.as_str());
        let time = c.get(4).map(|_| format!(" {}:{}:{}{}", part(4), part(5), part(6), part(7)));
        return format!("{}-{}-{}{}", &c[1], &c[2], &c[3], time.unwrap_or_default());
    }
    let asctime = pattern!(r"([A-Za-z]{3}) +([0-9]{1,2}) ([0-9:]{5,8}(?: [A-Z+0-9-]{1,5})?) ([0-9]{4})$");
    let short_year =
        pattern!(r"^((?:[A-Za-z]+,? )?[0-9]{1,2}[ -][A-Za-z]{3,9}[ -])([0-9]{2})( [0-9]{1,2}:.*)?$");
    if let Some(c) = short_year.captures(&text) {
        let century = if &c[2] < "70" { "20" } else { "19" };
        return format!("{}{century}{}{}", &c[1], &c[2], c.get(3).map_or("", |time| time.as_str()));
    }
    asctime.replace(&text, "$2 $1 $4 $3").into_owned()
}

/// Adds the time of day and the zone that follow a date.
pub fn with_time(text: &str, mention: &Mention, zone: Tz) -> Stamp {
    let clock = pattern!(
        r"(?xi)^[\s,T|@–-]* (?:at\s|um\s|(?:星期|周).\s*)? (?<half>上午|下午|晚上|凌晨)? \s*
        (?<h>[0-9]{1,2}) [:时] (?<m>[0-9]{1,2}) 分? (?: :? (?<s>[0-9]{1,2}) 秒? (?:[.,][0-9]+)? )?
        \s* (?<meridiem>[ap]\.?m(?-u:\b)\.?)? \s* \(? (?<name>[a-z]{1,4}(?-u:\b))?
        \s* (?: (?<sign>[+-]) (?<oh>[0-9]{1,2}?) (?: :? (?<om>[0-9]{2}) )? (?-u:\b) )?"
    );
    let Some(found) = clock.captures(&text[mention.span.end..]) else { return Stamp::day(mention.day) };
    let part = |name: &str| found.name(name).map(|part| part.as_str());
    let number = |name: &str| part(name).and_then(|digits| digits.parse::<u32>().ok()).unwrap_or(0);
    let hour = match part("meridiem").or(part("half")).and_then(|word| word.chars().next()) {
        Some('p' | 'P' | '下' | '晚') => number("h") % 12 + 12,
        Some(_) => number("h") % 12,
        None => number("h"),
    };
    let minutes = match part("sign") {
        Some(sign) => {
            // The lazy hour reads "+08" whole, and "+0800" or "+530" as hours and minutes.
            Some((number("oh") * 60 + number("om")) as i32 * if sign == "-" { -1 } else { 1 })
        }
        None => part("name").and_then(|name| named_offset(name, zone)),
    };
    Stamp {
        day: mention.day,
        time: NaiveTime::from_hms_opt(hour, number("m"), number("s").min(59)),
        offset: minutes.and_then(|minutes| FixedOffset::east_opt(minutes * 60)),
    }
}

/// `CST` is China's time for a source at UTC+8, and Chicago's for anyone else.
fn named_offset(name: &str, zone: Tz) -> Option<i32> {
    let name = name.to_ascii_uppercase();
    let reference = NaiveDate::from_ymd_opt(2020, 1, 1)?;
    if name == "CST" && zone.offset_from_utc_date(&reference).fix().local_minus_utc() == 8 * 3600 {
        return Some(480);
    }
    ZONES.iter().find(|(known, _)| *known == name).map(|&(_, minutes)| minutes)
}

/// "3 hours ago", "昨天": only meaningful at the moment of fetching.
pub fn relative(text: &str, now: DateTime<Utc>, zone: Tz) -> Option<Published> {
    let text = text.trim().to_lowercase();
    let days_ago = |days| Some(Published::Day(now.with_timezone(&zone).date_naive() - Duration::days(days)));
    let ago = pattern!(r"^([0-9]{1,3}|an?) ?(min|分钟|分鐘|h|小时|小時|d|天|w|周)[a-z]* ?(?:ago|前)$");
    if let Some(found) = ago.captures(&text) {
        let count = found[1].parse().unwrap_or(1);
        return match &found[2] {
            "d" | "天" => days_ago(count),
            "w" | "周" => days_ago(7 * count),
            "min" | "分钟" | "分鐘" => Some(Published::At(now - Duration::minutes(count))),
            _ => Some(Published::At(now - Duration::hours(count))),
        };
    }
    let named = [("today", 0), ("今天", 0), ("yesterday", 1), ("昨天", 1), ("前天", 2)];
    days_ago(named.iter().find(|(word, _)| text.starts_with(word))?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, zone: Tz) -> Option<String> {
        parse(text, zone).map(|stamp| stamp.published(zone).to_string().replace("+00:00", "Z"))
    }

    #[test]
    fn spellings_of_one_instant_agree() {
        for text in [
            "2026-06-08T07:00:00Z",
            "2026-06-08 15:00",
            "2026/6/8 15:00:00 +0800",
            "2026-06-08T15:00:00.000+08",
            "2026年6月8日 下午3:00",
            "２０２６年６月８日 15时00分",
            "Mon, 08 Jun 2026 15:00:00 CST",
            "Mon, 8 Jun 26 09:00 CEST",
            "Monday, June 8th, 2026 at 3:00 pm GMT+8",
            "Mon Jun 8 07:00:00 UTC 2026",
            "08.06.2026 12:30 +05:30",
            "20260608T070000Z",
            "1780902000",
        ] {
            assert_eq!(read(text, Tz::Asia__Shanghai).as_deref(), Some("2026-06-08T07:00:00Z"), "{text}");
        }
    }

    #[test]
    fn cst_is_chicago_outside_china() {
        assert_eq!(read("08 Jan 2026 01:00 CST", Tz::UTC).as_deref(), Some("2026-01-08T07:00:00Z"));
    }

    #[test]
    fn doubtful_dates_stay_unknown() {
        for text in ["03/04/2026", "2026-02-30", "June 2026", "soon", "", "1970-01-01T00:00:00Z"] {
            assert_eq!(read(text, Tz::UTC), None, "{text}");
        }
        assert_eq!(read("13/04/2026", Tz::UTC).as_deref(), Some("2026-04-13"));
    }
}
