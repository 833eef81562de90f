//! The errors that callers tell apart, by their type and never by their wording.

use std::fmt;

/// A fault in the command line, the config or a request, which only the user can mend. Exit code 2.
#[derive(Debug)]
pub struct BadInput(pub String);

/// The owner acted on something other than what now stands. Exit code 5.
#[derive(Debug)]
pub struct Refused(pub String);

/// Whether the error is the user's to hear and mend, and not a fault of briefd or its machine.
pub fn is_for_user(error: &anyhow::Error) -> bool {
    error.is::<BadInput>() || error.is::<Refused>()
}

impl fmt::Display for BadInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadInput {}
impl std::error::Error for Refused {}
