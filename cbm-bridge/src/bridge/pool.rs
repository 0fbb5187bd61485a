//! One supervised server for each workspace, up to a limit.

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::sync::{Notify, OwnedRwLockWriteGuard, RwLock};
use tokio::time::{Instant, sleep};

use crate::child::Launch;
use crate::{Cause, Error, Event, Settings, State, Status, Supervisor, lock};

type Listener = Arc<dyn Fn(&Settings, Event) + Send + Sync>;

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
    listener: Listener,
}

struct Members {
    settings: Settings,
    home: PathBuf,
    /// The most recently used is last.
    running: Vec<Arc<Member>>,
    /// Servers that were removed and whose processes have not gone yet.
    leaving: usize,
    relaunching: bool,
}

struct Member {
    workspace: PathBuf,
    supervisor: Supervisor,
    /// Starts in this workspace under earlier supervisors.
    earlier_starts: u32,
    usage: Mutex<Usage>,
}

struct Usage {
    leases: usize,
    last: Instant,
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
    pub focus: (PathBuf, Status),
    pub all: Vec<(PathBuf, Status)>,
}

impl Pool {
    pub fn new(settings: Settings, listener: Listener) -> Arc<Self> {
        let home = canonical(Path::new("."));
        let members = Members {
            settings,
            home,
            running: Vec::new(),
            leaving: 0,
            relaunching: false,
        };
        Arc::new(Self {
            members: Mutex::new(members),
            gate: Arc::default(),
            freed: Notify::new(),
            listener,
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

    /// Runs `work` on the target's server, which is started if need be. Work that finds the server
    /// stopped before anything was sent is run again on its successor.
    pub async fn with<T, F>(
        self: &Arc<Self>,
        target: &Target,
        work: impl Fn(Supervisor) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        loop {
            let lease = self.lease(target).await?;
            match work(lease.member.supervisor.clone()).await {
                Err(Error::NotSent) => {}
                outcome => return outcome,
            }
        }
    }

    /// Starts the target's server if need be, and waits until it is up or is known not to be.
    pub async fn settled(self: &Arc<Self>, target: &Target) -> Result<Status, Error> {
        let settled = |supervisor: Supervisor| async move {
            Some(supervisor.settled().await)
                .filter(|status| status.state != State::Idle)
                .ok_or(Error::NotSent)
        };
        self.with(target, settled).await
    }

    /// The state of the server that answers for the lists, unless it is about to change.
    pub fn lasting_status(&self) -> Option<Status> {
        let members = lock(&self.members);
        let supervisor = &members.find(&members.workspace(&Target::Any))?.supervisor;
        Some(supervisor.status())
            .filter(|status| status.state != State::Idle && supervisor.is_settled(status))
    }

    pub fn view(&self, target: &Target) -> View {
        let members = lock(&self.members);
        let describe = |member: &Arc<Member>| {
            let mut status = member.supervisor.status();
            status.restarts += member.earlier_starts;
            // Every member has been told to run, whether or not its driver has got to that yet.
            if members.relaunching || status.state == State::Idle {
                status.state = State::Connecting;
            }
            (member.workspace.clone(), status)
        };
        let workspace = members.workspace(target);
        let state = if members.settings.enabled {
            State::Idle
        } else {
            State::Disabled
        };
        let focus = members.find(&workspace).map(describe);
        View {
            settings: members.settings.clone(),
            focus: focus.unwrap_or((
                workspace,
                Status {
                    state,
                    ..Status::default()
                },
            )),
            all: members.running.iter().map(describe).collect(),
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

    async fn lease(self: &Arc<Self>, target: &Target) -> Result<Lease<'_>, Error> {
        loop {
            let freed = pin!(self.freed.notified());
            {
                let _open = self.gate.read().await;
                if let Some(member) = self.admit(target)? {
                    member.supervisor.start();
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
        let member = if let Some(at) = members
            .running
            .iter()
            .position(|member| member.workspace == workspace)
        {
            members.running.remove(at)
        } else if matches!(target, Target::At(_))
            && members.settings.cwd.is_none()
            && !workspace.is_dir()
        {
            return Err(Error::Unavailable(Cause::NoSuchFolder(workspace).into()));
        } else if members.running.len() + members.leaving < members.settings.max_children.get() {
            self.new_member(&members.settings, workspace, 0)
        } else {
            let unused = members
                .running
                .iter()
                .position(|member| lock(&member.usage).leases == 0);
            if let (Some(at), 0) = (unused, members.leaving) {
                self.retire(&mut members, at);
            }
            return Ok(None);
        };
        lock(&member.usage).leases += 1;
        members.running.push(Arc::clone(&member));
        Ok(Some(member))
    }

    fn new_member(
        self: &Arc<Self>,
        settings: &Settings,
        workspace: PathBuf,
        earlier_starts: u32,
    ) -> Arc<Member> {
        let own = Settings {
            cwd: Some(workspace.clone()),
            ..settings.clone()
        };
        let (listener, heard) = (Arc::clone(&self.listener), own.clone());
        let supervisor = Supervisor::with_listener(own, move |event| listener(&heard, event));
        let usage = Mutex::new(Usage {
            leases: 0,
            last: Instant::now(),
        });
        let member = Arc::new(Member {
            workspace,
            supervisor,
            earlier_starts,
            usage,
        });
        if !settings.idle_timeout.is_zero() {
            let retirement = retire_when_idle(
                Arc::downgrade(self),
                Arc::downgrade(&member),
                settings.idle_timeout,
            );
            let mut status = member.supervisor.watch();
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
        let stopped = members.running.remove(at).supervisor.stop();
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
        let Some(at) = members
            .running
            .iter()
            .position(|other| Arc::ptr_eq(other, &member))
        else {
            return;
        };
        let usage = lock(&member.usage);
        let is_needed = usage.leases > 0 || at + 1 == members.running.len() || members.relaunching;
        left = if is_needed {
            limit
        } else {
            limit.saturating_sub(usage.last.elapsed())
        };
        if left.is_zero() {
            return pool.retire(&mut members, at);
        }
    }
}

impl Members {
    fn workspace(&self, target: &Target) -> PathBuf {
        match (&self.settings.cwd, target, self.running.last()) {
            (Some(_), _, Some(only)) => only.workspace.clone(),
            (Some(folder), _, None) => Launch::absolute(folder),
            // A known workspace is canonical already, which spares a system call for each of its parts.
            (None, Target::At(folder), _) if let Some(known) = self.find(folder) => {
                known.workspace.clone()
            }
            (None, Target::At(folder), _) => canonical(folder),
            (None, Target::Any, Some(latest)) if self.find(&self.home).is_none() => {
                latest.workspace.clone()
            }
            (None, Target::Any | Target::Home, _) => self.home.clone(),
        }
    }

    fn find(&self, workspace: &Path) -> Option<&Arc<Member>> {
        self.running
            .iter()
            .find(|member| member.workspace == workspace)
    }
}

/// Gives every spelling of a folder the same server.
fn canonical(folder: &Path) -> PathBuf {
    let folder = Launch::absolute(folder);
    dunce::canonicalize(&folder).unwrap_or(folder)
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut usage = lock(&self.member.usage);
        *usage = Usage {
            leases: usage.leases - 1,
            last: Instant::now(),
        };
        if usage.leases == 0 {
            self.pool.freed.notify_waiters();
        }
    }
}

pub(super) struct Exclusive {
    pool: Arc<Pool>,
    _gate: OwnedRwLockWriteGuard<()>,
}

impl Exclusive {
    /// Stops all servers before it starts any, because codebase-memory-mcp refuses a new build or
    /// cache folder while a session with the old one is open.
    pub async fn relaunch(self, settings: Settings) {
        lock(&self.pool.members).relaunching = true;
        self.stop_all().await;

        let mut members = lock(&self.pool.members);
        let mut old = std::mem::take(&mut members.running);
        let has_moved = members.settings.cwd != settings.cwd;
        let kept = if has_moved {
            1
        } else {
            settings.max_children.get()
        };
        (members.settings, members.relaunching) = (settings, false);
        for old in old.drain(old.len().saturating_sub(kept)..) {
            let workspace = if has_moved {
                members.workspace(&Target::Home)
            } else {
                old.workspace.clone()
            };
            let status = old.supervisor.status();
            let starts =
                old.earlier_starts + status.restarts + u32::from(status.executable.is_some());
            let member = self.pool.new_member(&members.settings, workspace, starts);
            member.supervisor.start();
            members.running.push(member);
        }
        self.pool.freed.notify_waiters();
    }

    async fn stop_all(&self) {
        let stops: Vec<_> = lock(&self.pool.members)
            .running
            .iter()
            .map(|member| member.supervisor.stop())
            .collect();
        for stopped in stops {
            stopped.await;
        }
        loop {
            let freed = self.pool.freed.notified();
            if lock(&self.pool.members).leaving == 0 {
                return;
            }
            freed.await;
        }
    }
}
