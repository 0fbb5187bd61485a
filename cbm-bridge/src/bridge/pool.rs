//! One supervised server for each workspace, up to a limit.
//!
//! A call holds a lease on its workspace's member, and only a member without one is stopped for lack of
//! use or room. No code takes a lease while it holds another, so waiting for all of them ends.

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::sync::{Notify, OwnedRwLockWriteGuard, RwLock};
use tokio::time::sleep;

use super::member::Member;
use crate::child::{Launch, ServerInfo};
use crate::error::{Cause, Error};
use crate::lock;
use crate::request::Request;
use crate::run::Run;
use crate::settings::Settings;
use crate::status::{State, Status};
use crate::supervisor::Supervisor;
use crate::wire::Json;

/// Makes the supervisor of a workspace, from settings whose `cwd` is that workspace.
type NewServer = Box<dyn Fn(Settings) -> Supervisor + Send + Sync>;

/// Which server a request is for. A configured `cwd` overrides all of these.
#[derive(Debug, Clone)]
pub(super) enum Target {
    /// That of the default workspace.
    Home,
    /// That of the default workspace, unless only others are running. All serve the same lists.
    Any,
    At(PathBuf),
}

pub(super) struct Pool {
    members: Mutex<Members>,
    /// Written while the servers are being replaced, so that none starts before all have stopped.
    gate: Arc<RwLock<()>>,
    /// A server has no more calls, or has gone.
    freed: Notify,
    new_server: NewServer,
}

struct Members {
    settings: Settings,
    home: PathBuf,
    /// The most recently used is last.
    running: Vec<Arc<Member>>,
    /// Servers that were removed and whose processes have not gone yet.
    leaving: usize,
    is_relaunching: bool,
}

/// Keeps a server from being stopped for lack of use or room.
struct Lease<'a> {
    pool: &'a Pool,
    member: Arc<Member>,
}

/// A snapshot of the pool for a report.
pub(super) struct View {
    pub settings: Settings,
    /// The server that was asked about, which is idle if it is not in the pool.
    pub focus: WorkspaceStatus,
    pub all: Vec<WorkspaceStatus>,
    pub is_outdated: bool,
}

pub(super) struct WorkspaceStatus {
    pub workspace: PathBuf,
    pub status: Status,
}

impl Pool {
    pub fn new(settings: Settings, new_server: NewServer) -> Arc<Self> {
        let members = Members {
            settings,
            home: canonical(Path::new(".")),
            running: Vec::new(),
            leaving: 0,
            is_relaunching: false,
        };
        Arc::new(Self {
            members: Mutex::new(members),
            gate: Arc::default(),
            freed: Notify::new(),
            new_server,
        })
    }

    pub fn settings(&self) -> Settings {
        lock(&self.members).settings.clone()
    }

    pub fn has_fixed_folder(&self) -> bool {
        lock(&self.members).settings.cwd.is_some()
    }

    /// Sets the default workspace; `None` is this process's folder.
    pub fn set_home(&self, folder: Option<&Path>) {
        lock(&self.members).home = canonical(folder.unwrap_or(Path::new(".")));
    }

    /// Whether the server for calls from `folder` runs in that very folder.
    pub fn runs_in(&self, folder: &Path) -> bool {
        let workspace = lock(&self.members).workspace(&Target::At(folder.to_owned()));
        canonical(&workspace) == canonical(folder)
    }

    /// Runs `work` on the target's server, which is started if need be. Work that finds the server
    /// stopped before anything was sent is run again on its successor.
    pub async fn with<T, F>(
        self: &Arc<Self>,
        target: &Target,
        work: impl Fn(Arc<Member>) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        loop {
            let lease = self.lease(target).await?;
            match work(Arc::clone(&lease.member)).await {
                Err(Error::NotSent) => {}
                outcome => return outcome,
            }
        }
    }

    /// Sends a request to the target's server, and waits for the reply.
    pub async fn send(self: &Arc<Self>, target: &Target, request: &Request) -> Result<Json, Error> {
        let send = |member: Arc<Member>| async move { member.server.send(request).await };
        self.with(target, send).await
    }

    /// Starts the target's server if need be, and waits until it is up or is known not to be.
    pub async fn stable_run(self: &Arc<Self>, target: &Target) -> Result<Arc<Run>, Error> {
        let wait = |member: Arc<Member>| async move {
            let run = member.server.stable_run().await;
            if run.status.state == State::Idle {
                return Err(Error::NotSent);
            }
            Ok(run)
        };
        self.with(target, wait).await
    }

    /// The state of the server that answers for the lists, unless it is about to change.
    pub fn listing_run(&self) -> Option<Arc<Run>> {
        let members = lock(&self.members);
        let server = &members.find(&members.workspace(&Target::Any))?.server;
        let run = server.run();
        if run.status.state == State::Idle || !server.is_stable(&run) {
            return None;
        }
        Some(run)
    }

    /// What the server that was used last said about itself, if it is ready.
    pub fn latest_server(&self) -> Option<Arc<ServerInfo>> {
        let members = lock(&self.members);
        members.running.last()?.server.run().status.server.clone()
    }

    /// Sends a notification to every server that is ready.
    pub fn notify_all(&self, method: &str) {
        for member in &lock(&self.members).running {
            if let Ok(connection) = member.server.run().ready() {
                connection.notify(method, None);
            }
        }
    }

    /// Whether a server runs from an executable that has since been replaced.
    pub fn is_outdated(&self) -> bool {
        lock(&self.members).is_outdated()
    }

    pub fn view(&self, target: &Target) -> View {
        let members = lock(&self.members);
        let workspace = members.workspace(target);
        let focus = match members.find(&workspace) {
            Some(member) => members.describe(member),
            None => WorkspaceStatus {
                workspace,
                status: Status::unstarted(members.settings.enabled),
            },
        };
        let all = members
            .running
            .iter()
            .map(|member| members.describe(member));
        View {
            settings: members.settings.clone(),
            focus,
            all: all.collect(),
            is_outdated: members.is_outdated(),
        }
    }

    /// Holds back all new calls.
    pub async fn exclusive(self: &Arc<Self>) -> Exclusive {
        Exclusive {
            pool: Arc::clone(self),
            _gate: Arc::clone(&self.gate).write_owned().await,
        }
    }

    pub async fn shutdown(self: &Arc<Self>) {
        let exclusive = self.exclusive().await;
        exclusive.stop_all().await;
        lock(&self.members).running.clear();
    }

    /// Waits until no server has a call, or another caller has had the outdated ones replaced.
    pub async fn replaceable(&self) {
        let is_unused = |member: &Arc<Member>| member.unused_since().is_some();
        self.wait_until(|members| members.running.iter().all(is_unused) || !members.is_outdated())
            .await;
    }

    async fn wait_until(&self, holds: impl Fn(&Members) -> bool) {
        loop {
            let freed = self.freed.notified();
            if holds(&lock(&self.members)) {
                return;
            }
            freed.await;
        }
    }

    async fn lease(self: &Arc<Self>, target: &Target) -> Result<Lease<'_>, Error> {
        loop {
            let freed = pin!(self.freed.notified());
            {
                let _open = self.gate.read().await;
                if let Some(member) = self.admit(target)? {
                    member.server.start();
                    return Ok(Lease { pool: self, member });
                }
            }
            freed.await;
        }
    }

    /// Counts a use of the target's server, or begins to make room for it.
    fn admit(self: &Arc<Self>, target: &Target) -> Result<Option<Arc<Member>>, Error> {
        let mut members = lock(&self.members);
        let workspace = members.workspace(target);
        let is_callers_folder = matches!(target, Target::At(_)) && members.settings.cwd.is_none();
        let has_room =
            members.running.len() + members.leaving < members.settings.max_children.get();
        let member = if let Some(at) = members.position(&workspace) {
            members.running.remove(at)
        } else if is_callers_folder && !workspace.is_dir() {
            return Err(Error::Unavailable(Cause::NoSuchFolder(workspace).into()));
        } else if has_room {
            self.new_member(&members.settings, workspace, 0)
        } else {
            self.make_room(&mut members);
            return Ok(None);
        };
        member.begin_use();
        members.running.push(Arc::clone(&member));
        Ok(Some(member))
    }

    /// Retires the least recently used server that has no call, unless one is already leaving.
    fn make_room(self: &Arc<Self>, members: &mut Members) {
        let is_unused = |member: &Arc<Member>| member.unused_since().is_some();
        if members.leaving == 0
            && let Some(at) = members.running.iter().position(is_unused)
        {
            self.retire(members, at);
        }
    }

    fn new_member(
        self: &Arc<Self>,
        settings: &Settings,
        workspace: PathBuf,
        earlier_starts: u32,
    ) -> Arc<Member> {
        let mut own = settings.clone();
        own.cwd = Some(workspace.clone());
        let server = (self.new_server)(own);
        let member = Arc::new(Member::new(workspace, server, earlier_starts));
        if !settings.idle_timeout.is_zero() {
            let pool = Arc::downgrade(self);
            let retirement = retire_when_idle(pool, Arc::downgrade(&member), settings.idle_timeout);
            let mut status = member.server.watch();
            tokio::spawn(async move {
                tokio::select! {
                    () = retirement => {}
                    _supervisor_gone = status.wait_for(|_| false) => {}
                }
            });
        }
        member
    }

    fn retire(self: &Arc<Self>, members: &mut Members, at: usize) {
        let stopped = members.running.remove(at).stop();
        members.leaving += 1;
        let pool = Arc::clone(self);
        tokio::spawn(async move {
            stopped.await;
            lock(&pool.members).leaving -= 1;
            pool.freed.notify_waiters();
        });
    }
}

/// The most recently used server stays: it is what keeps the graph of the user's project current.
async fn retire_when_idle(pool: Weak<Pool>, member: Weak<Member>, limit: Duration) {
    let mut left = limit;
    loop {
        sleep(left).await;
        let (Some(pool), Some(member)) = (pool.upgrade(), member.upgrade()) else {
            return;
        };
        let mut members = lock(&pool.members);
        let is_this = |other: &Arc<Member>| Arc::ptr_eq(other, &member);
        let Some(at) = members.running.iter().position(is_this) else {
            return;
        };
        let is_latest = at + 1 == members.running.len();
        left = match member.unused_since() {
            Some(since) if !is_latest && !members.is_relaunching => {
                limit.saturating_sub(since.elapsed())
            }
            _ => limit,
        };
        if left.is_zero() {
            return pool.retire(&mut members, at);
        }
    }
}

impl Members {
    fn workspace(&self, target: &Target) -> PathBuf {
        let latest = self.running.last().map(|member| &member.workspace);
        if let Some(fixed) = &self.settings.cwd {
            return latest.cloned().unwrap_or_else(|| Launch::absolute(fixed));
        }
        match (target, latest) {
            // A known workspace is canonical already, which spares a system call for each of its parts.
            (Target::At(folder), _) if let Some(known) = self.find(folder) => {
                known.workspace.clone()
            }
            (Target::At(folder), _) => canonical(folder),
            (Target::Any, Some(latest)) if self.find(&self.home).is_none() => latest.clone(),
            (Target::Any | Target::Home, _) => self.home.clone(),
        }
    }

    fn is_outdated(&self) -> bool {
        self.running.iter().any(|member| {
            let run = member.server.run();
            run.ready().is_ok() && run.launch.as_ref().is_some_and(Launch::is_outdated)
        })
    }

    fn position(&self, workspace: &Path) -> Option<usize> {
        self.running
            .iter()
            .position(|member| member.workspace == workspace)
    }

    fn find(&self, workspace: &Path) -> Option<&Arc<Member>> {
        Some(&self.running[self.position(workspace)?])
    }

    fn describe(&self, member: &Member) -> WorkspaceStatus {
        let mut status = member.server.status();
        status.restarts += member.earlier_starts;
        // Every member has been told to run, whether or not its driver has got to that yet.
        if self.is_relaunching || status.state == State::Idle {
            status.state = State::Connecting;
        }
        WorkspaceStatus {
            workspace: member.workspace.clone(),
            status,
        }
    }
}

/// Gives every spelling of a folder the same server.
fn canonical(folder: &Path) -> PathBuf {
    let folder = Launch::absolute(folder);
    dunce::canonicalize(&folder).unwrap_or(folder)
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if self.member.end_use() {
            self.pool.freed.notify_waiters();
        }
    }
}

pub(super) struct Exclusive {
    pool: Arc<Pool>,
    _gate: OwnedRwLockWriteGuard<()>,
}

impl Exclusive {
    /// Stops all servers before it starts any. Servers that share a daemon or a cache may refuse a new
    /// build or setting while one with the old is running.
    pub async fn relaunch(self, settings: Settings) {
        lock(&self.pool.members).is_relaunching = true;
        self.stop_all().await;

        let mut members = lock(&self.pool.members);
        let old = std::mem::take(&mut members.running);
        let has_moved = members.settings.cwd != settings.cwd;
        let kept = if has_moved {
            1
        } else {
            settings.max_children.get()
        };
        members.settings = settings;
        members.is_relaunching = false;
        for old in &old[old.len().saturating_sub(kept)..] {
            let workspace = if has_moved {
                members.workspace(&Target::Home)
            } else {
                old.workspace.clone()
            };
            let status = old.server.status();
            let has_started = status.executable.is_some();
            let starts = old.earlier_starts + status.restarts + u32::from(has_started);
            let member = self.pool.new_member(&members.settings, workspace, starts);
            member.server.start();
            members.running.push(member);
        }
        self.pool.freed.notify_waiters();
    }

    async fn stop_all(&self) {
        let running = lock(&self.pool.members).running.clone();
        let stops: Vec<_> = running.iter().map(|member| member.stop()).collect();
        for stopped in stops {
            stopped.await;
        }
        self.pool.wait_until(|members| members.leaving == 0).await;
    }
}
