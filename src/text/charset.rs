//! Turns bytes into text, whatever they were saved as and whatever they claim to be.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// `header` is the Content-Type that came with the bytes, if any.
pub fn decode(bytes: &[u8], header: Option<&str>) -> String {
    let mut text = encoding(bytes, header).decode_with_bom_removal(bytes).0.into_owned();
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    text
}

fn encoding(bytes: &[u8], header: Option<&str>) -> &'static Encoding {
    if let Some(marked) = Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or_else(|| bare_utf16(bytes))
    {
        return marked;
    }
    // Other encodings almost never form valid UTF-8, so the bytes outrank a stale declaration.
    if is_mostly_utf8(bytes) {
        return UTF_8;
    }
    let start: String =
        bytes.iter().take(8192).filter(|byte| byte.is_ascii()).map(|&byte| char::from(byte)).collect();
    let mut declared = header.into_iter().chain([start.as_str()]).filter_map(declared_in);
    declared.find(|&encoding| ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding)).unwrap_or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes[..bytes.len().min(1 << 20)], bytes.len() <= 1 << 20);
        detector.guess(None, Utf8Detection::Deny)
    })
}

fn declared_in(text: &str) -> Option<&'static Encoding> {
    let found = super::pattern!(r#"(?i-u)(?:charset|encoding)\s*=\s*["']?([a-z0-9_-]+)"#).captures(text)?;
    Encoding::for_label_no_replacement(found[1].as_bytes())
}

fn bare_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// A stray byte or a cut-off end does not make a text something else.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return true;
    }
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        bad += chunk.invalid().len();
        if bad > 200 {
            break;
        }
    }
    good > bad * 3
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHINESE: &str = "报名截止日期提前到九月十八日，原定日期作废。";

    #[test]
    fn text_survives_every_common_way_of_saving() {
        let gbk = encoding_rs::GBK.encode(CHINESE).0;
        let utf16: Vec<u8> = format!("\u{feff}{CHINESE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(&gbk, None), CHINESE);
        assert_eq!(decode(&gbk, Some("text/html; charset=utf-8")), CHINESE);
        assert_eq!(decode(&utf16, None), CHINESE);
        assert_eq!(decode(format!("\u{feff}{CHINESE}").as_bytes(), None), CHINESE);
        assert_eq!(decode(CHINESE.as_bytes(), Some("text/xml; charset=gbk")), CHINESE);
    }

    #[test]
    fn one_stray_byte_costs_one_character() {
        let bytes = [CHINESE.as_bytes(), b"\xff"].concat();
        assert_eq!(decode(&bytes, None), format!("{CHINESE}\u{fffd}"));
    }
}
