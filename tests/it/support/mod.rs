//! A scratch home for one user of briefd, and the means to fill it.

pub mod chat;
pub mod http;
pub mod imap;
pub mod office;
pub mod provider;
pub mod smtp;

use std::{
    fs,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

/// Makes each case a test by words alone, and another with the local models.
macro_rules! both_ways {
    ($($case:ident),*) => {
        mod by_words {
            $(#[test]
            fn $case() {
                super::$case(&super::Home::new());
            })*
        }
        mod with_models {
            $(#[test]
            #[ignore = "needs the local models"]
            fn $case() {
                super::$case(&super::Home::with_models(true));
            })*
        }
    };
}
pub(crate) use both_ways;

/// A Monday.
pub const NOW: &str = "2026-06-15T09:00:00Z";

pub struct Home {
    folder: TempDir,
    local_models: bool,
}

pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("not JSON: {}\n{}", self.stdout, self.stderr))
    }
}

impl Home {
    pub fn new() -> Self {
        Self::with_models(false)
    }

    pub fn with_models(local_models: bool) -> Self {
        let home = Self { folder: tempfile::tempdir().unwrap(), local_models };
        home.config("");
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn config(&self, tables: &str) {
        self.write(
            "briefd.toml",
            format!("timezone = 'UTC'\n{tables}\n[local_models]\nenabled = {}\n", self.local_models),
        );
    }

    /// Configures one feed file for each item's site, and follows no link.
    pub fn feeds(&self, tables: &str, items: &[Post]) {
        let mut sites: Vec<&str> = items.iter().map(Post::site).collect();
        sites.sort();
        sites.dedup();
        let mut config = format!("{tables}\n[fetch]\narticles = false\n");
        for site in sites {
            let own: Vec<Post> = items.iter().filter(|item| item.site() == site).cloned().collect();
            self.write(&format!("{site}.xml"), rss(&own));
            config += &format!("[[source]]\npath = '{site}.xml'\nprimary = {}\n", site.starts_with("maker"));
        }
        self.config(&config);
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_briefd"));
        command
            .current_dir(self.folder.path())
            .env("TMPDIR", self.folder.path())
            .env("MODEL_KEY", provider::KEY)
            .env_remove("BRIEFD_LOG")
            .env_remove("JOURNAL_STREAM")
            .stdin(Stdio::null());
        command.args(["--config", "briefd.toml", "--state-dir", "state"]).args(arguments);
        command
    }

    pub fn briefd(&self, arguments: &[&str]) -> Finished {
        run_to_end(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn run_at(&self, now: &str, arguments: &[&str]) -> Value {
        self.briefd(&[&["run", "--json", "--now", now], arguments].concat()).ok().json()
    }

    #[track_caller]
    pub fn run(&self) -> Value {
        self.run_at(NOW, &[])
    }

    #[track_caller]
    pub fn why(&self, link: &str) -> Value {
        self.briefd(&["why", link, "--json"]).ok().json()
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("state/briefd.db")).unwrap()
    }

    pub fn sql(&self, statements: &str) {
        self.database().execute_batch(statements).unwrap();
    }

    /// Counts the stored rows, such as "drafts WHERE state = 'open'".
    pub fn count(&self, rows: &str) -> i64 {
        self.database().query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get(0)).unwrap()
    }
}

pub fn run_to_end(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[derive(Clone)]
pub struct Post {
    pub link: String,
    pub date: String,
    pub title: String,
    pub text: String,
}

/// `link` may leave out `https://`, and `date` may be a day of June 2026.
pub fn post(link: &str, date: &str, title: &str, text: &str) -> Post {
    Post {
        link: if link.contains("://") { link.into() } else { format!("https://{link}") },
        date: if date.len() == 2 { format!("2026-06-{date}T10:00:00Z") } else { date.into() },
        title: title.into(),
        text: text.into(),
    }
}

impl Post {
    fn site(&self) -> &str {
        self.link.split('/').nth(2).unwrap()
    }
}

pub fn rss(items: &[Post]) -> String {
    let item = |Post { link, date, title, text }: &Post| {
        format!(
            "<item><title><![CDATA[{title}]]></title><link>{link}</link><pubDate>{date}</pubDate><description><![CDATA[{text}]]></description></item>"
        )
    };
    format!(
        "<rss version='2.0'><channel><title>Feed</title>{}</channel></rss>",
        items.iter().map(item).collect::<String>()
    )
}

/// One of four unrelated stories.
pub fn story(number: usize, link: &str, date: &str) -> Post {
    let (title, text) = [
        (
            "Heron opens a tidal power station",
            "Heron has opened a tidal power station off the northern coast.",
        ),
        (
            "Plover recalls its folding bicycles",
            "Plover is recalling its folding bicycles because a hinge can crack.",
        ),
        (
            "Dunlin publishes a map of the seabed",
            "Dunlin has published a free map of the seabed around the islands.",
        ),
        (
            "Avocet wins the regional chess league",
            "Avocet won the regional chess league after a drawn final round.",
        ),
    ][number];
    post(link, date, title, text)
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

#[track_caller]
pub fn entries(report: &Value) -> &[Value] {
    list(&report["draft"]["entries"])
}

/// The statuses of the claims, in any entry, whose text holds `words`.
pub fn statuses<'a>(report: &'a Value, words: &str) -> Vec<&'a str> {
    let claims = entries(report).iter().flat_map(|entry| list(&entry["claims"]));
    claims
        .filter(|claim| claim["text"].as_str().unwrap().contains(words))
        .map(|claim| claim["status"].as_str().unwrap())
        .collect()
}

#[track_caller]
pub fn assert_has(whole: impl ToString, part: &str) {
    let whole = whole.to_string();
    assert!(whole.contains(part), "{part:?} is not in {whole}");
}

#[track_caller]
pub fn assert_lacks(whole: impl ToString, part: &str) {
    let whole = whole.to_string();
    assert!(!matches!(whole.as_str(), "" | "null"), "there is no text in which to look for {part:?}");
    assert!(!whole.contains(part), "{part:?} is in {whole}");
}

/// The field is printed, and null. Indexing alone also gives null for a field that is missing.
#[track_caller]
pub fn assert_null(object: &Value, field: &str) {
    assert_eq!(object.get(field), Some(&Value::Null), "{field} in {object:#}");
}

pub fn signal(process: u32, name: &str) {
    assert!(Command::new("kill").args([name, &process.to_string()]).status().unwrap().success());
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// The path of a real server or model.
pub fn tool(variable: &str) -> String {
    std::env::var(variable)
        .unwrap_or_else(|_| panic!("{variable} is not set; .ci/run installs what it names"))
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("gave up waiting until {what}");
}

/// A process that ends with the test.
pub struct Background(pub std::process::Child);

impl Background {
    pub fn listening(command: &mut Command, port: u16) -> Self {
        let started = Self(command.spawn().unwrap());
        wait_until("the server listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
        started
    }

    /// Kills the process's one child, as the kernel would for lack of memory.
    pub fn kill_child(&self) {
        let threads = fs::read_dir(format!("/proc/{}/task", self.0.id())).unwrap();
        let children: String = threads
            .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("children")).ok())
            .collect();
        signal(children.trim().parse().unwrap(), "-KILL");
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
