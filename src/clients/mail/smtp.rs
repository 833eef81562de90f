//! One SMTP connection, driven step by step so that it is known how far a mail got.

use std::time::Duration;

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
    config::{Mail, Tls},
    model::letter::Refusal,
    text::{self, pattern},
};

/// lettre's own timeout covers only the TCP connect.
const STEP_TIME: Duration = Duration::from_secs(30);
const BODY_TIME: Duration = Duration::from_secs(120);

/// The mailbox does not exist. Other refusals say nothing against the address.
pub fn is_bad_mailbox(said: &str) -> bool {
    pattern!(r"(?i)5\.1\.(1|3|6|10)(?-u:\b)|user unknown|unknown (user|recipient)|no such (user|mailbox|recipient)|(user|mailbox) not found|does not exist|不存在").is_match(said)
}

enum Failure {
    Answer(u16, String),
    Silence(String),
}

async fn step<T>(time: Duration, exchange: impl Future<Output = Result<T, Error>>) -> Result<T, Failure> {
    match tokio::time::timeout(time, exchange).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(error)) => {
            let said = text::shortened(&text::one_line(&error.to_string()), 240);
            Err(error
                .status()
                .map_or(Failure::Silence(said.clone()), |code| Failure::Answer(code.into(), said)))
        }
        Err(_) => Err(Failure::Silence(format!("no answer in {} s", time.as_secs()))),
    }
}

fn refusal(code: u16, said: String, about_recipient: bool) -> Refusal {
    let senders_fault = pattern!(
        r"(?i)5\.4\.5|daily|sending (limit|quota)|sender.{0,30}(quota|limit)|quota.{0,20}sender|rate.?limit|too many|frequency|authenticat|5\.2\.0.*SubmissionQuota|RP:|HL:|频率"
    );
    match code {
        _ if code == 421 || senders_fault.is_match(&said) => Refusal::AllLater(said),
        ..500 => Refusal::Later(said),
        _ if about_recipient && is_bad_mailbox(&said) => Refusal::BadMailbox(said),
        _ if pattern!(r"(?i)quota|limit|mailbox.{0,10}full").is_match(&said) => Refusal::Later(said),
        _ => Refusal::Never(said),
    }
}

pub struct Connection(AsyncSmtpConnection);

impl Connection {
    pub async fn open(mail: &Mail, login: &Login) -> Result<Self> {
        let (host, (port, tls)) = (&mail.account.host, mail.account.endpoint([465, 587]));
        let (name, security) =
            (ClientId::Domain(address(&mail.from)?.domain().into()), || TlsParameters::new(host.clone()));
        let failed = |(Failure::Answer(_, said) | Failure::Silence(said))| {
            anyhow!(
                "cannot reach {host}:{port}: {said}; check [mail] host, port and tls (465 takes \"implicit\", 587 \"starttls\")"
            )
        };
        let implicit = (tls == Tls::Implicit).then(security).transpose()?;
        let mut connection = step(
            STEP_TIME,
            AsyncSmtpConnection::connect_tokio1((host.as_str(), port), None, &name, implicit, None),
        )
        .await
        .map_err(failed)?;
        if tls == Tls::Starttls {
            step(STEP_TIME, connection.starttls(security()?, &name)).await.map_err(failed)?;
        }
        let (mechanisms, secret): (&[_], _) = match &login.secret {
            None => return Ok(Self(connection)),
            Some(Secret::Password(password)) => {
                (&[Mechanism::Plain, Mechanism::Login], password.expose_secret())
            }
            Some(Secret::Token(token)) => (&[Mechanism::Xoauth2], token.expose_secret()),
        };
        match step(
            STEP_TIME,
            connection.auth(mechanisms, &Credentials::new(login.username.clone(), secret.into())),
        )
        .await
        {
            Ok(_) => Ok(Self(connection)),
            Err(Failure::Answer(_, said) | Failure::Silence(said)) => {
                // A refusal in GBK reaches us only as bytes that are not UTF-8.
                let said = if said.contains("UTF-8") {
                    "its answer is not in UTF-8".to_owned()
                } else {
                    text::without([secret], &said)
                };
                bail!("{host} refused the login ({said}). {}", refusal_advice(mail, &said))
            }
        }
    }

    /// Everything up to the body. Nothing can have been delivered yet.
    pub async fn begin(&mut self, from: &str, to: &str) -> Result<(), Refusal> {
        let [from, to] =
            [from, to].map(|text| address(text).map_err(|error| Refusal::Never(error.to_string())));
        let refused = |about_recipient| {
            move |failure| match failure {
                Failure::Answer(code, said) => refusal(code, said, about_recipient),
                Failure::Silence(said) => Refusal::Dropped(said),
            }
        };
        step(STEP_TIME, self.0.command(MailFrom::new(Some(from?), Vec::new()))).await.map_err(|failure| {
            match failure {
                Failure::Answer(_, said) => Refusal::AllLater(said),
                Failure::Silence(said) => Refusal::Dropped(said),
            }
        })?;
        step(STEP_TIME, self.0.command(Rcpt::new(to?, Vec::new()))).await.map_err(refused(true))?;
        step(STEP_TIME, self.0.command(Data)).await.map(drop).map_err(refused(false))
    }

    pub async fn finish(&mut self, message: &[u8]) -> Result<(), Refusal> {
        step(BODY_TIME, self.0.message(message)).await.map(drop).map_err(|failure| match failure {
            Failure::Answer(code, said) => refusal(code, said, true),
            Failure::Silence(said) => Refusal::Unknown(format!("no answer after the body: {said}")),
        })
    }

    /// After a refusal. False if the connection is of no more use.
    pub async fn reset(&mut self) -> bool {
        step(STEP_TIME, self.0.command(Rset)).await.is_ok()
    }

    pub async fn close(mut self) {
        let _ = step(Duration::from_secs(3), self.0.quit()).await;
    }
}
