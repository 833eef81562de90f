//! Holds the file against the schema. The `config` crate gives no lines and coerces values, so this goes first.

mod relations;

use std::ops::Range;

use toml_edit::{Document, Item, TableLike, TomlError};

use super::schema::{Keys, Kind, REQUIREMENTS, ROOT, filled, nearest};
use crate::text;

pub struct Fault {
    pub line: usize,
    pub message: String,
}

type Span = Option<Range<usize>>;

struct Validator<'a> {
    text: &'a str,
    faults: Vec<Fault>,
}

pub fn faults(text: &str) -> Vec<Fault> {
    let mut validator = Validator { text, faults: Vec::new() };
    match Document::parse(text) {
        Ok(document) => {
            validator.table(document.as_table(), ROOT, "");
            validator.relations(document.as_table());
            validator.requirements(document.as_table());
        }
        Err(error) => validator.syntax(&error),
    }
    validator.faults.sort_by_key(|fault| fault.line);
    validator.faults
}

/// The tables of an array, written either as `[[name]]` or inline.
fn tables(item: &Item) -> Option<Vec<(&dyn TableLike, Span)>> {
    if let Some(array) = item.as_array_of_tables() {
        return Some(array.iter().map(|table| (table as &dyn TableLike, table.span())).collect());
    }
    item.as_array()?
        .iter()
        .map(|value| Some((value.as_inline_table()? as &dyn TableLike, value.span())))
        .collect()
}

/// Where a key that is valid elsewhere should go.
fn home_of(key: &str) -> Option<String> {
    let holds = |keys: Keys| keys.iter().any(|(known, _)| *known == key);
    let in_table = ROOT.iter().find_map(|(name, kind)| match kind {
        Kind::Table(keys) if holds(keys) => Some(format!("under [{name}]")),
        Kind::Tables(keys) if holds(keys) => Some(format!("under [[{name}]]")),
        _ => None,
    });
    holds(ROOT).then(|| "at the top of the file, before any [table]".to_owned()).or(in_table)
}

impl Validator<'_> {
    fn line(&self, span: &Span) -> usize {
        let start = span.as_ref().map_or(0, |span| span.start);
        self.text.bytes().take(start).filter(|&byte| byte == b'\n').count() + 1
    }

    fn fault(&mut self, span: &Span, message: String) {
        self.faults.push(Fault { line: self.line(span), message: text::one_line(&message) });
    }

    fn syntax(&mut self, error: &TomlError) {
        let line = self.text.lines().nth(self.line(&error.span()) - 1).unwrap_or_default();
        let mut outside_strings = line.split('"').step_by(2).flat_map(str::chars).take_while(|&c| c != '#');
        let message = match outside_strings.find(|&c| "“”‘’＂＝，［］【】：\u{3000}\u{a0}".contains(c))
        {
            _ if line.starts_with("```") => "a Markdown fence is not TOML; delete this line".to_owned(),
            Some(c) if c.is_whitespace() => {
                "a wide or no-break space is not TOML; type a plain space".to_owned()
            }
            Some(c) => format!("`{c}` is not TOML; type plain quotes (\") and half-width punctuation"),
            None => format!("this is not valid TOML: {}", error.message()),
        };
        self.fault(&error.span(), message);
    }

    /// `path` is the names of the tables around it, each with its dot.
    fn table(&mut self, table: &dyn TableLike, keys: Keys, path: &str) {
        for (key, item) in table.iter() {
            let span = table.key(key).and_then(|key| key.span()).or(item.span());
            if let Some((_, kind)) = keys.iter().find(|(known, _)| *known == key) {
                self.value(key, item, kind, &span, path);
                continue;
            }
            let guess = nearest(key, keys.iter().map(|(known, _)| *known)).unwrap_or_default();
            let advice = match home_of(key) {
                Some(home) => format!("it belongs {home}, or did you mean `{guess}`?"),
                None => format!("did you mean `{guess}`?"),
            };
            self.fault(&span, format!("unknown key `{key}`; {advice}"));
        }
    }

    fn value(&mut self, key: &str, item: &Item, kind: &Kind, span: &Span, path: &str) {
        let wanted = match kind {
            Kind::Flag if item.is_bool() => return,
            Kind::Flag => "true or false, without quotes".to_owned(),
            Kind::Whole(low, high) if item.as_integer().is_some_and(|n| (*low..=*high).contains(&n)) => {
                return;
            }
            Kind::Whole(low, high) => format!("a whole number from {low} to {high}"),
            Kind::Amount
                if item
                    .as_float()
                    .or(item.as_integer().map(|n| n as f64))
                    .is_some_and(|n| (0.0..1e9).contains(&n)) =>
            {
                return;
            }
            Kind::Amount => "a number, zero or more, without quotes or a currency sign".to_owned(),
            Kind::Id if item.is_integer() || item.as_str().is_some_and(|id| !id.trim().is_empty()) => return,
            Kind::Id => "a whole number, or a name in quotes".to_owned(),
            Kind::Free if item.is_table_like() => return,
            Kind::Named
                if item.as_table_like().is_some_and(|table| {
                    table
                        .iter()
                        .all(|(_, value)| value.is_value() && !value.is_array() && !value.is_inline_table())
                }) =>
            {
                return;
            }
            Kind::Free | Kind::Named => "a table, such as { key = \"value\" }".to_owned(),
            Kind::Choice(choices) if item.as_str().is_some_and(|text| choices.contains(&text)) => return,
            Kind::Choice(choices) => format!("one of \"{}\"", choices.join("\", \"")),
            Kind::Text(check) => match item.as_str().map(check) {
                Some(Ok(())) => return,
                Some(Err(problem)) => return self.fault(span, format!("`{key}`: {problem}")),
                None => "text in quotes".to_owned(),
            },
            Kind::Texts(check) => {
                match item.as_array().filter(|array| array.iter().all(|value| value.is_str())) {
                    Some(array) => {
                        for (number, value) in (1..).zip(array) {
                            if let Some(Err(problem)) = value.as_str().map(check) {
                                self.fault(&value.span(), format!("`{key}`, item {number}: {problem}"));
                            }
                        }
                        return;
                    }
                    None => "a list of texts, such as [\"one\", \"two\"]".to_owned(),
                }
            }
            Kind::Phrases(keys) if item.is_array() || item.is_array_of_tables() => {
                return self.phrases(key, item, keys, path);
            }
            Kind::Phrases(_) => {
                "a list of texts or tables, such as [\"one\", { name = \"two\", must = [\"word\"] }]"
                    .to_owned()
            }
            Kind::Table(keys) => match item.as_table_like() {
                Some(table) => return self.table(table, keys, &format!("{path}{key}.")),
                None => format!("written as [{path}{key}], in single brackets"),
            },
            Kind::Tables(keys) => match tables(item) {
                Some(tables) => {
                    return tables
                        .into_iter()
                        .for_each(|(table, _)| self.table(table, keys, &format!("{path}{key}.")));
                }
                None => format!("written as [[{path}{key}]], in double brackets"),
            },
        };
        self.fault(span, format!("`{key}` must be {wanted}"));
    }

    fn phrases(&mut self, key: &str, item: &Item, keys: Keys, path: &str) {
        let mut tables = if item.is_array() { Vec::new() } else { tables(item).unwrap_or_default() };
        for (number, value) in (1..).zip(item.as_array().into_iter().flatten()) {
            if let Some(table) = value.as_inline_table() {
                tables.push((table, value.span()));
            } else if let Err(problem) =
                value.as_str().map_or(Err("it must be text in quotes".into()), filled)
            {
                self.fault(&value.span(), format!("`{key}`, item {number}: {problem}"));
            }
        }
        for (table, span) in tables {
            self.table(table, keys, &format!("{path}{key}."));
            if !table.contains_key("name") {
                self.fault(&span, format!("a table in `{key}` needs a `name`: the topic, in a few words"));
            }
        }
    }

    fn requirements(&mut self, root: &dyn TableLike) {
        for (name, when, needed) in REQUIREMENTS {
            let mut path = name.split('.');
            let Some(table) = path.try_fold(root, |table, key| table.get(key)?.as_table_like()) else {
                continue;
            };
            let span = table
                .key(when)
                .or(root.key(name.split('.').next().unwrap_or(name)))
                .and_then(|key| key.span());
            let is_missing = |keys: &&&str| {
                (when.is_empty() || table.contains_key(when))
                    && !keys.split('|').any(|key| table.contains_key(key))
            };
            for keys in needed.iter().filter(is_missing) {
                let subject = if when.is_empty() { format!("[{name}]") } else { format!("`{when}`") };
                self.fault(&span, format!("{subject} needs `{}` as well", keys.replace('|', "` or `")));
            }
        }
    }
}
