//! The days, times, places and amounts in a sentence, each with where it stands.

use std::{mem::discriminant, ops::Range};

use regex::Captures;

use crate::text::{
    is_cjk,
    months::month_number,
    numerals::chinese_number,
    pattern,
    quantity::{self, quantities},
    terms::{is_stop_word, terms},
    word_list,
};

/// Stands for each byte of a fact that was read, so that nothing is read twice and no offset moves.
pub const MASK: &str = "|";
const MONTH: &str = "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|\
    Sep(?:tember|t)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)";
const WEEKDAY: &str = "(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|(?:周|週|星期|礼拜)[一二三四五六日天])";
/// Times are compared on a clock of twelve hours, as "3 o'clock" and "15:00" may be one time.
const CLOCK_MINUTES: u32 = 12 * 60;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Day {
        month: Option<u32>,
        day: u32,
    },
    /// From Monday, which is 0.
    Weekday(usize),
    /// In minutes.
    Time(u32),
    /// Its words, or its Chinese characters.
    Place(Vec<String>),
    Amount {
        value: f64,
        unit: Option<&'static str>,
    },
}

impl Value {
    fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Day { month, day }, Self::Day { month: other_month, day: other_day }) => {
                day == other_day && (month == other_month || month.is_none() || other_month.is_none())
            }
            // A place is often named again in fewer words.
            (Self::Place(own), Self::Place(other)) => is_within(own, other) || is_within(other, own),
            _ => self == other,
        }
    }
}

/// Whether `whole` has all of `part`, in order.
fn is_within(part: &[String], whole: &[String]) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|word| rest.any(|known| known == word))
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub value: Value,
    /// The end, if it is a range.
    pub until: Option<Value>,
    pub span: Range<usize>,
    /// What a bare number counts: the next word, or the next Chinese character.
    pub counts: String,
}

impl Fact {
    fn new(value: Value, span: Range<usize>) -> Self {
        Self { value, until: None, span, counts: String::new() }
    }

    /// Whether the two could be rival answers to one question.
    pub fn same_kind(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Amount { unit, .. }, Value::Amount { unit: other_unit, .. }) => unit == other_unit,
            (own, other) => discriminant(own) == discriminant(other),
        }
    }

    /// Whether they say the same. A range agrees with either of its ends.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let starts_agree = self.value.agrees_with(&other.value);
        match (&self.until, &other.until) {
            (Some(own), Some(other)) => starts_agree && own.agrees_with(other),
            (Some(end), None) => starts_agree || end.agrees_with(&other.value),
            (None, Some(end)) => starts_agree || end.agrees_with(&self.value),
            (None, None) => starts_agree,
        }
    }

    /// Whether both are bare numbers that count the same thing.
    pub fn counts_as(&self, other: &Self) -> bool {
        !self.counts.is_empty() && self.counts == other.counts
    }

    pub fn is_amount(&self) -> bool {
        matches!(self.value, Value::Amount { .. })
    }

    pub fn is_place(&self) -> bool {
        matches!(self.value, Value::Place(_))
    }

    pub fn is_when(&self) -> bool {
        !self.is_amount() && !self.is_place()
    }
}

/// Every fact in the sentence, in order.
pub fn facts(sentence: &str) -> Vec<Fact> {
    let mut found: Vec<Fact> = Vec::new();
    for read in [days, times, weekdays, places, amounts] {
        found.extend(read(&masked(sentence, &found)));
    }
    found.sort_by_key(|fact| fact.span.start);
    joined(found, sentence)
}

/// The sentence with [`MASK`] in place of these facts.
pub fn masked<'a>(sentence: &str, facts: impl IntoIterator<Item = &'a Fact>) -> String {
    let mut masked = sentence.to_owned();
    for fact in facts {
        masked.replace_range(fact.span.clone(), &MASK.repeat(fact.span.len()));
    }
    masked
}

/// Makes one fact of the two ends of a range, and of the parts of an address.
fn joined(facts: Vec<Fact>, sentence: &str) -> Vec<Fact> {
    let mut joined: Vec<Fact> = Vec::new();
    for fact in facts {
        let Some(last) = joined.last_mut().filter(|last| last.same_kind(&fact) && last.until.is_none())
        else {
            joined.push(fact);
            continue;
        };
        let between = sentence.get(last.span.end..fact.span.start).unwrap_or_default();
        if let (Value::Place(words), Value::Place(more)) = (&mut last.value, &fact.value) {
            if pattern!(r"^,? ?(?:(?:in|at|on|of) )?(?:the )?$").is_match(between) {
                words.extend_from_slice(more);
                last.span.end = fact.span.end;
                continue;
            }
        } else if pattern!(r"^ ?(?:to|until|till|through|[-–—~～至到]|起至) ?$").is_match(between)
            && !word_list!("amendments.words.toml", "moves_from").is_match(&sentence[..last.span.start])
        {
            last.span.end = fact.span.end;
            last.until = Some(fact.value);
            last.counts = fact.counts;
            continue;
        }
        joined.push(fact);
    }
    joined
}

fn number(found: &Captures, names: &[&str]) -> Option<u32> {
    let written = names.iter().find_map(|name| found.name(name))?.as_str();
    let in_words = || if written.starts_with(is_cjk) { Some(chinese_number(written) as u32) } else { None };
    written.parse().ok().or_else(in_words).or_else(|| month_number(written))
}

/// The fact that a match gives. In "3 to 5 May" and "May 3-5", the group `bare` is a second one.
fn with_bare_end(found: &Captures, value: Value, bare: Option<(regex::Match, Value)>) -> Vec<Fact> {
    let whole = found.get_match().range();
    let Some((number, other)) = bare else { return vec![Fact::new(value, whole)] };
    let link = found.name("link").or(found.name("link2")).map_or(number.range(), |link| link.range());
    let (before, after) = (whole.start..link.start, link.end..whole.end);
    if number.start() < link.start {
        vec![Fact::new(other, before), Fact::new(value, after)]
    } else {
        vec![Fact::new(value, before), Fact::new(other, after)]
    }
}

fn days(text: &str) -> Vec<Fact> {
    // The forms, in order: 2026-09-18; 9月18日; 18日; 18 September; September 18; the 18th.
    let day = pattern!(format!(
        r"(?x)(?:{WEEKDAY},?\ ?(?:the\ )?)?
        (?: 20[0-9]{{2}}[-/](?<m0>[01]?[0-9])[-/](?<d0>[0-3]?[0-9])
          | (?:20[0-9]{{2}}\ ?年\ ?)?(?<m1>[0-9]{{1,2}}|[一二三四五六七八九十]{{1,2}})\ ?月\ ?
            (?<d1>[0-9]{{1,2}}|[一二三四五六七八九十]{{1,3}})\ ?[日号號]
          | (?<d2>[0-9]{{1,2}})\ ?日
          | (?-u:\b)(?:(?<bare>[0-9]{{1,2}})(?:st|nd|rd|th)?(?<link>\ ?[-–]\ ?|\ (?:to|until|and)\ ))?
            (?<d3>[0-9]{{1,2}})(?:st|nd|rd|th)?\ (?:of\ )?(?<m3>{MONTH})(?-u:\b)(?:,?\ 20[0-9]{{2}})?
          | (?-u:\b)(?<m4>{MONTH})\.?\ (?<d4>[0-9]{{1,2}})(?:st|nd|rd|th)?(?-u:\b)
            (?:(?<link2>[-–])(?<bare2>[0-9]{{1,2}})(?-u:\b))?(?:,?\ 20[0-9]{{2}})?
          | the\ (?<d5>[0-9]{{1,2}})(?:st|nd|rd|th)(?<stop>[.,;]|$|\ (?:at|in|and|instead)\ ) )
        (?:\ ?[(（]{WEEKDAY}[)）]|(?:周|週|星期)[一二三四五六日天])?"
    ));
    let mut days = Vec::new();
    for found in day.captures_iter(text) {
        let month = number(&found, &["m0", "m1", "m3", "m4"]);
        let Some(day) = number(&found, &["d0", "d1", "d2", "d3", "d4", "d5"]) else { continue };
        let bare = found.name("bare").or(found.name("bare2")).zip(number(&found, &["bare", "bare2"]));
        // In "£25 until 30 June", the first number is no day.
        let is_price = |written: &regex::Match| {
            pattern!(r"[$£€¥￥](?:[0-9,]+[.,])?$").is_match(&text[..written.start()])
        };
        let bare = bare.map(|(written, day)| (written, Value::Day { month, day }));
        let skipped = usize::from(bare.as_ref().is_some_and(|(written, _)| is_price(written)));
        days.extend(with_bare_end(&found, Value::Day { month, day }, bare).into_iter().skip(skipped));
        if let Some((last, stop)) = days.last_mut().zip(found.name("stop")) {
            last.span.end = stop.start();
        }
    }
    days
}

fn times(text: &str) -> Vec<Fact> {
    // The forms, in order: 9 to 11.30 am; 下午 14:30; 下午两点半; noon. A zone may follow.
    let time = pattern!(
        r"(?x)(?:(?-u:\b)(?:(?<bare>[0-9]{1,2})(?:[:.](?<bare_minute>[0-5][0-9]))?(?<link>\ ?[-–]\ ?|\ to\ ))?
            (?<h0>[0-9]{1,2})(?:[:.](?<m0>[0-5][0-9]))?\ ?(?i:[ap]m(?-u:\b)|[ap]\.m\.|o['’]clock)
        | (?:(?:[上中下]午|[早晚]上?|凌晨|傍晚)\ ?)?
          (?: (?<h1>[0-9]{1,2})[:：](?<m1>[0-5][0-9])
            | (?<h2>[0-9]{1,2}|十[一二]?|[两三四五六七八九])\ ?点(?:(?<half>半)|(?<m2>[0-5]?[0-9])分?|整)?
            | (?<h3>[0-9]{1,2})\ ?[时時](?:(?<m3>[0-5]?[0-9])分)? )
        | (?-u:\b)(?:noon|midday|midnight)(?-u:\b) )
        (?:\ (?:UTC|GMT|[A-Z]{1,2}[ESDP]T|[EP]T)(?-u:\b))?"
    );
    let at = |hour: u32, minute: Option<u32>| Value::Time((hour * 60 + minute.unwrap_or(0)) % CLOCK_MINUTES);
    let mut times = Vec::new();
    for found in time.captures_iter(text) {
        let hour = number(&found, &["h0", "h1", "h2", "h3"]).unwrap_or(0);
        let minute = number(&found, &["m0", "m1", "m2", "m3"]).or(found.name("half").map(|_| 30));
        let bare = found.name("bare").zip(number(&found, &["bare"]));
        let bare = bare.map(|(written, hour)| (written, at(hour, number(&found, &["bare_minute"]))));
        times.extend(with_bare_end(&found, at(hour, minute), bare));
    }
    times
}

fn weekdays(text: &str) -> Vec<Fact> {
    const NAMES: [&str; 7] = ["Mon 一", "Tue 二", "Wed 三", "Thu 四", "Fri 五", "Sat 六", "Sun 日 天"];
    let read = |found: regex::Match| {
        let is_named = |names: &&str| names.split(' ').any(|name| found.as_str().contains(name));
        Some(Fact::new(Value::Weekday(NAMES.iter().position(is_named)?), found.range()))
    };
    pattern!(format!("[每本下]?{WEEKDAY}s?")).find_iter(text).filter_map(read).collect()
}

fn places(text: &str) -> Vec<Fact> {
    let mut spans = english_places(text);
    spans.extend(chinese_places(text));
    spans.extend(word_list!("amendments.words.toml", "remote").find_iter(text).map(|found| found.range()));
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    let mut places: Vec<Fact> = Vec::new();
    for span in spans {
        if places.last().is_none_or(|last| last.span.end <= span.start) {
            let parts = pattern!(r"\p{Han}|[0-9]+|[\p{L}--\p{Han}]+").find_iter(&text[span.clone()]);
            let words = parts.map(|part| part.as_str().to_lowercase()).collect();
            places.push(Fact::new(Value::Place(words), span));
        }
    }
    places
}

/// Numbered rooms and addresses anywhere; after a word that leads to a place, a kind of place or a name.
fn english_places(text: &str) -> Vec<Range<usize>> {
    let numbered = word_list!("amendments.words.toml", "numbered_place").find_iter(text);
    let mut spans: Vec<Range<usize>> = numbered.map(|found| found.range()).collect();
    for lead in word_list!("amendments.words.toml", "leads_to_place").find_iter(text) {
        let words = pattern!(r"^(?: ?(?:[\p{Latin}0-9][\p{Latin}0-9'’-]*)){1,5}");
        let Some(phrase) = words.find(&text[lead.end()..]) else { continue };
        let start = lead.end() + usize::from(phrase.as_str().starts_with(' '));
        // "To" also leads to people and firms, so there a name alone is a place only after a move.
        let takes_name = !pattern!(r"(?i)^(?:to|from|on|use|using)\b").is_match(lead.as_str());
        let mut is_name = takes_name;
        let mut at = start;
        let mut end = None;
        for word in phrase.as_str().trim_start().split(' ') {
            let is_capital = word.starts_with(char::is_uppercase);
            if !is_capital && word != "new" && is_stop_word(word) || month_number(word).is_some() {
                break;
            }
            is_name &= is_capital;
            let goes_on = end.is_some_and(|end| end + 1 == at) && !word.starts_with(char::is_lowercase);
            if is_name || goes_on || word_list!("amendments.words.toml", "kind_of_place").is_match(word) {
                end = Some(at + word.len());
            }
            at += word.len() + 1;
        }
        spans.extend(end.map(|end| start..end));
    }
    spans
}

/// After a word that leads to a place: all up to the verb of a meeting, or else up to a kind of place.
fn chinese_places(text: &str) -> Vec<Range<usize>> {
    let leads = word_list!("amendments.words.toml", "leads_to_chinese_place");
    let mut spans = Vec::new();
    for lead in leads.find_iter(text) {
        let rest = &text[lead.end()..];
        let Some(run) = pattern!(r"^[\p{Han}A-Za-z0-9 -]{2,24}").find(rest) else { continue };
        let run = run.as_str();
        let stop = word_list!("amendments.words.toml", "ends_chinese_place").find(run);
        let run = &run[..stop.map_or(run.len(), |stop| stop.start())];
        let is_sure = lead.as_str().contains(['点', '址'])
            || (lead.as_str().ends_with('在') && stop.is_some_and(|stop| is_meeting(stop.as_str())));
        let kinds = word_list!("amendments.words.toml", "kind_of_chinese_place").find_iter(run);
        let end = if is_sure { Some(run.trim_end().len()) } else { kinds.last().map(|kind| kind.end()) };
        if let Some(end) = end.filter(|&end| run[..end].chars().count() > 1) {
            spans.push(lead.end()..lead.end() + end);
        }
    }
    spans
}

fn is_meeting(verb: &str) -> bool {
    word_list!("amendments.words.toml", "meets").is_match(verb)
}

fn amounts(text: &str) -> Vec<Fact> {
    let mut amounts = Vec::new();
    let mut from = 0;
    for figure in quantities(text) {
        // A wide currency sign is written narrow in the quantity.
        let written = [figure.written.as_str(), figure.written.trim_start_matches(['¥', '$'])];
        let place = written.iter().find_map(|written| Some((text[from..].find(written)?, written.len())));
        let Some((offset, length)) = place else { continue };
        let span = from + offset..from + offset + length;
        from = span.end;
        let (value, unit) = match &figure.value {
            quantity::Value::Amount { value, unit, .. } => (Some(*value), *unit),
            quantity::Value::Version(_) | quantity::Value::Day { .. } => (None, None),
        };
        let after = &text[span.end..];
        // "One" is as often an article, and "3号楼" and "第3期" are names.
        let is_name = figure.named
            || figure.is_year()
            || text[..span.start].ends_with(['第', '初', '高', '大'])
            || pattern!(r"^(?:st|nd|rd|th|[号號楼栋期届班月季路]|年?级)").is_match(after);
        let Some(value) = value.filter(|&value| !is_name && (!figure.spelled || value > 1.0)) else {
            continue;
        };
        let next = pattern!(r"^[ -]?(\p{Han}|[A-Za-z]+)").captures(after).map(|found| found[1].to_owned());
        let counts = next.and_then(|word| if word.is_ascii() { terms(&word).pop() } else { Some(word) });
        let counts = counts.unwrap_or_default();
        amounts.push(Fact { counts, ..Fact::new(Value::Amount { value, unit }, span) });
    }
    amounts
}
