//! Trades an OAuth2 refresh token for an access token, and keeps that until it expires.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::{clients::http, config::Oauth2, store::Store, text};

const REQUEST_TIME: Duration = Duration::from_secs(30);
/// Bounds the lifetime that a provider can claim for a token.
const LONGEST_LIFETIME: Duration = Duration::from_hours(24);
/// A token is dropped this long before it expires, so that it does not expire in use.
const EXPIRY_MARGIN: Duration = Duration::from_secs(120);
/// How much of the provider's error code is quoted, in characters.
const LONGEST_ERROR_CODE: usize = 40;

static CACHE: Mutex<Option<CachedToken>> = Mutex::new(None);

struct CachedToken {
    /// Made from the hash of the configured refresh token.
    key: String,
    usable_until: Instant,
    token: SecretString,
}

/// What the provider gives for a refresh token.
struct Grant {
    access_token: SecretString,
    lifetime: Duration,
    /// Some providers replace the refresh token on use, and retire the old one.
    next_refresh_token: Option<String>,
}

/// `store` keeps the refresh token that has replaced the configured one.
pub async fn access_token(settings: &Oauth2, store: Option<&Store>) -> Result<SecretString> {
    let client_secret = settings.client_secret()?;
    let configured = settings.refresh_token()?.context("set refresh_token_env or refresh_token_file")?;
    let key = format!("oauth2 {}", text::fingerprint(configured.expose_secret()));
    if let Some(cached) = cache().as_ref()
        && cached.key == key
        && cached.usable_until > Instant::now()
    {
        return Ok(cached.token.clone());
    }
    let replacement: Option<String> = match store {
        Some(store) => store.value(&key)?,
        None => None,
    };
    let refresh_token = replacement.as_deref().unwrap_or(configured.expose_secret());
    let grant = refresh(settings, refresh_token, client_secret.as_ref()).await?;
    if let Some(store) = store
        && let Some(next) = &grant.next_refresh_token
    {
        store.set_value(&key, next)?;
    }
    let usable_until = Instant::now() + grant.lifetime.min(LONGEST_LIFETIME).saturating_sub(EXPIRY_MARGIN);
    *cache() = Some(CachedToken { key, usable_until, token: grant.access_token.clone() });
    Ok(grant.access_token)
}

pub fn forget_access_token() {
    *cache() = None;
}

fn cache() -> MutexGuard<'static, Option<CachedToken>> {
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn refresh(
    settings: &Oauth2,
    refresh_token: &str,
    client_secret: Option<&SecretString>,
) -> Result<Grant> {
    let mut fields = vec![
        ("grant_type", "refresh_token"),
        ("client_id", &settings.client_id),
        ("refresh_token", refresh_token),
    ];
    if let Some(secret) = client_secret {
        fields.push(("client_secret", secret.expose_secret()));
    }
    let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    let request = http::configured_client(None)?
        .post(&settings.token_url)
        .timeout(REQUEST_TIME)
        .header("content-type", "application/x-www-form-urlencoded")
        .body(form);
    let response = request.send().await.map_err(http::explained)?;
    let status = response.status();
    let answer: Value = serde_json::from_slice(&http::body(response).await?).unwrap_or_default();
    let Some(access_token) = answer["access_token"].as_str() else {
        let code = text::one_line(answer["error"].as_str().unwrap_or_default());
        let code = text::shortened(&code, LONGEST_ERROR_CODE);
        bail!("HTTP {status} {code}; authorise the client again, and store its new refresh token");
    };
    Ok(Grant {
        access_token: access_token.into(),
        lifetime: Duration::from_secs(answer["expires_in"].as_u64().unwrap_or(0)),
        next_refresh_token: answer["refresh_token"].as_str().map(str::to_owned),
    })
}
