//! Reads a chat service's answer. Most of them report a failure with HTTP 200.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use crate::{
    clients::http,
    config::ChannelKind::{self, *},
    model::letter::Refusal,
    text::{self, word_list},
};

const MINUTE: Duration = Duration::from_secs(60);
/// How much of a refusal is kept, in characters.
const LONGEST_QUOTE: usize = 200;

/// Whether the message was taken. `redacted` takes the secrets out of what the service said.
pub fn judge(
    kind: ChannelKind,
    status: StatusCode,
    retry_after: Option<Duration>,
    body: &str,
    redacted: impl FnOnce(&str) -> String,
) -> Result<(), Refusal> {
    let answer: Value = serde_json::from_str(body).unwrap_or_default();
    let code = code_in(kind, body, &answer);
    if status.is_success() && code == Some(0) {
        return Ok(());
    }
    let words =
        ["errmsg", "msg", "description", "error"].iter().find_map(|key| answer[key].as_str()).unwrap_or(body);
    let own_code = code.filter(|&code| code != 0);
    let source = match own_code {
        Some(code) => format!("error {code}"),
        None => format!("HTTP {}", status.as_u16()),
    };
    let said = text::shortened(&text::one_line(&redacted(&format!("{source} {words}"))), LONGEST_QUOTE);
    let asked = answer["parameters"]["retry_after"].as_u64();
    let asked = asked.map(|seconds| Duration::from_secs(seconds).min(http::LONGEST_PAUSE));
    let hold_off = own_code.and_then(|code| hold_off(kind, code, words));
    Err(match (status.as_u16(), asked.or(retry_after).or(hold_off)) {
        (200..300, _) if code.is_none() => Refusal::Unknown(format!(
            "the answer is not the service's ({said}); check the address and `kind`"
        )),
        // A gateway gave up waiting, but what is behind it may have gone on.
        (504 | 524, _) => Refusal::Unknown(said),
        (_, Some(wait)) => Refusal::Wait(said, wait),
        (408 | 429 | 500.., None) => Refusal::Later(said),
        (300..400, None) => {
            Refusal::Never(format!("{said}; a redirect is not followed, so give the final address"))
        }
        _ => Refusal::Never(format!("{said}; {}", advice(kind, own_code.unwrap_or_default()))),
    })
}

/// The service's own code, where 0 means success. None if the body is not one of its answers.
fn code_in(kind: ChannelKind, body: &str, answer: &Value) -> Option<i64> {
    match kind {
        Webhook => Some(0),
        Slack if body.trim().eq_ignore_ascii_case("ok") => Some(0),
        Slack | Telegram => {
            Some(if answer["ok"].as_bool()? { 0 } else { answer["error_code"].as_i64().unwrap_or(400) })
        }
        Feishu => answer["code"].as_i64().or(answer["StatusCode"].as_i64()),
        Dingtalk | Wecom => answer["errcode"].as_i64(),
    }
}

/// How long to hold off, if the code says that the service is busy or was sent too much.
fn hold_off(kind: ChannelKind, code: i64, said: &str) -> Option<Duration> {
    match (kind, code) {
        (Dingtalk, 130_101 | 410_100) => Some(10 * MINUTE),
        (Dingtalk | Wecom, -1) | (Wecom, 45_009 | 45_033) | (Feishu, 11_232) | (Telegram, 429) => {
            Some(MINUTE)
        }
        (Feishu, 9499) if word_list!("answer.words.toml", "throttled").is_match(said) => Some(MINUTE),
        _ => None,
    }
}

fn advice(kind: ChannelKind, code: i64) -> &'static str {
    match (kind, code) {
        (Feishu, 19_021) => "check the signing secret and this machine's clock",
        (Feishu, 19_022 | 19_024) | (Dingtalk, 310_000) => {
            "check the robot's security settings (secret, keywords, IP list) and this machine's clock"
        }
        (Telegram, 400 | 403) => "check `chat_id`, and that the bot may write there",
        _ => "check the channel's address and secret",
    }
}
