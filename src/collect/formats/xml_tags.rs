//! Finds the tags in XML that need not be well formed.

use std::ops::Range;

use memchr::{memchr, memchr2, memmem};

use crate::text::pattern;

pub struct Tag<'a> {
    pub span: Range<usize>,
    /// Empty for CDATA, a comment or a processing instruction.
    pub name: &'a str,
    pub attributes: &'a str,
    pub closes: bool,
    /// As in `<a/>`.
    pub is_empty: bool,
}

impl<'a> Tag<'a> {
    /// The attributes' names and values, with the entities still in them.
    pub fn pairs(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let pair = pattern!(r#"([A-Za-z_][A-Za-z0-9_:.-]*)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))"#);
        pair.captures_iter(self.attributes).take(MOST_ATTRIBUTES).map(|found| found.extract().1.into())
    }
}

const MOST_ATTRIBUTES: usize = 50;
const SECTIONS: [(&str, &str); 3] = [("<![CDATA[", "]]>"), ("<!--", "-->"), ("<?", "?>")];

/// A `<` that starts no tag is left in the text between the tags.
pub fn tags(xml: &str) -> impl Iterator<Item = Tag<'_>> {
    // A section that never ends is not searched for twice, which would take quadratic time.
    let (mut from, mut can_end) = (0, [true; SECTIONS.len()]);
    std::iter::from_fn(move || {
        loop {
            let start = from + memchr(b'<', &xml.as_bytes()[from..])?;
            let tag = match SECTIONS.iter().position(|(opening, _)| xml[start..].starts_with(opening)) {
                Some(kind) if can_end[kind] => {
                    let found = section(xml, start, SECTIONS[kind]);
                    can_end[kind] = found.is_some();
                    found
                }
                _ => element(xml, start),
            };
            from = tag.as_ref().map_or(start + 1, |tag| tag.span.end);
            if tag.is_some() {
                return tag;
            }
        }
    })
}

fn section<'a>(xml: &str, start: usize, (opening, closing): (&str, &str)) -> Option<Tag<'a>> {
    let inside = start + opening.len();
    let end = inside + memmem::find(&xml.as_bytes()[inside..], closing.as_bytes())? + closing.len();
    Some(Tag { span: start..end, name: "", attributes: "", closes: false, is_empty: true })
}

fn element(xml: &str, start: usize) -> Option<Tag<'_>> {
    let mut last = start + 1 + memchr2(b'<', b'>', &xml.as_bytes()[start + 1..])?;
    // A `>` between quotes is part of a value.
    if xml[start..last].bytes().filter(|&byte| byte == b'"').count() % 2 == 1
        && let Some(whole) = pattern!(r#"^<(?:[^<>"]|"[^<"]*")*>"#).find(&xml[start..])
    {
        last = start + whole.end() - 1;
    }
    let inside = xml[start + 1..=last].strip_suffix('>')?;
    let (closes, inside) = inside.strip_prefix('/').map_or((false, inside), |rest| (true, rest));
    let (is_empty, inside) = inside.strip_suffix('/').map_or((false, inside), |rest| (true, rest));
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_:.-".contains(byte);
    let (name, attributes) = inside.split_at(inside.bytes().take_while(in_name).count());
    let is_tag = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && (attributes.is_empty() || attributes.starts_with(char::is_whitespace));
    is_tag.then_some(Tag { span: start..last + 1, name, attributes, closes, is_empty })
}
