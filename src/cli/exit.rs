//! How the program ends.

/// The exit codes, which scripts rely on.
#[derive(Clone, Copy)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Limit = 3,
    NeedsInput = 4,
    Refused = 5,
}
