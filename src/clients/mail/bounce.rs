//! Reads a mail server's report on one of our mails.

use super::refusal::{is_bad_mailbox, status_in};
use crate::text::{self, pattern, word_list};

/// How much of the explanation is kept, in characters.
const LONGEST_REASON: usize = 300;
/// The characters of a report's own words that are read, before it quotes our mail.
const OPENING: usize = 600;

/// A mail of ours that will never arrive.
pub struct Bounce {
    pub nonce: String,
    pub said: String,
    pub is_bad_mailbox: bool,
}

/// None unless the report quotes a mail of ours, and says that it has failed for good. `words` are its subject
/// and text, and `whole` is all of its parts.
pub(super) fn read(words: &str, whole: &str) -> Option<Bounce> {
    let own_header_or_id = pattern!(r"(?i)X-Briefd: ([0-9a-f]{24})|<([0-9a-f]{24})\.briefd@");
    let found = own_header_or_id.captures(whole)?;
    let nonce = found.get(1).or(found.get(2))?.as_str().to_owned();
    let field = |name: &str| {
        let mut fields = pattern!(r"(?m)^([\w-]+): *(.+)").captures_iter(whole);
        fields.find(|field| field[1].eq_ignore_ascii_case(name)).map(|field| text::one_line(&field[2]))
    };
    let status = field("Status").filter(|status| status_in(status).is_some());
    let opening = text::head(words, OPENING);
    let has_failed = match (field("Action"), &status) {
        (Some(action), _) => action.to_lowercase().starts_with("failed"),
        (None, Some(status)) => status.starts_with('5'),
        (None, None) => {
            field("Disposition").is_none() && !word_list!("bounce.words.toml", "delay").is_match(opening)
        }
    };
    if !has_failed {
        return None;
    }
    let fields: Vec<String> = status.into_iter().chain(field("Diagnostic-Code")).collect();
    let said = text::one_line(&if fields.is_empty() { opening.to_owned() } else { fields.join(" ") });
    // Servers that relay a refusal often give a vague status of their own first.
    let codes = pattern!(r"(?:^|[\s#(-])(5\.[0-9.]+)").captures_iter(&said);
    let status = codes.filter_map(|code| status_in(&code[1])).find(|&status| status != (0, 0));
    Some(Bounce {
        nonce,
        is_bad_mailbox: is_bad_mailbox(status, &said),
        said: text::shortened(&said, LONGEST_REASON),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// None if it is no bounce, else whether the mailbox is bad.
    fn verdict(report: &str) -> Option<bool> {
        read(report, &format!("{report}\n\nX-Briefd: {}", "a".repeat(24))).map(|bounce| bounce.is_bad_mailbox)
    }

    #[test]
    fn a_warning_or_a_receipt_is_no_bounce() {
        for report in [
            "Action: delayed\nStatus: 4.4.1",
            "Status: 4.7.0\nDiagnostic-Code: smtp; 450 user not found yet",
            "Warning: message 1abc delayed 24 hours\nA message that you sent has not yet been delivered.",
            "Delivery Status Notification (Delay)\nGmail will retry for 46 more hours.",
            "邮件投递延迟通知\n系统将继续尝试投递",
            "Read: This week\nDisposition: automatic-action/MDN-sent-automatically; displayed",
        ] {
            assert_eq!(verdict(report), None, "{report}");
        }
    }

    #[test]
    fn only_a_mailbox_that_does_not_exist_is_bad() {
        for (report, is_bad) in [
            ("Action: failed\nStatus: 5.1.1", true),
            ("Action: failed\nStatus: 5.0.0\nDiagnostic-Code: smtp; 550-5.1.1 gone", true),
            ("Mail delivery failed\nann@a.example: 550 no such user", true),
            ("Action: failed\nStatus: 5.2.2", false),
            ("Action: failed\nStatus: 4.4.7\nDiagnostic-Code: smtp; gave up after five days of delay", false),
        ] {
            assert_eq!(verdict(report), Some(is_bad), "{report}");
        }
    }
}
