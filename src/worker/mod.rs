//! Does the service's heavy work in a child process of the same binary: its memory goes back afterwards, and a
//! stuck parser can be killed. The job goes in on stdin, and reports come back on stdout, all as JSON.

pub mod child;
mod parent;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{collect::fatal_inputs::Input, model::ids::DraftId, review::Change};

pub use self::parent::{Jobs, Worker, time_allowed};

/// The hidden command that the child is started with.
pub const COMMAND: &str = "worker";

#[derive(Clone, Serialize, Deserialize)]
pub enum WorkerJob {
    /// The run that fills a scheduled time. `words_only` spares the local models' memory.
    ScheduledRun {
        briefing: String,
        slot: DateTime<Utc>,
        words_only: bool,
    },
    Collect,
    Change {
        draft: DraftId,
        revision: u32,
        change: Change,
    },
}

/// How a job ended. Each text says why, for the owner.
#[derive(Serialize, Deserialize)]
pub enum Ending {
    Done,
    /// The draft is no longer what the job was meant for.
    Refused(String),
    Failed(String),
    /// From outside, which the kernel does when memory runs out.
    Killed,
}

#[derive(Serialize, Deserialize)]
struct Order {
    job: WorkerJob,
    /// The config that is in force, which after a bad edit is not the one in the file.
    config_text: String,
    /// The inputs on which a child has died.
    left_out: Vec<Input>,
}

/// A line of the child's output. The last one shows how far it got.
#[derive(Serialize, Deserialize)]
enum Report {
    /// None once the input has been parsed.
    Parsing(Option<Input>),
    Ended(Ending),
}

impl Ending {
    /// None if the job was done.
    pub fn failure(&self) -> Option<&str> {
        match self {
            Self::Done => None,
            Self::Refused(why) | Self::Failed(why) => Some(why),
            Self::Killed => Some("the work was killed, most likely for lack of memory"),
        }
    }
}
