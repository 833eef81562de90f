//! One line of a chat message, before any service's markup.

use crate::text;

/// Raw text. Each dialect escapes it in its own way.
#[derive(Clone, Default)]
pub struct Line {
    pub text: String,
    pub link: Option<String>,
    pub is_heading: bool,
    /// It is set off from the line before.
    pub opens_group: bool,
}

impl Line {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A line that opens a group.
    pub fn apart(text: &str) -> Self {
        Self { opens_group: true, ..Self::plain(text) }
    }

    /// Cuts the line in two: after a space or a stop in its second quarter, or else in the middle.
    pub fn halves(&self) -> [Self; 2] {
        let head = text::head(&self.text, self.text.chars().count() / 2);
        let last_break = head.rmatch_indices([' ', '。', '，']).next().map(|(at, stop)| at + stop.len());
        let cut = last_break.filter(|at| 2 * at > head.len()).unwrap_or(head.len());
        let (first, second) = self.text.split_at(cut);
        [Self { text: first.into(), ..self.clone() }, Self::plain(second)]
    }
}

/// The runs of lines that belong together.
pub fn groups(lines: &[Line]) -> impl DoubleEndedIterator<Item = &[Line]> {
    lines.chunk_by(|_, next| !next.opens_group)
}

/// Writes each line, with `between` inside a group and an empty line between groups.
pub fn joined(lines: &[Line], between: &str, write: impl Fn(&Line) -> String) -> String {
    let write_group = |group: &[Line]| group.iter().map(&write).collect::<Vec<_>>().join(between);
    groups(lines).map(write_group).collect::<Vec<_>>().join("\n\n")
}
