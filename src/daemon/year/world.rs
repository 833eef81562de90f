//! A machine with the service on it, and what can go wrong there.

use std::{cell::Cell, fs, path::PathBuf, rc::Rc};

use anyhow::Result;
use chrono::{DateTime, Duration, Utc};

use super::servers::{MailFault, Servers};
use crate::{
    clock,
    config::Config,
    daemon::rounds::{Service, Task},
    deliver,
    ops::health,
    store::Store,
    worker::{Ending, Jobs, WorkerJob, child},
};

pub const OWNER: &str = "owner@own.example";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    Mail(MailFault),
    MailSettingsGone,
    MailSecretGone,
    /// The hook answers with this status.
    Chat(u16),
    ChatSecretGone,
    ChildDies,
    /// It is killed once its work is stored.
    ChildDiesLate,
    SourceGone,
    ArchiveBlocked,
    /// The database has this content.
    Database(&'static str),
    /// The clock is ahead by this many hours, or behind.
    Clock(i64),
    ServiceOff,
}

/// Does the child's jobs in this process, unless the child is to die.
struct InProcess {
    state: PathBuf,
    trouble: Rc<Cell<Option<Trouble>>>,
}

impl Jobs for InProcess {
    async fn run(&self, job: WorkerJob, config: &Config) -> Result<Ending> {
        if self.trouble.get() == Some(Trouble::ChildDies) {
            return Ok(Ending::Killed);
        }
        let ending = child::do_job(job, config.clone(), &self.state).await;
        Ok(if self.trouble.get().is_some() { Ending::Killed } else { ending })
    }
}

pub struct World {
    folder: tempfile::TempDir,
    pub servers: Servers,
    has_chat: bool,
    pub config: Config,
    pub troubles: Vec<Trouble>,
    childs_trouble: Rc<Cell<Option<Trouble>>>,
    service: Service<InProcess>,
    kept: Option<Store>,
}

impl World {
    pub fn new(servers: Servers, has_chat: bool) -> Self {
        // In memory, where there is such a folder, as a year makes thousands of commits.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        fs::create_dir_all(folder.path().join("state/archive")).unwrap();
        fs::create_dir(folder.path().join("notes")).unwrap();
        fs::write(folder.path().join("password"), "a password").unwrap();
        fs::write(folder.path().join("hook"), format!("http://127.0.0.1:{}/", servers.chat_port)).unwrap();
        *servers.state() = Default::default();
        let childs_trouble = Rc::default();
        let service = start(folder.path().join("state"), &childs_trouble);
        let config = config(&folder, &servers, has_chat, true);
        Self { folder, servers, has_chat, config, troubles: Vec::new(), childs_trouble, service, kept: None }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn store(&self) -> Result<Store> {
        Store::open(&self.path("state"))
    }

    pub fn restart(&mut self) {
        self.kept = None;
        self.service = start(self.path("state"), &self.childs_trouble);
    }

    pub fn set(&mut self, trouble: Trouble, begins: bool) {
        self.troubles.retain(|&other| other != trouble);
        self.troubles.extend(begins.then_some(trouble));
        match trouble {
            Trouble::Mail(fault) => self.servers.state().mail_fault = begins.then_some(fault),
            Trouble::Chat(status) => self.servers.state().chat_status = begins.then_some(status),
            Trouble::MailSettingsGone => {
                self.config = config(&self.folder, &self.servers, self.has_chat, !begins)
            }
            Trouble::MailSecretGone => self.hide("password", begins, None),
            Trouble::ChatSecretGone => self.hide("hook", begins, None),
            Trouble::SourceGone => self.hide("notes", begins, None),
            Trouble::ArchiveBlocked => self.hide("state/archive", begins, Some("a file")),
            Trouble::ChildDies | Trouble::ChildDiesLate => self.childs_trouble.set(begins.then_some(trouble)),
            Trouble::Database(content) => {
                self.kept = None;
                self.hide("state/briefd.db", begins, Some(content));
            }
            Trouble::ServiceOff => self.restart(),
            Trouble::Clock(_) => {}
        }
    }

    /// Moves a file or folder away, and may put other content in its place; or undoes that.
    fn hide(&self, name: &str, hides: bool, content: Option<&str>) {
        let (path, hidden) = (self.path(name), self.path(&format!("{name}.hidden")));
        if hides {
            fs::rename(&path, hidden).unwrap();
            content.into_iter().for_each(|content| fs::write(&path, content).unwrap());
        } else {
            let _ = fs::remove_file(&path);
            fs::rename(hidden, path).unwrap();
        }
    }

    /// Sets the machine's clock for this real time.
    pub fn set_clock(&self, real: DateTime<Utc>) {
        let error = self.troubles.iter().find_map(|trouble| match trouble {
            Trouble::Clock(hours) => Some(Duration::hours(*hours)),
            _ => None,
        });
        clock::SET_TIME.set(Some(real + error.unwrap_or_default()));
    }

    /// One round of each of the service's loops.
    pub async fn work(&mut self, collects: bool) {
        let Self { service, config, kept, .. } = self;
        service.watch(config, |_| Ok(())).await;
        for task in [Task::Drafting, Task::Reminding].into_iter().chain(collects.then_some(Task::Collecting))
        {
            service.keep_briefings(task, config, kept).await;
        }
        let send = async |store: &Store| deliver::drain(config, store, &|| true).await.map(|_left| ());
        service.round(Task::Sending, kept, send).await;
    }

    /// What `/health` says.
    pub fn is_healthy(&self) -> bool {
        health::is_well(&self.config, &self.path("state"), &self.service.database_fault)
    }
}

fn start(state: PathBuf, trouble: &Rc<Cell<Option<Trouble>>>) -> Service<InProcess> {
    Service::new(state.clone(), InProcess { state, trouble: Rc::clone(trouble) })
}

fn config(folder: &tempfile::TempDir, servers: &Servers, has_chat: bool, has_mail: bool) -> Config {
    let mut text = format!(
        "timezone = 'Europe/Berlin'\nsource = [{{ path = 'notes', primary = true }}]\nlocal_models.enabled = false\n\
         [[briefing]]\nschedule = 'Mon 08:00'\nrecipients = ['a@list.example', 'b@list.example']\n\
         [review]\nowner = '{OWNER}'\n"
    );
    if has_chat {
        text += "channel = { kind = 'webhook', url_file = 'hook' }\n";
    }
    if has_mail {
        text += &format!(
            "[mail]\nfrom = 'briefd@own.example'\nhost = '127.0.0.1'\nport = {}\ntls = 'none'\n\
             per_minute = 0\npassword_file = 'password'",
            servers.mail_port
        );
    }
    Config::parse_without_environment(&text, &folder.path().join("briefd.toml")).unwrap()
}
