//! The terminal: results go to stdout, and everything else to stderr.

use std::io::Write;

use anyhow::Result;

use crate::text;

/// Prints a result. A reader that stops early, such as `head`, is no fault.
pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&serde_json::to_string_pretty(value)?)
}

/// Says something beside the result. It is lost, without a fault, if stderr cannot be written.
pub fn remark(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", text::printable(text));
}

/// Asks a question, and gives the line that is typed.
pub fn prompt(question: &str) -> Result<String> {
    write!(std::io::stderr(), "{question}")?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(answer.trim().to_owned())
}
