//! A home with mail: an owner, three recipients, four stories and a server that takes their mail.

use std::{
    io::{Read, Write},
    net::TcpStream,
    ops::Deref,
    process::Stdio,
};

use serde_json::Value;

use super::{
    smtp::{Received, Smtp},
    *,
};

pub const OWNER: &str = "owner@own.example";

pub struct Office {
    home: Home,
    pub smtp: Smtp,
    pub web_port: u16,
}

impl Deref for Office {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Office {
    pub fn new() -> Self {
        let office = Self { home: Home::new(), smtp: Smtp::start(), web_port: free_port() };
        let tables = format!(
            "[[briefing]]\nrecipients = ['a@list.example', 'b@list.example', 'c@list.example']\n[review]\nowner = '{OWNER}'\nquiet_seconds = 0\n\
             [web]\nlisten = '127.0.0.1:{}'\n[mail]\nfrom = 'briefd@own.example'\nhost = '127.0.0.1'\nport = {}\ntls = 'none'\npassword_env = 'MODEL_KEY'",
            office.web_port, office.smtp.port
        );
        office.feeds(
            &tables,
            &(0..4).map(|number| story(number, &format!("site{number}.example/a"), "12")).collect::<Vec<_>>(),
        );
        office
    }

    pub fn amend(&self, old: &str, new: &str) {
        let config = std::fs::read_to_string(self.path("briefd.toml")).unwrap();
        assert_has(&config, old);
        self.write("briefd.toml", config.replacen(old, new, 1));
    }

    /// Adds lines under a table's heading.
    pub fn set(&self, table: &str, lines: &str) {
        self.amend(&format!("{table}\n"), &format!("{table}\n{lines}\n"));
    }

    pub fn add(&self, tables: &str) {
        self.amend("[local_models]", &format!("{tables}\n[local_models]"));
    }

    /// Runs, and gives the mail that the owner gets.
    pub fn draft(&self) -> Received {
        self.run();
        self.smtp.to(OWNER).pop().unwrap()
    }

    pub fn approve(&self, name: &str) -> Finished {
        self.briefd(&["approve", name, "--yes"])
    }

    pub fn shown(&self) -> Value {
        self.briefd(&["show", "1", "--json"]).ok().json()
    }

    /// How many mails each of the three recipients has.
    pub fn counts(&self) -> [usize; 3] {
        ["a@list", "b@list", "c@list"].map(|recipient| self.smtp.to(recipient).len())
    }

    pub fn states(&self) -> Vec<String> {
        let rows = self.briefd(&["outbox", "list", "--all", "--json"]).ok().json();
        list(&rows["rows"])
            .iter()
            .filter(|row| !row["draft"].is_null())
            .map(|row| row["state"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn serve(&self) -> Background {
        Background::listening(self.command(&["serve"]).stderr(Stdio::null()), self.web_port)
    }

    #[track_caller]
    pub fn wait_for_notice(&self, words: &str) -> Received {
        let find = || {
            self.smtp
                .to(OWNER)
                .into_iter()
                .rfind(|mail| mail.subject.contains(words) || mail.text.contains(words))
        };
        wait_until(words, || find().is_some());
        find().unwrap()
    }

    /// Waits until `/health` gives this status.
    #[track_caller]
    pub fn wait_for_health(&self, status: u16) {
        wait_until(&format!("the health is {status}"), || self.request("GET /health", "", "").0 == status);
    }

    /// The kinds of the open faults.
    pub fn faults(&self) -> Vec<String> {
        let status = self.briefd(&["status", "--json"]).ok().json();
        list(&status["open_faults"]).iter().map(|fault| fault["kind"].as_str().unwrap().to_owned()).collect()
    }

    /// One request to the page, such as "GET /". Gives the status, and the headers and body.
    pub fn request(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(("127.0.0.1", self.web_port)).unwrap();
        let host = if headers.contains("Host:") {
            String::new()
        } else {
            format!("Host: 127.0.0.1:{}\r\n", self.web_port)
        };
        let kind = "Content-Type: application/x-www-form-urlencoded";
        write!(stream, "{line} HTTP/1.1\r\n{host}{headers}Connection: close\r\n{kind}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer)
    }
}

#[track_caller]
pub fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    text.split_once(before)
        .unwrap_or_else(|| panic!("{before:?} is not in {text}"))
        .1
        .split(after)
        .next()
        .unwrap()
}
