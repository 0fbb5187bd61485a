//! Answers one request of the host, mostly by passing it on.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::Bridge;
use super::catch_up::CatchUp;
use super::era::Era;
use super::host::Host;
use super::incoming::Incoming;
use super::member::Member;
use super::own_tools::OwnTool;
use super::pool::{Pool, Target};
use super::progress::Reporter;
use super::roots::{self, ASKED_FOR_ROOTS, Roots};
use super::rounds::{OpenCall, Rounds};
use crate::child::ServerInfo;
use crate::error::Error;
use crate::listing::{ListKind, Listing};
use crate::request::Request;
use crate::run::Run;
use crate::status::State;
use crate::wire::{Json, code, error_object};
use crate::{codebase_memory, lock};

/// How long a list or a restart waits for a server that is starting. Some hosts list only once.
const START_PATIENCE: Duration = Duration::from_secs(10);
/// How long the status waits for a server that it had to start itself.
const STATUS_PATIENCE: Duration = Duration::from_secs(3);

/// All that one host's requests need.
pub(super) struct Relay {
    pub bridge: Bridge,
    pub host: Arc<Host>,
    pub pool: Arc<Pool>,
    pub roots: Arc<Roots>,
    pub rounds: Arc<Rounds>,
    catch_up: Arc<CatchUp>,
}

impl Relay {
    pub fn new(bridge: Bridge, host: Arc<Host>) -> Arc<Self> {
        let pool = Arc::clone(&bridge.0.pool);
        Arc::new(Self {
            roots: Roots::new(Arc::clone(&host), Arc::clone(&pool)),
            rounds: Arc::default(),
            catch_up: CatchUp::new(Arc::clone(&pool), Arc::clone(&host)),
            bridge,
            host,
            pool,
        })
    }

    /// The result or the error object.
    pub async fn answer(self: Arc<Self>, mut incoming: Incoming) -> Result<Json, Json> {
        let method = incoming.request.method.as_str();
        if method == "logging/setLevel" {
            self.keep_in_force("", incoming.request);
            return Ok(json!({}).into());
        }
        if let Some(handler) = self.bridge.0.methods.get(method) {
            let params = incoming
                .request
                .params
                .and_then(|params| params.parse().ok());
            return match handler(self.bridge.clone(), params.unwrap_or_default()).await {
                Ok(result) => Ok(result.into()),
                Err(message) => Err(error_object(code::INTERNAL_ERROR, &message)),
            };
        }
        if incoming.era == Era::Modern
            && let Some(state) = incoming.params.read::<String>("requestState")
        {
            if state != ASKED_FOR_ROOTS {
                return self
                    .rounds
                    .resume(&state, &incoming.params, &self.host)
                    .await;
            }
            roots::take_answer(&mut incoming);
        } else if let Some(question) = self.roots.question_for(&incoming) {
            return Ok(question);
        }

        let workspace = incoming.workspace.take();
        if workspace.is_none() {
            self.roots.known().await;
        }
        if let Some(kind) = ListKind::of(&incoming.request.method) {
            let list = self.list(kind, workspace.unwrap_or(Target::Any)).await;
            return list.map_err(rpc_error);
        }
        let tool = incoming.request.tool.as_deref();
        if let Some(tool) = tool.and_then(|name| self.bridge.0.own_tools.named(name)) {
            return Ok(self.call_own(tool, workspace.unwrap_or(Target::Any)).await);
        }

        let target = workspace.unwrap_or(Target::Home);
        if incoming.era == Era::Legacy || !self.host.answers_questions() {
            return self.pass_on(target, incoming).await;
        }
        let (sender, questions) = mpsc::unbounded_channel();
        incoming.request.questions = Some(sender);
        let reply = Box::pin(Arc::clone(&self).pass_on(target, incoming));
        self.rounds
            .advance(OpenCall { reply, questions }, &self.host)
            .await
    }

    async fn pass_on(self: Arc<Self>, target: Target, incoming: Incoming) -> Result<Json, Json> {
        let Incoming {
            mut request,
            params,
            progress_token,
            ..
        } = incoming;
        request.reader = Some(self.host.outbox.clone());
        let outcome = match progress_token {
            None => self.send(&target, &request).await,
            Some(token) => {
                let reporter = Reporter::new(token, self.host.outbox.clone());
                request.progress = Some(reporter.relay());
                tokio::select! {
                    biased;
                    reply = self.send(&target, &request) => reply,
                    never = reporter.heartbeat(request.name()) => match never {},
                }
            }
        };
        match (request.method.as_str(), outcome) {
            ("resources/subscribe", Ok(result)) => {
                self.synchronize();
                if let Some(uri) = params.read("uri") {
                    let request = Request::new(&request.method, request.params);
                    lock(&self.host.notices).standing.insert(uri, request);
                }
                Ok(result)
            }
            ("resources/unsubscribe", outcome) => {
                if let Some(uri) = params.read::<String>("uri") {
                    lock(&self.host.notices).standing.remove(&uri);
                }
                outcome.map_err(rpc_error)
            }
            // The handshake may have promised completions before the server was known.
            ("completion/complete", Err(Error::Rpc(error)))
                if error.code == code::METHOD_NOT_FOUND =>
            {
                Ok(json!({ "completion": { "values": [] } }).into())
            }
            // A model gets to see a failed result, and often not a protocol error.
            ("tools/call", Err(error)) if !matches!(error, Error::Rpc(_)) => {
                Ok(self.failure(&error, &target))
            }
            (_, outcome) => outcome.map_err(rpc_error),
        }
    }

    async fn send(&self, target: &Target, request: &Request) -> Result<Json, Error> {
        self.bridge.follow_executable().await;
        let needs_catch_up = |server: Option<&ServerInfo>| {
            request.tool.is_some()
                && server.is_some_and(|server| server.name == codebase_memory::NAME)
        };
        if !needs_catch_up(self.pool.latest_server().as_deref()) {
            // Which server it is may only show once the call has waited for it.
            let is_ordinary = |run: &Run| !needs_catch_up(run.status.server.as_deref());
            let send = |member: Arc<Member>| async move {
                member.server.send_if(request, is_ordinary).await
            };
            if let Some(reply) = self.pool.with(target, send).await? {
                return Ok(reply);
            }
        }
        // Boxed, so that the future of every other call stays small.
        Box::pin(self.catch_up.call(target, request)).await
    }

    /// A whole list in one page. While the server is down it is empty, and the change is announced later.
    async fn list(self: &Arc<Self>, kind: ListKind, target: Target) -> Result<Json, Error> {
        let run = match timeout(START_PATIENCE, self.pool.stable_run(&target)).await {
            Ok(Ok(run)) => run,
            _ => Arc::default(),
        };
        self.synchronize();
        if kind == ListKind::Tools {
            let tools = &run.status.tools;
            lock(&self.host.notices).tools = Some(Arc::clone(tools));
            return Ok(self.bridge.0.own_tools.after(tools).into_result(kind));
        }
        lock(&self.host.notices).note_fetched(kind);
        let capability = match kind {
            ListKind::Prompts => "prompts",
            _ => "resources",
        };
        let server = run.status.server.as_ref();
        if !server.is_some_and(|server| server.capabilities.contains_key(capability)) {
            return Ok(Listing::default().into_result(kind));
        }
        let list = |member: Arc<Member>| async move { member.server.list(kind).await };
        Ok(self.pool.with(&target, list).await?.into_result(kind))
    }

    async fn call_own(&self, tool: OwnTool, target: Target) -> Json {
        let patience = match tool {
            OwnTool::Restart => {
                self.bridge.restart().await;
                Some(START_PATIENCE)
            }
            OwnTool::Status => {
                let _ = timeout(STATUS_PATIENCE, self.bridge.follow_executable()).await;
                match self.pool.view(&target).focus.status.state {
                    State::Idle => Some(STATUS_PATIENCE),
                    _ => None,
                }
            }
        };
        if let Some(patience) = patience
            && let Ok(Err(error)) = timeout(patience, self.pool.stable_run(&target)).await
        {
            return self.failure(&error, &target);
        }
        self.bridge
            .0
            .own_tools
            .result(tool, &self.bridge.report_on(&target))
    }

    fn failure(&self, error: &Error, target: &Target) -> Json {
        self.bridge
            .0
            .own_tools
            .failure(error, &self.bridge.report_on(target))
    }

    /// Makes a request of the running server, and of each one that follows it.
    pub fn keep_in_force(self: &Arc<Self>, key: &str, request: Request) {
        self.synchronize();
        lock(&self.host.notices)
            .standing
            .insert(key.to_owned(), request.clone());
        if self.pool.listing_run().is_some() {
            self.tell_server(request);
        }
    }

    /// Brings the host up to date with the server, and a new server with the host.
    pub fn synchronize(self: &Arc<Self>) {
        if let Some(run) = self.pool.listing_run() {
            let standing = lock(&self.host.notices).synchronize(&run.status);
            for request in standing {
                self.tell_server(request);
            }
        }
    }

    /// Sends a request whose answer nobody needs.
    fn tell_server(self: &Arc<Self>, request: Request) {
        let relay = Arc::clone(self);
        self.host.spawn(async move {
            relay.roots.known().await;
            let _ = relay.pool.send(&Target::Any, &request).await;
        });
    }

    pub fn start_server(self: &Arc<Self>) {
        let relay = Arc::clone(self);
        self.host.spawn(async move {
            // Lets the reply to the handshake out first.
            tokio::task::yield_now().await;
            relay.roots.known().await;
            let _ = relay.pool.with(&Target::Any, |_| async { Ok(()) }).await;
        });
    }
}

fn rpc_error(error: Error) -> Json {
    match error {
        Error::Rpc(error) => error.raw,
        error => error_object(code::INTERNAL_ERROR, &error.to_string()),
    }
}
