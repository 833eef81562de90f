//! One connection to an MCP server, with limits on how long it may take and how much it may say.

use std::{error::Error, time::Duration};

use anyhow::{Result, anyhow, bail};
use rmcp::{
    RoleClient, ServiceError,
    model::{CallToolRequestParams, JsonObject, ProtocolVersion, Tool},
    service::{
        ClientInitializeError::{self, ConnectionClosed, JsonRpcError, TransportError},
        ClientLifecycleMode, RunningService, serve_client_with_lifecycle,
    },
    transport::streamable_http_client::StreamableHttpError,
};
use serde_json::Value;
use tokio::time::timeout;

use super::transport::{Connector, MOST_BYTES};
use crate::config::McpServer;

/// Ends a list of tools that never ends by itself.
const MOST_PAGES_OF_TOOLS: usize = 20;
/// A launcher may first have to fetch the server.
const EXTRA_TIME_TO_START: Duration = Duration::from_secs(15);
/// Bounds the wait for a server to stop.
const TIME_TO_CLOSE: Duration = Duration::from_secs(15);

pub struct Session {
    service: RunningService<RoleClient, ()>,
    seconds: u64,
    connector: Connector,
}

/// Why a call gave no result.
pub enum Failure {
    Refused(anyhow::Error),
    /// The server hung, died or flooded, so the session is of no more use.
    Broken(anyhow::Error),
}

impl Session {
    pub async fn open(server: &McpServer) -> Result<Self> {
        let mut connector = Connector::default();
        // The older handshake goes first, because the newer one crashes servers built on early SDKs.
        let mut outcome = handshake(server, &mut connector, ClientLifecycleMode::Initialize).await?;
        if let Handshake::Failed(error) = &outcome
            && matches!(**error, JsonRpcError(_) | TransportError { .. })
        {
            let newer =
                ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
            if let done @ Handshake::Done(_) = handshake(server, &mut connector, newer).await? {
                outcome = done;
            }
        }
        let said = match outcome {
            Handshake::Done(service) => {
                return Ok(Self { service: *service, seconds: server.timeout_seconds(), connector });
            }
            Handshake::Failed(error) if error.is_authorization_required() => {
                "it wants a login; check `token_env`".to_owned()
            }
            Handshake::Failed(error) => {
                format!("it does not answer as an MCP server: {}", startup_cause(&error))
            }
            Handshake::TimedOut(limit) => format!("it did not answer within {} s", limit.as_secs()),
        };
        Err(connector.fault(&said).await)
    }

    /// Waits for the answer to one request, within the server's time limit.
    async fn answer<T>(&self, request: impl Future<Output = Result<T, ServiceError>>) -> Result<T, Failure> {
        self.connector.clear_log();
        let said = match timeout(Duration::from_secs(self.seconds), request).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(ServiceError::McpError(error))) => {
                return Err(Failure::Refused(anyhow!(self.connector.redacted(&error.message))));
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
        Err(Failure::Broken(self.connector.fault(&said).await))
    }

    pub async fn tools(&self) -> Result<Vec<Tool>> {
        let listed = self.answer(self.service.list_all_tools_with_max_pages(MOST_PAGES_OF_TOOLS)).await;
        let list = listed.map_err(|(Failure::Refused(error) | Failure::Broken(error))| error)?;
        Ok(serde_json::from_value(self.connector.without_secrets(serde_json::to_value(list.items)?))?)
    }

    /// The result as the protocol writes it, without any secret that it repeats.
    pub async fn call(&self, tool: &str, arguments: JsonObject) -> Result<Value, Failure> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let result = self.answer(self.service.call_tool(request)).await?;
        let result = serde_json::to_value(result).map_err(|error| Failure::Refused(error.into()))?;
        Ok(self.connector.without_secrets(result))
    }

    /// Also ends a command and whatever it started, by force if need be.
    pub async fn close(mut self) {
        let _ = self.service.close_with_timeout(TIME_TO_CLOSE).await;
    }
}

enum Handshake {
    Done(Box<RunningService<RoleClient, ()>>),
    Failed(Box<ClientInitializeError>),
    TimedOut(Duration),
}

/// Fails if the server cannot even be started or addressed.
async fn handshake(
    server: &McpServer,
    connector: &mut Connector,
    mode: ClientLifecycleMode,
) -> Result<Handshake> {
    let limit = Duration::from_secs(server.timeout_seconds()) + EXTRA_TIME_TO_START;
    let outcome = if let Some(program) = &server.command {
        let transport = connector.start_command(program, server)?;
        timeout(limit, serve_client_with_lifecycle((), transport, mode)).await
    } else if let Some(url) = &server.url {
        let transport = connector.over_http(url, server)?;
        timeout(limit, serve_client_with_lifecycle((), transport, mode)).await
    } else {
        bail!("it has neither `command` nor `url`")
    };
    Ok(match outcome {
        Ok(Ok(service)) => Handshake::Done(Box::new(service)),
        Ok(Err(error)) => Handshake::Failed(Box::new(error)),
        Err(_) => Handshake::TimedOut(limit),
    })
}

fn startup_cause(error: &ClientInitializeError) -> String {
    match error {
        TransportError { error, .. } => root_cause(error),
        ConnectionClosed(_) => "it stopped".into(),
        other => root_cause(other),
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
