//! One SMTP connection, driven step by step so that it is known how far a mail got.

use std::{error::Error as _, io, time::Duration};

use anyhow::{Result, anyhow, bail};
use lettre::transport::smtp::{
    Error,
    authentication::{Credentials, Mechanism},
    client::{AsyncSmtpConnection, TlsParameters},
    commands::{Data, Mail as MailFrom, Rcpt, Rset},
    extension::ClientId,
};
use secrecy::ExposeSecret;

use super::{
    compose::address,
    login::{Login, Secret, refusal_advice},
};
use crate::{
    config::{Mail, Tls, UsualPorts},
    model::letter::Refusal,
    text::{self, word_list},
};

const PORTS: UsualPorts = UsualPorts { implicit_tls: 465, starttls: 587 };
/// For each command. lettre's own timeout covers only the TCP connect.
const STEP_TIME: Duration = Duration::from_secs(30);
/// For sending the body and hearing whether it was taken.
const BODY_TIME: Duration = Duration::from_secs(120);
/// Nothing depends on the answer to QUIT.
const QUIT_TIME: Duration = Duration::from_secs(3);
/// How much of a server's answer is kept, in characters.
const LONGEST_QUOTE: usize = 240;
/// The server is closing the connection.
const SERVICE_NOT_AVAILABLE: u16 = 421;

pub struct Connection(AsyncSmtpConnection);

impl Connection {
    /// Connects and logs in.
    pub async fn open(mail: &Mail, login: &Login) -> Result<Self> {
        let mut connection = Self::connect(mail).await?;
        connection.log_in(mail, login).await?;
        Ok(connection)
    }

    async fn connect(mail: &Mail) -> Result<Self> {
        let host = &mail.account.host;
        let (port, tls) = mail.account.endpoint(PORTS);
        let name = ClientId::Domain(address(&mail.from)?.domain().into());
        let unreachable = |failure: Failure| {
            anyhow!(
                "cannot reach {host}:{port}: {}; \
                 check [mail] host, port and tls (465 takes \"implicit\", 587 \"starttls\")",
                failure.said
            )
        };
        let implicit = if tls == Tls::Implicit { Some(TlsParameters::new(host.clone())?) } else { None };
        let connecting =
            AsyncSmtpConnection::connect_tokio1((host.as_str(), port), None, &name, implicit, None);
        let mut connection = step(STEP_TIME, connecting).await.map_err(unreachable)?;
        if tls == Tls::Starttls {
            let securing = connection.starttls(TlsParameters::new(host.clone())?, &name);
            step(STEP_TIME, securing).await.map_err(unreachable)?;
        }
        Ok(Self(connection))
    }

    async fn log_in(&mut self, mail: &Mail, login: &Login) -> Result<()> {
        let (mechanisms, secret): (&[_], _) = match &login.secret {
            None => return Ok(()),
            Some(Secret::Password(password)) => {
                (&[Mechanism::Plain, Mechanism::Login], password.expose_secret())
            }
            Some(Secret::Token(token)) => (&[Mechanism::Xoauth2], token.expose_secret()),
        };
        let credentials = Credentials::new(login.username.clone(), secret.into());
        let Err(failure) = step(STEP_TIME, self.0.auth(mechanisms, &credentials)).await else {
            return Ok(());
        };
        let said = match failure.kind {
            FailureKind::Unreadable => "its answer is not in UTF-8".to_owned(),
            _ => text::without([secret], &failure.said),
        };
        bail!("{} refused the login ({said}). {}", mail.account.host, refusal_advice(mail, &said))
    }

    /// Sends everything up to the body. Nothing can have been delivered yet.
    pub async fn begin(&mut self, from: &str, to: &str) -> Result<(), Refusal> {
        let parsed = |text| address(text).map_err(|error| Refusal::Never(error.to_string()));
        let sender = MailFrom::new(Some(parsed(from)?), Vec::new());
        step(STEP_TIME, self.0.command(sender)).await.map_err(|failure| failure.at(Stage::Sender))?;
        let recipient = Rcpt::new(parsed(to)?, Vec::new());
        step(STEP_TIME, self.0.command(recipient)).await.map_err(|failure| failure.at(Stage::Recipient))?;
        step(STEP_TIME, self.0.command(Data)).await.map_err(|failure| failure.at(Stage::Data))?;
        Ok(())
    }

    /// Sends the body.
    pub async fn finish(&mut self, message: &[u8]) -> Result<(), Refusal> {
        step(BODY_TIME, self.0.message(message)).await.map_err(|failure| failure.at(Stage::Body))?;
        Ok(())
    }

    /// After a refusal. False if the connection is of no more use.
    pub async fn reset(&mut self) -> bool {
        step(STEP_TIME, self.0.command(Rset)).await.is_ok()
    }

    pub async fn close(mut self) {
        let _ = step(QUIT_TIME, self.0.quit()).await;
    }
}

/// The mailbox does not exist. Other refusals say nothing against the address.
pub fn is_bad_mailbox(said: &str) -> bool {
    word_list!("smtp.words.toml", "bad_mailbox").is_match(said)
}

/// The steps of sending one mail, in order.
#[derive(PartialEq)]
enum Stage {
    Sender,
    Recipient,
    Data,
    Body,
}

struct Failure {
    kind: FailureKind,
    said: String,
}

enum FailureKind {
    /// The server refused, with this code.
    Refused(u16),
    /// The answer is not UTF-8, as with a refusal in GBK.
    Unreadable,
    NoAnswer,
}

impl Failure {
    /// What the failure means for the mail, given how far that had got.
    fn at(self, stage: Stage) -> Refusal {
        let said = self.said;
        let code = match self.kind {
            FailureKind::Refused(code) => code,
            _ if stage == Stage::Body => {
                return Refusal::Unknown(format!("no answer after the body: {said}"));
            }
            _ => return Refusal::Dropped(said),
        };
        let is_temporary = code < 500;
        if stage == Stage::Sender
            || code == SERVICE_NOT_AVAILABLE
            || word_list!("smtp.words.toml", "senders_fault").is_match(&said)
        {
            Refusal::AllLater(said)
        } else if is_temporary {
            Refusal::Later(said)
        } else if stage != Stage::Data && is_bad_mailbox(&said) {
            Refusal::BadMailbox(said)
        } else if word_list!("smtp.words.toml", "over_quota").is_match(&said) {
            Refusal::Later(said)
        } else {
            Refusal::Never(said)
        }
    }
}

/// Waits at most `time` for one exchange with the server.
async fn step<T>(time: Duration, exchange: impl Future<Output = Result<T, Error>>) -> Result<T, Failure> {
    let Ok(result) = tokio::time::timeout(time, exchange).await else {
        return Err(Failure {
            kind: FailureKind::NoAnswer,
            said: format!("no answer in {} s", time.as_secs()),
        });
    };
    result.map_err(|error| {
        let kind = match error.status() {
            Some(code) => FailureKind::Refused(code.into()),
            None if is_not_utf8(&error) => FailureKind::Unreadable,
            None => FailureKind::NoAnswer,
        };
        Failure { kind, said: text::shortened(&text::one_line(&error.to_string()), LONGEST_QUOTE) }
    })
}

/// Reading a line fails with `InvalidData` if the line is not UTF-8, and also if TLS fails.
fn is_not_utf8(error: &Error) -> bool {
    let Some(cause) = error.source().and_then(|cause| cause.downcast_ref::<io::Error>()) else {
        return false;
    };
    let is_of_tls = cause.get_ref().is_some_and(|inner| inner.is::<tokio_rustls::rustls::Error>());
    cause.kind() == io::ErrorKind::InvalidData && !is_of_tls
}
