//! Reaches an MCP server, as a command or at an address, and keeps its secrets out of what it says.

use std::{
    collections::HashMap,
    path::Path,
    process::Stdio,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::transport::{
    StreamableHttpClientTransport, TokioChildProcess,
    streamable_http_client::StreamableHttpClientTransportConfig,
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::{
    io::AsyncReadExt,
    process::{ChildStderr, Command},
};

use super::echo::with_strings;
use crate::{
    clients::http,
    config::McpServer,
    text::{self, link},
};

/// Bounds one message from a server.
pub const MOST_BYTES: usize = 1 << 20;
/// Only the last line of a server's log is shown, so only its last bytes are kept.
const STDERR_KEPT: usize = 4096;
/// Lets a dying server's last words arrive, and a dropped one be killed.
const LAST_WORDS_TIME: Duration = Duration::from_millis(100);
/// How much of a server's words is quoted, in characters.
const LONGEST_QUOTE: usize = 200;
/// All else is withheld, as it may hold the mail password or the model's key.
const INHERITED: [&str; 8] = ["PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "SSL_CERT_FILE"];

/// Makes a server's transport, and remembers the secrets that the server got and the end of its log.
#[derive(Default)]
pub struct Connector {
    secrets: Vec<SecretString>,
    log: LogTail,
}

impl Connector {
    pub fn start_command(&mut self, program: &Path, server: &McpServer) -> Result<TokioChildProcess> {
        let secrets = server.secrets()?;
        let has_folder = program.components().count() > 1;
        let path =
            if has_folder { std::path::absolute(server.folder.join(program))? } else { program.into() };
        let mut command = Command::new(path);
        command.args(&server.args).current_dir(&server.folder).kill_on_drop(true).env_clear();
        for name in INHERITED {
            if let Some(value) = std::env::var_os(name) {
                command.env(name, value);
            }
        }
        command.envs(&server.env);
        for (name, value) in secrets {
            command.env(name, value.expose_secret());
            self.secrets.push(value);
        }
        let started =
            TokioChildProcess::builder(command).stderr(Stdio::piped()).max_line_length(MOST_BYTES).spawn();
        let (child, stderr) = started.with_context(|| {
            format!(
                "cannot start {}; `command` must be one program, with the rest in `args`",
                program.display()
            )
        })?;
        tokio::spawn(self.log.clone().follow(stderr.context("the server has no stderr")?));
        Ok(child)
    }

    pub fn over_http(
        &mut self,
        url: &str,
        server: &McpServer,
    ) -> Result<StreamableHttpClientTransport<reqwest::Client>> {
        let mut headers = HashMap::new();
        for (name, value) in &server.headers {
            let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
                bail!("`headers` holds a character that HTTP does not allow");
            };
            headers.insert(name, value);
        }
        let mut config = StreamableHttpClientTransportConfig::with_uri(url)
            .custom_headers(headers)
            .max_sse_event_size(MOST_BYTES)
            .max_json_response_size(MOST_BYTES);
        self.note_secrets_in(url, server);
        if let Some(token) = server.token()? {
            config.auth_header = Some(token.expose_secret().to_owned());
            self.secrets.push(token);
        }
        let client = http::configured_client(url, server.proxy.as_deref())?;
        Ok(StreamableHttpClientTransport::with_client(client, config))
    }

    /// Notes the parts of the address and of the headers that may be secrets.
    fn note_secrets_in(&mut self, url: &str, server: &McpServer) {
        self.secrets.extend(link::possible_secrets(url).map(SecretString::from));
        let in_headers = server.headers.iter().filter_map(|(name, value)| http::secret_in(name, value));
        self.secrets.extend(in_headers.map(SecretString::from));
    }

    pub fn redacted(&self, said: &str) -> String {
        text::without(self.secrets.iter().map(ExposeSecret::expose_secret), said)
    }

    pub fn without_secrets(&self, value: Value) -> Value {
        with_strings(value, &|words| self.redacted(&words).into())
    }

    pub fn clear_log(&self) {
        self.log.bytes().clear();
    }

    /// An error that gives `said` and the last line that the server logged.
    pub async fn fault(&self, said: &str) -> anyhow::Error {
        tokio::time::sleep(LAST_WORDS_TIME).await;
        let quoted = |words: &str| text::shortened(&text::one_line(words), LONGEST_QUOTE);
        let said = quoted(&self.redacted(said));
        let log = self.redacted(&String::from_utf8_lossy(&self.log.bytes()));
        match log.lines().rfind(|line| line.contains(char::is_alphanumeric)) {
            Some(line) => anyhow!("{said} (it last logged: {})", quoted(line)),
            None => anyhow!("{said}"),
        }
    }
}

/// The end of what a command wrote to stderr.
#[derive(Clone, Default)]
struct LogTail(Arc<Mutex<Vec<u8>>>);

impl LogTail {
    async fn follow(self, mut stderr: ChildStderr) {
        let mut chunk = [0; STDERR_KEPT];
        while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
            let mut kept = self.bytes();
            let excess = kept.len().saturating_sub(STDERR_KEPT);
            kept.drain(..excess);
            kept.extend(&chunk[..length]);
        }
    }

    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
