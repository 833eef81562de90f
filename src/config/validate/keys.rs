//! Checks each key by itself: that the schema knows it, and that its value is of the right kind.

use toml_edit::{Item, TableLike};

use super::faults::{Faults, Span};
use crate::config::schema::{Check, Keys, Kind, ROOT, filled, kind_of, nearest};

/// Bounds prices, caps and weights, which also keeps `inf` out.
const AMOUNT_LIMIT: f64 = 1e9;

/// `path` is the names of the tables around it, each with its dot.
pub fn check_table(table: &dyn TableLike, keys: Keys, path: &str, faults: &mut Faults) {
    for (key, item) in table.iter() {
        let span = table.key(key).and_then(|key| key.span()).or(item.span());
        match kind_of(keys, key) {
            Some(kind) => check_value(key, item, kind, &span, path, faults),
            None => faults.add(&span, &unknown_key(key, keys)),
        }
    }
}

pub fn check_value(key: &str, item: &Item, kind: &Kind, span: &Span, path: &str, faults: &mut Faults) {
    let full_key = format!("{path}{key}");
    if !is_of_kind(item, kind) {
        faults.add(span, &format!("`{key}` must be {}", describe(kind, &full_key)));
        return;
    }
    let inner_path = format!("{full_key}.");
    match kind {
        Kind::Text(check) => {
            if let Err(problem) = check(item.as_str().unwrap_or_default()) {
                faults.add(span, &format!("`{key}`: {problem}"));
            }
        }
        Kind::Texts(check) => check_texts(key, item, *check, faults),
        Kind::Phrases(keys) => check_phrases(key, item, keys, &inner_path, faults),
        Kind::Table(keys) => {
            if let Some(table) = item.as_table_like() {
                check_table(table, keys, &inner_path, faults);
            }
        }
        Kind::Tables(keys) => {
            for (table, _) in tables(item).unwrap_or_default() {
                check_table(table, keys, &inner_path, faults);
            }
        }
        _ => {}
    }
}

/// The tables of an array, written either as `[[name]]` or inline. None if it is anything else.
pub fn tables(item: &Item) -> Option<Vec<(&dyn TableLike, Span)>> {
    if let Some(array) = item.as_array_of_tables() {
        return Some(array.iter().map(|table| (table as &dyn TableLike, table.span())).collect());
    }
    let mut tables = Vec::new();
    for value in item.as_array()? {
        tables.push((value.as_inline_table()? as &dyn TableLike, value.span()));
    }
    Some(tables)
}

/// Whether the type and the range are right. What a text says or a table holds is checked afterwards.
fn is_of_kind(item: &Item, kind: &Kind) -> bool {
    match kind {
        Kind::Flag => item.is_bool(),
        Kind::Whole(low, high) => item.as_integer().is_some_and(|number| (*low..=*high).contains(&number)),
        Kind::Amount => {
            let amount = item.as_float().or(item.as_integer().map(|number| number as f64));
            amount.is_some_and(|amount| (0.0..AMOUNT_LIMIT).contains(&amount))
        }
        Kind::Id => item.is_integer() || item.as_str().is_some_and(|id| !id.trim().is_empty()),
        Kind::Free | Kind::Table(_) => item.is_table_like(),
        Kind::Named => {
            item.as_table_like().is_some_and(|table| table.iter().all(|(_, value)| is_single_value(value)))
        }
        Kind::Choice(choices) => item.as_str().is_some_and(|text| choices.contains(&text)),
        Kind::Text(_) => item.is_str(),
        Kind::Texts(_) => item.as_array().is_some_and(|array| array.iter().all(|value| value.is_str())),
        Kind::Phrases(_) => item.is_array() || item.is_array_of_tables(),
        Kind::Tables(_) => tables(item).is_some(),
    }
}

fn is_single_value(item: &Item) -> bool {
    item.is_value() && !item.is_array() && !item.is_inline_table()
}

/// Completes "`key` must be …".
fn describe(kind: &Kind, full_key: &str) -> String {
    match kind {
        Kind::Flag => "true or false, without quotes".into(),
        Kind::Whole(low, high) => format!("a whole number from {low} to {high}"),
        Kind::Amount => "a number, zero or more, without quotes or a currency sign".into(),
        Kind::Id => "a whole number, or a name in quotes".into(),
        Kind::Free | Kind::Named => r#"a table, such as { key = "value" }"#.into(),
        Kind::Choice(choices) => format!("one of \"{}\"", choices.join("\", \"")),
        Kind::Text(_) => "text in quotes".into(),
        Kind::Texts(_) => r#"a list of texts, such as ["one", "two"]"#.into(),
        Kind::Phrases(_) => {
            r#"a list of texts or tables, such as ["one", { name = "two", must = ["word"] }]"#.into()
        }
        Kind::Table(_) => format!("written as [{full_key}], in single brackets"),
        Kind::Tables(_) => format!("written as [[{full_key}]], in double brackets"),
    }
}

fn check_texts(key: &str, item: &Item, check: Check, faults: &mut Faults) {
    let Some(array) = item.as_array() else { return };
    for (number, value) in (1..).zip(array) {
        if let Err(problem) = check(value.as_str().unwrap_or_default()) {
            faults.add(&value.span(), &format!("`{key}`, item {number}: {problem}"));
        }
    }
}

fn check_phrases(key: &str, item: &Item, keys: Keys, path: &str, faults: &mut Faults) {
    let mut phrase_tables: Vec<(&dyn TableLike, Span)> = Vec::new();
    if let Some(array) = item.as_array() {
        for (number, value) in (1..).zip(array) {
            if let Some(table) = value.as_inline_table() {
                phrase_tables.push((table, value.span()));
                continue;
            }
            let checked = match value.as_str() {
                Some(phrase) => filled(phrase),
                None => Err("it must be text in quotes".into()),
            };
            if let Err(problem) = checked {
                faults.add(&value.span(), &format!("`{key}`, item {number}: {problem}"));
            }
        }
    } else {
        phrase_tables = tables(item).unwrap_or_default();
    }
    for (table, span) in phrase_tables {
        check_table(table, keys, path, faults);
        if !table.contains_key("name") {
            faults.add(&span, &format!("a table in `{key}` needs a `name`: the topic, in a few words"));
        }
    }
}

fn unknown_key(key: &str, keys: Keys) -> String {
    let guess = nearest(key, keys.iter().map(|(known, _)| *known)).unwrap_or_default();
    match right_place(key) {
        Some(place) => format!("unknown key `{key}`; it belongs {place}, or did you mean `{guess}`?"),
        None => format!("unknown key `{key}`; did you mean `{guess}`?"),
    }
}

/// Where a key that is valid elsewhere should go.
fn right_place(key: &str) -> Option<String> {
    if kind_of(ROOT, key).is_some() {
        return Some("at the top of the file, before any [table]".to_owned());
    }
    ROOT.iter().find_map(|(name, kind)| match kind {
        Kind::Table(keys) if kind_of(keys, key).is_some() => Some(format!("under [{name}]")),
        Kind::Tables(keys) if kind_of(keys, key).is_some() => Some(format!("under [[{name}]]")),
        _ => None,
    })
}
