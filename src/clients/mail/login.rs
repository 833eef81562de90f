//! The credentials for a mail server: a password, or an OAuth2 token that is refreshed as needed.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::{
    clients::http,
    config::{Account, Mail, Oauth2},
    store::Store,
    text,
};

pub enum Secret {
    Password(SecretString),
    Token(SecretString),
}

pub struct Login {
    pub username: String,
    /// None for a server that asks for no login.
    pub secret: Option<Secret>,
}

/// The last access token: the hash of its refresh token, and when to stop using it.
static ACCESS: Mutex<Option<(String, Instant, SecretString)>> = Mutex::new(None);

impl Login {
    /// Fails if a secret is configured but out of this process's reach. Nothing is contacted.
    pub fn check_secrets(mail: &Mail) -> Result<()> {
        mail.oauth2
            .as_ref()
            .map_or_else(|| mail.account.password().map(drop), |oauth2| oauth2.secrets().map(drop))
    }

    pub async fn for_account(account: &Account, mail: &Mail, store: Option<&Store>) -> Result<Self> {
        let secret = match &mail.oauth2 {
            Some(oauth2) => Some(Secret::Token(
                access_token(oauth2, store).await.context("cannot refresh the OAuth2 token")?,
            )),
            None => account.password()?.map(Secret::Password),
        };
        Ok(Self { username: account.username.clone().unwrap_or_else(|| mail.from.clone()), secret })
    }
}

pub(super) fn refusal_advice(mail: &Mail, said: &str) -> &'static str {
    *ACCESS.lock().unwrap_or_else(PoisonError::into_inner) = None;
    let by_wording = crate::config::PRESETS
        .iter()
        .find(|preset| said.to_lowercase().contains(&format!("{}.com", preset.name)));
    match mail.provider().or(by_wording) {
        _ if mail.oauth2.is_some() => "check that the OAuth2 client may use SMTP and IMAP for this mailbox",
        Some(preset) => preset.login_advice,
        None => {
            "check the username and password; many providers want an app password or an authorisation code"
        }
    }
}

async fn access_token(oauth2: &Oauth2, store: Option<&Store>) -> Result<SecretString> {
    let [client_secret, configured] = oauth2.secrets()?;
    let configured = configured.context("set refresh_token_env or refresh_token_file")?;
    let name = format!("oauth2 {}", text::fingerprint(configured.expose_secret()));
    let cached = ACCESS.lock().unwrap_or_else(PoisonError::into_inner).clone();
    if let Some((.., token)) = cached.filter(|(owner, until, _)| *owner == name && *until > Instant::now()) {
        return Ok(token);
    }
    // Some providers replace the refresh token on use, and retire the old one.
    let rotated: Option<String> = store.map(|store| store.value(&name)).transpose()?.flatten();
    let mut fields = vec![
        ("grant_type", "refresh_token"),
        ("client_id", &oauth2.client_id),
        ("refresh_token", rotated.as_deref().unwrap_or(configured.expose_secret())),
    ];
    fields.extend(client_secret.as_ref().map(|secret| ("client_secret", secret.expose_secret())));
    let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    let request = http::configured_client(None)?.post(&oauth2.token_url).timeout(Duration::from_secs(30));
    let response = request
        .header("content-type", "application/x-www-form-urlencoded")
        .body(form)
        .send()
        .await
        .map_err(http::explained)?;
    let status = response.status();
    let answer: Value = serde_json::from_slice(&http::body(response).await?).unwrap_or_default();
    let Some(token) = answer["access_token"].as_str().map(SecretString::from) else {
        let code = text::shortened(&text::one_line(answer["error"].as_str().unwrap_or_default()), 40);
        bail!("HTTP {status} {code}; authorise the client again, and store its new refresh token");
    };
    store
        .zip(answer["refresh_token"].as_str())
        .map(|(store, next)| store.set_value(&name, &next))
        .transpose()?;
    let lifetime =
        Duration::from_secs(answer["expires_in"].as_u64().unwrap_or(0).min(86_400).saturating_sub(120));
    *ACCESS.lock().unwrap_or_else(PoisonError::into_inner) =
        Some((name, Instant::now() + lifetime, token.clone()));
    Ok(token)
}
