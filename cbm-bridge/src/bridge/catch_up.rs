//! Calls codebase-memory-mcp so that it never answers from a graph that missed a change.
//!
//! Its daemon watches a project only while a server runs in the project's root. So a query about a
//! project goes like this, wherever the caller is:
//!
//! 1. Find the project among those that are indexed. No other is ever indexed here.
//! 2. Take the server of the project's root, and start it if need be.
//! 3. Unless that process has watched it ever since it was last brought up to date, index it again.
//!    That is quick when nothing has changed.
//! 4. Send the query to that same process.
//!
//! For example, a workspace's server is stopped for lack of use, and the user commits. The next query
//! finds a new process, so it waits for step 3. The one after it does not.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use super::host::Host;
use super::member::Member;
use super::pool::{Pool, Target};
use crate::codebase_memory::{self, Project, ProjectPage};
use crate::content::{ToolResult, decode};
use crate::error::{Cause, Error};
use crate::listing::MAX_PAGES;
use crate::lock;
use crate::request::Request;
use crate::run::Run;
use crate::wire::{Json, Object};

/// How long to wait for an index of another client, before trying again.
const BUSY_PAUSE: Duration = Duration::from_millis(500);

/// The outcome of the latest update of a project.
#[derive(Clone)]
struct Update {
    /// When the process that made it became ready, which tells that process from any other.
    process: Option<Instant>,
    /// When changes may have gone unseen, if they can.
    expires: Option<Instant>,
    failure: Option<String>,
}

/// Locked during an update, so that all queries about the project wait for one.
type UpdateSlot = Arc<tokio::sync::Mutex<Option<Update>>>;

pub(super) struct CatchUp {
    pool: Arc<Pool>,
    host: Arc<Host>,
    /// The projects as they were last listed.
    projects: Mutex<Vec<Project>>,
    /// By project name.
    updates: Mutex<HashMap<String, UpdateSlot>>,
}

impl CatchUp {
    pub fn new(pool: Arc<Pool>, host: Arc<Host>) -> Arc<Self> {
        Arc::new(Self {
            pool,
            host,
            projects: Mutex::default(),
            updates: Mutex::default(),
        })
    }

    /// Makes a tool call for a caller in the workspace `caller`.
    pub async fn call(self: &Arc<Self>, caller: &Target, request: &Request) -> Result<Json, Error> {
        request.check_size()?;
        let Some(project) = self.queried_project(request).await? else {
            let reply = self.send(caller, request).await;
            if codebase_memory::changes_projects(request.name()) {
                lock(&self.projects).clear();
            }
            return reply;
        };
        let root = Target::At(project.root.clone());
        let mut update = self.bring_up_to_date(&project).await?;
        let is_same_process = |run: &Run| run.ready_since == update.process;
        let reply = match self.send_if(&root, request, is_same_process).await? {
            Some(reply) => reply,
            None => {
                update = self.bring_up_to_date(&project).await?;
                self.send(&root, request).await?
            }
        };
        Ok(match &update.failure {
            Some(failure) => with_stale_notice(reply, &project, failure),
            None => reply,
        })
    }

    /// The project whose graph `request` reads, if it is indexed and its folder is still there.
    async fn queried_project(&self, request: &Request) -> Result<Option<Project>, Error> {
        if !codebase_memory::is_query(request.name()) {
            return Ok(None);
        }
        let params = Object::of(request.params.as_ref());
        let arguments = Object::of(params.get("arguments"));
        let mut keys = codebase_memory::PROJECT_ARGUMENTS.into_iter();
        let Some(typed) = keys.find_map(|key| arguments.read::<String>(key)) else {
            return Ok(None);
        };
        let mut project = Project::find(&lock(&self.projects), &typed).cloned();
        if project.is_none() {
            project = Project::find(&self.list_projects().await?, &typed).cloned();
        }
        Ok(project.filter(|project| project.root.is_dir()))
    }

    async fn list_projects(&self) -> Result<Vec<Project>, Error> {
        let mut projects = Vec::new();
        for number in 0..MAX_PAGES {
            let arguments = codebase_memory::page_arguments(number);
            let result = self
                .call_tool(&Target::Any, codebase_memory::LIST_TOOL, arguments)
                .await?;
            let Ok(page) = serde_json::from_str::<ProjectPage>(&result.text()) else {
                tracing::warn!("graphs may go stale: cannot read the server's list of projects");
                break;
            };
            projects.extend(page.projects);
            if !page.has_more {
                break;
            }
        }
        lock(&self.projects).clone_from(&projects);
        Ok(projects)
    }

    async fn bring_up_to_date(self: &Arc<Self>, project: &Project) -> Result<Update, Error> {
        let slot = Arc::clone(lock(&self.updates).entry(project.name.clone()).or_default());
        let mut latest = slot.lock_owned().await;
        let run = self
            .pool
            .stable_run(&Target::At(project.root.clone()))
            .await?;
        run.ready()?;
        if let Some(update) = &*latest
            && update.process == run.ready_since
            && update.expires.is_none_or(|expiry| Instant::now() < expiry)
        {
            return Ok(update.clone());
        }

        // An index that is cancelled is lost, so it goes on for a caller that gives up.
        let (sender, finished) = oneshot::channel();
        let catch_up = Arc::clone(self);
        let project = project.clone();
        self.host.spawn(async move {
            let update = catch_up.update(&project, run.ready_since).await;
            *latest = Some(update.clone());
            let _ = sender.send(update);
        });
        finished.await.map_err(|_| Error::Interrupted)
    }

    async fn update(&self, project: &Project, process: Option<Instant>) -> Update {
        let began = Instant::now();
        let failure = self.index(project).await.err();
        if let Some(failure) = &failure {
            tracing::warn!(
                "cannot update the graph of {}: {failure}",
                project.root.display()
            );
        }
        let is_watchable = project.can_be_watched() && self.pool.runs_in(&project.root);
        let is_watched = is_watchable
            && process.is_some_and(|since| began >= since + codebase_memory::WATCH_DELAY);
        let expires = if is_watched && failure.is_none() {
            None
        } else {
            Some(Instant::now() + codebase_memory::WATCH_INTERVAL)
        };
        Update {
            process,
            expires,
            failure,
        }
    }

    /// Fails with what to tell the model.
    async fn index(&self, project: &Project) -> Result<(), String> {
        // Another client may have deleted it since it was listed.
        let listed = self
            .list_projects()
            .await
            .map_err(|error| error.to_string())?;
        if !listed.contains(project) {
            return Ok(());
        }
        let root = Target::At(project.root.clone());
        loop {
            let arguments = project.index_arguments();
            match self
                .call_tool(&root, codebase_memory::INDEX_TOOL, arguments)
                .await
            {
                Ok(result) if !result.is_error => return Ok(()),
                Ok(result) if codebase_memory::is_busy(&result.text()) => sleep(BUSY_PAUSE).await,
                Ok(result) => return Err(result.text()),
                Err(error) => return Err(error.to_string()),
            }
        }
    }

    async fn call_tool(
        &self,
        target: &Target,
        name: &str,
        arguments: Value,
    ) -> Result<ToolResult, Error> {
        decode(
            &self
                .send(target, &Request::tool_call(name, arguments))
                .await?,
        )
    }

    async fn send(&self, target: &Target, request: &Request) -> Result<Json, Error> {
        let reply = self.send_if(target, request, |_| true).await?;
        reply.ok_or(Error::NotSent)
    }

    /// A process whose daemon has died notices only at its next request, and exits. So a query is made
    /// again after an exit, and any other call has a ping go first.
    async fn send_if(
        &self,
        target: &Target,
        request: &Request,
        is_wanted: impl Fn(&Run) -> bool + Copy,
    ) -> Result<Option<Json>, Error> {
        let send = |member: Arc<Member>| async move {
            if codebase_memory::is_query(request.name()) {
                match member.send_around_long_calls(request, is_wanted).await {
                    Err(Error::Crashed(failure)) if matches!(failure.cause, Cause::Exited(_)) => {}
                    outcome => return outcome,
                }
            } else {
                let ping = Request::new("ping", None);
                let _ = member.send_around_long_calls(&ping, |_| true).await;
            }
            member.send_around_long_calls(request, is_wanted).await
        };
        self.pool.with(target, send).await
    }
}

/// The result of a tool, with a first block that says that it may be stale.
fn with_stale_notice(result: Json, project: &Project, failure: &str) -> Json {
    const SHOWN_BYTES: usize = 300;
    let mut members = Object::of(Some(&result));
    let Some(mut blocks) = members.get("content").and_then(Json::items) else {
        return result;
    };
    let notice = format!(
        "This answer may be out of date, because the graph of {} could not be updated: {}",
        project.root.display(),
        &failure[..failure.floor_char_boundary(SHOWN_BYTES)],
    );
    blocks.insert(0, json!({ "type": "text", "text": notice }).into());
    members.set("content", Json::array(blocks.iter()));
    members.into()
}
