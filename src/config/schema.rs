//! Every key that the config may hold, and what its value must be.

use Kind::*;
use chrono_tz::{TZ_VARIANTS, Tz};

use crate::text::{link, pattern};

/// Says what is wrong with a text, if anything. It must not repeat the text, which may be secret.
pub type Check = fn(&str) -> Result<(), String>;

pub enum Kind {
    Flag,
    Whole(i64, i64),
    /// Zero or more, with or without a fraction.
    Amount,
    /// A whole number or a text.
    Id,
    /// A table with any content.
    Free,
    /// A table of single values.
    Named,
    Choice(&'static [&'static str]),
    Text(Check),
    Texts(Check),
    /// A list whose items are texts, or tables that have a `name`.
    Phrases(Keys),
    Table(Keys),
    Tables(Keys),
}

pub type Keys = &'static [(&'static str, Kind)];

pub const ROOT: Keys = &[
    ("timezone", Text(zone)),
    ("briefing", Tables(BRIEFING)),
    ("source", Tables(SOURCE)),
    ("model", Table(MODEL)),
    ("mcp", Tables(MCP)),
    ("ask", Table(&[("folders", Texts(filled))])),
    ("mail", Table(MAIL)),
    ("review", Table(REVIEW)),
    ("web", Table(&[("enabled", Flag), ("listen", Text(socket)), ("public_url", Text(site_address))])),
    (
        "service",
        Table(&[
            ("collect_minutes", Whole(1, 1440)),
            ("keep_days", Whole(100, 36_500)),
            ("ping_url", Text(web_address)),
        ]),
    ),
    ("fetch", Table(&[("articles", Flag), ("timeout_seconds", Whole(1, 600)), ("proxy", Text(proxy))])),
    ("local_models", Table(&[("enabled", Flag), ("endpoint", Text(web_address)), ("dir", Text(filled))])),
];

const BRIEFING: Keys = &[
    ("name", Text(filled)),
    ("title", Text(filled)),
    ("schedule", Text(schedule)),
    ("language", Choice(&["en", "zh"])),
    ("only_my_language", Flag),
    ("interests", Phrases(INTEREST)),
    ("avoid", Phrases(INTEREST)),
    ("we_use", Texts(filled)),
    ("about", Text(filled)),
    ("rules", Text(filled)),
    ("recipients", Texts(mail_address)),
    ("max_entries", Whole(1, 3)),
    ("also", Whole(0, 10)),
    ("window_days", Whole(1, 90)),
    ("sources", Texts(filled)),
    ("channel", Tables(CHANNEL)),
];

const INTEREST: Keys =
    &[("name", Text(filled)), ("examples", Texts(filled)), ("must", Texts(word)), ("never", Texts(word))];

const CHANNEL: Keys = &[
    ("kind", Choice(&["slack", "telegram", "feishu", "dingtalk", "wecom", "webhook"])),
    ("name", Text(filled)),
    ("url", Text(web_address)),
    ("url_env", Text(variable)),
    ("url_file", Text(filled)),
    ("secret_env", Text(variable)),
    ("secret_file", Text(filled)),
    ("chat_id", Id),
    ("proxy", Text(proxy)),
];

const SOURCE: Keys = &[
    ("name", Text(filled)),
    ("url", Text(source_address)),
    ("include", Texts(filled)),
    ("exclude", Texts(filled)),
    ("headers", Named),
    ("search", Text(filled)),
    (
        "selectors",
        Table(&[("item", Text(css)), ("title", Text(css)), ("link", Text(css)), ("date", Text(css))]),
    ),
    ("path", Text(filled)),
    ("primary", Flag),
    ("weight", Amount),
    ("muted", Flag),
    ("speaks_for", Texts(filled)),
    ("timezone", Text(zone)),
    ("proxy", Text(proxy)),
];

const MODEL: Keys = &[
    ("base_url", Text(web_address)),
    ("name", Text(filled)),
    ("api", Choice(&["chat", "responses", "anthropic"])),
    ("editor", Choice(&["agent", "workflow", "builtin"])),
    ("api_key_env", Text(variable)),
    ("api_key_file", Text(filled)),
    ("proxy", Text(proxy)),
    ("fallback", Flag),
    ("json_mode", Choice(&["prompt", "object", "schema"])),
    ("extra_body", Free),
    ("headers", Named),
    ("context_tokens", Whole(4000, 10_000_000)),
    ("max_output_tokens", Whole(16, 1_000_000)),
    ("max_requests", Whole(1, 1000)),
    ("max_tokens_per_run", Whole(1, 100_000_000)),
    ("max_seconds", Whole(1, 86_400)),
    ("max_cost_per_run", Amount),
    ("max_cost_per_month", Amount),
    ("input_price", Amount),
    ("output_price", Amount),
    ("currency", Text(filled)),
];

const MCP: Keys = &[
    ("name", Text(plain_name)),
    ("tools", Texts(tool_name)),
    ("timeout_seconds", Whole(1, 600)),
    ("command", Text(filled)),
    ("args", Texts(|_| Ok(()))),
    ("env", Named),
    ("secrets", Texts(variable)),
    ("url", Text(web_address)),
    ("token_env", Text(variable)),
    ("token_file", Text(filled)),
    ("headers", Named),
    ("proxy", Text(proxy)),
];

const TLS: Kind = Choice(&["implicit", "starttls", "none"]);

const MAIL: Keys = &[
    ("preset", Choice(&["gmail", "outlook", "qq", "163", "fastmail"])),
    ("host", Text(host)),
    ("port", Whole(1, 65_535)),
    ("tls", TLS),
    ("from", Text(named_address)),
    ("username", Text(filled)),
    ("password_env", Text(variable)),
    ("password_file", Text(filled)),
    ("per_minute", Whole(0, 1_000_000)),
    ("connections", Whole(1, 8)),
    ("oauth2", Table(OAUTH2)),
    ("imap", Table(IMAP)),
];

const OAUTH2: Keys = &[
    ("provider", Choice(&["microsoft", "google"])),
    ("token_url", Text(web_address)),
    ("auth_url", Text(web_address)),
    ("client_id", Text(filled)),
    ("client_secret_env", Text(variable)),
    ("client_secret_file", Text(filled)),
    ("refresh_token_env", Text(variable)),
    ("refresh_token_file", Text(filled)),
];

const IMAP: Keys = &[
    ("enabled", Flag),
    ("host", Text(host)),
    ("port", Whole(1, 65_535)),
    ("tls", TLS),
    ("username", Text(filled)),
    ("password_env", Text(variable)),
    ("password_file", Text(filled)),
    ("folder", Text(filled)),
    ("sent_folder", Text(filled)),
    ("poll_seconds", Whole(1, 3600)),
];

const REVIEW: Keys = &[
    ("owner", Text(named_address)),
    ("name", Text(filled)),
    ("quiet_seconds", Whole(0, 3600)),
    ("email_draft", Flag),
    ("remind_after_hours", Whole(1, 8760)),
    ("authserv_id", Text(host)),
    ("accept_unproven_replies", Flag),
    ("templates", Text(filled)),
    ("channel", Table(CHANNEL)),
];

/// Keys that a table, or one of its keys, cannot do without.
pub struct Requirement {
    pub table: &'static str,
    /// None if the table itself has the need.
    pub when_set: Option<&'static str>,
    /// Of each list, one key is enough.
    pub needs: &'static [&'static [&'static str]],
}

const PRICES: &[&[&str]] = &[&["input_price"], &["output_price"]];

pub const REQUIREMENTS: &[Requirement] = &[
    Requirement { table: "mail", when_set: None, needs: &[&["from"], &["host", "preset"]] },
    Requirement { table: "mail.oauth2", when_set: None, needs: &[&["client_id"]] },
    Requirement { table: "model", when_set: None, needs: &[&["base_url"], &["name"]] },
    Requirement { table: "model", when_set: Some("max_cost_per_run"), needs: PRICES },
    Requirement { table: "model", when_set: Some("max_cost_per_month"), needs: PRICES },
    Requirement { table: "model", when_set: Some("input_price"), needs: &[&["output_price"]] },
    Requirement { table: "model", when_set: Some("output_price"), needs: &[&["input_price"]] },
];

pub fn kind_of(keys: Keys, key: &str) -> Option<&'static Kind> {
    keys.iter().find(|(known, _)| *known == key).map(|(_, kind)| kind)
}

/// The known name that `word` is most likely a slip for. One that holds it, or is held by it, goes first.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Bounds the work of comparing, which grows with the length.
    const LONGEST_COMPARED: usize = 100;
    let word = crate::text::head(word, LONGEST_COMPARED).to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        strsim::normalized_damerau_levenshtein(&word, &name)
            + f64::from(name.contains(&word) || word.contains(&name))
    };
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

pub fn filled(text: &str) -> Result<(), String> {
    require(!text.trim().is_empty(), "it is empty; fill it in or remove it")
}

fn word(text: &str) -> Result<(), String> {
    require(text.contains(char::is_alphanumeric), "it holds no letter or digit; give a word, or remove it")
}

fn plain_name(text: &str) -> Result<(), String> {
    require(
        pattern!(r"^[\w-][\w -]{0,29}$").is_match(text),
        "it must be up to 30 letters, digits, spaces and dashes",
    )
}

fn tool_name(text: &str) -> Result<(), String> {
    require(!text.contains('*'), "there are no wildcards; name each tool, as `briefd check` lists them")?;
    filled(text)
}

fn zone(text: &str) -> Result<(), String> {
    if Tz::from_str_insensitive(text).is_ok() {
        return Ok(());
    }
    let is_offset = text.contains(['+', '-']);
    let guess = if is_offset { None } else { nearest(text, TZ_VARIANTS.iter().map(|zone| zone.name())) };
    let guess = guess.unwrap_or("Asia/Shanghai");
    Err(format!("unknown time zone; did you mean \"{guess}\"? Zones are named after a region and a city"))
}

fn web_address(text: &str) -> Result<(), String> {
    require(link::web_url(text).is_some(), "it must be a whole address that starts with https:// or http://")
}

fn source_address(text: &str) -> Result<(), String> {
    require(
        super::short_forms::is_address(text),
        "it must start with https:// or http://, or be a short form such as github:owner/repo",
    )
}

fn css(text: &str) -> Result<(), String> {
    require(scraper::Selector::parse(text).is_ok(), "it must be a CSS selector, such as \"ul.news > li\"")
}

fn proxy(text: &str) -> Result<(), String> {
    let known =
        |url: url::Url| url.has_host() && matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h");
    require(text.parse().is_ok_and(known), "it must look like http://host:3128 or socks5h://host:1080")
}

fn schedule(text: &str) -> Result<(), String> {
    text.parse::<crate::model::schedule::Schedule>().map(drop)
}

fn host(text: &str) -> Result<(), String> {
    let is_name = pattern!(r"^[A-Za-z0-9._-]+$").is_match(text) || text.parse::<std::net::IpAddr>().is_ok();
    require(is_name, "it must be a bare host name, such as smtp.example.org; a port has its own key")
}

fn socket(text: &str) -> Result<(), String> {
    require(
        text.parse::<std::net::SocketAddr>().is_ok(),
        "it must be an IP address and a port, such as 127.0.0.1:8787",
    )
}

fn site_address(text: &str) -> Result<(), String> {
    let is_bare = |url: url::Url| url.path() == "/" && url.query().is_none() && url.username().is_empty();
    require(
        link::web_url(text).is_some_and(is_bare),
        "it must be a site's address with no path, such as https://brief.example.org",
    )
}

fn variable(text: &str) -> Result<(), String> {
    require(
        pattern!(r"^[A-Za-z_][A-Za-z0-9_]*$").is_match(text),
        "it must be the name of an environment variable, not the secret itself",
    )
}

fn named_address(text: &str) -> Result<(), String> {
    let is_valid = mail_address(super::mail::name_and_address(text).1).is_ok();
    require(is_valid, "it must be one mail address, such as name@example.org or Name <name@example.org>")
}

fn mail_address(text: &str) -> Result<(), String> {
    let plain = pattern!(r"^[A-Za-z0-9_%+'=&-]+(\.[A-Za-z0-9_%+'=&-]+)*@[\w-]+(\.[\w-]+)*$");
    require(plain.is_match(text), "it must be one plain mail address, such as name@example.org")
}
