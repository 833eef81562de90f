//! A small HTTP server on loopback that answers as a test tells it to.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

#[derive(Clone)]
pub struct Request {
    pub path: String,
    /// The names are in lower case.
    pub headers: HashMap<String, String>,
    pub body: String,
}

#[derive(Clone, Default)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    pub delay: Duration,
}

impl Reply {
    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self::status(200, body)
    }

    pub fn status(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, body: body.into(), ..Self::default() }
    }

    pub fn redirect(to: &str) -> Self {
        Self::status(302, "").header("Location", to)
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

type Handler = dyn Fn(&Request) -> Reply + Send + Sync;

#[derive(Clone)]
pub struct Server {
    port: u16,
    fixed: Arc<Mutex<HashMap<String, Reply>>>,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start() -> Self {
        Self::answering(|_| Reply::status(404, ""))
    }

    /// `handler` answers the paths that have no fixed reply.
    pub fn answering(handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { port: listener.local_addr().unwrap().port(), fixed: Arc::default(), seen: Arc::default() };
        let (shared, handler) = (server.clone(), Arc::new(handler));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (shared, handler) = (shared.clone(), handler.clone());
                thread::spawn(move || shared.answer(stream, &*handler));
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn serve(&self, path: &str, reply: Reply) {
        self.fixed.lock().unwrap().insert(path.into(), reply);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }

    fn answer(&self, mut stream: TcpStream, handler: &Handler) -> Option<()> {
        let mut reader = BufReader::new(&stream);
        let head: Vec<String> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let fields = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<String, String> =
            fields.map(|(name, value)| (name.to_lowercase(), value.into())).collect();
        let mut body = String::new();
        reader
            .take(headers.get("content-length").map_or(0, |length| length.parse().unwrap()))
            .read_to_string(&mut body)
            .ok()?;
        let request = Request { body, path: head.first()?.split(' ').nth(1)?.into(), headers };
        self.seen.lock().unwrap().push(request.clone());
        let fixed = self.fixed.lock().unwrap().get(&request.path).cloned();
        let reply = fixed.unwrap_or_else(|| handler(&request));
        thread::sleep(reply.delay);
        let headers: String =
            reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!(
            "HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
            reply.status,
            reply.body.len()
        );
        stream.write_all(&[head.as_bytes(), &reply.body].concat()).ok()
    }
}
