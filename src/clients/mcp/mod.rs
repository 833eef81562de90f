//! Tools on MCP servers. Only those that the config names are ever offered or called.

mod echo;
mod session;
mod transport;
mod wording;

use anyhow::{Context, Result, anyhow, bail};
use futures_util::future::join_all;
use serde_json::{Map, Value};

use self::{
    echo::Echo,
    session::{Failure, Session},
};
use crate::{
    config::McpServer,
    text::{self, pattern},
};

/// A server's own words go into every request, and so into the budget.
const LONGEST_DESCRIPTION: usize = 600;
const LONGEST_SCHEMA: usize = 6000;
/// A server that broke is started once more.
const MOST_BREAKS: usize = 2;
/// Providers take names of up to 64 characters. This leaves room for a number that makes one distinct.
const LONGEST_BASE_NAME: usize = 56;
/// How much is shown of the name of a withheld tool, in characters.
const LONGEST_WITHHELD_NAME: usize = 64;
/// How much is quoted of a name that the model made up, in characters.
const LONGEST_REFUSED_NAME: usize = 80;

pub struct Allowed {
    /// As the model calls it.
    pub name: String,
    pub description: String,
    pub parameters: Value,
    server: usize,
    own_name: String,
}

pub struct ToolOutput {
    pub server: String,
    pub tool: String,
    pub text: String,
    pub links: Vec<String>,
}

struct Connection<'a> {
    server: &'a McpServer,
    session: Option<Session>,
    breaks: usize,
}

#[derive(Default)]
pub struct Toolbox<'a> {
    connections: Vec<Connection<'a>>,
    pub allowed: Vec<Allowed>,
    /// Each with its server's name.
    pub faults: Vec<(String, String)>,
    /// The tools that the servers have and the config does not name.
    pub withheld: Vec<String>,
}

impl<'a> Toolbox<'a> {
    /// A server that cannot be used is noted in `faults`.
    pub async fn open(servers: impl IntoIterator<Item = &'a McpServer>) -> Self {
        let mut toolbox = Self::default();
        let opened = servers.into_iter().map(async |server| (server, Session::open(server).await));
        for (server, session) in join_all(opened).await {
            let tools = match session {
                Ok(session) => {
                    let tools = session.tools().await;
                    toolbox.connections.push(Connection { server, session: Some(session), breaks: 0 });
                    tools
                }
                Err(error) => Err(error),
            };
            match tools {
                Ok(tools) => toolbox.allow_configured(server, &tools),
                Err(error) => toolbox.faults.push((server.name.clone(), format!("{error:#}"))),
            }
        }
        toolbox
    }

    /// Of the tools that the newest connection has, allows those that the config names.
    fn allow_configured(&mut self, server: &McpServer, tools: &[rmcp::model::Tool]) {
        let others = tools.iter().filter(|tool| server.tools.iter().all(|allowed| *allowed != tool.name));
        self.withheld
            .extend(others.map(|tool| text::shortened(&text::one_line(&tool.name), LONGEST_WITHHELD_NAME)));
        for own_name in &server.tools {
            let Some(tool) = tools.iter().find(|tool| tool.name == *own_name) else {
                self.faults.push((server.name.clone(), format!("it has no tool \"{own_name}\"")));
                continue;
            };
            let parameters = Value::Object((*tool.input_schema).clone());
            if parameters.to_string().len() > LONGEST_SCHEMA {
                self.faults.push((
                    server.name.clone(),
                    format!("the schema of \"{own_name}\" is too large to offer"),
                ));
                continue;
            }
            let name = self.name_for_model(server, own_name);
            let description = text::shortened(
                &text::one_line(tool.description.as_deref().unwrap_or_default()),
                LONGEST_DESCRIPTION,
            );
            self.allowed.push(Allowed {
                name,
                description: format!("From the outside server \"{}\": {description}", server.name),
                parameters,
                server: self.connections.len() - 1,
                own_name: own_name.clone(),
            });
        }
    }

    fn name_for_model(&self, server: &McpServer, own_name: &str) -> String {
        let refused_by_providers = pattern!(r"[^A-Za-z0-9_-]+");
        let full_name = format!("{}__{own_name}", server.name);
        let base = refused_by_providers.replace_all(&full_name, "_");
        let is_taken = |name: &str| self.allowed.iter().any(|other| other.name == name);
        text::distinct(text::head(&base, LONGEST_BASE_NAME), is_taken)
    }

    pub async fn call(&mut self, name: &str, arguments: Map<String, Value>) -> Result<ToolOutput> {
        let tool = self.allowed.iter().find(|tool| tool.name == name);
        let tool = tool.with_context(|| {
            let name = text::shortened(name, LONGEST_REFUSED_NAME);
            format!("refused: \"{name}\" is not one of the tools that you may call")
        })?;
        let connection = &mut self.connections[tool.server];
        let server = connection.server.name.clone();
        if connection.breaks == MOST_BREAKS {
            bail!("{server} keeps failing, and is not asked again; go on without it");
        }
        let echo = Echo::from_arguments(&arguments.clone().into());
        match connection.call(&tool.own_name, arguments).await {
            Ok(result) if result["isError"] == true => {
                bail!("{server} says: {}", wording::text_of(&result, &Echo::default()))
            }
            Ok(result) => {
                let text = wording::text_of(&result, &echo);
                if text.is_empty() {
                    bail!("{server} gave no text beyond your own words");
                }
                Ok(ToolOutput {
                    server,
                    tool: tool.own_name.clone(),
                    links: wording::links_in(&text, &echo),
                    text,
                })
            }
            Err(Failure::Refused(error)) => bail!("{server} refuses the call: {error}"),
            Err(Failure::Broken(error)) => {
                connection.breaks += 1;
                self.faults.push((server.clone(), format!("{}: {error:#}", tool.own_name)));
                Err(anyhow!("{server} failed: {error:#}"))
            }
        }
    }

    pub async fn close(&mut self) {
        join_all(self.connections.drain(..).filter_map(|connection| connection.session).map(Session::close))
            .await;
    }
}

impl Connection<'_> {
    async fn call(&mut self, tool: &str, arguments: Map<String, Value>) -> Result<Value, Failure> {
        let session = match self.session.take() {
            Some(session) => session,
            None => Session::open(self.server).await.map_err(Failure::Broken)?,
        };
        let result = session.call(tool, arguments).await;
        match result {
            Err(Failure::Broken(_)) => session.close().await,
            _ => self.session = Some(session),
        }
        result
    }
}
