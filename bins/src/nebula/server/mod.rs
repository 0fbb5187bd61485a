//! The MCP server.

mod connections;
mod reply;
mod tools;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, anyhow};
use dsh_graphs::mcp::{self, Call, Context, Private, Reply, Resource, Service, Tool};
use nebula_client::{Password, Session};
use serde::Serialize;
use serde_json::json;

use self::connections::{Caller, Connections};
use self::tools::{ConnectRequest, ExecuteRequest, Request};
use super::failure::{explain, explain_connect};
use super::payload::{self, Payload};
use super::settings::Settings;
use super::{credentials, plugin, skill};

/// The four tools, and the GQL skill as resources.
pub struct Server {
    /// With a bad config the server still starts, and each call says what is wrong.
    settings: anyhow::Result<Settings>,
    connections: Connections,
}

/// The facts of a login.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Connected {
    host: String,
    port: u16,
    user: String,
    server_version: String,
    tls: bool,
    tls_fallback: bool,
}

impl Connected {
    /// Describes `session`.
    pub fn new(session: &Session) -> Self {
        let address = session.address();
        Self {
            host: address.host,
            port: address.port,
            user: session.options().user.clone(),
            server_version: session
                .server_version()
                .chars()
                .filter(|part| !part.is_control())
                .take(100)
                .collect(),
            tls: session.is_encrypted(),
            tls_fallback: session.tls_fallback(),
        }
    }
}

impl std::fmt::Display for Connected {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "NebulaGraph {} as {}, {} TLS",
            self.server_version,
            self.user,
            if self.tls { "with" } else { "without" }
        )
    }
}

impl Server {
    /// A server with no connections yet.
    pub fn new(settings: anyhow::Result<Settings>) -> Self {
        let limit = settings
            .as_ref()
            .map_or(0, |settings| settings.max_connections.get());
        Self {
            settings,
            connections: Connections::new(limit.into()),
        }
    }

    async fn connect(
        &self,
        settings: &Settings,
        caller: Caller,
        request: ConnectRequest,
    ) -> anyhow::Result<Reply> {
        let admitted = settings.policy().admit_connection(request.into())?;
        let permit = self.connections.reserve(&caller)?;
        let tls = admitted.options.tls.mode;
        let reference = admitted.password_ref;
        let password = Password::from_fn(move || {
            let reference = reference.clone();
            mcp::blocking(move || credentials::require(&reference))
        });
        let session = Session::connect(admitted.options, password).await;
        let session = session.map_err(|error| explain_connect(error, tls))?;
        let connected = Connected::new(&session);
        let address = session.address();
        let id = self.connections.add(session, caller, permit);

        let mut text = format!("Connected to {address}: {connected}.\nconnectionId: {id}");
        if connected.tls_fallback {
            text += "\nWarning (tlsFallback): the server has no TLS, so this connection is not encrypted.";
        }
        let mut facts = json!(connected);
        facts["connectionId"] = id.into();
        Reply::new(text, &facts)
    }

    async fn execute(
        &self,
        settings: &Settings,
        caller: &Caller,
        request: ExecuteRequest,
    ) -> anyhow::Result<Reply> {
        let session = self.connections.get(&request.connection_id, caller)?;
        let parameters = request
            .parameters
            .iter()
            .map(|(name, json)| (name, json.into()));
        let statement = settings
            .policy()
            .admit_statement(&request.gql, parameters)?;
        let timeout = request
            .timeout_ms
            .map_or(session.options().timeout, |millis| {
                Duration::from_millis(millis.get())
            });
        let response = session.execute_within(&statement, timeout).await;
        let response = Arc::new(response.map_err(explain)?);
        // Now, before the next call in the queue can change it.
        let working_graph = session.working_graph();
        let graph = Payload::of_result(&response, Some(&session), reply::DATA_BYTES).await?;
        payload::render(payload::is_small(&response), move || {
            reply::result(&response, request.max_rows, graph, working_graph)
        })
        .await
    }
}

impl Service for Server {
    const NAME: &'static str = "dsh-nebula";

    fn instructions(&self) -> Option<String> {
        Some(tools::INSTRUCTIONS.into())
    }

    fn tools(&self) -> Vec<Tool> {
        tools::all(self.settings.as_ref().unwrap_or(&Settings::default()))
    }

    fn sends_structured_content(&self) -> bool {
        self.settings
            .as_ref()
            .is_ok_and(|settings| settings.structured_content)
    }

    async fn call(self: Arc<Self>, call: Call) -> anyhow::Result<Reply> {
        let settings = self
            .settings
            .as_ref()
            .map_err(|error| anyhow!("{error:#}. The user must fix it and restart."))?;
        let caller = Caller::of(&call.context);
        match call.parse()? {
            Request::Connect(request) => self.connect(settings, caller, request).await,
            Request::Execute(request) => self.execute(settings, &caller, request).await,
            Request::Schema {
                connection_id,
                graph,
            } => {
                let session = self.connections.get(&connection_id, &caller)?;
                let report = session
                    .schema_report(graph.as_deref())
                    .await
                    .map_err(explain)?;
                let types = report
                    .schema
                    .as_ref()
                    .map_or(0, |schema| schema.nodes.len() + schema.edges.len());
                payload::render(report.graphs.len() + types <= 50, move || {
                    reply::schema(&report)
                })
                .await
            }
            Request::Disconnect { connection_id: id } => {
                self.connections.close(&id, &caller).await?;
                Reply::new(
                    format!("Closed {id}."),
                    &json!({"connectionId": id, "closed": true}),
                )
            }
        }
    }

    fn resources(&self) -> Vec<Resource> {
        let resource = |page: &skill::Page| Resource {
            uri: page.uri(),
            name: page.path.into(),
            description: page.description.into(),
            mime_type: "text/markdown",
        };
        skill::PAGES.iter().map(resource).collect()
    }

    async fn read_resource(self: Arc<Self>, uri: String, _: Context) -> anyhow::Result<String> {
        Ok(skill::PAGES
            .iter()
            .find(|page| page.uri() == uri)
            .context("there is no such page")?
            .text
            .into())
    }

    async fn private(self: Arc<Self>, request: Private) -> anyhow::Result<serde_json::Value> {
        request.forward_to(plugin::site()).await
    }

    async fn shutdown(self: Arc<Self>) {
        self.connections.close_all().await;
    }
}
