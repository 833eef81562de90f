//! The values of numbers that are written in English or Chinese words.

/// Zero to twenty and then the tens, as a pattern. A word's place in it gives its value.
pub const SMALL_NUMBERS: &str = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\
    thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen|\
    twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety";

/// "fifty", "twenty-one".
pub fn english_number(words: &str) -> f64 {
    words.split('-').filter_map(english_word).map(|value| value as f64).sum()
}

fn english_word(word: &str) -> Option<usize> {
    let place = SMALL_NUMBERS.split('|').position(|known| known.eq_ignore_ascii_case(word))?;
    Some(if place <= 20 { place } else { 20 + (place - 20) * 10 })
}

/// "二十五", "两百".
pub fn chinese_number(numerals: &str) -> f64 {
    let mut total = 0.0;
    let mut digit = None;
    for c in numerals.chars() {
        match place_value(c) {
            Some(place) => total += digit.take().unwrap_or(1.0) * place,
            None => digit = Some(chinese_digit(c)),
        }
    }
    total + digit.unwrap_or(0.0)
}

fn chinese_digit(c: char) -> f64 {
    // The only other digits are 两 and 兩.
    "零一二三四五六七八九".chars().position(|known| known == c).unwrap_or(2) as f64
}

/// What a word after a number multiplies it by: "million", "k", "千万".
pub fn multiplier(word: &str) -> f64 {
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
    match c {
        '十' => Some(1e1),
        '百' => Some(1e2),
        '千' => Some(1e3),
        '万' | '萬' => Some(1e4),
        '亿' | '億' => Some(1e8),
        _ => None,
    }
}
