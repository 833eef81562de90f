//! What can keep a reply from counting as the owner's.

use crate::{
    clients::mail::{Unproven, incoming::Incoming},
    config::Config,
    text::{
        self,
        language::{Language, say},
    },
};

/// How much of a line or a name is quoted, in characters.
const LONGEST_QUOTE: usize = 120;

pub enum Obstacle {
    Automatic,
    Forwarded,
    NotToBriefd,
    /// It is from this address, or has no single sender.
    OtherSender(String),
    Unproven(Unproven),
    /// This is its first line.
    NoCommand(String),
}

/// Fails unless the owner wrote the mail to briefd. Only they can put mail into their Sent folder.
pub fn check_sender(incoming: &Incoming, is_in_sent_folder: bool, config: &Config) -> Result<(), Obstacle> {
    let owner = config.owner().to_lowercase();
    let sender = incoming.sender().unwrap_or_default();
    if incoming.is_automatic() {
        Err(Obstacle::Automatic)
    } else if incoming.is_forward() {
        Err(Obstacle::Forwarded)
    } else if !config.mail.as_ref().is_some_and(|mail| incoming.is_addressed_to(&mail.from)) {
        Err(Obstacle::NotToBriefd)
    } else if sender != owner {
        Err(Obstacle::OtherSender(sender))
    } else if is_in_sent_folder || config.review.accept_unproven_replies {
        Ok(())
    } else {
        incoming.prove(&owner, &config.trusted_authservs()).map_err(Obstacle::Unproven)
    }
}

impl Obstacle {
    /// The cause and the remedy, as a clause.
    pub fn worded(&self, language: Language, config: &Config) -> String {
        let quoted = |words: &str| text::shortened(words, LONGEST_QUOTE);
        match self {
            Self::Automatic => say!(language, "it is marked as sent by a program", "它被标记为自动发送"),
            Self::Forwarded => say!(language, "it is a forward, and not a reply", "它是转发而不是回复"),
            Self::NotToBriefd => {
                say!(language, "it is not addressed to [mail] from", "收件人不是 [mail] from")
            }
            Self::OtherSender(sender) => {
                let (sender, owner) = (quoted(sender), config.owner());
                say!(
                    language,
                    "it is from “{sender}”, and [review] owner is {owner}",
                    "发件人是“{sender}”，而 [review] owner 是 {owner}"
                )
            }
            Self::Unproven(_) if config.is_one_mailbox() => say!(
                language,
                "no copy of it is in the Sent folder; have your mail program keep one, or set [mail.imap] sent_folder",
                "“已发送”文件夹中没有它的副本；请让邮件程序保存副本，或设置 [mail.imap] sent_folder"
            ),
            Self::Unproven(Unproven::NoResults) => say!(
                language,
                "the mail provider did not vouch for its sender, as it wrote no Authentication-Results; \
                 use one mailbox for both, or set [review] accept_unproven_replies",
                "邮件服务商没有写入 Authentication-Results，未能证实发件人；\
                 请让收发使用同一邮箱，或设置 [review] accept_unproven_replies"
            ),
            Self::Unproven(Unproven::OtherWriter(writer)) => {
                let writer = quoted(writer);
                say!(
                    language,
                    "the mail provider did not vouch for its sender, as the checks are signed “{writer}”; \
                     if that is the provider of briefd's mailbox, set it as [review] authserv_id",
                    "检查结果由“{writer}”签署，邮件服务商未能证实发件人；\
                     如果它就是 briefd 邮箱的服务商，请把它设为 [review] authserv_id"
                )
            }
            Self::Unproven(Unproven::NoPass) => say!(
                language,
                "the mail provider did not vouch for its sender, as neither DKIM nor DMARC passed; \
                 have DKIM set up for your domain",
                "DKIM 和 DMARC 均未通过，邮件服务商未能证实发件人；请为你的域名配置 DKIM"
            ),
            Self::NoCommand(line) if line.is_empty() => {
                say!(language, "no text was found above the quotation", "引用内容上方没有文字")
            }
            Self::NoCommand(line) => {
                let line = quoted(line);
                say!(language, "its first line was read as “{line}”", "读到的第一行是“{line}”")
            }
        }
    }
}
