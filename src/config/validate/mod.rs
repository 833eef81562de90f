//! Checks the file and the environment against the schema.
//!
//! The `config` crate gives no lines and coerces values, so this goes first.

mod faults;
mod keys;
mod relations;

use toml_edit::{Document, Item, TomlError};

use self::faults::Faults;
use super::{environment::Environment, schema::ROOT};

pub use self::faults::Fault;

/// What word processors and Chinese input methods type in place of TOML's punctuation and spaces.
const LOOK_ALIKES: &str = "“”‘’＂＝，［］【】：\u{3000}\u{a0}";

/// Everything that is wrong: the variables' faults first, then the file's by line.
pub fn faults(text: &str, environment: &Environment) -> Vec<Fault> {
    let mut faults = Faults::new(text);
    check_variables(environment, &mut faults);
    match Document::parse(text) {
        Ok(document) => {
            keys::check_table(document.as_table(), ROOT, "", &mut faults);
            relations::check(&environment.merged_with(document.as_table()), environment, &mut faults);
        }
        Err(error) => {
            let line = text.lines().nth(faults.line(&error.span()) - 1).unwrap_or_default();
            faults.add(&error.span(), &explain_syntax(&error, line));
        }
    }
    faults.into_sorted()
}

fn check_variables(environment: &Environment, faults: &mut Faults) {
    for variable in &environment.unusable {
        faults.add_with_variables(&None, vec![variable.name.clone()], &variable.problem);
    }
    for setting in &environment.overrides {
        let mut found = Faults::new("");
        let item = Item::Value(setting.value.clone());
        keys::check_value(setting.key(), &item, setting.kind, &None, "", &mut found);
        for fault in found.into_sorted() {
            faults.add_with_variables(&None, vec![setting.variable()], &fault.message);
        }
    }
}

/// Says what is wrong with a line that is not TOML. It is not quoted, as it may hold a secret.
fn explain_syntax(error: &TomlError, line: &str) -> String {
    if line.starts_with("```") {
        return "a Markdown fence is not TOML; delete this line".to_owned();
    }
    let outside_strings = line.split('"').step_by(2).flat_map(str::chars);
    let mut before_comment = outside_strings.take_while(|&c| c != '#');
    match before_comment.find(|&c| LOOK_ALIKES.contains(c)) {
        Some(c) if c.is_whitespace() => "a wide or no-break space is not TOML; type a plain space".to_owned(),
        Some(c) => format!("`{c}` is not TOML; type plain quotes (\") and half-width punctuation"),
        None => format!("this is not valid TOML: {}", error.message()),
    }
}
