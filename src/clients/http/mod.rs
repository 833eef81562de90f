//! HTTP, with guards on where a link may lead and on how much it may cost.

mod address;
pub mod download;
mod web;

use std::{error::Error, fmt, time::Duration};

use anyhow::{Result, anyhow, bail};
use chrono::{DateTime, Utc};
use reqwest::{Client, ClientBuilder, Response, header, redirect::Policy};

use crate::{clock, text::word_list};

pub use self::web::*;

/// Counted after decompression. The largest real feeds, of podcasts, reach about 20 MB.
pub const MAX_BYTES: usize = 32 << 20;
pub const USER_AGENT: &str = concat!("briefd/", env!("CARGO_PKG_VERSION"), " (feed reader)");
/// Bounds the pause that a server can ask for.
pub const LONGEST_PAUSE: Duration = Duration::from_hours(24);
/// Bounds the wait for a configured endpoint to take the connection.
const CONNECT_TIME: Duration = Duration::from_secs(15);

/// No connection was made, so the server got nothing of the request. Holds the cause.
#[derive(Debug)]
pub struct CannotConnect(String);

impl fmt::Display for CannotConnect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot connect ({}); check the address and the network", self.0)
    }
}

impl Error for CannotConnect {}

/// A body has passed this limit, in bytes.
#[derive(Debug)]
pub struct TooLarge(usize);

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "larger than the limit of {} MB", self.0 >> 20)
    }
}

impl Error for TooLarge {}

/// A client for an endpoint that the owner configured.
pub fn configured_client(address: &str, proxy: Option<&str>) -> Result<Client> {
    let mut builder = client_builder().connect_timeout(CONNECT_TIME);
    if address.starts_with("http://") && proxy.is_none() {
        // Loading the system's certificates takes longer than such a request does.
        builder = builder.tls_certs_only([]);
    }
    if let Some(proxy) = proxy {
        builder = builder.proxy(reqwest::Proxy::all(proxy).map_err(explained)?);
    }
    builder.build().map_err(explained)
}

/// Ignores the proxy variables, and follows no redirect, which would carry secrets elsewhere.
fn client_builder() -> ClientBuilder {
    Client::builder().user_agent(USER_AGENT).redirect(Policy::none()).no_proxy()
}

/// Reads the whole body, up to [`MAX_BYTES`].
pub async fn body(response: Response) -> Result<Vec<u8>> {
    body_within(response, MAX_BYTES).await
}

/// Fails with [`TooLarge`] as soon as the body passes `limit`.
pub async fn body_within(mut response: Response, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(explained)? {
        if bytes.len() + chunk.len() > limit {
            bail!(TooLarge(limit));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// The secret in a configured header, if its name says that it has one. A scheme such as "Bearer" may precede it.
pub fn secret_in<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    value.rsplit(' ').next().filter(|_| word_list!("mod.words.toml", "secret_header").is_match(name))
}

/// The pause that a response asks for in its Retry-After header.
pub fn asked_pause(response: &Response) -> Option<Duration> {
    retry_after(response.headers().get(header::RETRY_AFTER)?.to_str().ok()?, clock::now())
}

/// Reads a number of seconds or a date.
fn retry_after(value: &str, now: DateTime<Utc>) -> Option<Duration> {
    let pause = match value.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok()?,
        Err(_) => (DateTime::parse_from_rfc2822(value).ok()?.to_utc() - now).to_std().unwrap_or_default(),
    };
    Some(pause.min(LONGEST_PAUSE))
}

/// The root cause, without the address, which may hold a token.
pub fn explained(error: reqwest::Error) -> anyhow::Error {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    match causes.last() {
        Some(cause) if cause.is::<address::Refused>() => anyhow!("{cause}"),
        Some(cause) if error.is_connect() => CannotConnect(cause.to_string()).into(),
        Some(cause) => anyhow!("{cause}"),
        None => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let seconds = |value| retry_after(value, DateTime::UNIX_EPOCH).map(|wait| wait.as_secs());
        assert_eq!(
            ["7", "Thu, 01 Jan 1970 00:01:00 GMT", "-1", "soon"].map(seconds),
            [Some(7), Some(60), None, None]
        );
    }
}
