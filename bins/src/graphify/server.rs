//! The MCP server.

use std::fmt::Write;
use std::sync::Arc;

use anyhow::{anyhow, bail, ensure};
use dsh_graphs::config::Loaded;
use dsh_graphs::mcp::{Call, Context, Private, Reply, Resource, Service, Tool, blocking};
use graphify_core::tools::{self as answers, INSTRUCTIONS, Page, Question, Reads, Status};
use graphify_core::{Budget, Control, Current, Engine, Project};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::projects::Projects;
use super::settings::{Settings, ToolMode};
use super::tools::{BudgetArgument, ProjectArgument, ServerTool};
use super::turns::{Turn, Turns};
use super::upstream::Upstream;
use super::{plugin, replies, tools};

/// Less than hosts allow before they send a signal.
const SHUTDOWN_GRACE: std::time::Duration = std::time::Duration::from_millis(1800);

pub struct Server {
    projects: Projects,
    warnings: Vec<String>,
    /// With a config that cannot be read, no setting can be trusted, so every call says why.
    config_error: Option<String>,
    upstream: Upstream,
    turns: Turns,
    /// For work on git's files, which is slower and must not hold up other questions.
    git_turns: Turns,
    /// Shared by all work that may write, so that a shutdown can wait for it.
    writing: Arc<tokio::sync::RwLock<()>>,
}

impl Server {
    pub fn new(config: anyhow::Result<Loaded<Settings>>) -> Self {
        let config_error = config.as_ref().err().map(|error| format!("{error:#}"));
        let Loaded { settings, warnings } = config.unwrap_or_default();
        Self {
            projects: Projects::new(settings),
            warnings,
            config_error,
            upstream: Upstream::default(),
            turns: Turns::default(),
            git_turns: Turns::default(),
            writing: Arc::default(),
        }
    }

    fn settings(&self) -> &Settings {
        &self.projects.settings
    }

    fn prefixed(&self, name: &str) -> String {
        let prefix = &self.settings().tool_prefix;
        if name.starts_with(prefix) {
            name.into()
        } else {
            format!("{prefix}{name}")
        }
    }

    /// One of our tools, by its name with or without the prefix.
    fn own_tool(&self, name: &str) -> Option<&'static Tool> {
        tools::ALL
            .iter()
            .find(|tool| tool.name == name || self.prefixed(&tool.name) == name)
    }

    async fn project(
        &self,
        arguments: &Map<String, Value>,
        context: &Context,
    ) -> anyhow::Result<Arc<Project>> {
        if let Some(error) = &self.config_error {
            bail!(
                "Graphify Status: ERROR\nProblem: {error}.\n  Remedy: Correct the config and restart the server."
            );
        }
        let workspace = context.workspace(self.settings().cwd.as_deref()).await?;
        let ProjectArgument { project_path } = Deserialize::deserialize(arguments)?;
        Ok(self.projects.find(&workspace, Some(&project_path))?)
    }

    /// A graph that has just been checked.
    async fn current(
        self: Arc<Self>,
        project: Arc<Project>,
        context: &Context,
    ) -> anyhow::Result<(Current, Turn)> {
        let deadline = self.settings().update_deadline();
        let turn = self.turns.take(project.location()).await?;
        let cancellation = context.cancellation();
        let writing = self.writing.clone().read_owned().await;
        blocking(move || {
            let _writing = writing;
            let is_cancelled = || cancellation.is_cancelled();
            let control = Control::default()
                .with_cancellation(&is_cancelled)
                .with_deadline(deadline);
            Ok((self.projects.current(&project, &control)?, turn))
        })
        .await
    }

    /// Brings graph.json up to date, since that is what Graphify's server reads.
    async fn export(&self, project: Arc<Project>) -> anyhow::Result<()> {
        let deadline = self.settings().update_deadline();
        let writing = self.writing.clone().read_owned().await;
        blocking(move || {
            let _writing = writing;
            project.export(&Control::default().with_deadline(deadline))?;
            Ok(())
        })
        .await
    }

    async fn ask(
        self: Arc<Self>,
        project: Arc<Project>,
        question: Question,
        budget: Budget,
        context: &Context,
    ) -> anyhow::Result<Reply> {
        let reads = question.reads();
        // Taken before the check, so that the graph is not old by the time that it is compared with a diff.
        let git_turn = if reads == Reads::Git {
            Some(self.git_turns.take(project.location()).await?)
        } else {
            None
        };
        let (current, turn) = self.current(project.clone(), context).await?;
        let turn = if reads == Reads::Graph {
            Some(turn)
        } else {
            drop(turn);
            git_turn
        };
        let cancellation = context.cancellation();
        blocking(move || {
            let _turn = turn;
            let is_cancelled = || cancellation.is_cancelled();
            let control = Control::default().with_cancellation(&is_cancelled);
            let context = answers::Context::new(&project, &current)
                .with_budget(budget)
                .with_control(&control);
            Ok(replies::to_mcp(answers::answer(question, &context)?))
        })
        .await
    }

    async fn run(self: Arc<Self>, mut call: Call) -> anyhow::Result<Reply> {
        if let Ok(ServerTool::Call { name, arguments }) = call.parse() {
            let Some(own) = self.own_tool(&name) else {
                return self.call_upstream(&name, arguments, &call.context).await;
            };
            call.tool = own.name.clone();
            if own.name != "graphify_call" {
                call.arguments = own.check(arguments)?;
            }
        }
        let context = &call.context;
        let project = self.project(&call.arguments, context).await?;
        let budget = budget(&call.arguments)?;
        match call.parse() {
            Ok(ServerTool::Status { probe }) => self.status(project, probe.unwrap_or(true)).await,
            Ok(ServerTool::Capabilities {}) => self.capabilities(&project).await,
            Ok(ServerTool::Resource { uri }) => self.resource(project, &uri, budget, context).await,
            Ok(ServerTool::Call { .. }) => {
                bail!("graphify_call cannot call itself; name the tool that you want")
            }
            Err(_) => self.ask(project, call.parse()?, budget, context).await,
        }
    }

    async fn status(self: Arc<Self>, project: Arc<Project>, probes: bool) -> anyhow::Result<Reply> {
        let server = self.clone();
        let subject = project.clone();
        let turn = self.git_turns.take(project.location()).await?;
        let mut status = blocking(move || {
            let _turn = turn;
            Ok(Status::of(
                &subject,
                &server.settings().setup(&server.warnings),
            ))
        })
        .await?;
        if status.engine == Engine::Graphify {
            status.mcp_state = match self.upstream.server(self.settings(), project.location()) {
                Err(_) => "not installed".into(),
                Ok(_) if !probes || !project.location().graph.exists() => "unprobed".into(),
                Ok(upstream) => match upstream.ready().await {
                    Ok(_) => "connected".into(),
                    Err(error) => {
                        let remedy = format!(
                            "Only graphify_call needs it. Reinstall it with: {}",
                            self.settings().graphify().install_command()
                        );
                        status.add_problem(
                            format!("Graphify's server does not start: {error}"),
                            remedy,
                        );
                        "error".into()
                    }
                },
            };
        }
        Reply::new(Budget::tokens(2000).cut(&status.to_string()), &status)
    }

    async fn capabilities(&self, project: &Arc<Project>) -> anyhow::Result<Reply> {
        let mut tools: Vec<_> = self.tools().iter().map(Tool::definition).collect();
        let mut resources: Vec<_> = tools::resources()
            .into_iter()
            .map(|resource| resource.uri)
            .collect();
        let further = async {
            let upstream = self.upstream.server(self.settings(), project.location())?;
            self.export(project.clone()).await?;
            anyhow::Ok((
                upstream.tools().await?,
                upstream.resources().await.unwrap_or_default(),
            ))
        };
        let graphify = match further.await {
            Ok((their_tools, their_resources)) => {
                let new_tools = their_tools
                    .into_iter()
                    .filter(|tool| self.own_tool(&tool.name).is_none());
                tools.extend(new_tools.map(|tool| json!({"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema})));
                let new_resources: Vec<_> = their_resources
                    .into_iter()
                    .map(|resource| resource.uri)
                    .filter(|uri| !resources.contains(uri))
                    .collect();
                resources.extend(new_resources);
                "connected".to_owned()
            }
            Err(error) => format!("{error:#}"),
        };
        let mut text = String::from("Tools:");
        for tool in &tools {
            let names: Vec<_> = tool["inputSchema"]["properties"]
                .as_object()
                .into_iter()
                .flat_map(Map::keys)
                .map(String::as_str)
                .collect();
            let [name, description] =
                ["name", "description"].map(|key| tool[key].as_str().unwrap_or_default());
            write!(text, "\n  {name}({}): {description}", names.join(", "))?;
        }
        write!(
            text,
            "\nResources: {}\nGraphify's own server: {graphify}",
            resources.join(", ")
        )?;
        Reply::new(
            Budget::tokens(2500).cut(&text),
            &json!({"tools": tools, "resources": resources, "graphify": graphify}),
        )
    }

    async fn resource(
        self: Arc<Self>,
        project: Arc<Project>,
        uri: &str,
        budget: Budget,
        context: &Context,
    ) -> anyhow::Result<Reply> {
        if let Some(Ok(resource)) = uri
            .strip_prefix("graphify://")
            .map(|name| Page::deserialize(json!(name)))
        {
            return self
                .ask(
                    project,
                    Question::GraphifyProjectResource { resource },
                    budget,
                    context,
                )
                .await;
        }
        let unknown =
            || anyhow!("there is no resource {uri:.100}; graphify_capabilities lists them");
        let upstream = self
            .upstream
            .server(self.settings(), project.location())
            .map_err(|_| unknown())?;
        let current = self.clone().current(project.clone(), context).await?.0;
        self.export(project.clone()).await?;
        upstream
            .resources()
            .await?
            .iter()
            .find(|listed| listed.uri == uri)
            .ok_or_else(unknown)?;
        let text: Vec<_> = upstream
            .read_resource(uri)
            .await?
            .into_iter()
            .filter_map(|part| part.text)
            .collect();
        relayed(&project, &current, budget, &text.join("\n"), false)
    }

    async fn call_upstream(
        self: Arc<Self>,
        name: &str,
        mut arguments: Map<String, Value>,
        context: &Context,
    ) -> anyhow::Result<Reply> {
        let unknown = || anyhow!("there is no tool {name:.100}; graphify_capabilities lists them");
        // The server is started on the confined project's graph, so no path of the caller's reaches it.
        let project = self.project(&arguments, context).await?;
        arguments.remove("project_path");
        let upstream = self
            .upstream
            .server(self.settings(), project.location())
            .map_err(|_| unknown())?;
        let current = self.clone().current(project.clone(), context).await?.0;
        self.export(project.clone()).await?;
        upstream
            .tools()
            .await?
            .iter()
            .find(|listed| listed.name == name)
            .ok_or_else(unknown)?;
        let result = upstream.call_tool(name, arguments.into()).await?;
        let budget = Budget::tokens(tools::MAX_TOKENS);
        relayed(&project, &current, budget, &result.text(), result.is_error)
    }
}

/// What Graphify's own server said, with our notices around it.
fn relayed(
    project: &Project,
    current: &Current,
    budget: Budget,
    text: &str,
    is_error: bool,
) -> anyhow::Result<Reply> {
    let context = answers::Context::new(project, current).with_budget(budget);
    let reply = context.framed(|budget| Ok(answers::Reply::new(budget.cut(text), is_error)))?;
    Ok(replies::to_mcp(reply))
}

fn budget(arguments: &Map<String, Value>) -> anyhow::Result<Budget> {
    let BudgetArgument { token_budget } = Deserialize::deserialize(arguments)?;
    let Some(tokens) = token_budget else {
        return Ok(Budget::default());
    };
    ensure!(tokens > 0, "`token_budget` must be above 0");
    Ok(Budget::tokens((tokens as usize).min(tools::MAX_TOKENS)))
}

impl Service for Server {
    const NAME: &'static str = "dsh-graphify";

    fn instructions(&self) -> Option<String> {
        let named =
            |text: String, tool: &Tool| text.replace(&tool.name, &self.prefixed(&tool.name));
        self.settings()
            .enable_prompt_section
            .then(|| tools::ALL.iter().fold(INSTRUCTIONS.into(), named))
    }

    fn tools(&self) -> Vec<Tool> {
        let mut tools = tools::ALL.clone();
        if self.settings().tool_mode == ToolMode::Compact {
            tools.retain(|tool| tools::COMPACT.contains(&tool.name.as_str()));
        }
        tools
            .iter_mut()
            .for_each(|tool| tool.name = self.prefixed(&tool.name));
        tools
    }

    fn sends_structured_content(&self) -> bool {
        self.settings().structured_content
    }

    async fn call(self: Arc<Self>, mut call: Call) -> anyhow::Result<Reply> {
        if let Some(own) = self.own_tool(&call.tool) {
            call.tool = own.name.clone();
        }
        self.run(call).await.map_err(replies::explain)
    }

    fn resources(&self) -> Vec<Resource> {
        tools::resources()
    }

    async fn read_resource(
        self: Arc<Self>,
        uri: String,
        context: Context,
    ) -> anyhow::Result<String> {
        let read = async {
            let project = self.project(&Map::new(), &context).await?;
            self.clone()
                .resource(project, &uri, Budget::tokens(tools::MAX_TOKENS), &context)
                .await
        };
        Ok(read.await.map_err(replies::explain)?.text)
    }

    async fn private(self: Arc<Self>, request: Private) -> anyhow::Result<Value> {
        ensure!(request.method == "dsh/command", request.unknown());
        if let Some(error) = &self.config_error {
            bail!("{error}");
        }
        let workspace = request
            .context
            .workspace(self.settings().cwd.as_deref())
            .await?;
        let input = String::deserialize(&request.params["input"])?;
        let cancellation = request.context.cancellation();
        let reply = blocking(move || {
            let is_cancelled = || cancellation.is_cancelled();
            let control = Control::default().with_cancellation(&is_cancelled);
            plugin::slash(&self.projects, &self.warnings, &workspace, &input, &control)
        });
        let Reply { text, is_error, .. } = reply.await.map_err(replies::explain)?;
        Ok(json!({"kind": if is_error { "error" } else { "success" }, "text": text}))
    }

    async fn shutdown(self: Arc<Self>) {
        // A write that is cut off loses nothing, but has to be done again.
        let _ = tokio::join!(
            self.upstream.stop(),
            tokio::time::timeout(SHUTDOWN_GRACE, self.writing.write())
        );
    }
}
