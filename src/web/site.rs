//! What all requests share.

use std::{path::PathBuf, sync::Arc};

use tokio::sync::watch;

use super::changes::Changes;
use crate::{config::Config, ops::health::DatabaseFault, worker::Worker};

#[derive(Clone)]
pub struct Site {
    pub config: watch::Receiver<Arc<Config>>,
    pub state: PathBuf,
    pub worker: Worker,
    pub changes: Changes,
    pub database_fault: DatabaseFault,
}
