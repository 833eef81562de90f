//! Why a model gave no usable answer, and what the owner can do about it.

use std::fmt;

use serde_json::Value;

use crate::text::{self, word_list};

/// How much of a provider's message is quoted, in characters.
const LONGEST_QUOTE: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub enum Fault {
    /// A budget ran out.
    Limit(String),
    /// The provider will not take or answer something in the request.
    Moderation(String),
    /// Worth another try.
    Passing(String),
    Unusable(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Limit(why) | Self::Moderation(why) | Self::Passing(why) | Self::Unusable(why)) = self;
        f.write_str(why)
    }
}

impl std::error::Error for Fault {}

impl Fault {
    pub fn is_moderation(error: &anyhow::Error) -> bool {
        matches!(error.downcast_ref(), Some(Self::Moderation(_)))
    }

    /// The status that an error answer stands for. OpenRouter sends 200, and the real one in the body.
    pub(super) fn status_of(status: u16, body: &str) -> u16 {
        match error_in(body)["code"].as_u64() {
            Some(code @ 400..600) if status == 200 => code as u16,
            _ => status,
        }
    }

    pub(super) fn from_answer(provider: &str, status: u16, body: &str) -> Self {
        let error = error_in(body);
        let status = Self::status_of(status, body);
        let said = match error["message"].as_str().or(error.as_str()) {
            Some(said) => format!(" ({})", text::shortened(&text::one_line(said), LONGEST_QUOTE)),
            None => String::new(),
        };
        let with = |remedy: &str| format!("{provider} answered HTTP {status}{said}; {remedy}");
        let is_out_of_credit = word_list!("fault.words.toml", "out_of_credit").is_match(body)
            && !word_list!("fault.words.toml", "throttles_with_quota_code").is_match(provider);
        match status {
            400 | 403 | 422 | 451 if word_list!("fault.words.toml", "moderation").is_match(body) => {
                Self::Moderation(with("its moderation refuses part of the news"))
            }
            _ if status == 402 || is_out_of_credit => {
                Self::Unusable(with("top up the account, or use another key"))
            }
            401 | 403 => {
                Self::Unusable(with("check the key that api_key_env or api_key_file names, and its region"))
            }
            404 | 300..400 => Self::Unusable(with("check [model] base_url, name and api")),
            400 | 413 | 500 if word_list!("fault.words.toml", "context_too_small").is_match(body) => {
                Self::Unusable(with("set [model] context_tokens to the server's context size"))
            }
            400 if word_list!("fault.words.toml", "needs_responses_api").is_match(body) => {
                Self::Unusable(with("set [model] api = \"responses\""))
            }
            400 if word_list!("fault.words.toml", "no_tool_calls").is_match(body) => {
                Self::Unusable(with("set [model] editor = \"workflow\", which needs no tool calls"))
            }
            200 | 408 | 409 | 429 | 500.. => Self::Passing(with("try again later")),
            _ => Self::Unusable(with("check the [model] settings against the provider's documentation")),
        }
    }
}

/// The error may be inside an array, or the answer may be no JSON at all.
fn error_in(body: &str) -> Value {
    let parsed: Value = serde_json::from_str(body).unwrap_or_default();
    let outer = parsed.get(0).unwrap_or(&parsed);
    outer.get("error").unwrap_or(outer).clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_faults_that_can_pass_are_retried() {
        let passes =
            |provider, status, body| matches!(Fault::from_answer(provider, status, body), Fault::Passing(_));
        let quota = r#"{"error": {"code": "insufficient_quota"}}"#;
        assert!(
            passes("a", 529, "<html>")
                && passes("a", 429, "{}")
                && passes("dashscope.aliyuncs.com", 429, quota)
        );
        assert!(!passes("api.openai.com", 429, quota) && !passes("a", 200, r#"{"error": {"code": 402}}"#));
    }

    #[test]
    fn the_message_is_found_inside_an_array() {
        assert!(
            Fault::from_answer("a", 400, r#"[{"error": {"message": "no signature"}}]"#)
                .to_string()
                .contains("(no signature)")
        );
    }
}
