//! Keeps text from outside from mentioning anyone, or becoming markup.

use regex::Captures;

use crate::text::{pattern, word_list};

/// From an ASCII character to its full-width form, in Unicode.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

/// Widens whatever could open a mention, and leaves a mail address as it is. Some services find mentions
/// even in plain text, so no escape would do.
pub fn without_mentions(text: &str) -> String {
    // The group is the middle of a mail address. The rest open a mention, a tag or a character's code.
    let openers = pattern!(r"([A-Za-z0-9]@[A-Za-z0-9-]+\.[A-Za-z])|@|<[!#/A-Za-z]|<@|&#");
    let mentions_everyone = word_list!("escape.words.toml", "mentions_everyone");
    let defused = |found: &Captures| {
        let is_mail_address = found.get(1).is_some() && !mentions_everyone.is_match(&found[0]);
        if is_mail_address { found[0].to_owned() } else { widened(&found[0], &['@', '<', '&']) }
    };
    openers.replace_all(text, defused).into_owned()
}

/// For Slack and Telegram, which show an escaped bracket as it is.
pub fn angled(text: &str) -> String {
    without_mentions(&entities(text))
}

/// For DingTalk and WeCom, whose Markdown has no escape that can be relied on.
pub fn markdown(text: &str) -> String {
    let text = widened(&without_mentions(text), &['[', ']', '<', '>', '*', '`', '\\']);
    // These are markup only as a heading, an entity or a run, so "C#" and "gpt_4" stay as they are.
    let markup = pattern!(r"^#|&[A-Za-z]+;|__+|~~+");
    markup.replace_all(&text, |found: &Captures| widened(&found[0], &['#', '&', '_', '~'])).into_owned()
}

/// Encodes whatever could end the link that the address stands in, in any dialect.
pub fn address(link: &str) -> String {
    let delimiters = pattern!(r#"[()<>|"\\\[\]` ]"#);
    let encoded = |found: &Captures| format!("%{:02X}", found[0].as_bytes()[0]);
    delimiters.replace_all(link, encoded).into_owned()
}

pub fn entities(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Gives these ASCII characters their full-width form, which reads the same and means nothing to a parser.
pub fn widened(text: &str, characters: &[char]) -> String {
    let wide = |c: char| char::from_u32(u32::from(c) + FULL_WIDTH_OFFSET).unwrap_or(c);
    text.chars().map(|c| if characters.contains(&c) { wide(c) } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_are_defused_and_ordinary_text_is_kept() {
        assert_eq!(
            without_mentions("@bob 找@所有人 <@U1> <at id=all>"),
            "＠bob 找＠所有人 ＜＠U1> ＜at id=all>"
        );
        assert_eq!(without_mentions("Write to a@b.example if x < 3"), "Write to a@b.example if x < 3");
        assert_eq!(without_mentions("all@everyone.Now"), "all＠everyone.Now");
        assert_eq!(markdown("# C# gpt_4 [a](b) R&D"), "＃ C# gpt_4 ［a］(b) R&D");
    }
}
