//! The settings and the store, loaded for one command.

use anyhow::Result;

use super::privileges;
use crate::{
    config::{Config, Places},
    store::Store,
};

/// What most commands start from.
pub struct Context {
    pub config: Config,
    pub places: Places,
    pub briefing: Option<String>,
    pub json: bool,
}

impl Context {
    pub fn load(places: Places, briefing: Option<String>, json: bool) -> Result<Self> {
        privileges::become_service_user(&places)?;
        let config = Config::load(places.config.as_deref())?;
        if let Some(name) = &briefing {
            config.briefing(Some(name))?;
        }
        Ok(Self { config, places, briefing, json })
    }

    pub fn store(&self) -> Result<Store> {
        Store::open(&self.places.state)
    }
}
