//! The changes that the owner can ask for.

use serde::{Deserialize, Serialize};

/// Entries, claims and near misses count from 1, as the draft shows them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Subcommand)]
pub enum Change {
    /// Take an entry out
    Drop {
        entry: usize,
        /// Stories like it then rank lower
        #[arg(default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Put a near miss, by its number in the draft, in an entry's place
    Swap { entry: usize, near_miss: usize },
    /// Change an entry's headline
    Headline { entry: usize, text: String },
    /// Change one sentence of an entry; an empty text removes it
    Claim { entry: usize, claim: usize, text: String },
    /// Put a note of your own above the entries; an empty text removes it
    Note { text: String },
    /// Write the draft again, for the same window
    Redo {
        /// What a model editor should do differently
        #[arg(default_value = "")]
        wish: String,
    },
}
