//! One SMTP connection, driven step by step so that it is known how far a mail got.

use std::{error::Error as _, str::Utf8Error, time::Duration};

use anyhow::{Result, anyhow, bail};
use lettre::transport::smtp::{
    Error,
    authentication::{Credentials, Mechanism},
    client::{AsyncSmtpConnection, TlsParameters},
    commands::{Data, Mail as MailFrom, Rcpt, Rset},
    extension::ClientId,
    response::{Response, Severity},
};
use secrecy::ExposeSecret;

use super::{
    compose::address,
    login::{Login, Secret, refusal_advice},
    refusal::{self, Phase},
};
use crate::{
    config::{Mail, Tls, UsualPorts},
    model::letter::Refusal,
    text,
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
        step(STEP_TIME, self.0.command(sender)).await.map_err(|failure| failure.at(Phase::Sender))?;
        let recipient = Rcpt::new(parsed(to)?, Vec::new());
        step(STEP_TIME, self.0.command(recipient)).await.map_err(|failure| failure.at(Phase::Recipient))?;
        let answer = step(STEP_TIME, self.0.command(Data)).await;
        expect(answer, Severity::PositiveIntermediate).map_err(|failure| failure.at(Phase::Data))
    }

    /// Sends the body.
    pub async fn finish(&mut self, message: &[u8]) -> Result<(), Refusal> {
        let answer = step(BODY_TIME, self.0.message(message)).await;
        expect(answer, Severity::PositiveCompletion).map_err(|failure| failure.at(Phase::Body))
    }

    /// After a refusal. False if the connection is of no more use.
    pub async fn reset(&mut self) -> bool {
        step(STEP_TIME, self.0.command(Rset)).await.is_ok()
    }

    pub async fn close(mut self) {
        let _ = step(QUIT_TIME, self.0.quit()).await;
    }
}

struct Failure {
    kind: FailureKind,
    said: String,
}

enum FailureKind {
    /// The server refused, with this reply code and these words.
    Refused(u16, String),
    /// The answer is not UTF-8, as with a refusal in GBK.
    Unreadable,
    NoAnswer,
}

impl Failure {
    /// What the failure means for the mail, given how far that had got.
    fn at(self, phase: Phase) -> Refusal {
        let said = self.said;
        match self.kind {
            FailureKind::Refused(code, words) => refusal::sorted(phase, code, &words, said),
            _ if phase == Phase::Body => Refusal::Unknown(format!("no answer after the body: {said}")),
            _ => Refusal::Dropped(said),
        }
    }
}

/// A good answer of another class belongs to another command, so the dialogue is out of step.
fn expect(answer: Result<Response, Failure>, class: Severity) -> Result<(), Failure> {
    let code = answer?.code();
    if code.severity == class {
        return Ok(());
    }
    Err(Failure { kind: FailureKind::NoAnswer, said: format!("the server answered {code} out of turn") })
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
        let cause = error.source();
        let kind = match error.status() {
            Some(code) => {
                FailureKind::Refused(code.into(), cause.map(ToString::to_string).unwrap_or_default())
            }
            None if cause.is_some_and(|cause| cause.is::<Utf8Error>()) => FailureKind::Unreadable,
            None => FailureKind::NoAnswer,
        };
        Failure { kind, said: text::shortened(&text::one_line(&error.to_string()), LONGEST_QUOTE) }
    })
}
