//! Where a report says that it has its news from.

use super::{language::Language, outlets, pattern, word_list};

/// The outlet to which a sentence credits its news.
pub fn reporter(sentence: &str) -> Option<String> {
    reporters(sentence).into_iter().next()
}

/// Every outlet that a sentence credits, the well-known ones first.
pub fn reporters(sentence: &str) -> Vec<String> {
    let is_credited = |before: &str, after: &str| {
        // Chinese digests end with their source in brackets.
        let signs_off = before.ends_with(['（', '(']) && matches!(after, "）" | ")");
        signs_off
            || word_list!("credits.words.toml", "before_outlet").is_match(before)
            || word_list!("credits.words.toml", "after_outlet").is_match(after)
    };
    let mut names = Vec::new();
    for (span, outlet) in outlets::mentions(sentence) {
        if is_credited(&sentence[..span.start], &sentence[span.end..]) {
            names.push(outlet.name(Language::En).to_owned());
        }
    }
    // Each way of giving credit captures the outlet in a group of its own.
    let credit = pattern!(
        r"(?x)(?:[据據]|援引)\s?《?(?<zh>[^，。,\s《》0-9]{2,12}?)》?\s?(?:今[日天]|昨[日天]|周.|最新|[0-9\ 月]+日)?(?:报道|報導|報道)
        |[Aa]ccording\ to\ (?:a\ )?(?:new\ )?report(?:ing)?\ (?:by|from|in)\ (?:the\ )?(?<by>[A-Z]\w+(?:\ [A-Z]\w+){0,3})
        |[Aa]ccording\ to\ (?<the>The(?:\ [A-Z]\w+){1,3})
        |(?<reports>[A-Z]\w+(?:\ [A-Z]\w+){0,3})\ (?:first\ reported|reports(?:[,.]|\ that))
        |,\ (?<reported>[A-Z]\w+(?:\ [A-Z]\w+){0,3})\ reported(?:[,.]|\ on\ [A-Z])
        |^[^()\n]{0,40}\((?<wire>[A-Z][A-Za-z]+)\)\s?[-–—]"
    );
    if names.is_empty() {
        names.extend(captured_name(credit, sentence));
    }
    names
}

/// Anyone on whose word a sentence rests, who may be a party and no outlet.
pub fn informant(sentence: &str) -> Option<String> {
    let credit = pattern!(
        r"(?x)[Aa]ccording\ to\ (?:the\ )?(?<en>[A-Z]\w+(?:\ [A-Z]\w+){0,3})
        |(?<reported>[A-Z]\w+(?:\ [A-Z]\w+){0,3})\ reported\ that
        |(?:^|[^图片据])来源[：:]\s?(?<from>[^，。,\s）)]{2,12})"
    );
    captured_name(credit, sentence)
}

/// The publisher that a line names as the one that the whole text is taken from.
pub fn reprinted_from(line: &str) -> Option<String> {
    let notice = pattern!(
        r#"(?x)(?:本文(?:来自|來自|转自)|[转轉][载載]自|(?:文章|本文)[来來]源)[：:\s]*(?:微信公众号|公众号)?[：:\s]*[“"「《]?
            (?<zh>[^，。,（()）”"」》]{2,20})
        |(?:[Oo]riginally\ (?:appeared|published)|[Rr]epublished)\ (?:on|in|by|from)\ (?<en>[A-Z]\w+(?:\ [A-Z]\w+){0,3})
        |^[（(]?[来來]源[：:]\s?(?<source>[^，。,\s）)]{2,12})[）)]?$"#
    );
    let name = captured_name(notice, line)?;
    // A bare "source" is as often the caption of a picture.
    let is_caption = pattern!("^[（(]?[来來]源").is_match(line) && outlets::named(&name).is_none();
    let is_own_newsletter = line.contains(&format!("{name}, our "));
    (!is_caption && !is_own_newsletter).then_some(name)
}

/// Whether a sentence tells the reader that it is hearsay.
pub fn hedges_itself(sentence: &str) -> bool {
    word_list!("credits.words.toml", "hedge").is_match(sentence)
}

fn captured_name(pattern: &regex::Regex, text: &str) -> Option<String> {
    let names = pattern.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    let mut names = names.map(|name| name.as_str().trim().trim_start_matches("As "));
    names.find(|name| !word_list!("credits.words.toml", "nobody").is_match(name)).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_credited_outlet_is_read_in_both_languages() {
        for (sentence, expected) in [
            ("Acme will buy Bolt, according to The Ledger.", Some("The Ledger")),
            ("Acme will buy Bolt, Byte Harbour reported on Monday.", Some("Byte Harbour")),
            ("Acme will buy Bolt, reports Reuters.", Some("Reuters")),
            ("As Stackwatch reports, Acme will buy Bolt.", Some("Stackwatch")),
            ("OSLO (Northwire) - Acme will buy Bolt.", Some("Northwire")),
            ("据《晨星报》报道，青石将裁员。", Some("晨星报")),
            ("路透社周二援引知情人士称，青石将裁员。", Some("Reuters")),
            ("青石将裁员（财联社）", Some("Cailian Press")),
            ("据悉路透社将裁员。", None),
            ("据外媒报道，青石将裁员。", None),
            ("Acme sold 40 boats, according to Acme.", None),
            ("Acme reported that its sales rose.", None),
            ("Acme signed a licence with Reuters.", None),
        ] {
            assert_eq!(reporter(sentence).as_deref(), expected, "{sentence}");
        }
    }

    #[test]
    fn a_reprint_names_its_origin_and_a_caption_does_not() {
        for (line, expected) in [
            ("本文来自微信公众号 “青石观察”（ID：qs），作者：林一。", Some("青石观察")),
            ("This story originally appeared in The Ledger.", Some("The Ledger")),
            ("This story originally appeared in Tide Notes, our weekly newsletter.", None),
            ("来源：新华社", Some("新华社")),
            ("来源：招股书", None),
        ] {
            assert_eq!(reprinted_from(line).as_deref(), expected, "{line}");
        }
    }
}
