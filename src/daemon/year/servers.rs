//! A mail server and a chat hook on loopback, which fail when the simulation says so.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex, MutexGuard},
    thread,
};

use mail_parser::MessageParser;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MailFault {
    /// It gives this answer to each command that starts so. "." is the end of a body.
    Answers(&'static str, &'static str),
    /// It takes a mail, and hangs up before it says so.
    HangsUp,
}

pub struct Message {
    /// An address, or "chat".
    pub to: String,
    pub subject: String,
    pub text: String,
}

#[derive(Default)]
pub struct State {
    pub mail_fault: Option<MailFault>,
    pub chat_status: Option<u16>,
    pub received: Vec<Message>,
    /// How many mails were refused.
    pub refusals: usize,
}

#[derive(Clone)]
pub struct Servers {
    pub mail_port: u16,
    pub chat_port: u16,
    state: Arc<Mutex<State>>,
}

impl Servers {
    pub fn start() -> Self {
        let [mail, chat] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [mail_port, chat_port] = [&mail, &chat].map(|listener| listener.local_addr().unwrap().port());
        let servers = Self { mail_port, chat_port, state: Arc::default() };
        let takes: [fn(&Self, TcpStream) -> Option<()>; 2] = [Self::take_mail, Self::take_post];
        for (listener, take) in [mail, chat].into_iter().zip(takes) {
            let servers = servers.clone();
            thread::spawn(move || {
                listener.incoming().flatten().for_each(|stream| take(&servers, stream).unwrap_or(()))
            });
        }
        servers
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn take_mail(&self, mut stream: TcpStream) -> Option<()> {
        let mut lines = BufReader::new(stream.try_clone().ok()?).lines().map_while(Result::ok);
        stream.write_all(b"220 ready\r\n").ok()?;
        let (mut to, mut has_begun) = (String::new(), false);
        loop {
            let mut body = String::new();
            let mut line = lines.next()?;
            while has_begun && line != "." {
                body += &(line + "\r\n");
                line = lines.next()?;
            }
            let mut state = self.state();
            let answer = match state.mail_fault {
                Some(MailFault::Answers(command, refusal)) if line.starts_with(command) => {
                    state.refusals += 1;
                    refusal
                }
                fault if has_begun => {
                    let mail = MessageParser::default().parse(&body)?;
                    let (subject, text) = (mail.subject()?.into(), mail.body_text(0)?.into());
                    state.received.push(Message { to: to.clone(), subject, text });
                    Some("250 taken").filter(|_| fault != Some(MailFault::HangsUp))?
                }
                _ if line == "DATA" => "354 go on",
                _ if line.starts_with("EHLO") => "250-hello\r\n250 AUTH PLAIN",
                _ => "250 ok",
            };
            if line.starts_with("RCPT") {
                to = line.split(['<', '>']).nth(1)?.into();
            }
            has_begun = answer.starts_with("354");
            stream.write_all(format!("{answer}\r\n").as_bytes()).ok()?;
        }
    }

    fn take_post(&self, mut stream: TcpStream) -> Option<()> {
        let mut reader = BufReader::new(stream.try_clone().ok()?);
        let head: Vec<String> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())?;
        let notice: serde_json::Value = serde_json::from_reader(reader.take(length)).ok()?;
        let mut state = self.state();
        let status = state.chat_status.unwrap_or(200);
        if status == 200 {
            let subject = notice["title"].as_str()?.trim_start_matches("briefd · ").into();
            state.received.push(Message { to: "chat".into(), subject, text: notice["text"].to_string() });
        }
        stream
            .write_all(
                format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: 0\r\n\r\n").as_bytes(),
            )
            .ok()
    }
}
