//! Sorts a mail server's refusal by the phase in which it came and by its codes.
//!
//! Words count only where the codes say nothing, and then never against another reader's mail.

use crate::{
    model::letter::Refusal,
    text::{pattern, word_list},
};

/// The server is closing the connection.
const SERVICE_NOT_AVAILABLE: u16 = 421;
const LOGIN_REQUIRED: u16 = 530;
const MAILBOX_FULL: u16 = 552;

/// The steps of sending one mail, in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Sender,
    Recipient,
    Data,
    Body,
}

/// The subject and the detail of a status code: (1, 1) for 5.1.1.
pub type Status = (u16, u16);

/// `words` are the server's own, after its reply code. `said` is what the owner is shown.
pub fn sorted(phase: Phase, code: u16, words: &str, said: String) -> Refusal {
    let status = status_in(words);
    let is_temporary = code < 500;
    if phase == Phase::Sender
        || code == LOGIN_REQUIRED
        || status.is_some_and(|status| is_senders(status, phase))
    {
        Refusal::AllLater(said)
    } else if code == SERVICE_NOT_AVAILABLE {
        Refusal::Limit(said)
    } else if is_temporary || status == Some((2, 2)) || (code, phase) == (MAILBOX_FULL, Phase::Recipient) {
        Refusal::Later(said)
    } else if phase != Phase::Data && is_bad_mailbox(status, words) {
        Refusal::BadMailbox(said)
    } else if leaves_it_open(status)
        && word_list!("refusal.words.toml", "limit").is_match(&without_addresses(words))
    {
        Refusal::Limit(said)
    } else {
        Refusal::Never(said)
    }
}

/// Whether the mailbox does not exist. Other refusals say nothing against the address.
pub fn is_bad_mailbox(status: Option<Status>, words: &str) -> bool {
    match status {
        Some((1, 1 | 3 | 6 | 10)) => true,
        None | Some((0 | 1, 0)) => {
            word_list!("refusal.words.toml", "bad_mailbox").is_match(&without_addresses(words))
        }
        Some(_) => false,
    }
}

/// The status code with which the words begin.
pub fn status_in(words: &str) -> Option<Status> {
    let found = pattern!(r"^\s*#?[245]\.([0-9]{1,3})\.([0-9]{1,3})(?:$|[^.0-9])").captures(words)?;
    Some((found[1].parse().ok()?, found[2].parse().ok()?))
}

/// The codes that speak of the sending account, so that every other mail would be refused too.
fn is_senders(status: Status, phase: Phase) -> bool {
    match status {
        // A bad sender's address; Gmail's daily limit; a missing login.
        (1, 7 | 8) | (4, 5) | (7, 8) => true,
        // Microsoft 365: the daily limits of the account and of the tenant, and no right to send as `from`.
        (1, 90) | (7, 232 | 233) | (2, 252) | (7, 60) => true,
        // It gives this code for the submission quota, once it has the body.
        (2, 0) => phase == Phase::Body,
        _ => false,
    }
}

/// There is no status code, as from QQ and 163, or one that stands for "other" or for any policy.
fn leaves_it_open(status: Option<Status>) -> bool {
    matches!(status, None | Some((0, 0) | (7, 0 | 1)))
}

/// A refusal repeats addresses, and any word may be a part of one.
fn without_addresses(words: &str) -> String {
    pattern!(r"\S*@\S*|[\w-]+(?:\.[\w-]+)+\S*").replace_all(words, " ").into_owned()
}

#[cfg(test)]
mod tests {
    use super::{Phase::*, Refusal::*, *};

    #[test]
    fn the_phase_and_the_codes_decide_and_no_address_does() {
        type Expected = fn(String) -> Refusal;
        let cases: [(Phase, u16, &str, Expected); 14] = [
            (Recipient, 550, "5.1.1 <ann@dailymail.example>: no such user", BadMailbox),
            (Recipient, 550, "No such user ann@rate-limit.example", BadMailbox),
            (Recipient, 550, "<quota@frequency.example> rejected by limit.example", Never),
            (Recipient, 550, "5.7.1 unauthenticated mail is not accepted for this recipient", Never),
            (Recipient, 550, "5.7.1 the sender's domain does not exist", Never),
            (Recipient, 450, "4.2.1 this user is receiving too many messages", Later),
            (Recipient, 552, "5.2.2 over the daily quota", Later),
            (Recipient, 421, "4.7.0 try again later", Limit),
            (Recipient, 550, "5.4.5 whatever it says", AllLater),
            (Recipient, 530, "log in first", AllLater),
            (Sender, 554, "no", AllLater),
            (Body, 550, "Sender frequency limited", Limit),
            (Body, 552, "5.3.4 the message exceeds the size limit", Never),
            (Body, 554, "5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException", AllLater),
        ];
        for (phase, code, words, expected) in cases {
            assert_eq!(sorted(phase, code, words, words.into()), expected(words.into()));
        }
    }
}
