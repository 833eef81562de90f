//! The changes that the owner can ask for.

use serde::{Deserialize, Serialize};

/// Entries, claims and near misses count from 1, as the draft shows them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Subcommand)]
pub enum Change {
    /// Put a story in a free place
    Add {
        /// A near miss's number, a link, a document's path, or item:ID as `briefd why WORDS` gives it
        #[arg(value_name = "LINK|NUMBER")]
        story: String,
        /// Put it in this entry's place
        #[arg(long, value_name = "ENTRY")]
        instead_of: Option<usize>,
    },
    /// Take an entry out
    Drop {
        entry: usize,
        /// Stories like it then rank lower
        #[arg(default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Take a headline out of "Also this week"
    DropAlso { headline: usize },
    /// Put a near miss, by its number in the draft, in an entry's place
    Swap {
        entry: usize,
        near_miss: usize,
        /// Stories like the one that goes then rank lower
        #[arg(default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Move an entry to another place
    Move { entry: usize, to: usize },
    /// Write an entry anew from another of its reports
    Lead {
        entry: usize,
        /// Its number in `briefd evidence`, or its link
        report: String,
    },
    /// Change an entry's headline
    Headline { entry: usize, text: String },
    /// Change one sentence of an entry; an empty text removes it
    Claim { entry: usize, claim: usize, text: String },
    /// Take one sentence out of an entry
    Remove { entry: usize, sentence: usize },
    /// Add a sentence of the evidence to an entry
    Quote {
        entry: usize,
        /// As `briefd evidence` numbers it, such as 2.5
        sentence: String,
    },
    /// Change the mail's subject; an empty text has it made from the headlines
    Subject { text: String },
    /// Put a note of your own above the entries; an empty text removes it
    Note { text: String },
    /// Take back the last change, or go back to a revision
    Undo { revision: Option<u32> },
    /// Write the draft again, for the same window
    Redo {
        /// What a model editor should do differently
        #[arg(default_value = "")]
        wish: String,
    },
}

impl Change {
    /// Whether it may need a model or the network.
    pub fn is_slow(&self) -> bool {
        use Change::{Drop, DropAlso, Move, Note, Remove, Subject, Undo};
        !matches!(
            self,
            Drop { .. }
                | DropAlso { .. }
                | Move { .. }
                | Remove { .. }
                | Subject { .. }
                | Note { .. }
                | Undo { .. }
        )
    }
}
