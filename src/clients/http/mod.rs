//! HTTP, with guards on where a link may lead and on how much it may cost.

mod address;
pub mod download;

use std::{
    collections::{BTreeMap, HashMap},
    error::Error,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use chrono::{DateTime, Utc};
use reqwest::{Client, Response, StatusCode, header, redirect::Policy};
use tokio::sync::Semaphore;
use url::Url;

use self::address::{PublicOnly, check_host};

/// Counted after decompression. The largest real feeds, of podcasts, reach about 20 MB.
pub const MAX_BYTES: usize = 32 << 20;
const MAX_REDIRECTS: usize = 10;
const PER_HOST: usize = 2;
pub const USER_AGENT: &str = concat!("briefd/", env!("CARGO_PKG_VERSION"), " (feed reader)");

/// What the owner's config allows the requests made for one source.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// The source's own address. Its host and port may be private; nothing else may.
    pub configured: Option<Url>,
    pub proxy: Option<String>,
    /// Sent to the source's own host and port alone, as they may hold a key.
    pub headers: BTreeMap<String, String>,
}

impl Access {
    fn trusts(&self, url: &Url) -> bool {
        self.configured.as_ref().is_some_and(|own| {
            own.host() == url.host() && own.port_or_known_default() == url.port_or_known_default()
        })
    }
}

/// What lets a server say that nothing has changed.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Validators {
    etag: Option<String>,
    last_modified: Option<String>,
}

#[derive(Debug)]
pub struct AskedToWait(pub Duration);

impl std::fmt::Display for AskedToWait {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the site asks for a pause of {} s", self.0.as_secs())
    }
}

impl Error for AskedToWait {}

pub struct Fetched {
    /// None if it has not changed, and then there are no bytes.
    pub validators: Option<Validators>,
    /// After redirects.
    pub url: Url,
    pub content_type: Option<String>,
    pub bytes: Vec<u8>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Route {
    Trusted,
    Guarded,
    Proxy(String),
}

pub struct Web {
    timeout: Duration,
    clients: Mutex<HashMap<Route, Client>>,
    hosts: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl Web {
    pub fn new(timeout_seconds: u64) -> Self {
        Self {
            timeout: Duration::from_secs(timeout_seconds),
            clients: Mutex::default(),
            hosts: Mutex::default(),
        }
    }

    pub async fn get(&self, url: &Url, access: &Access, known: &Validators) -> Result<Fetched> {
        let turns = {
            let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
            hosts
                .entry(url.authority().to_owned())
                .or_insert_with(|| Arc::new(Semaphore::new(PER_HOST)))
                .clone()
        };
        let _turn = turns.acquire().await?;
        tokio::time::timeout(self.timeout, self.follow(url.clone(), access, known)).await.unwrap_or_else(
            |_| {
                bail!(
                    "timed out after {} s; if the site is only slow, raise [fetch] timeout_seconds",
                    self.timeout.as_secs()
                )
            },
        )
    }

    /// Redirects are followed here, so that each hop passes the guard.
    async fn follow(&self, mut url: Url, access: &Access, known: &Validators) -> Result<Fetched> {
        for _ in 0..=MAX_REDIRECTS {
            if !access.trusts(&url) || !matches!(url.scheme(), "http" | "https") {
                check_host(&url)?;
            }
            let route = match &access.proxy {
                Some(proxy) => Route::Proxy(proxy.clone()),
                None if access.trusts(&url) => Route::Trusted,
                None => Route::Guarded,
            };
            let conditions = [("if-none-match", &known.etag), ("if-modified-since", &known.last_modified)];
            let conditions = conditions.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
            let own = access
                .headers
                .iter()
                .filter(|_| access.trusts(&url))
                .map(|(name, value)| (name.as_str(), value));
            let request =
                conditions.chain(own).fold(self.client(route)?.get(url.clone()), |request, (name, value)| {
                    request.header(name, value)
                });
            let response = request.send().await.map_err(explained)?;
            let named =
                |name| response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
            if let Some(target) = named(header::LOCATION).filter(|_| response.status().is_redirection()) {
                url = url.join(&target).context("it redirects to an invalid address")?;
                continue;
            }
            let (status, text) = (response.status(), |name| named(name).map(String::from));
            let is_unchanged = status == StatusCode::NOT_MODIFIED
                && known.etag.as_ref().or(known.last_modified.as_ref()).is_some();
            if !status.is_success() && !is_unchanged {
                let fault = format!("HTTP {status}{}", advice(status));
                let wait = text(header::RETRY_AFTER).and_then(|value| retry_after(&value, Utc::now()));
                return Err(
                    wait.map_or(anyhow!(fault.clone()), |wait| anyhow!(AskedToWait(wait)).context(fault))
                );
            }
            let validators = (!is_unchanged)
                .then(|| Validators { etag: text(header::ETAG), last_modified: text(header::LAST_MODIFIED) });
            let content_type = text(header::CONTENT_TYPE);
            return Ok(Fetched { validators, url, content_type, bytes: body(response).await? });
        }
        bail!("more than {MAX_REDIRECTS} redirects; the site may need cookies or a login")
    }

    fn client(&self, route: Route) -> Result<Client> {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(&route) {
            return Ok(client.clone());
        }
        let builder = Client::builder().user_agent(USER_AGENT).redirect(Policy::none()).no_proxy();
        let builder = match &route {
            Route::Trusted => builder,
            Route::Guarded => builder.dns_resolver(PublicOnly),
            Route::Proxy(proxy) => builder.proxy(reqwest::Proxy::all(proxy).map_err(explained)?),
        };
        let client =
            builder.build().map_err(explained).context("cannot set up HTTPS; install ca-certificates")?;
        Ok(clients.entry(route).or_insert(client).clone())
    }
}

/// For an endpoint that the owner configured. A redirect is not followed, as it would carry secrets elsewhere.
pub fn configured_client(proxy: Option<&str>) -> Result<Client> {
    let builder = Client::builder().user_agent(USER_AGENT).redirect(Policy::none()).no_proxy();
    let proxy = proxy.map(reqwest::Proxy::all).transpose().map_err(explained)?;
    proxy
        .into_iter()
        .fold(builder, reqwest::ClientBuilder::proxy)
        .connect_timeout(Duration::from_secs(15))
        .build()
        .map_err(explained)
}

pub async fn body(mut response: Response) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(explained)? {
        if bytes.len() + chunk.len() > MAX_BYTES {
            bail!("larger than the limit of {} MB", MAX_BYTES >> 20);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// A day at most.
pub fn retry_after(value: &str, now: DateTime<Utc>) -> Option<Duration> {
    let until =
        || Some((DateTime::parse_from_rfc2822(value).ok()?.to_utc() - now).to_std().unwrap_or_default());
    value
        .trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .or_else(until)
        .map(|wait| wait.min(Duration::from_secs(86_400)))
}

fn advice(status: StatusCode) -> &'static str {
    match status.as_u16() {
        401..=403 | 451 => "; the site wants a login or turns feed readers away",
        404 | 410 => "; check the address",
        429 | 500.. => "; this often passes by itself",
        _ => "",
    }
}

/// The root cause, without the address, which may hold a token.
pub fn explained(error: reqwest::Error) -> anyhow::Error {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    match causes.last() {
        Some(cause) if cause.is::<address::Refused>() => anyhow!("{cause}"),
        Some(cause) if error.is_connect() => {
            anyhow!("cannot connect ({cause}); check the address and the network")
        }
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
