//! One connection to an MCP server, with limits on how long it may take and how much it may say.

use std::{
    error::Error,
    path::Path,
    process::Stdio,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::{
    RoleClient, ServiceError,
    model::{CallToolRequestParams, JsonObject, ProtocolVersion, Tool},
    service::{
        ClientInitializeError::{self, ConnectionClosed, JsonRpcError, TransportError},
        ClientLifecycleMode, RunningService, serve_client_with_lifecycle,
    },
    transport::{
        StreamableHttpClientTransport, TokioChildProcess,
        streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError},
    },
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::{io::AsyncReadExt, process::Command, time::timeout};

use super::echo::with_strings;
use crate::{
    clients::http,
    config::McpServer,
    text::{self, link, pattern},
};

const MOST_BYTES: usize = 1 << 20;
const MOST_PAGES_OF_TOOLS: usize = 20;
const STDERR_KEPT: usize = 4096;
/// A launcher may first have to fetch the server.
const EXTRA_TIME_TO_START: u64 = 15;
/// All else is withheld, as it may hold the mail password or the model's key.
const INHERITED: [&str; 8] = ["PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "SSL_CERT_FILE"];

/// What is known of a server beside the protocol: the secrets that it got, and the end of its log.
#[derive(Default)]
struct Contact {
    secrets: Vec<SecretString>,
    stderr: Arc<Mutex<Vec<u8>>>,
}

pub struct Session {
    service: RunningService<RoleClient, ()>,
    seconds: u64,
    contact: Contact,
}

/// Why a call gave no result.
pub enum Failure {
    Refused(anyhow::Error),
    /// The server hung, died or flooded, so the session is of no more use.
    Broken(anyhow::Error),
}

impl Contact {
    fn redacted(&self, said: &str) -> String {
        text::without(self.secrets.iter().map(ExposeSecret::expose_secret), said)
    }

    fn without_secrets(&self, value: Value) -> Value {
        with_strings(value, &|words| self.redacted(&words).into())
    }

    async fn fault(&self, said: &str) -> anyhow::Error {
        // Lets a dying server's last words arrive, and a dropped one be killed.
        tokio::time::sleep(Duration::from_millis(100)).await;
        let stderr = self
            .redacted(&String::from_utf8_lossy(&self.stderr.lock().unwrap_or_else(PoisonError::into_inner)));
        let short = |words: &str| text::shortened(&text::one_line(words), 200);
        let last = stderr
            .lines()
            .rfind(|line| line.contains(char::is_alphanumeric))
            .map(|line| format!(" (it last logged: {})", short(line)));
        anyhow!("{}{}", short(&self.redacted(said)), last.unwrap_or_default())
    }

    fn start(&mut self, program: &Path, server: &McpServer) -> Result<TokioChildProcess> {
        let secrets = server.secrets()?;
        let has_folder = program.components().count() > 1;
        let mut command = Command::new(if has_folder {
            std::path::absolute(server.folder.join(program))?
        } else {
            program.into()
        });
        command.args(&server.args).current_dir(&server.folder).kill_on_drop(true).env_clear();
        command
            .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .envs(&server.env);
        command.envs(secrets.iter().map(|(name, value)| (name, value.expose_secret())));
        self.secrets.extend(secrets.into_iter().map(|(_, value)| value));
        let started =
            TokioChildProcess::builder(command).stderr(Stdio::piped()).max_line_length(MOST_BYTES).spawn();
        let (child, stderr) = started.with_context(|| {
            format!(
                "cannot start {}; `command` must be one program, with the rest in `args`",
                program.display()
            )
        })?;
        let (mut stderr, kept) = (stderr.context("the server has no stderr")?, self.stderr.clone());
        tokio::spawn(async move {
            let mut chunk = [0; STDERR_KEPT];
            while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                let excess = kept.len().saturating_sub(STDERR_KEPT);
                kept.drain(..excess);
                kept.extend(&chunk[..length]);
            }
        });
        Ok(child)
    }

    fn reach(
        &mut self,
        url: &str,
        server: &McpServer,
    ) -> Result<StreamableHttpClientTransport<reqwest::Client>> {
        let header = |(name, value): (&String, &String)| {
            Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?))
        };
        let headers = server
            .headers
            .iter()
            .map(header)
            .collect::<Option<_>>()
            .context("`headers` holds a character that HTTP does not allow")?;
        let mut config = StreamableHttpClientTransportConfig::with_uri(url)
            .custom_headers(headers)
            .max_sse_event_size(MOST_BYTES)
            .max_json_response_size(MOST_BYTES);
        let token = server.token()?;
        config.auth_header = token.as_ref().map(|token| token.expose_secret().to_owned());
        let keys = server
            .headers
            .iter()
            .filter(|(name, _)| pattern!("(?i)auth|key|token|secret|cookie").is_match(name));
        let in_headers = keys.filter_map(|(_, value)| value.split(' ').next_back());
        self.secrets
            .extend(link::possible_secrets(url).chain(in_headers).map(SecretString::from).chain(token));
        Ok(StreamableHttpClientTransport::with_client(
            http::configured_client(server.proxy.as_deref())?,
            config,
        ))
    }
}

/// rmcp's own messages are mostly the names of its types.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    match (error.downcast_ref::<StreamableHttpError<reqwest::Error>>(), error.source()) {
        (Some(StreamableHttpError::Client(cause)), _) => root_cause(cause),
        (_, Some(cause)) => root_cause(cause),
        _ => error.to_string(),
    }
}

impl Session {
    pub async fn open(server: &McpServer) -> Result<Self> {
        let (mut contact, seconds) = (Contact::default(), server.timeout_seconds());
        let limit = Duration::from_secs(seconds + EXTRA_TIME_TO_START);
        let mut connect = async |lifecycle| match (&server.command, &server.url) {
            (Some(program), _) => Ok(timeout(
                limit,
                serve_client_with_lifecycle((), contact.start(program, server)?, lifecycle),
            )
            .await),
            (_, Some(url)) => {
                Ok(timeout(limit, serve_client_with_lifecycle((), contact.reach(url, server)?, lifecycle))
                    .await)
            }
            _ => bail!("it has neither `command` nor `url`"),
        };
        // The older handshake goes first, because the newer one crashes servers built on early SDKs.
        let mut opened = connect(ClientLifecycleMode::Initialize).await?;
        if matches!(opened, Ok(Err(JsonRpcError(_) | TransportError { .. })))
            && let newer @ Ok(Ok(_)) = connect(ClientLifecycleMode::Discover {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            })
            .await?
        {
            opened = newer;
        }
        let said = match opened {
            Ok(Ok(service)) => return Ok(Self { service, seconds, contact }),
            Ok(Err(error)) if error.is_authorization_required() => {
                "it wants a login; check `token_env`".to_owned()
            }
            Ok(Err(error)) => format!("it does not answer as an MCP server: {}", startup_cause(&error)),
            Err(_) => format!("it did not answer within {} s", limit.as_secs()),
        };
        Err(contact.fault(&said).await)
    }

    async fn answer<T>(&self, request: impl Future<Output = Result<T, ServiceError>>) -> Result<T, Failure> {
        self.contact.stderr.lock().unwrap_or_else(PoisonError::into_inner).clear();
        let said = match timeout(Duration::from_secs(self.seconds), request).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(ServiceError::McpError(error))) => {
                return Err(Failure::Refused(anyhow!(self.contact.redacted(&error.message))));
            }
            Ok(Err(ServiceError::TransportClosed)) => {
                "the server stopped, or broke the connection".to_owned()
            }
            Ok(Err(ServiceError::ResponseTooLarge { .. })) => {
                format!("the answer is larger than {} MB", MOST_BYTES >> 20)
            }
            Ok(Err(error)) => root_cause(&error),
            Err(_) => format!("no answer came within {} s", self.seconds),
        };
        Err(Failure::Broken(self.contact.fault(&said).await))
    }

    pub async fn tools(&self) -> Result<Vec<Tool>> {
        let listed = self.answer(self.service.list_all_tools_with_max_pages(MOST_PAGES_OF_TOOLS)).await;
        let list = listed.map_err(|(Failure::Refused(error) | Failure::Broken(error))| error)?;
        Ok(serde_json::from_value(self.contact.without_secrets(serde_json::to_value(list.items)?))?)
    }

    /// The result as the protocol writes it, without any secret that it repeats.
    pub async fn call(&self, tool: &str, arguments: JsonObject) -> Result<Value, Failure> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let result = self.answer(self.service.call_tool(request)).await?;
        let result = serde_json::to_value(result).map_err(|error| Failure::Refused(error.into()))?;
        Ok(self.contact.without_secrets(result))
    }

    /// Also ends a command and whatever it started, by force if need be.
    pub async fn close(mut self) {
        let _ = self.service.close_with_timeout(Duration::from_secs(15)).await;
    }
}

fn startup_cause(error: &ClientInitializeError) -> String {
    match error {
        TransportError { error, .. } => root_cause(error),
        ConnectionClosed(_) => "it stopped".into(),
        other => root_cause(other),
    }
}
