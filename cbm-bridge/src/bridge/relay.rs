//! Answers one request of the host, mostly by passing it on.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::era::Era;
use super::own_tools::{self, OwnTool};
use super::pool::Target;
use super::session::Session;
use crate::child::Request;
use crate::listing::{ListKind, Listing};
use crate::wire::{Frame, Object, code};
use crate::{Error, Json, State, lock};

/// How long a list or a restart waits for a server that is starting. Some hosts list only once.
const START_PATIENCE: Duration = Duration::from_secs(10);
/// How long the status waits for a server that it had to start itself.
const STATUS_PATIENCE: Duration = Duration::from_secs(3);
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(3);

/// A host's request, in the form that a legacy server takes.
pub(super) struct Incoming {
    pub era: Era,
    pub request: Request,
    pub params: Object,
    workspace: Option<Target>,
    progress_token: Option<Json>,
}

impl Incoming {
    /// Fails with the error to send.
    pub fn new(method: String, mut raw: Option<Json>) -> Result<Self, Json> {
        let mut params = Object::of(raw.as_ref());
        let mut meta = Object::of(params.get("_meta"));
        let era = Era::unwrap_envelope(&mut meta)?;
        let workspace = meta
            .read::<String>("dsh/cwd")
            .filter(|folder| !folder.is_empty());
        let progress_token = meta
            .get("progressToken")
            .filter(|token| token.as_bytes() != b"null")
            .cloned();
        if era.is_some() {
            params.remove("_meta");
            if !meta.is_empty() {
                params.set("_meta", meta);
            }
            raw = Some(params.clone().into());
        }
        let tool = params.read("name").filter(|_| method == "tools/call");
        if method == "tools/call" && tool.is_none() {
            return Err(
                json!({ "code": code::INVALID_PARAMS, "message": "`name` must name a tool" })
                    .into(),
            );
        }
        Ok(Self {
            era: era.unwrap_or(Era::Legacy),
            request: Request {
                method,
                params: raw,
                tool,
                ..Request::default()
            },
            params,
            workspace: workspace.map(|folder| Target::At(folder.into())),
            progress_token,
        })
    }
}

impl Session {
    /// The result or the error object.
    pub async fn answer(self: &Arc<Self>, mut incoming: Incoming) -> Result<Json, Json> {
        let method = incoming.request.method.as_str();
        if method == "logging/setLevel" {
            self.stand("", incoming.request);
            return Ok(json!({}).into());
        }
        if let Some(handler) = self.bridge.0.methods.get(method) {
            let params = incoming
                .request
                .params
                .and_then(|params| params.parse().ok())
                .unwrap_or_default();
            let failed = |message: String| {
                json!({ "code": code::INTERNAL_ERROR, "message": message }).into()
            };
            return handler(self.bridge.clone(), params)
                .await
                .map(Json::from)
                .map_err(failed);
        }
        let workspace = incoming.workspace.take();
        if workspace.is_none() {
            self.know_home().await;
        }
        if let Some(kind) = ListKind::of(method) {
            return self
                .list(kind, workspace.unwrap_or(Target::Any))
                .await
                .map_err(error_object);
        }
        if let Some(tool) = incoming.request.tool.as_deref().and_then(OwnTool::named) {
            return Ok(self.call_own(tool, workspace.unwrap_or(Target::Any)).await);
        }

        let target = workspace.unwrap_or(Target::Home);
        let outcome = self
            .forward(&target, &mut incoming.request, incoming.progress_token)
            .await;
        let Incoming {
            request, params, ..
        } = incoming;
        match (request.method.as_str(), outcome) {
            ("resources/subscribe", Ok(result)) => {
                self.catch_up();
                let request = Request::new(&request.method, request.params);
                lock(&self.notices)
                    .standing
                    .extend(params.read("uri").map(|uri| (uri, request)));
                Ok(result)
            }
            ("resources/unsubscribe", outcome) => {
                params
                    .read::<String>("uri")
                    .and_then(|uri| lock(&self.notices).standing.remove(&uri));
                outcome.map_err(error_object)
            }
            // The handshake may have promised completions before the server was known.
            ("completion/complete", Err(Error::Rpc(error)))
                if error.code == code::METHOD_NOT_FOUND =>
            {
                Ok(json!({ "completion": { "values": [] } }).into())
            }
            // A model gets to see a failed result, and often not a protocol error.
            ("tools/call", Err(error)) if !matches!(error, Error::Rpc(_)) => {
                Ok(own_tools::failure(&error, &self.bridge.report_on(&target)))
            }
            (_, outcome) => outcome.map_err(error_object),
        }
    }

    async fn forward(
        &self,
        target: &Target,
        request: &mut Request,
        token: Option<Json>,
    ) -> Result<Json, Error> {
        let server_reports = Arc::new(AtomicBool::new(false));
        request.progress = token.clone().map(|token| {
            let (outbox, server_reports) = (self.outbox.clone(), Arc::clone(&server_reports));
            let on_progress = move |params| {
                server_reports.store(true, Ordering::Relaxed);
                outbox.offer(Frame::notification("notifications/progress", Some(params)));
            };
            (token, Arc::new(on_progress) as _)
        });
        let request = &*request;
        let reply = self
            .pool()
            .with(target, |server| async move { server.send(request).await });
        let Some(token) = token else {
            return reply.await;
        };
        tokio::select! {
            biased;
            reply = reply => reply,
            never = self.heartbeat(request, token, &server_reports) => match never {},
        }
    }

    /// Reports progress for a server that does not, so that the host keeps waiting.
    async fn heartbeat(
        &self,
        request: &Request,
        token: Json,
        server_reports: &AtomicBool,
    ) -> Infallible {
        let (name, began) = (request.name(), Instant::now());
        let mut beats = 0u32;
        loop {
            sleep(HEARTBEAT_INTERVAL).await;
            if !server_reports.load(Ordering::Relaxed) {
                beats += 1;
                let mut params = Object::default();
                params.set("progressToken", token.clone());
                // Progress must grow, so these steps leave room for a server that begins to count later.
                params.set("progress", json!(f64::from(beats) / 10_000.0));
                params.set(
                    "message",
                    json!(format!("{name}: {} s so far", began.elapsed().as_secs())),
                );
                self.outbox.offer(Frame::notification(
                    "notifications/progress",
                    Some(params.into()),
                ));
            }
        }
    }

    /// A whole list in one page. While the server is down it is empty, and the change is announced later.
    async fn list(self: &Arc<Self>, kind: ListKind, target: Target) -> Result<Json, Error> {
        let status = timeout(START_PATIENCE, self.pool().settled(&target))
            .await
            .ok()
            .and_then(Result::ok);
        self.catch_up();
        let status = status.unwrap_or_default();
        if kind == ListKind::Tools {
            lock(&self.notices).tools = Some(Arc::clone(&status.tools));
            return Ok(own_tools::join(&status.tools).into_result(kind));
        }
        lock(&self.notices).note_fetched(kind);
        let capability = if kind == ListKind::Prompts {
            "prompts"
        } else {
            "resources"
        };
        let listing = match status.server {
            Some(server) if server.capabilities.contains_key(capability) => {
                self.pool()
                    .with(&target, |server| async move { server.list(kind).await })
                    .await?
            }
            _ => Listing::default(),
        };
        Ok(listing.into_result(kind))
    }

    async fn call_own(&self, tool: OwnTool, target: Target) -> Json {
        let patience = match tool {
            OwnTool::Restart => {
                self.bridge.restart().await;
                START_PATIENCE
            }
            OwnTool::Status if self.pool().view(&target).focus.1.state == State::Idle => {
                STATUS_PATIENCE
            }
            OwnTool::Status => return tool.result(&self.bridge.report_on(&target)),
        };
        match timeout(patience, self.pool().settled(&target)).await {
            Ok(Err(error)) => own_tools::failure(&error, &self.bridge.report_on(&target)),
            _ => tool.result(&self.bridge.report_on(&target)),
        }
    }
}

fn error_object(error: Error) -> Json {
    match error {
        Error::Rpc(error) => error.raw,
        error => json!({ "code": code::INTERNAL_ERROR, "message": error.to_string() }).into(),
    }
}
