//! Keeps text from outside from calling anyone, or becoming markup.

use crate::text::pattern;

/// The full-width form, which reads the same and means nothing to a parser.
fn wide(c: char) -> char {
    char::from_u32(u32::from(c) + 0xfee0).unwrap_or(c)
}

pub fn widened(text: &str, marks: &[char]) -> String {
    text.chars().map(|c| if marks.contains(&c) { wide(c) } else { c }).collect()
}

/// Some services find mentions even in plain text, so no escape would do. A mail address is left as it is.
pub fn without_calls(text: &str) -> String {
    let calls = pattern!(r"([A-Za-z0-9]@[A-Za-z0-9-]+\.[A-Za-z])|@|<[!#/A-Za-z]|<@|&#");
    let defused = |found: &regex::Captures| match found
        .get(1)
        .filter(|address| !pattern!("(?i)@(all|here|everyone|channel)").is_match(address.as_str()))
    {
        Some(address) => address.as_str().to_owned(),
        None => widened(&found[0], &['@', '<', '&']),
    };
    calls.replace_all(text, defused).into_owned()
}

pub fn entities(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// For Slack and Telegram, which show an escaped bracket as it is.
pub fn angled(text: &str) -> String {
    without_calls(&entities(text))
}

/// The Markdown of DingTalk and WeCom has no escape that can be relied on.
pub fn markdown(text: &str) -> String {
    let text = widened(&without_calls(text), &['[', ']', '<', '>', '*', '`', '\\']);
    pattern!(r"^#|&[A-Za-z]+;|__+|~~+")
        .replace_all(&text, |found: &regex::Captures| widened(&found[0], &['#', '&', '_', '~']))
        .into_owned()
}

/// Cannot end the link that it stands in, in any dialect.
pub fn address(link: &str) -> String {
    let encoded = |found: &regex::Captures| format!("%{:02X}", found[0].as_bytes()[0]);
    pattern!(r#"[()<>|"\\\[\]` ]"#).replace_all(link, encoded).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_are_defused_and_ordinary_text_is_kept() {
        assert_eq!(
            without_calls("@bob 找@所有人 <@U1> <at id=all>"),
            "＠bob 找＠所有人 ＜＠U1> ＜at id=all>"
        );
        assert_eq!(without_calls("Write to a@b.example if x < 3"), "Write to a@b.example if x < 3");
        assert_eq!(without_calls("all@everyone.Now"), "all＠everyone.Now");
        assert_eq!(markdown("# C# gpt_4 [a](b) R&D"), "＃ C# gpt_4 ［a］(b) R&D");
    }
}
