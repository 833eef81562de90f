//! Reads dates as feeds, pages and people write them.

use std::ops::Range;

use chrono::{DateTime, Datelike, Duration, FixedOffset, NaiveDate, NaiveTime, Offset, TimeZone, Utc};
use chrono_tz::Tz;
use regex::Captures;
use unicode_normalization::UnicodeNormalization;

pub use super::months::month_number;
use super::{
    months::month_in_any_language,
    numerals::chinese_number,
    pattern,
    published::{Published, in_zone},
};

/// Software that lacks a date gives the start of 1970, or a far year.
const CREDIBLE_YEARS: Range<i32> = 1971..2200;
/// Bounds how much of a date field is read.
const FIELD_CHARACTERS: usize = 200;
/// China's offset from UTC.
const CHINA_MINUTES: i32 = 480;

/// Offsets in minutes. `CST` and `IST` mean different things to different people; see [`named_offset`].
#[rustfmt::skip]
const ZONES: [(&str, i32); 32] = [
    ("Z", 0), ("UT", 0), ("UTC", 0), ("GMT", 0), ("WET", 0), ("BST", 60), ("WEST", 60), ("CET", 60),
    ("MEZ", 60), ("CEST", 120), ("MESZ", 120), ("EET", 120), ("EEST", 180), ("MSK", 180), ("IST", 330),
    ("HKT", 480), ("SGT", 480), ("JST", 540), ("KST", 540), ("AEST", 600), ("AEDT", 660), ("NZST", 720),
    ("NZDT", 780), ("EDT", -240), ("EST", -300), ("CDT", -300), ("CST", -360), ("MDT", -360), ("MST", -420),
    ("PDT", -420), ("PST", -480), ("HST", -600),
];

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
    // The forms, in order: 2026-06-08 or 2026年6月8日; 8 June 2026; June 8, 2026; 08.06.2026 or 6/8/2026.
    let date = pattern!(
        r"(?x)
        (?<y1>(?:19|20)[0-9]{2}) \s?[-/.年년]\s? (?<m1>[0-9]{1,2}) \s?[-/.月월]\s? (?<d1>[0-9]{1,2}) (?:\s?[日号일])?
        | (?<d2>[0-9]{1,2}) (?i-u:st|nd|rd|th|er|\.)? [\s-]* (?i-u:of\ |de\ )?
          (?<m2>[A-Za-zÀ-ӿء-ي]{3,12}) \.? [,\s-]* (?:de\s)? (?<y2>(?:19|20)[0-9]{2})
        | (?-u:\b) (?<m3>[A-Za-zÀ-ÿ]{3,12}) \.? \s* (?<d3>[0-9]{1,2}) (?i-u:st|nd|rd|th)?
          [,.\s]+ (?<y3>(?:19|20)[0-9]{2})
        | (?<a>[0-9]{1,2}) (?<separator>[-/.])\s? (?<b>[0-9]{1,2}) [-/.]\s? (?<y4>(?:19|20)[0-9]{2})"
    );
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let found = date.captures_at(text, from)?;
            let span = found.get_match().range();
            if !is_inside_number(text, &span)
                && let Some(mention) = read_mention(&found)
            {
                from = span.end;
                return Some(mention);
            }
            // What only looked like a date may overlap a real one.
            from = text.ceil_char_boundary(span.start + 1);
        }
    })
}

/// Whether digits run on before or after the span. A time of day may follow a date without a space.
fn is_inside_number(text: &str, span: &Range<usize>) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after = &text[span.end..];
    let time_of_day = pattern!(r"^[0-9]{1,2}:[0-9]{2}");
    text[..span.start].ends_with(is_digit) || (after.starts_with(is_digit) && !time_of_day.is_match(after))
}

fn read_mention(found: &Captures) -> Option<Mention> {
    let number = |name: &str| found.name(name)?.as_str().parse::<u32>().ok();
    let month_named = |name: &str| month_in_any_language(found.name(name)?.as_str());
    let date = |year: u32, month, day| NaiveDate::from_ymd_opt(year as i32, month, day);
    let certain = |day| Mention { day, or: None, span: found.get_match().range() };
    if let Some(year) = number("y1") {
        return date(year, number("m1")?, number("d1")?).map(certain);
    }
    if let Some(year) = number("y2") {
        return date(year, month_named("m2")?, number("d2")?).map(certain);
    }
    if let Some(year) = number("y3") {
        return date(year, month_named("m3")?, number("d3")?).map(certain);
    }
    let year = number("y4")?;
    let day_first = date(year, number("b")?, number("a")?);
    let month_first = date(year, number("a")?, number("b")?);
    match (day_first, month_first) {
        // Nobody writes the month first with dots.
        (Some(day_first), _) if &found["separator"] == "." => Some(certain(day_first)),
        (Some(day_first), Some(month_first)) if day_first != month_first => {
            Some(Mention { or: Some(day_first), ..certain(month_first) })
        }
        _ => day_first.or(month_first).map(certain),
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

    /// The publication date that the stamp means. `zone` stands in where it names none.
    pub fn published(self, zone: Tz) -> Published {
        let Some(time) = self.time else { return Published::Day(self.day) };
        let local = self.day.and_time(time);
        match self.offset {
            Some(offset) => Published::At((local - offset).and_utc()),
            None => Published::At(in_zone(local, zone)),
        }
    }
}

/// Reads a field that holds one date. A date with two readings is no date.
pub fn parse(text: &str, zone: Tz) -> Option<Stamp> {
    let text = text.trim();
    if let Ok(at) = DateTime::parse_from_rfc3339(text) {
        return Some(exact_stamp(at)).filter(is_credible);
    }
    // Most feeds give exactly this. The letter zones are left to `named_offset`.
    if let Ok(at) = DateTime::parse_from_rfc2822(text)
        && (text.ends_with(|c: char| c.is_ascii_digit()) || text.ends_with("GMT"))
    {
        return Some(exact_stamp(at)).filter(is_credible);
    }
    let text = respelled(text);
    let unix_seconds_or_millis = pattern!(r"^(1[0-9]{9})(?:[0-9]{3})?$");
    if let Some(epoch) = unix_seconds_or_millis.captures(&text) {
        return Some(exact_stamp(DateTime::from_timestamp(epoch[1].parse().ok()?, 0)?.fixed_offset()));
    }
    let mut mention = mentions(&text).next()?;
    settle_by_weekday(&mut mention, &text);
    if mention.or.is_some() || mention.day.year() < CREDIBLE_YEARS.start {
        return None;
    }
    Some(with_time(&text, &mention, zone))
}

/// "Thu, 06/11/2026" has one reading, if only one of the two falls on a Thursday.
fn settle_by_weekday(mention: &mut Mention, text: &str) {
    let named = pattern!(r"[A-Za-z]+").find(&text[..mention.span.start]);
    let (Some(other), Some(Ok(weekday))) = (mention.or, named.map(|word| word.as_str().parse())) else {
        return;
    };
    match [mention.day, other].map(|day| day.weekday() == weekday) {
        [true, false] => mention.or = None,
        [false, true] => (mention.day, mention.or) = (other, None),
        _ => {}
    }
}

fn is_credible(stamp: &Stamp) -> bool {
    CREDIBLE_YEARS.contains(&stamp.day.year())
}

fn exact_stamp(at: DateTime<FixedOffset>) -> Stamp {
    Stamp { day: at.date_naive(), time: Some(at.time()), offset: Some(*at.offset()) }
}

/// Rewrites the spellings that only make sense in a date field.
fn respelled(text: &str) -> String {
    let text = in_digits(&text.nfkc().take(FIELD_CHARACTERS).collect::<String>());
    // 20260608, or 20260608T070000Z.
    let compact = pattern!(
        r"^((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])(?:T?([0-9]{2}):?([0-9]{2}):?([0-9]{2})?(.*))?$"
    );
    if let Some(found) = compact.captures(&text) {
        let day = format!("{}-{}-{}", &found[1], &found[2], &found[3]);
        if found.get(4).is_none() {
            return day;
        }
        let seconds = found.get(6).map_or("00", |seconds| seconds.as_str());
        return format!("{day} {}:{}:{seconds}{}", &found[4], &found[5], &found[7]);
    }
    // Mon, 8 Jun 26 09:00.
    let short_year =
        pattern!(r"^((?:[A-Za-z]+,? )?[0-9]{1,2}[ -][A-Za-z]{3,9}[ -])([0-9]{2})( [0-9]{1,2}:.*)?$");
    if let Some(found) = short_year.captures(&text) {
        let year = &found[2];
        let century = if year < "70" { "20" } else { "19" };
        let time = found.get(3).map_or("", |time| time.as_str());
        return format!("{}{century}{year}{time}", &found[1]);
    }
    // Jun 8 07:00:00 UTC 2026.
    let year_last = pattern!(r"([A-Za-z]{3}) +([0-9]{1,2}) ([0-9:]{5,8}(?: [A-Z+0-9-]{1,5})?) ([0-9]{4})$");
    year_last.replace(&text, "$2 $1 $4 $3").into_owned()
}

/// Rewrites "周四, 11 六月 2026" and "二〇二六年六月十一日" as "2026年6月11日".
fn in_digits(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let text = pattern!(r"\(?(?:星期|礼拜|[周週])[一二三四五六日天]\)?|\([月火水木金土日]\)| г\.")
        .replace_all(text, " ");
    let number = |found: &Captures| {
        let digit = |c: char| "〇一二三四五六七八九".chars().position(|known| known == c).unwrap_or(0);
        let digits: String = match &found[2] {
            "年" => found[1].chars().map(|c| digit(c).to_string()).collect(),
            _ => chinese_number(&found[1]).to_string(),
        };
        digits + &found[2]
    };
    let text = pattern!(r"([〇零一二三四五六七八九十]{1,4})([年月日号])").replace_all(&text, number);
    let day_first = pattern!(r"([0-9]{1,2}) +([0-9]{1,2})[月월],? +([0-9]{4})");
    let text = day_first.replace(&text, "${3}年${2}月${1}日");
    let month_first = pattern!(r"([0-9]{1,2})月 *([0-9]{1,2})日?, +([0-9]{4})");
    month_first.replace(&text, "${3}年${1}月${2}日").into_owned()
}

/// Adds the time of day and the zone that follow a date.
pub fn with_time(text: &str, mention: &Mention, zone: Tz) -> Stamp {
    // Line by line: what leads up to the time; the time; am or pm and a zone's name; an offset.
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
    let offset_minutes = match part("sign") {
        Some(sign) => {
            // The lazy hour reads "+08" whole, and "+0800" or "+530" as hours and minutes.
            let minutes = (number("oh") * 60 + number("om")) as i32;
            Some(if sign == "-" { -minutes } else { minutes })
        }
        None => part("name").and_then(|name| named_offset(name, zone)),
    };
    Stamp {
        day: mention.day,
        // A leap second is read as the second before it.
        time: NaiveTime::from_hms_opt(hour, number("m"), number("s").min(59)),
        offset: offset_minutes.and_then(|minutes| FixedOffset::east_opt(minutes * 60)),
    }
}

/// A zone's offset in minutes. `CST` is China's time for a source at UTC+8, and Chicago's for anyone else.
fn named_offset(name: &str, zone: Tz) -> Option<i32> {
    let name = name.to_ascii_uppercase();
    let reference = NaiveDate::from_ymd_opt(2020, 1, 1)?;
    if name == "CST" && zone.offset_from_utc_date(&reference).fix().local_minus_utc() == CHINA_MINUTES * 60 {
        return Some(CHINA_MINUTES);
    }
    ZONES.iter().find(|(known, _)| *known == name).map(|&(_, minutes)| minutes)
}

/// Reads "3 hours ago" or "昨天", which are only meaningful at the moment of fetching.
pub fn relative(text: &str, now: DateTime<Utc>, zone: Tz) -> Option<Published> {
    let text = text.trim().to_lowercase();
    let days_ago = |days| Some(Published::Day(now.with_timezone(&zone).date_naive() - Duration::days(days)));
    let ago = pattern!(r"^([0-9]{1,3}|an?) ?(min|分钟|分鐘|h|小时|小時|d|天|w|周)[a-z]* ?(?:ago|前)$");
    if let Some(found) = ago.captures(&text) {
        // "An hour ago" has no digits.
        let count = found[1].parse().unwrap_or(1);
        return match &found[2] {
            "d" | "天" => days_ago(count),
            "w" | "周" => days_ago(7 * count),
            "min" | "分钟" | "分鐘" => Some(Published::At(now - Duration::minutes(count))),
            _ => Some(Published::At(now - Duration::hours(count))),
        };
    }
    let named = [("today", 0), ("今天", 0), ("yesterday", 1), ("昨天", 1), ("前天", 2)];
    let (_, days) = named.into_iter().find(|(word, _)| text.starts_with(word))?;
    days_ago(days)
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
            "周一, 08 6月 2026 15:00:00 +0800",
            "星期一, 8 六月 2026 15:00:00 CST",
            "二〇二六年六月八日（星期一）15:00",
            "Пн, 08 июн 2026 10:00:00 +0300",
            "Mon, 06/08/2026 - 15:00",
            "Mon, 08/06/2026 - 15:00",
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
