//! Stands in for each chat service. It enforces the documented size, rate, markup and signature, and
//! refuses in that service's own way.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use regex::Regex;
use serde_json::{Value, json};

use super::{
    http::{Reply, Request, Server},
    provider::KEY,
};

pub const KINDS: [&str; 6] = ["slack", "telegram", "feishu", "dingtalk", "wecom", "webhook"];
pub const TOKEN: &str = "AAHtoken0123456789";

#[derive(Default)]
struct Room {
    shown: Vec<String>,
    last: Option<Instant>,
    /// Answers to the next requests. None lets one through.
    script: VecDeque<Option<Reply>>,
}

pub struct Chat {
    kind: &'static str,
    pub server: Server,
    room: Arc<Mutex<Room>>,
}

enum Fault {
    Size,
    Rate,
    Signature,
    Markup,
}

impl Chat {
    pub fn start(kind: &'static str) -> Self {
        let room = Arc::new(Mutex::new(Room::default()));
        let shared = room.clone();
        let server = Server::answering(move |request| {
            let mut room = shared.lock().unwrap();
            if let Some(reply) = room.script.pop_front().flatten() {
                return reply;
            }
            let least = match kind {
                "dingtalk" | "wecom" | "telegram" => 3000,
                "slack" => 1000,
                "feishu" => 600,
                _ => 0,
            };
            // The services count over a minute; half the gap allows for a busy machine.
            let is_early = room
                .last
                .replace(Instant::now())
                .is_some_and(|last| last.elapsed() < Duration::from_millis(least / 2));
            let shown = if is_early { Err(Fault::Rate) } else { shown(kind, request) };
            answer(kind, shown.map(|text| room.shown.push(text)))
        });
        Self { kind, server, room }
    }

    /// The keys of its table in the config.
    pub fn keys(&self) -> String {
        let (path, more) = match self.kind {
            "telegram" => (format!("/bot123:{TOKEN}"), "chat_id = -100123"),
            "dingtalk" => (format!("/robot/send?access_token={TOKEN}"), "secret_env = 'MODEL_KEY'"),
            "wecom" => (format!("/cgi-bin/webhook/send?key={TOKEN}"), ""),
            "slack" => (format!("/services/T0/B0/{TOKEN}"), ""),
            _ => (format!("/hook/{TOKEN}"), "secret_env = 'MODEL_KEY'"),
        };
        format!("kind = '{}'\nurl = '{}'\n{more}\n", self.kind, self.server.url(&path))
    }

    pub fn table(&self) -> String {
        format!("[[briefing.channel]]\n{}", self.keys())
    }

    pub fn will_answer(&self, replies: impl IntoIterator<Item = Option<Reply>>) {
        self.room.lock().unwrap().script.extend(replies);
    }

    /// What the people in the room saw, message by message.
    pub fn shown(&self) -> Vec<String> {
        self.room.lock().unwrap().shown.clone()
    }
}

fn answer(kind: &str, result: Result<(), Fault>) -> Reply {
    let codes = |size: i64, rate, signature| match result {
        Ok(()) => 0,
        Err(Fault::Size | Fault::Markup) => size,
        Err(Fault::Rate) => rate,
        Err(Fault::Signature) => signature,
    };
    let (status, words) = match result {
        Ok(()) => (200, "ok"),
        Err(Fault::Size) => (400, "too long"),
        Err(Fault::Markup) => (400, "cannot parse"),
        Err(Fault::Rate) => (429, "too many requests"),
        Err(Fault::Signature) => (401, "sign not match"),
    };
    match kind {
        "telegram" => Reply::status(
            status,
            json!({"ok": status == 200, "error_code": status, "description": words}).to_string(),
        ),
        "feishu" => Reply::ok(json!({"code": codes(9499, 11_232, 19_021), "msg": words}).to_string()),
        "dingtalk" => {
            Reply::ok(json!({"errcode": codes(460_101, 130_101, 310_000), "errmsg": words}).to_string())
        }
        "wecom" => Reply::ok(json!({"errcode": codes(40_058, 45_009, 93_000), "errmsg": words}).to_string()),
        _ => Reply::status(status, words),
    }
}

fn require(holds: bool, fault: Fault) -> Result<(), Fault> {
    holds.then_some(()).ok_or(fault)
}

fn is_signed(key: &str, message: &str, signature: Option<&str>, seconds: Option<i64>) -> Result<(), Fault> {
    let mut mac = Hmac::<sha2::Sha256>::new_from_slice(key.as_bytes()).unwrap();
    mac.update(message.as_bytes());
    let is_right = signature
        .and_then(|text| STANDARD.decode(text).ok())
        .is_some_and(|tag| mac.verify_slice(&tag).is_ok());
    require(
        is_right && seconds.is_some_and(|at| (chrono::Utc::now().timestamp() - at).abs() < 3600),
        Fault::Signature,
    )
}

/// `tags` matches the markup that briefd may use. Any other bracket or ampersand is an error.
fn without_markup(text: &str, tags: &str) -> Result<String, Fault> {
    let bare = Regex::new(tags).unwrap().replace_all(text, "$label").into_owned();
    require(
        !Regex::new("&(amp|lt|gt);").unwrap().replace_all(&bare, "").contains(['<', '>', '&']),
        Fault::Markup,
    )?;
    Ok(bare.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
}

fn shown(kind: &str, request: &Request) -> Result<String, Fault> {
    let body: Value = serde_json::from_str(&request.body).map_err(|_| Fault::Markup)?;
    let text = |value: &Value| {
        value.as_str().filter(|text| !text.is_empty()).map(str::to_owned).ok_or(Fault::Markup)
    };
    let header = |name: &str| request.headers.get(name).map_or("", String::as_str);
    require(header("content-type").starts_with("application/json"), Fault::Markup)?;
    require(request.path.contains(TOKEN), Fault::Signature)?;
    match kind {
        "slack" => {
            let blocks = body["blocks"].as_array().ok_or(Fault::Markup)?;
            require(blocks.len() <= 50, Fault::Size)?;
            let section = |block: &Value| {
                let text = text(&block["text"]["text"])?;
                require(text.chars().count() <= 3000, Fault::Size)?;
                Ok(without_markup(&text, r"<https?://[^<>|]+\|(?<label>[^<>]+)>")? + "\n")
            };
            blocks.iter().map(section).collect()
        }
        "telegram" => {
            require(
                request.path.ends_with("/sendMessage")
                    && body["chat_id"] == "-100123"
                    && body["parse_mode"] == "HTML",
                Fault::Markup,
            )?;
            let text = without_markup(
                &text(&body["text"])?,
                r#"</?b>|<a href="https?://[^"<>]+">(?<label>[^<>]+)</a>"#,
            )?;
            require(text.encode_utf16().count() <= 4096, Fault::Size).map(|()| text)
        }
        "feishu" => {
            let seconds = body["timestamp"].as_str().unwrap_or_default();
            is_signed(&format!("{seconds}\n{KEY}"), "", body["sign"].as_str(), seconds.parse().ok())?;
            require(request.body.len() <= 20_000, Fault::Size)?;
            let post = &body["content"]["post"]["zh_cn"];
            let spans = post["content"]
                .as_array()
                .ok_or(Fault::Markup)?
                .iter()
                .flat_map(|line| line.as_array())
                .flatten();
            [&post["title"]]
                .into_iter()
                .chain(spans.map(|span| &span["text"]))
                .map(|words| Ok(text(words)? + "\n"))
                .collect()
        }
        "dingtalk" => {
            let query: HashMap<_, _> =
                url::form_urlencoded::parse(request.path.as_bytes()).into_owned().collect();
            let millis = query.get("timestamp").ok_or(Fault::Signature)?;
            is_signed(
                KEY,
                &format!("{millis}\n{KEY}"),
                query.get("sign").map(String::as_str),
                millis.parse().ok().map(|at: i64| at / 1000),
            )?;
            require(request.body.len() <= 20_000, Fault::Size)?;
            text(&body["markdown"]["title"]).and(text(&body["markdown"]["text"]))
        }
        "wecom" => text(&body["markdown"]["content"])
            .and_then(|text| require(text.len() <= 4096, Fault::Size).map(|()| text)),
        _ => {
            let (id, seconds) = (header("webhook-id"), header("webhook-timestamp"));
            is_signed(
                KEY,
                &format!("{id}.{seconds}.{}", request.body),
                header("webhook-signature").strip_prefix("v1,"),
                seconds.parse().ok(),
            )?;
            text(&body["text"])
        }
    }
}
