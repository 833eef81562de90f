//! Reads a mailbox without changing it: folders are opened read-only, so all mail stays unread and in place.

use std::{collections::BTreeMap, fmt, fmt::Debug, sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, bail};
use async_imap::{
    Client, Session,
    imap_proto::{AttributeValue, MailboxDatum, NameAttribute, Response, ResponseCode, Status},
};
use chrono::{DateTime, Utc};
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
    text::{self, pattern, word_list},
};

const PORTS: UsualPorts = UsualPorts { implicit_tls: 993, starttls: 143 };
/// For connecting, for logging in, and for each read.
const STEP_TIME: Duration = Duration::from_secs(45);
/// Nothing depends on the answer to LOGOUT.
const LOGOUT_TIME: Duration = Duration::from_secs(3);
/// How much of a refusal is quoted, in characters.
const LONGEST_QUOTE: usize = 200;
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

/// The server has refused a command with these words. The connection is still good.
#[derive(Debug)]
pub struct CommandRefused(String);

impl fmt::Display for CommandRefused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the server answered \"{}\"", self.0)
    }
}

impl std::error::Error for CommandRefused {}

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
        let (mut flagged, mut named) = (None, None);
        self.command(r#"LIST "" *"#, |response| {
            if let Response::MailboxData(MailboxDatum::List(folder)) = response {
                let (name, name_attributes) = (&folder.name, &folder.name_attributes);
                if name_attributes.contains(&NameAttribute::Sent) {
                    flagged.get_or_insert(name.to_string());
                } else if word_list!("imap.words.toml", "sent_folder").is_match(name) {
                    named.get_or_insert(name.to_string());
                }
            }
        })
        .await?;
        Ok(flagged.or(named))
    }

    /// Opens the folder, and gives the headers of the next mails after `cursor`, oldest first. It stops before a
    /// mail that the server withholds, so that no cursor passes it.
    pub async fn headers_after(
        &mut self,
        folder: &str,
        cursor: Cursor,
        now: DateTime<Utc>,
    ) -> Result<Vec<(Cursor, Vec<u8>)>> {
        let read = async {
            let validity = self.examine(folder).await?;
            let mut uids = self.uids_after(cursor, validity, now).await?;
            uids.truncate(HEADERS_AT_ONCE);
            let Some(first) = uids.first() else { return Ok(Vec::new()) };
            let mut fetched = self.fetch(&uids, "BODY.PEEK[HEADER]").await?;
            if !fetched.contains_key(first) {
                bail!("the server lists mail {first}, and does not give it");
            }
            let with_headers = |&uid: &u32| Some((Cursor { validity, uid }, fetched.remove(&uid)?));
            Ok(uids.iter().map_while(with_headers).collect())
        };
        read.await.with_context(|| format!("cannot read the folder {folder}"))
    }

    /// Opens a folder read-only, and returns its UIDVALIDITY.
    async fn examine(&mut self, folder: &str) -> Result<u32> {
        let mut validity = 1;
        self.command(&format!("EXAMINE {}", folder_name(folder)), |response| {
            if let Response::Data { outcome, .. } = response
                && let Some(ResponseCode::UidValidity(number)) = outcome.code
            {
                validity = number;
            }
        })
        .await?;
        Ok(validity)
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
        let mut uids = Vec::new();
        self.command(&format!("UID SEARCH {query}"), |response| {
            if let Response::MailboxData(MailboxDatum::Search(found)) = response {
                uids.extend_from_slice(found);
            }
        })
        .await?;
        // A range that ends in * always holds the newest mail.
        uids.retain(|&uid| uid > last_read);
        uids.sort_unstable();
        uids.dedup();
        Ok(uids)
    }

    /// The first `most_bytes` of a mail in the folder that was opened last.
    pub async fn mail(&mut self, uid: u32, most_bytes: usize) -> Result<Vec<u8>> {
        let fetched = self.fetch(&[uid], &format!("BODY.PEEK[]<0.{most_bytes}>")).await;
        let mut fetched = fetched.with_context(|| format!("cannot fetch mail {uid}"))?;
        fetched.remove(&uid).with_context(|| format!("the server lists mail {uid}, and does not give it"))
    }

    /// One part of each mail, by its UID.
    async fn fetch(&mut self, uids: &[u32], part: &str) -> Result<BTreeMap<u32, Vec<u8>>> {
        let list = uids.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        let mut fetched = BTreeMap::new();
        self.command(&format!("UID FETCH {list} (UID {part})"), |response| {
            let Response::Fetch(_, attributes) = response else { return };
            let (mut uid, mut content) = (None, None);
            for attribute in attributes {
                match attribute {
                    AttributeValue::Uid(number) => uid = Some(*number),
                    AttributeValue::BodySection { data: Some(data), .. } => content = Some(data.to_vec()),
                    _ => {}
                }
            }
            fetched.extend(uid.zip(content));
        })
        .await?;
        Ok(fetched)
    }

    /// Runs a command, and gives `take` what the server sends before its verdict. async-imap's own methods drop
    /// that verdict, so a refusal would look like an empty answer.
    async fn command(&mut self, command: &str, mut take: impl FnMut(&Response)) -> Result<()> {
        in_time(async {
            let own_tag = self.0.run_command(command).await?;
            loop {
                let response = self.0.read_response().await?.context("the server closed the connection")?;
                match response.parsed() {
                    Response::Done { tag, status: Status::Ok, .. } if *tag == own_tag => return Ok(()),
                    Response::Done { tag, outcome, .. } if *tag == own_tag => {
                        bail!(CommandRefused(quoted(outcome.information.as_deref().unwrap_or("no"))))
                    }
                    other => take(other),
                }
            }
        })
        .await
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
        let error = text::without([exposed], &error.to_string());
        // async-imap gives the server's words only inside a text meant for debugging.
        let words = pattern!(r#"Some\("(.*)"\)"#).captures(&error).and_then(|found| found.get(1));
        let said = quoted(words.map_or(&error, |words| words.as_str()));
        anyhow!("{host} refused the login ({said}). {}", refusal_advice(mail, &said))
    })?;
    // Some servers open no folder until the client has named itself, and others do not know the command.
    if session.capabilities().await?.has_str("ID") {
        let _ = session.run_command_and_check_ok(ID_COMMAND).await;
    }
    Ok(session)
}

fn quoted(words: &str) -> String {
    text::shortened(&text::one_line(words), LONGEST_QUOTE)
}

/// A folder's name as a command takes it: in modified UTF-7, unless it is in that already, and in quotes.
fn folder_name(name: &str) -> String {
    let is_encoded = pattern!(r"^(?:[ -%'-~]|&[A-Za-z0-9+,]*-)*$").is_match(name);
    let name = if is_encoded { name.to_owned() } else { utf7_imap::encode_utf7_imap(name.to_owned()) };
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_folders_name_is_encoded_once_and_stays_one_argument() {
        let names = ["订阅", "&i6KWBQ-", "R&D", "a\"b\r\nc"].map(super::folder_name);
        assert_eq!(names, [r#""&i6KWBQ-""#, r#""&i6KWBQ-""#, r#""R&-D""#, r#""a\"b&AA0ACg-c""#]);
    }
}
