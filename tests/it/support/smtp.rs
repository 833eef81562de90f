//! An SMTP server on loopback that keeps what it accepts, and misbehaves when told to.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use mail_parser::MessageParser;

#[derive(Clone, Debug)]
pub struct Received {
    pub to: String,
    pub raw: String,
    pub subject: String,
    pub text: String,
    pub html: String,
}

impl Received {
    pub fn parse(to: &str, raw: &str) -> Self {
        let mail = MessageParser::default().parse(raw).unwrap();
        let [text, html] = [mail.body_text(0), mail.body_html(0)].map(|body| body.unwrap().into_owned());
        Self { to: to.into(), raw: raw.into(), subject: mail.subject().unwrap().into(), text, html }
    }

    pub fn token(&self) -> &str {
        &self.subject.split("[briefd ").nth(1).unwrap()[..24]
    }

    /// The path of the link that shows the draft.
    pub fn view_path(&self) -> String {
        format!("/d/{}", &self.text.split("/d/").nth(1).unwrap()[..24])
    }
}

#[derive(Clone, Copy)]
pub enum Fault {
    Answer(&'static [u8]),
    HangUp,
    /// Gives the usual answer, and then hangs up.
    HangUpAfter,
}

#[derive(Default)]
struct State {
    received: Vec<Received>,
    logins: Vec<String>,
    /// Each strikes once: at a verb (or "." for the end of the body), for recipients that hold the text.
    faults: Vec<(&'static str, &'static str, Fault)>,
    /// Strikes each time.
    outage: Option<(&'static str, Fault)>,
}

#[derive(Clone)]
pub struct Smtp {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

impl Smtp {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let shared = server.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || shared.converse(stream));
            }
        });
        server
    }

    pub fn fail(&self, verb: &'static str, recipient: &'static str, fault: Fault) {
        self.state.lock().unwrap().faults.push((verb, recipient, fault));
    }

    /// Answers each such verb so, until it is called with None.
    pub fn outage(&self, answer: Option<(&'static str, &'static [u8])>) {
        self.state.lock().unwrap().outage = answer.map(|(verb, answer)| (verb, Fault::Answer(answer)));
    }

    pub fn to(&self, recipient: &str) -> Vec<Received> {
        self.state
            .lock()
            .unwrap()
            .received
            .iter()
            .filter(|mail| mail.to.contains(recipient))
            .cloned()
            .collect()
    }

    pub fn logins(&self) -> Vec<String> {
        self.state.lock().unwrap().logins.clone()
    }

    fn converse(&self, mut stream: TcpStream) -> Option<()> {
        let mut lines = BufReader::new(stream.try_clone().ok()?).lines().map_while(Result::ok);
        stream.write_all(b"220 ready\r\n").ok()?;
        let (mut recipient, mut body) = (String::new(), None::<String>);
        loop {
            let line = lines.next()?;
            if let Some(body) = body.as_mut().filter(|_| line != ".") {
                *body += &format!("{line}\r\n");
                continue;
            }
            let verb = line.split([' ', ':']).next()?;
            if verb == "RCPT" {
                recipient = line.split(['<', '>']).nth(1)?.into();
            }
            let mut state = self.state.lock().unwrap();
            let struck = state.faults.iter().position(|fault| fault.0 == verb && recipient.contains(fault.1));
            let lasting = state.outage.filter(|outage| outage.0 == verb).map(|outage| outage.1);
            let fault = struck.map(|index| state.faults.remove(index).2).or(lasting);
            if let Some(raw) = body.take().filter(|_| !matches!(fault, Some(Fault::Answer(_)))) {
                state.received.push(Received::parse(&recipient, &raw));
            }
            let answer: &[u8] = match (fault, verb) {
                (Some(Fault::HangUp), _) => return None,
                (Some(Fault::Answer(answer)), _) => answer,
                (_, "EHLO") => b"250-hello\r\n250 AUTH PLAIN XOAUTH2",
                (_, "AUTH") => {
                    let secret =
                        mail_parser::decoders::base64::base64_decode(line.rsplit(' ').next()?.as_bytes())?;
                    state.logins.push(String::from_utf8(secret).ok()?);
                    b"235 welcome"
                }
                (_, "DATA") => {
                    body = Some(String::new());
                    b"354 go on"
                }
                _ => b"250 ok",
            };
            stream
                .write_all(&[answer, b"\r\n"].concat())
                .ok()
                .filter(|()| !matches!(fault, Some(Fault::HangUpAfter)))?;
        }
    }
}
