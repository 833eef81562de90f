//! Turns bytes into text, whatever they were saved as and whatever they claim to be.
//!
//! encoding_rs follows a byte-order mark and decodes, and chardetng guesses. The three checks of our own
//! each cover files that this pair would garble; the tests hold an example of each.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::pattern;

/// How far into a page or a feed its declaration is looked for.
const DECLARATION_BYTES: usize = 8192;
/// Bounds the time that a guess takes on a large file.
const GUESS_BYTES: usize = 1 << 20;
/// Damaged UTF-8 has more than this many sound non-ASCII characters for each stray byte.
const CHARACTERS_PER_STRAY_BYTE: usize = 3;
/// Counting stops after this many stray bytes, so that a large file in another encoding is not read twice.
const STRAY_BYTES_COUNTED: usize = 200;

/// `header` is the Content-Type that came with the bytes, if any. A byte-order mark outranks all else.
pub fn decode(bytes: &[u8], header: Option<&str>) -> String {
    let (text, _, _) = likely_encoding(bytes, header).decode(bytes);
    // Files that were joined or converted can start with more than one mark.
    text.trim_start_matches('\u{feff}').to_owned()
}

fn likely_encoding(bytes: &[u8], header: Option<&str>) -> &'static Encoding {
    if let Some(utf16) = unmarked_utf16(bytes) {
        return utf16;
    }
    // Other encodings almost never form valid UTF-8, so the bytes outrank a stale declaration.
    if is_mostly_utf8(bytes) {
        return UTF_8;
    }
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)]);
    header.and_then(declared_in).or_else(|| declared_in(&start)).unwrap_or_else(|| guess(bytes))
}

/// UTF-16 that starts with two Latin characters and no byte-order mark. chardetng never guesses UTF-16.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// UTF-8, perhaps with a stray byte or a cut-off end. chardetng rules UTF-8 out at the first such byte.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return true;
    }
    let mut sound_characters = 0;
    let mut stray_bytes = 0;
    for chunk in bytes.utf8_chunks() {
        sound_characters += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        stray_bytes += chunk.invalid().len();
        if stray_bytes > STRAY_BYTES_COUNTED {
            break;
        }
    }
    sound_characters > stray_bytes * CHARACTERS_PER_STRAY_BYTE
}

/// The legacy encoding that a header, a `<meta>` or an XML prolog names. A guess often fails on a short text.
fn declared_in(text: &str) -> Option<&'static Encoding> {
    let declaration = pattern!(r#"(?i-u)(?:charset|encoding)\s*=\s*["']?([a-z0-9_-]+)"#).captures(text)?;
    let encoding = Encoding::for_label_no_replacement(declaration[1].as_bytes())?;
    // The bytes have already shown that they are none of these.
    if [UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) { None } else { Some(encoding) }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes.len().min(GUESS_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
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
    fn utf16_needs_no_byte_order_mark() {
        let note = format!("# {CHINESE}");
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = note.encode_utf16().flat_map(to_bytes).collect();
            assert_eq!(decode(&bytes, None), note);
        }
    }

    #[test]
    fn a_declaration_settles_what_is_too_short_to_guess() {
        for (encoding, title) in [(encoding_rs::GBK, "新闻"), (encoding_rs::ISO_8859_15, "5 €")] {
            let (bare, _, _) = encoding.encode(title);
            assert_ne!(guess(&bare), encoding);
            assert_eq!(decode(&bare, Some(&format!("text/plain; charset={}", encoding.name()))), title);
            let page = format!("<meta charset={}><title>{title}</title>", encoding.name());
            let (bytes, _, _) = encoding.encode(&page);
            assert_eq!(decode(&bytes, None), page);
        }
    }

    #[test]
    fn big5_is_guessed() {
        let note = "報名截止日期提前到九月十八日，原定日期作廢。";
        let (bytes, _, _) = encoding_rs::BIG5.encode(note);
        assert_eq!(decode(&bytes, None), note);
    }

    #[test]
    fn one_stray_byte_costs_one_character() {
        let bytes = [CHINESE.as_bytes(), b"\xff"].concat();
        assert_eq!(decode(&bytes, None), format!("{CHINESE}\u{fffd}"));
    }
}
