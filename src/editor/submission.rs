//! An entry as a model hands it in, before any check. `prompts/tools.json` tells the model this shape.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Submission {
    /// A name such as "s3".
    #[serde(default)]
    pub story: String,
    #[serde(default)]
    pub headline: String,
    pub claims: Vec<SubmittedClaim>,
    pub for_us: Option<String>,
    pub not_known: Option<String>,
    pub act_by: Option<String>,
}

#[derive(Deserialize)]
pub struct SubmittedClaim {
    pub text: String,
    /// Names such as "d12.3".
    #[serde(default)]
    pub passages: Vec<String>,
    pub kind: Option<ClaimKind>,
}

/// How the model means a claim to be read.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimKind {
    #[default]
    Fact,
    SinceThen,
    Disputed,
    Superseded,
}
