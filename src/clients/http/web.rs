//! Fetches feeds and pages, whose addresses may come from strangers.

use std::{
    collections::{BTreeMap, HashMap},
    error::Error,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use reqwest::{
    Client, RequestBuilder, Response, StatusCode,
    header::{self, HeaderName},
};
use tokio::sync::Semaphore;
use url::Url;

use super::{
    address::{PublicOnly, check_host},
    asked_pause, body, client_builder, explained,
};

/// Ends a loop of redirects.
const MAX_REDIRECTS: usize = 10;
/// Requests to one host at a time, so as not to crowd it.
const PER_HOST: usize = 2;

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
        let turns = self.turns_for_host(url);
        let _turn = turns.acquire().await?;
        match tokio::time::timeout(self.timeout, self.follow(url.clone(), access, known)).await {
            Ok(fetched) => fetched,
            Err(_) => bail!(
                "timed out after {} s; if the site is only slow, raise [fetch] timeout_seconds",
                self.timeout.as_secs()
            ),
        }
    }

    fn turns_for_host(&self, url: &Url) -> Arc<Semaphore> {
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        hosts.entry(url.authority().to_owned()).or_insert_with(|| Arc::new(Semaphore::new(PER_HOST))).clone()
    }

    /// Redirects are followed here, so that each hop passes the guard.
    async fn follow(&self, mut url: Url, access: &Access, known: &Validators) -> Result<Fetched> {
        for _ in 0..=MAX_REDIRECTS {
            let response = self.guarded_request(&url, access, known)?.send().await.map_err(explained)?;
            match header_text(&response, header::LOCATION) {
                Some(target) if response.status().is_redirection() => {
                    url = url.join(&target).context("it redirects to an invalid address")?;
                }
                _ => return read_response(response, url, known).await,
            }
        }
        bail!("more than {MAX_REDIRECTS} redirects; the site may need cookies or a login")
    }

    /// Fails if `access` does not allow the address.
    fn guarded_request(&self, url: &Url, access: &Access, known: &Validators) -> Result<RequestBuilder> {
        let is_trusted = access.trusts(url);
        if !is_trusted || !matches!(url.scheme(), "http" | "https") {
            check_host(url)?;
        }
        let route = match &access.proxy {
            Some(proxy) => Route::Proxy(proxy.clone()),
            None if is_trusted => Route::Trusted,
            None => Route::Guarded,
        };
        let mut request = self.client(route)?.get(url.clone());
        if let Some(etag) = &known.etag {
            request = request.header(header::IF_NONE_MATCH, etag);
        }
        if let Some(time) = &known.last_modified {
            request = request.header(header::IF_MODIFIED_SINCE, time);
        }
        if is_trusted {
            for (name, value) in &access.headers {
                request = request.header(name, value);
            }
        }
        Ok(request)
    }

    fn client(&self, route: Route) -> Result<Client> {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(&route) {
            return Ok(client.clone());
        }
        let builder = client_builder();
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

/// The server answered, and not with the page.
#[derive(Debug)]
pub struct BadStatus(StatusCode);

impl BadStatus {
    pub fn is_gone(&self) -> bool {
        matches!(self.0, StatusCode::NOT_FOUND | StatusCode::GONE)
    }

    pub fn is_server_error(&self) -> bool {
        self.0.is_server_error()
    }
}

impl std::fmt::Display for BadStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "HTTP {}{}", self.0, advice(self.0))
    }
}

impl Error for BadStatus {}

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

/// Reads the response that ends a chain of redirects.
async fn read_response(response: Response, url: Url, known: &Validators) -> Result<Fetched> {
    let status = response.status();
    let was_conditional = known.etag.is_some() || known.last_modified.is_some();
    let validators = if status == StatusCode::NOT_MODIFIED && was_conditional {
        None
    } else if status.is_success() {
        Some(Validators {
            etag: header_text(&response, header::ETAG),
            last_modified: header_text(&response, header::LAST_MODIFIED),
        })
    } else {
        let fault = BadStatus(status);
        return Err(match asked_pause(&response) {
            Some(pause) => anyhow!(AskedToWait(pause)).context(fault),
            None => anyhow!(fault),
        });
    };
    let content_type = header_text(&response, header::CONTENT_TYPE);
    Ok(Fetched { validators, url, content_type, bytes: body(response).await? })
}

fn header_text(response: &Response, name: HeaderName) -> Option<String> {
    Some(String::from_utf8_lossy(response.headers().get(name)?.as_bytes()).into_owned())
}

fn advice(status: StatusCode) -> &'static str {
    match status.as_u16() {
        401..=403 | 451 => "; the site wants a login or turns feed readers away",
        404 | 410 => "; check the address",
        429 | 500.. => "; this often passes by itself",
        _ => "",
    }
}
