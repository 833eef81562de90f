//! Reads a mailbox without changing it: folders are opened read-only, so all mail stays unread and in place.

use std::{fmt::Debug, sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, bail};
use async_imap::{Client, Session, types::NameAttribute};
use chrono::{DateTime, Utc};
use futures_util::TryStreamExt;
use rustls_platform_verifier::ConfigVerifierExt;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
};
use tokio_rustls::{TlsConnector, rustls::ClientConfig};

use super::login::{Login, Secret, refusal_advice};
use crate::{
    config::{Imap, Mail, Tls, UsualPorts},
    text::{self, word_list},
};

const PORTS: UsualPorts = UsualPorts { implicit_tls: 993, starttls: 143 };
/// For connecting, for logging in, and for each read.
const STEP_TIME: Duration = Duration::from_secs(45);
/// Nothing depends on the answer to LOGOUT.
const LOGOUT_TIME: Duration = Duration::from_secs(3);
/// How much of a refusal is quoted, in characters.
const LONGEST_QUOTE: usize = 200;
/// A reply's first line is all that counts, so the rest of a long mail is not fetched.
const MOST_BYTES: usize = 300_000;
/// Bounds one read of a folder. The next read goes on from there.
const HEADERS_AT_ONCE: usize = 200;
/// How far back a folder is read when there is no cursor for it.
const FIRST_LOOK_DAYS: i64 = 14;
const ID_COMMAND: &str = concat!(r#"ID ("name" "briefd" "version" ""#, env!("CARGO_PKG_VERSION"), r#"")"#);

/// How far a folder was read.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub validity: u32,
    pub uid: u32,
}

pub struct Mailbox(Session<Box<dyn Stream>>);

impl Mailbox {
    pub async fn open(imap: &Imap, mail: &Mail, login: &Login) -> Result<Self> {
        let host = &imap.account.host;
        let (port, tls) = imap.account.endpoint(PORTS);
        let client = in_time(greeted(host, port, tls)).await;
        let client = client.map_err(|error| {
            anyhow!("cannot reach {host}:{port}: {error:#}; check [mail.imap] host, port and tls")
        })?;
        in_time(log_in(client, host, mail, login)).await.map(Self)
    }

    /// The folder that is flagged as Sent, else one that is named so.
    pub async fn sent_folder(&mut self) -> Result<Option<String>> {
        let folders: Vec<_> =
            in_time(async { Ok(self.0.list(Some(""), Some("*")).await?.try_collect().await?) }).await?;
        let sent_name = word_list!("imap.words.toml", "sent_folder");
        let flagged = folders.iter().find(|folder| folder.attributes().contains(&NameAttribute::Sent));
        let named = folders.iter().find(|folder| sent_name.is_match(folder.name()));
        Ok(flagged.or(named).map(|folder| folder.name().to_owned()))
    }

    /// Opens the folder, and gives the headers of the next mails after `cursor`, oldest first.
    pub async fn headers_after(
        &mut self,
        folder: &str,
        cursor: Cursor,
        now: DateTime<Utc>,
    ) -> Result<Vec<(Cursor, Vec<u8>)>> {
        let read = in_time(async {
            let validity = self.0.examine(folder).await?.uid_validity.unwrap_or(1);
            let uids = self.uids_after(cursor, validity, now).await?;
            let list = uids.iter().take(HEADERS_AT_ONCE).map(u32::to_string).collect::<Vec<_>>().join(",");
            if list.is_empty() {
                return Ok(Vec::new());
            }
            let fetched: Vec<_> =
                self.0.uid_fetch(list, "(UID BODY.PEEK[HEADER])").await?.try_collect().await?;
            let mut headers: Vec<_> = fetched
                .iter()
                .filter_map(|mail| Some((Cursor { validity, uid: mail.uid? }, mail.header()?.to_vec())))
                .collect();
            headers.sort_by_key(|(cursor, _)| cursor.uid);
            Ok(headers)
        });
        read.await.with_context(|| format!("cannot read the folder {folder}"))
    }

    /// The mails of the open folder that are new since `cursor`, in order. A cursor of another validity
    /// says nothing about this folder.
    async fn uids_after(&mut self, cursor: Cursor, validity: u32, now: DateTime<Utc>) -> Result<Vec<u32>> {
        let (last_read, query) = if cursor.validity == validity {
            (cursor.uid, format!("UID {}:*", cursor.uid.saturating_add(1)))
        } else {
            let since = now - chrono::Duration::days(FIRST_LOOK_DAYS);
            (0, format!("SINCE {}", since.format("%d-%b-%Y")))
        };
        let mut uids = Vec::from_iter(self.0.uid_search(query).await?);
        // A range that ends in * always holds the newest mail.
        uids.retain(|&uid| uid > last_read);
        uids.sort_unstable();
        Ok(uids)
    }

    /// From the folder that was opened last.
    pub async fn mail(&mut self, uid: u32) -> Result<Vec<u8>> {
        let query = format!("(UID BODY.PEEK[]<0.{MOST_BYTES}>)");
        let fetched: Vec<_> =
            in_time(async { Ok(self.0.uid_fetch(uid.to_string(), query).await?.try_collect().await?) })
                .await?;
        Ok(fetched.iter().find_map(|mail| mail.body()).unwrap_or_default().to_vec())
    }

    pub async fn close(mut self) {
        let _ = tokio::time::timeout(LOGOUT_TIME, self.0.logout()).await;
    }
}

async fn log_in(
    client: Client<Box<dyn Stream>>,
    host: &str,
    mail: &Mail,
    login: &Login,
) -> Result<Session<Box<dyn Stream>>> {
    let secret = login.secret.as_ref().context("IMAP needs a password; set password_env or password_file")?;
    let (Secret::Password(exposed) | Secret::Token(exposed)) = secret;
    let exposed = exposed.expose_secret();
    let session = match secret {
        Secret::Password(_) => client.login(&login.username, exposed).await,
        Secret::Token(_) => {
            let bearer = Bearer(format!("user={}\x01auth=Bearer {exposed}\x01\x01", login.username));
            client.authenticate("XOAUTH2", bearer).await
        }
    };
    let mut session = session.map_err(|(error, _)| {
        let said = text::without([exposed], &error.to_string());
        let said = text::shortened(&text::one_line(&said), LONGEST_QUOTE);
        anyhow!("{host} refused the login ({said}). {}", refusal_advice(mail, &said))
    })?;
    // Some servers open no folder until the client has named itself, and others do not know the command.
    if session.capabilities().await?.has_str("ID") {
        let _ = session.run_command_and_check_ok(ID_COMMAND).await;
    }
    Ok(session)
}

/// Answers the first challenge with the token, and an error challenge with nothing.
struct Bearer(String);

impl async_imap::Authenticator for Bearer {
    type Response = String;

    fn process(&mut self, _: &[u8]) -> String {
        std::mem::take(&mut self.0)
    }
}

async fn in_time<T>(exchange: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(STEP_TIME, exchange)
        .await
        .unwrap_or_else(|_| bail!("no answer in {} s", STEP_TIME.as_secs()))
}

async fn secured(stream: Box<dyn Stream>, host: &str) -> Result<Box<dyn Stream>> {
    let connector = TlsConnector::from(Arc::new(ClientConfig::with_platform_verifier()?));
    Ok(Box::new(connector.connect(host.to_owned().try_into()?, stream).await?))
}

/// Connects, reads the greeting and secures the connection.
async fn greeted(host: &str, port: u16, tls: Tls) -> Result<Client<Box<dyn Stream>>> {
    let stream: Box<dyn Stream> = Box::new(TcpStream::connect((host, port)).await?);
    let mut client = Client::new(if tls == Tls::Implicit { secured(stream, host).await? } else { stream });
    client.read_response().await?.context("it sent no greeting")?;
    if tls == Tls::Starttls {
        client.run_command_and_check_ok("STARTTLS", None).await?;
        client = Client::new(secured(client.into_inner(), host).await?);
    }
    Ok(client)
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send + Debug {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + Debug> Stream for T {}
