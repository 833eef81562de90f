//! The credentials for a mail server: a password, or an OAuth2 token that is refreshed as needed.

use anyhow::{Context, Result};
use secrecy::SecretString;

use super::oauth2;
use crate::{
    config::{Account, Mail, PRESETS},
    store::Store,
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

impl Login {
    /// Fails if a secret is configured but out of this process's reach. Nothing is contacted.
    pub fn check_secrets(mail: &Mail, store: &Store) -> Result<()> {
        match &mail.oauth2 {
            Some(settings) => {
                settings.client_secret()?;
                oauth2::refresh_tokens(settings, Some(store))?;
            }
            None => {
                mail.account.password()?;
            }
        }
        Ok(())
    }

    pub async fn for_account(account: &Account, mail: &Mail, store: Option<&Store>) -> Result<Self> {
        let secret = match &mail.oauth2 {
            Some(settings) => {
                let token = oauth2::access_token(settings, store.map(Store::for_accounts)).await;
                Some(Secret::Token(token.context("cannot refresh the OAuth2 token")?))
            }
            None => account.password()?.map(Secret::Password),
        };
        Ok(Self { username: account.username.clone().unwrap_or_else(|| mail.from.clone()), secret })
    }
}

/// What to do about a refused login. Also drops the access token, so that the next login gets a new one.
pub(super) fn refusal_advice(mail: &Mail, said: &str) -> &'static str {
    oauth2::forget_access_token();
    if mail.oauth2.is_some() {
        return "check that the OAuth2 client may use SMTP and IMAP for this mailbox";
    }
    let said = said.to_lowercase();
    let named_in_answer = PRESETS.iter().find(|preset| said.contains(&format!("{}.com", preset.name)));
    match mail.provider().or(named_in_answer) {
        Some(preset) => preset.login_advice,
        None => {
            "check the username and password; many providers want an app password or an authorisation code"
        }
    }
}
