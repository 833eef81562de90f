//! `briefd login`.

use anyhow::{Result, bail};

use super::{
    context::Context,
    output::{print, remark},
};
use crate::{clients::mail::consent, error::BadInput};

pub async fn login(context: &Context) -> Result<()> {
    let Some(settings) = context.config.mail.as_ref().and_then(|mail| mail.oauth2.as_ref()) else {
        bail!(BadInput(
            "the config has no [mail.oauth2]; register a client with Microsoft or Google, and give its client_id there"
                .into()
        ));
    };
    consent::log_in(settings, &context.store()?, remark, pasted_line()).await?;
    print("The refresh token is stored, and a running service takes it up. `briefd check` tries it.")
}

/// Never ends if nothing is typed.
async fn pasted_line() -> String {
    let read = || std::io::stdin().lines().map_while(Result::ok).find(|line| !line.trim().is_empty());
    match tokio::task::spawn_blocking(read).await {
        Ok(Some(line)) => line,
        _ => std::future::pending().await,
    }
}
