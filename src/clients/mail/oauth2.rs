//! Trades an OAuth2 refresh token for an access token, and keeps that until it expires.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, bail};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::{clients::http, config::Oauth2, store::Store, text};

const REQUEST_TIME: Duration = Duration::from_secs(30);
/// Bounds the lifetime that a provider can claim for a token.
const LONGEST_LIFETIME: Duration = Duration::from_hours(24);
/// A token is dropped this long before it expires, so that it does not expire in use.
const EXPIRY_MARGIN: Duration = Duration::from_secs(120);
/// How much of the provider's error is quoted, in characters.
const LONGEST_ERROR: usize = 200;

static CACHE: Mutex<Option<LastGrant>> = Mutex::new(None);

struct LastGrant {
    /// The token to use next time. It serves when the database, where it is kept, is damaged.
    refresh_token: RefreshToken,
    access_token: SecretString,
    usable_until: Instant,
}

#[derive(Clone)]
pub struct RefreshToken {
    /// The name under which the store keeps it, or the token that replaces it.
    key: String,
    token: SecretString,
}

/// The refresh tokens to try: the one from `briefd login`, then the configured one. There is at least one.
pub fn refresh_tokens(settings: &Oauth2, store: Option<&Store>) -> Result<Vec<RefreshToken>> {
    let stored = |key: &str| -> Result<Option<SecretString>> {
        match store {
            Some(store) => Ok(store.value::<String>(key)?.map(SecretString::from)),
            None => {
                let last = cache().as_ref().map(|last| last.refresh_token.clone());
                Ok(last.filter(|last| last.key == key).map(|last| last.token))
            }
        }
    };
    let mut tokens = Vec::new();
    let key = login_key(settings);
    if let Some(token) = stored(&key)? {
        tokens.push(RefreshToken { key, token });
    }
    match settings.refresh_token() {
        Ok(Some(configured)) => {
            let key = format!("oauth2 {}", text::fingerprint(configured.expose_secret()));
            tokens.push(RefreshToken { token: stored(&key)?.unwrap_or(configured), key });
        }
        _ if !tokens.is_empty() => {}
        Ok(None) => bail!("there is no OAuth2 refresh token; run `briefd login`"),
        Err(error) => return Err(error),
    }
    Ok(tokens)
}

pub fn save_login(settings: &Oauth2, refresh_token: &str, store: &Store) -> Result<()> {
    store.set_value(&login_key(settings), &refresh_token)
}

fn login_key(settings: &Oauth2) -> String {
    format!("oauth2 login {}", text::fingerprint(&format!("{} {}", settings.client_id, settings.mailbox)))
}

/// `store` keeps the refresh token that has replaced an earlier one.
pub async fn access_token(settings: &Oauth2, store: Option<&Store>) -> Result<SecretString> {
    let tokens = refresh_tokens(settings, store)?;
    if let Some(last) = cache().as_ref()
        && last.usable_until > Instant::now()
        && tokens.iter().any(|token| token.key == last.refresh_token.key)
    {
        return Ok(last.access_token.clone());
    }
    let mut first_failure = None;
    for token in tokens {
        match refresh(settings, token, store).await {
            Ok(access_token) => return Ok(access_token),
            Err(failure) => first_failure = first_failure.or(Some(failure)),
        }
    }
    Err(first_failure.unwrap_or_else(|| anyhow!("there is no refresh token")))
}

pub fn forget_access_token() {
    if let Some(last) = cache().as_mut() {
        last.usable_until = Instant::now();
    }
}

fn cache() -> MutexGuard<'static, Option<LastGrant>> {
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn refresh(settings: &Oauth2, mut own: RefreshToken, store: Option<&Store>) -> Result<SecretString> {
    let fields = [("grant_type", "refresh_token"), ("refresh_token", own.token.expose_secret())];
    let answer = post(&settings.token_url, settings, &fields).await?;
    let Some(access_token) = answer["access_token"].as_str().map(SecretString::from) else {
        let said = text::without([own.token.expose_secret()], &refusal_in(&answer));
        bail!("the provider answered {said}; run `briefd login` to authorise the client again");
    };
    // Some providers replace the refresh token on use, and retire the old one.
    if let Some(next) = answer["refresh_token"].as_str() {
        own.token = next.into();
        if let Some(store) = store {
            store.set_value(&own.key, &next)?;
        }
    }
    let lifetime = Duration::from_secs(answer["expires_in"].as_u64().unwrap_or(0)).min(LONGEST_LIFETIME);
    let usable_until = Instant::now() + lifetime.saturating_sub(EXPIRY_MARGIN);
    *cache() = Some(LastGrant { refresh_token: own, access_token: access_token.clone(), usable_until });
    Ok(access_token)
}

/// Posts a form as the client, and returns the answer, which may be a refusal.
pub async fn post(address: &str, settings: &Oauth2, fields: &[(&str, &str)]) -> Result<Value> {
    let client_secret = settings.client_secret()?;
    let client_secret = client_secret.as_ref().map(ExposeSecret::expose_secret);
    let form = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("client_id", &settings.client_id)
        .extend_pairs(client_secret.map(|secret| ("client_secret", secret)))
        .extend_pairs(fields)
        .finish();
    let request = http::configured_client(address, None)?
        .post(address)
        .timeout(REQUEST_TIME)
        .header("content-type", "application/x-www-form-urlencoded")
        .body(form);
    let response = request.send().await.map_err(http::explained)?;
    let status = response.status();
    let body = text::without(client_secret, &String::from_utf8_lossy(&http::body(response).await?));
    serde_json::from_str(&body).map_err(|_| anyhow!("the provider answered HTTP {status}; check token_url"))
}

/// The error that an answer names, with the first line of its description.
pub fn refusal_in(answer: &Value) -> String {
    let code = answer["error"].as_str().unwrap_or("with no token");
    let said = match answer["error_description"].as_str().and_then(|words| words.lines().next()) {
        Some(description) => format!("{code} ({description})"),
        None => code.to_owned(),
    };
    text::shortened(&text::one_line(&said), LONGEST_ERROR)
}
