//! What all requests share.

use std::{path::PathBuf, sync::Arc};

use tokio::sync::watch;

use crate::{config::Config, ops::health::DatabaseFault, worker::Worker};

#[derive(Clone)]
pub struct Site {
    pub config: watch::Receiver<Arc<Config>>,
    pub state: PathBuf,
    pub worker: Worker,
    pub database_fault: DatabaseFault,
}
