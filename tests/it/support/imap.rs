//! An IMAP server on loopback with just enough for reading. It refuses whatever would change a mailbox.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

#[derive(Default)]
struct State {
    /// A folder and a raw mail. Its UID is its place here, from 1.
    mails: Vec<(&'static str, String)>,
    looks: usize,
    logins: usize,
    /// Each command that starts so is refused.
    refused: Option<&'static str>,
    hangs_up_once: bool,
}

#[derive(Clone)]
pub struct Imap {
    pub port: u16,
    /// Otherwise it does not know the command.
    demands_id: bool,
    state: Arc<Mutex<State>>,
}

impl Imap {
    pub fn start(demands_id: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), demands_id, state: Arc::default() };
        let shared = server.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || shared.converse(stream));
            }
        });
        server
    }

    pub fn put(&self, folder: &'static str, raw: &str) {
        self.state.lock().unwrap().mails.push((folder, raw.replace("\r\n", "\n").replace('\n', "\r\n")));
    }

    /// Waits until all that is here now has been read.
    pub fn settle(&self) {
        let looks = || self.state.lock().unwrap().looks;
        let before = looks();
        super::wait_until("the mailbox is read", || looks() >= before + 3);
    }

    pub fn logins(&self) -> usize {
        self.state.lock().unwrap().logins
    }

    pub fn refuse(&self, command: Option<&'static str>) {
        self.state.lock().unwrap().refused = command;
    }

    pub fn hang_up_once(&self) {
        self.state.lock().unwrap().hangs_up_once = true;
    }

    fn converse(&self, mut stream: TcpStream) -> Option<()> {
        stream.write_all(b"* OK ready\r\n").ok()?;
        let (mut is_named, mut folder) = (false, String::new());
        for line in BufReader::new(stream.try_clone().ok()?).lines().map_while(Result::ok) {
            let words: Vec<&str> = line.split(' ').collect();
            let mut state = self.state.lock().unwrap();
            if std::mem::take(&mut state.hangs_up_once) {
                return None;
            }
            state.logins += usize::from(words[1] == "LOGIN");
            state.looks += usize::from(line.ends_with(r#"EXAMINE "INBOX""#));
            let is_refused = state.refused.is_some_and(|command| words[1..].join(" ").starts_with(command));
            let here = (1..)
                .zip(&state.mails)
                .filter(|(_, mail)| mail.0 == folder)
                .map(|(uid, mail)| (uid, &mail.1));
            let answer = match words[1..] {
                _ if is_refused => Err("Request is throttled"),
                ["LOGIN", ..] => Ok(String::new()),
                ["CAPABILITY"] => {
                    Ok(format!("* CAPABILITY IMAP4rev1{}\r\n", if self.demands_id { " ID" } else { "" }))
                }
                ["ID", ..] if self.demands_id => {
                    is_named = true;
                    Ok("* ID NIL\r\n".into())
                }
                ["LIST", ..] => Ok("* LIST () \"/\" INBOX\r\n* LIST (\\Sent) \"/\" Outgoing\r\n".into()),
                ["EXAMINE", _] if self.demands_id && !is_named => Err("Unsafe Login"),
                ["EXAMINE", name] => {
                    folder = name.trim_matches('"').into();
                    Ok("* OK [UIDVALIDITY 7] ok\r\n".into())
                }
                // Like some real servers, it matches everything.
                ["UID", "SEARCH", ..] => {
                    Ok(format!("* SEARCH{}\r\n", here.map(|(uid, _)| format!(" {uid}")).collect::<String>()))
                }
                ["UID", "FETCH", uids, _, part] if part.starts_with("BODY.PEEK") => {
                    let one = |(uid, raw): (usize, &String)| {
                        let (name, text) = if part.contains("HEADER") {
                            ("[HEADER]", &raw[..raw.find("\r\n\r\n").unwrap() + 4])
                        } else {
                            ("[]<0>", &**raw)
                        };
                        format!("* {uid} FETCH (UID {uid} BODY{name} {{{}}}\r\n{text})\r\n", text.len())
                    };
                    Ok(here
                        .filter(|(uid, _)| uids.split(',').any(|asked| asked == uid.to_string()))
                        .map(one)
                        .collect())
                }
                ["LOGOUT"] => Ok("* BYE bye\r\n".into()),
                _ => return None,
            };
            let answer = answer.map_or_else(
                |why| format!("{} NO {why}\r\n", words[0]),
                |data| format!("{data}{} OK done\r\n", words[0]),
            );
            stream.write_all(answer.as_bytes()).ok()?;
        }
        Some(())
    }
}
