//! Why a model gave no usable answer, and what the owner can do about it.

use std::fmt;

use serde_json::Value;

use crate::text::{self, pattern};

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

    /// Reads an error answer. It may come with status 200, inside an array, or not as JSON at all.
    pub(super) fn of_answer(provider: &str, status: u16, body: &str) -> Self {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let outer = parsed.get(0).unwrap_or(&parsed);
        let error = outer.get("error").unwrap_or(outer);
        let status = error["code"]
            .as_u64()
            .filter(|code| status == 200 && (400..600).contains(code))
            .map_or(status, |code| code as u16);
        let said = error["message"]
            .as_str()
            .or(error.as_str())
            .map(|said| format!(" ({})", text::shortened(&text::one_line(said), 200)));
        let with = |remedy: &str| {
            format!("{provider} answered HTTP {status}{}; {remedy}", said.as_deref().unwrap_or_default())
        };
        let says = |words: &regex::Regex| words.is_match(body);
        // DashScope uses the same code for mere throttling.
        let is_broke = says(pattern!(r"(?i)insufficient[_ ](quota|balance)|credit balance|arrearage"))
            && !provider.contains("aliyuncs");
        match status {
            400 | 403 | 422 | 451
                if says(pattern!(
                    r"(?i)content exists risk|data_?inspection_?failed|content[_ ](filter|policy)|moderation|flagged|敏感"
                )) =>
            {
                Self::Moderation(with("its moderation refuses part of the news"))
            }
            _ if status == 402 || is_broke => Self::Unusable(with("top up the account, or use another key")),
            401 | 403 => {
                Self::Unusable(with("check the key that api_key_env or api_key_file names, and its region"))
            }
            404 | 300..400 => Self::Unusable(with("check [model] base_url, name and api")),
            400 | 413 | 500
                if says(pattern!(r"(?i)context[_ ](length|size|window)|too (long|many tokens)")) =>
            {
                Self::Unusable(with("set [model] context_tokens to the server's context size"))
            }
            400 if says(pattern!(r"reasoning_effort|/v1/responses")) => {
                Self::Unusable(with("set [model] api = \"responses\""))
            }
            400 if says(pattern!(r"(?i)not support.{0,20}tool|tool.{0,60}(support|require)")) => {
                Self::Unusable(with("set [model] editor = \"workflow\", which needs no tool calls"))
            }
            200 | 408 | 409 | 429 | 500.. => Self::Passing(with("try again later")),
            _ => Self::Unusable(with("check the [model] settings against the provider's documentation")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_faults_that_can_pass_are_retried() {
        let passes =
            |provider, status, body| matches!(Fault::of_answer(provider, status, body), Fault::Passing(_));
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
            Fault::of_answer("a", 400, r#"[{"error": {"message": "no signature"}}]"#)
                .to_string()
                .contains("(no signature)")
        );
    }
}
