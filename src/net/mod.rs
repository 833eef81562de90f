//! HTTP, with guards on where a link may lead and on how much it may cost.

mod address;
pub mod download;

use std::{
    collections::HashMap,
    error::Error,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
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
}

impl Access {
    fn trusts(&self, url: &Url) -> bool {
        self.configured.as_ref().is_some_and(|own| {
            own.host() == url.host() && own.port_or_known_default() == url.port_or_known_default()
        })
    }
}

pub struct Fetched {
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

    pub async fn get(&self, url: &Url, access: &Access) -> Result<Fetched> {
        let turns = {
            let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
            hosts
                .entry(url.authority().to_owned())
                .or_insert_with(|| Arc::new(Semaphore::new(PER_HOST)))
                .clone()
        };
        let _turn = turns.acquire().await?;
        tokio::time::timeout(self.timeout, self.follow(url.clone(), access)).await.unwrap_or_else(|_| {
            bail!(
                "timed out after {} s; if the site is only slow, raise [fetch] timeout_seconds",
                self.timeout.as_secs()
            )
        })
    }

    /// Redirects are followed here, so that each hop passes the guard.
    async fn follow(&self, mut url: Url, access: &Access) -> Result<Fetched> {
        for _ in 0..=MAX_REDIRECTS {
            if !access.trusts(&url) || !matches!(url.scheme(), "http" | "https") {
                check_host(&url)?;
            }
            let route = match &access.proxy {
                Some(proxy) => Route::Proxy(proxy.clone()),
                None if access.trusts(&url) => Route::Trusted,
                None => Route::Guarded,
            };
            let response = self.client(route)?.get(url.clone()).send().await.map_err(explained)?;
            let named =
                |name| response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
            if let Some(target) = named(header::LOCATION).filter(|_| response.status().is_redirection()) {
                url = url.join(&target).context("it redirects to an invalid address")?;
                continue;
            }
            if !response.status().is_success() {
                bail!("HTTP {}{}", response.status(), advice(response.status()));
            }
            let content_type = named(header::CONTENT_TYPE).map(String::from);
            return Ok(Fetched { url, content_type, bytes: body(response).await? });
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
