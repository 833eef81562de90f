//! Reads the `BRIEFD__SECTION__KEY` variables, which are layered over the file.
//!
//! No message here repeats a variable's value, which may be a secret.

use config::Source;
use toml_edit::{Item, Table, TableLike, Value};

use super::schema::{Keys, Kind, ROOT, kind_of, nearest};

const PREFIX: &str = "BRIEFD";
/// Stands after the prefix too, so `BRIEFD_LOG` and its like are no settings.
const SEPARATOR: &str = "__";

#[derive(Default)]
pub struct Environment {
    /// Their values are not checked yet.
    pub overrides: Vec<Override>,
    pub unusable: Vec<UnusableVariable>,
}

/// A variable that names a key of the schema.
pub struct Override {
    /// Such as `mail.imap.port`.
    path: String,
    pub kind: &'static Kind,
    pub value: Value,
}

pub struct UnusableVariable {
    pub name: String,
    pub problem: String,
}

impl Environment {
    /// Reads this process's variables. An empty one counts as unset.
    pub fn read() -> Self {
        Self::collect(config::Environment::default())
    }

    #[cfg(test)]
    pub fn with_variables(variables: &[(&str, &str)]) -> Self {
        let variables = variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned()));
        Self::collect(config::Environment::default().source(Some(variables.collect())))
    }

    fn collect(source: config::Environment) -> Self {
        let source = source.prefix(PREFIX).separator(SEPARATOR).ignore_empty(true);
        // Its one error is for a value that is not Unicode, and quotes that value.
        let Ok(variables) = source.collect() else {
            return Self { overrides: Vec::new(), unusable: variables_not_in_unicode() };
        };
        let mut variables = Vec::from_iter(variables);
        variables.sort_by(|(path, _), (other, _)| path.cmp(other));

        let mut environment = Self::default();
        for (path, text) in variables {
            match kind_at(&path) {
                Ok(kind) => {
                    let value = typed(&text.to_string(), kind);
                    environment.overrides.push(Override { path, kind, value });
                }
                Err(problem) => {
                    environment.unusable.push(UnusableVariable { name: variable_name(&path), problem });
                }
            }
        }
        environment
    }

    /// The overrides, as a source for the `config` crate. They keep their types, where its own
    /// `try_parsing` would turn the name `007` into the number 7.
    pub fn layer(&self) -> impl Source + Send + Sync + 'static {
        let lines: Vec<String> =
            self.overrides.iter().map(|setting| format!("{} = {}", setting.path, setting.value)).collect();
        config::File::from_str(&lines.join("\n"), config::FileFormat::Toml)
    }

    /// A copy of the file with the overrides in place, for the rules that span several keys.
    pub fn merged_with(&self, file: &Table) -> Table {
        let mut merged = file.clone();
        for setting in &self.overrides {
            insert(&mut merged, &setting.path, &setting.value);
        }
        merged
    }

    /// The variables that set something inside a table, such as `mail.oauth2`.
    pub fn variables_under(&self, table: &str) -> Vec<String> {
        let start = format!("{table}.");
        let inside = self.overrides.iter().filter(|setting| setting.path.starts_with(&start));
        inside.map(Override::variable).collect()
    }
}

impl Override {
    pub fn variable(&self) -> String {
        variable_name(&self.path)
    }

    /// The last part of the path.
    pub fn key(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }
}

fn variable_name(path: &str) -> String {
    format!("{PREFIX}.{path}").replace('.', SEPARATOR).to_uppercase()
}

fn variables_not_in_unicode() -> Vec<UnusableVariable> {
    let mut unusable = Vec::new();
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy().into_owned();
        if name.to_uppercase().starts_with(&variable_name("")) && value.to_str().is_none() {
            let problem = "its value is not UTF-8; set it again in that encoding".to_owned();
            unusable.push(UnusableVariable { name, problem });
        }
    }
    unusable
}

/// What the schema wants at a dotted path, or why no variable can set it.
fn kind_at(path: &str) -> Result<&'static Kind, String> {
    let mut keys = ROOT;
    let mut walked = String::new();
    let mut parts = path.split('.').peekable();
    while let Some(key) = parts.next() {
        let Some(kind) = kind_of(keys, key) else { return Err(unknown_key(key, keys, &walked)) };
        walked.push_str(key);
        match kind {
            Kind::Table(inner) => keys = inner,
            Kind::Tables(_) => {
                return Err(format!(
                    "there can be several [[{walked}]] tables, so no variable can set their keys; \
                     unset it, and write the setting in the file"
                ));
            }
            _ if parts.peek().is_some() => {
                return Err(format!("`{key}` is set as a whole; use {}", variable_name(&walked)));
            }
            _ => return Ok(kind),
        }
        walked.push('.');
    }
    let example = keys.first().map(|(key, _)| *key).unwrap_or_default();
    Err(format!("it names a table; set one of its keys, as in {}", variable_name(&(walked + example))))
}

/// `table` is the path of the table that has `keys`, with a dot at its end.
fn unknown_key(key: &str, keys: Keys, table: &str) -> String {
    let secret_key = format!("{key}_env");
    if kind_of(keys, &secret_key).is_some() {
        return format!(
            "a secret is not a setting; keep it in a variable that does not start with {}, \
             and give that variable's name in {}",
            variable_name(""),
            variable_name(&format!("{table}{secret_key}"))
        );
    }
    let guess = nearest(key, keys.iter().map(|(known, _)| *known)).unwrap_or_default();
    let guessed_name = variable_name(&format!("{table}{guess}"));
    match kind_of(keys, guess) {
        Some(Kind::Table(_)) => format!("unknown key `{key}`; did you mean {guessed_name}{SEPARATOR}…?"),
        Some(Kind::Tables(_)) => format!("unknown key `{key}`; unset it, as [[{guess}]] is set in the file"),
        _ => format!("unknown key `{key}`; did you mean {guessed_name}?"),
    }
}

/// Reads a variable's text as the type that its key has. What cannot be read so stays text, which the
/// validator then refuses.
fn typed(text: &str, kind: &Kind) -> Value {
    let trimmed = text.trim();
    let parsed = match kind {
        Kind::Flag => trimmed.parse::<bool>().ok().map(Value::from),
        Kind::Whole(..) => trimmed.parse::<i64>().ok().map(Value::from),
        Kind::Amount => trimmed.parse::<f64>().ok().map(Value::from),
        // Lists and tables are written as in the file.
        Kind::Texts(_) | Kind::Phrases(_) | Kind::Free | Kind::Named => trimmed.parse::<Value>().ok(),
        Kind::Id | Kind::Choice(_) | Kind::Text(_) | Kind::Table(_) | Kind::Tables(_) => None,
    };
    parsed.unwrap_or_else(|| text.into())
}

/// Sets a dotted path, and makes the tables on the way. Where the file has something else in a table's
/// place, nothing is set: that is reported as a fault of the file.
fn insert(table: &mut dyn TableLike, path: &str, value: &Value) {
    let Some((name, rest)) = path.split_once('.') else {
        table.insert(path, Item::Value(value.clone()));
        return;
    };
    if !table.contains_key(name) {
        table.insert(name, toml_edit::table());
    }
    if let Some(inner) = table.get_mut(name).and_then(Item::as_table_like_mut) {
        insert(inner, rest, value);
    }
}
