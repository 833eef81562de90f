//! An interest, written as a phrase or as a table.

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Written")]
pub struct Interest {
    pub name: String,
    /// Headlines that show what is meant.
    pub examples: Vec<String>,
    /// A story must say one of these words.
    pub must: Vec<String>,
    /// A story must say none of these.
    pub never: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Written {
    Phrase(String),
    Table {
        name: String,
        #[serde(default)]
        examples: Vec<String>,
        #[serde(default)]
        must: Vec<String>,
        #[serde(default)]
        never: Vec<String>,
    },
}

impl From<Written> for Interest {
    fn from(written: Written) -> Self {
        match written {
            Written::Phrase(name) => Self { name, ..Self::default() },
            Written::Table { name, examples, must, never } => Self { name, examples, must, never },
        }
    }
}

impl From<&str> for Interest {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

/// As a model is told it.
impl std::fmt::Display for Interest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        for (label, words) in [("only with", &self.must), ("never", &self.never)] {
            if !words.is_empty() {
                write!(f, " ({label}: {})", words.join(", "))?;
            }
        }
        Ok(())
    }
}
