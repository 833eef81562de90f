//! Gets the first OAuth2 refresh token, for which the mailbox's owner consents in a browser.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
};
use url::Url;

use super::oauth2::{self, refusal_in};
use crate::{
    config::{Oauth2, OauthProvider},
    error::BadInput,
    store::{Store, new_token},
    text,
};

const MICROSOFT_SCOPE: &str =
    "https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send offline_access";
const GOOGLE_SCOPE: &str = "https://mail.google.com/";
const GOOGLE_CONSENT_PAGE: &str = "https://accounts.google.com/o/oauth2/v2/auth";
/// How long the owner has to consent. It is the lifetime of Microsoft's codes.
const TIME_TO_CONSENT: Duration = Duration::from_mins(15);
/// RFC 8628: the pause between two polls unless another is named, and what `slow_down` adds to it.
const POLL_PAUSE: Duration = Duration::from_secs(5);
/// Bounds a request to the listener, in bytes and in time. A browser may open a connection and not use it.
const LONGEST_REQUEST: u64 = 16 << 10;
const REQUEST_TIME: Duration = Duration::from_secs(3);

/// Has the owner consent, and stores the refresh token. `show` tells them what to do. `pasted` may give the
/// address at which their browser ended, if that runs on another machine.
pub async fn log_in(
    settings: &Oauth2,
    store: &Store,
    show: impl Fn(&str),
    pasted: impl Future<Output = String>,
) -> Result<()> {
    let answer = match settings.provider {
        Some(OauthProvider::Microsoft) => by_device_code(settings, show).await?,
        Some(OauthProvider::Google) => by_redirect(settings, show, pasted).await?,
        None => bail!(BadInput(
            "`briefd login` knows Microsoft and Google; set [mail.oauth2] provider, or give a refresh token"
                .into()
        )),
    };
    match answer["refresh_token"].as_str() {
        Some(token) => oauth2::save_login(settings, token, store),
        None if answer["access_token"].is_string() => {
            bail!("the provider gave no refresh token; allow the client offline access, and log in again")
        }
        None => bail!("the provider answered {}; check the client's registration", refusal_in(&answer)),
    }
}

/// RFC 8628. Returns the token endpoint's last answer.
async fn by_device_code(settings: &Oauth2, show: impl Fn(&str)) -> Result<Value> {
    let address = match &settings.auth_url {
        Some(address) => address.clone(),
        None => Url::parse(&settings.token_url)?.join("devicecode")?.into(),
    };
    let offer = oauth2::post(&address, settings, &[("scope", MICROSOFT_SCOPE)]).await?;
    let [Some(device_code), Some(user_code), Some(page)] =
        ["device_code", "user_code", "verification_uri"].map(|field| offer[field].as_str())
    else {
        return Ok(offer);
    };
    show(&format!(
        "On any device, open {page} and enter the code {user_code}. Sign in as {}.",
        settings.mailbox
    ));
    let started = Instant::now();
    let mut pause = offer["interval"].as_u64().map_or(POLL_PAUSE, Duration::from_secs).min(TIME_TO_CONSENT);
    let fields =
        [("grant_type", "urn:ietf:params:oauth:grant-type:device_code"), ("device_code", device_code)];
    while started.elapsed() < TIME_TO_CONSENT {
        tokio::time::sleep(pause).await;
        let answer = oauth2::post(&settings.token_url, settings, &fields).await?;
        match answer["error"].as_str() {
            Some("authorization_pending") => {}
            Some("slow_down") => pause += POLL_PAUSE,
            Some("expired_token") => break,
            Some("authorization_declined" | "access_denied") => {
                bail!("consent was refused; nothing was stored")
            }
            _ => return Ok(answer),
        }
    }
    bail!("the code has expired; run `briefd login` again")
}

/// An authorisation code with PKCE, sent to a port on this machine. Google gives no device code for mail.
async fn by_redirect(
    settings: &Oauth2,
    show: impl Fn(&str),
    pasted: impl Future<Output = String>,
) -> Result<Value> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let redirect = format!("http://{}", listener.local_addr()?);
    let state = new_token()?;
    let verifier = new_token()? + &new_token()?;
    let query = [
        ("client_id", &*settings.client_id),
        ("redirect_uri", &redirect),
        ("response_type", "code"),
        ("scope", GOOGLE_SCOPE),
        ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier))),
        ("code_challenge_method", "S256"),
        ("state", &state),
        ("login_hint", &settings.mailbox),
        // Without these two, a second consent gives no refresh token.
        ("access_type", "offline"),
        ("prompt", "consent"),
    ];
    let page = Url::parse_with_params(settings.auth_url.as_deref().unwrap_or(GOOGLE_CONSENT_PAGE), query)?;
    show(&format!(
        "Open this in a browser, and sign in as {}:\n\n{page}\n\nIf that browser is on another machine, it ends at \
         a page on 127.0.0.1 that does not load. Paste that page's address here.",
        settings.mailbox
    ));
    let ending = tokio::select! {
        target = wait_for_browser(&listener, &state) => target?,
        address = pasted => address,
        () = tokio::time::sleep(TIME_TO_CONSENT) => bail!("no consent came; run `briefd login` again"),
    };
    if parameter(&ending, "state").as_ref() != Some(&state) {
        bail!(BadInput("that is not the address at which this login ended; run `briefd login` again".into()));
    }
    let code = parameter(&ending, "code").with_context(|| {
        let why = text::one_line(&parameter(&ending, "error").unwrap_or_default());
        format!("consent was refused ({why}); nothing was stored")
    })?;
    let fields = [
        ("grant_type", "authorization_code"),
        ("code", &code),
        ("code_verifier", &verifier),
        ("redirect_uri", &redirect),
    ];
    oauth2::post(&settings.token_url, settings, &fields).await
}

/// Returns the target of the first request that carries `state`.
async fn wait_for_browser(listener: &TcpListener, state: &str) -> Result<String> {
    const PAGE: &str =
        "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\nGo back to briefd.\n";
    loop {
        let (mut stream, _) = listener.accept().await?;
        let mut lines = BufReader::new((&mut stream).take(LONGEST_REQUEST)).lines();
        let read_head = async {
            let first = lines.next_line().await.ok()??;
            while !lines.next_line().await.ok()??.is_empty() {}
            Some(first.split(' ').nth(1)?.to_owned())
        };
        if let Ok(Some(target)) = tokio::time::timeout(REQUEST_TIME, read_head).await
            && parameter(&target, "state").as_deref() == Some(state)
        {
            let _ = stream.write_all(PAGE.as_bytes()).await;
            return Ok(target);
        }
    }
}

fn parameter(address: &str, name: &str) -> Option<String> {
    let (_, query) = address.trim().split_once('?')?;
    url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into())
}
