//! Gathers what is wrong with a config, and where.

use std::{ops::Range, path::Path};

use crate::text;

/// Bytes of the file. None for what the file does not spell out.
pub type Span = Option<Range<usize>>;

pub struct Fault {
    /// None if only variables are at fault.
    line: Option<usize>,
    variables: Vec<String>,
    pub(super) message: String,
}

impl Fault {
    /// Such as `briefd.toml:3: unknown key …` or `BRIEFD__WEB__LISTEN: …`.
    pub fn describe(&self, file: &Path) -> String {
        let mut places: Vec<String> = self.variables.iter().map(|name| text::one_line(name)).collect();
        if let Some(line) = self.line {
            places.insert(0, format!("{}:{line}", file.display()));
        }
        format!("{}: {}", places.join(", "), self.message)
    }
}

pub struct Faults<'a> {
    file_text: &'a str,
    found: Vec<Fault>,
}

impl<'a> Faults<'a> {
    pub fn new(file_text: &'a str) -> Self {
        Self { file_text, found: Vec::new() }
    }

    pub fn add(&mut self, span: &Span, message: &str) {
        self.add_with_variables(span, Vec::new(), message);
    }

    /// For a fault in which `variables` have a part, beside the file or without it.
    pub fn add_with_variables(&mut self, span: &Span, variables: Vec<String>, message: &str) {
        let is_in_file = span.is_some() || variables.is_empty();
        let line = is_in_file.then(|| self.line(span));
        self.found.push(Fault { line, variables, message: text::one_line(message) });
    }

    /// Counts from 1.
    pub fn line(&self, span: &Span) -> usize {
        let start = span.as_ref().map_or(0, |span| span.start);
        self.file_text.bytes().take(start).filter(|&byte| byte == b'\n').count() + 1
    }

    pub fn into_sorted(mut self) -> Vec<Fault> {
        self.found.sort_by_key(|fault| fault.line);
        self.found
    }
}
