//! The MCP server that a host talks to, in front of the supervised ones.
//!
//! A request goes from `session`, which reads it, to `relay`, which answers it, to `pool`, which picks
//! its workspace's supervisor. `host` is the way back, for whatever a server sends of its own accord.

mod catch_up;
mod configuration;
mod era;
mod host;
mod incoming;
mod member;
mod memory;
mod notices;
mod options;
mod own_tools;
mod pool;
mod progress;
mod relay;
mod report;
mod roots;
mod rounds;
mod session;

use std::sync::{Arc, Mutex};
use std::{fmt, io};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::task::JoinSet;

pub use self::configuration::Configuration;
use self::configuration::Loaded;
use self::host::CurrentHost;
use self::memory::Memory;
pub use self::options::BridgeOptions;
use self::options::Methods;
use self::own_tools::OwnTools;
use self::pool::{Pool, Target};
pub use self::report::{ChildReport, Report};
use self::session::Session;
use crate::{Settings, Supervisor, lock, platform};

/// An MCP server that relays to one supervised server for each workspace.
///
/// It speaks both protocol eras to its host, and adds a status tool and a restart tool. No server is
/// started before the host has had its handshake. Clones share everything.
///
/// ```no_run
/// use cbm_bridge::{Bridge, BridgeOptions, Settings};
///
/// # async fn example() -> std::io::Result<()> {
/// let settings = Settings::command("my-mcp", ["--stdio"]);
/// let bridge = Bridge::new(move || settings.clone().into(), BridgeOptions::default().name("mine"));
/// bridge.serve_stdio().await?;
/// bridge.shutdown().await;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Bridge(Arc<Shared>);

struct Shared {
    name: String,
    load: Box<dyn Fn() -> Configuration + Send + Sync>,
    loaded: Mutex<Loaded>,
    pool: Arc<Pool>,
    memory: Arc<Memory>,
    methods: Methods,
    own_tools: OwnTools,
    host: Arc<CurrentHost>,
}

/// When a relaunch goes ahead. In each case the settings are read again first.
#[derive(Clone, Copy)]
enum Relaunch {
    Always,
    IfSettingsChanged,
    IfOutdated,
}

impl Bridge {
    /// Makes a bridge. `load` gives its settings now, and again at each reload and restart.
    pub fn new(
        load: impl Fn() -> Configuration + Send + Sync + 'static,
        options: BridgeOptions,
    ) -> Self {
        let mut loaded = Loaded::default();
        loaded.update(load());
        let host = Arc::<CurrentHost>::default();
        let memory = Arc::new(Memory::new(options.cache_dir));
        let new_server = {
            let host = Arc::clone(&host);
            let memory = Arc::clone(&memory);
            move |settings| supervise(settings, Arc::clone(&host), Arc::clone(&memory))
        };
        Self(Arc::new(Shared {
            name: options.name,
            load: Box::new(load),
            pool: Pool::new(loaded.effective(), Box::new(new_server)),
            loaded: Mutex::new(loaded),
            memory,
            methods: options.methods,
            own_tools: OwnTools::new(&options.tool_prefix, options.structured_content),
            host,
        }))
    }

    /// Serves one host until `input` ends. Follow it with [`shutdown`](Self::shutdown).
    ///
    /// # Errors
    /// If reading or writing fails, other than because the host has gone.
    pub async fn serve(
        &self,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        use io::ErrorKind::{BrokenPipe, ConnectionReset};
        match Session::serve(self.clone(), input, output).await {
            Err(error) if matches!(error.kind(), BrokenPipe | ConnectionReset) => Ok(()),
            outcome => outcome,
        }
    }

    /// Serves the host on this process's stdin and stdout, which it may make non-blocking.
    ///
    /// # Errors
    /// As [`serve`](Self::serve).
    pub async fn serve_stdio(&self) -> io::Result<()> {
        let (input, output) = platform::stdio()?;
        // Before Tokio resumes the future of `block_on` it polls for I/O once more, which would delay
        // every reply. A task is resumed at once.
        let bridge = self.clone();
        let mut serving = JoinSet::from_iter([async move { bridge.serve(input, output).await }]);
        serving.join_next().await.unwrap_or(Ok(Ok(())))?
    }

    /// Reads the settings again, and relaunches the servers if they changed. Unusable settings leave
    /// the servers running, and show in the report.
    pub async fn reload(&self) {
        self.relaunch(Relaunch::IfSettingsChanged).await;
    }

    /// Reads the settings again, stops every server, and only then starts them again.
    pub async fn restart(&self) {
        self.relaunch(Relaunch::Always).await;
    }

    /// The diagnosis right now, for the default workspace.
    pub fn report(&self) -> Report {
        self.report_on(&Target::Any)
    }

    /// Starts the server unless one is running, waits for the outcome, and reports it.
    ///
    /// ```
    /// use cbm_bridge::{Bridge, BridgeOptions, Settings, State};
    ///
    /// # tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
    /// let load = || Settings::command("no-such-server", ["--stdio"]).into();
    /// let report = Bridge::new(load, BridgeOptions::default()).diagnose().await;
    /// assert_eq!(report.state, State::Error);
    /// assert!(report.next_step.starts_with("Install the server"));
    /// # });
    /// ```
    pub async fn diagnose(&self) -> Report {
        let _ = self.0.pool.stable_run(&Target::Any).await;
        self.report()
    }

    /// Stops every server, and waits until all their processes have gone.
    pub async fn shutdown(&self) {
        self.0.pool.shutdown().await;
    }

    fn report_on(&self, target: &Target) -> Report {
        let view = self.0.pool.view(target);
        Report::new(&lock(&self.0.loaded), view, &self.0.own_tools.restart)
    }

    /// If the executable has been replaced, waits for the calls in flight and relaunches every server.
    /// An old process may fail to start its workers, and may keep a new one from starting.
    async fn follow_executable(&self) {
        if self.0.pool.is_outdated() {
            self.0.pool.replaceable().await;
            self.relaunch(Relaunch::IfOutdated).await;
        }
    }

    async fn relaunch(&self, when: Relaunch) {
        let shared = Arc::clone(&self.0);
        // As a task it also finishes for a caller that gives up between the stop and the start.
        let task = tokio::spawn(async move {
            let exclusive = shared.pool.exclusive().await;
            let configuration = (shared.load)();
            let has_changed = lock(&shared.loaded).update(configuration);
            let is_due = match when {
                Relaunch::Always => true,
                Relaunch::IfSettingsChanged => false,
                Relaunch::IfOutdated => shared.pool.is_outdated(),
            };
            if has_changed || is_due {
                let settings = lock(&shared.loaded).effective();
                exclusive.relaunch(settings).await;
            }
        });
        let _ = task.await;
    }
}

/// A supervisor whose server talks to the current host.
fn supervise(settings: Settings, host: Arc<CurrentHost>, memory: Arc<Memory>) -> Supervisor {
    Supervisor::with_client(settings.clone(), host.clone(), move |status| {
        if let Some(server) = &status.server {
            memory.remember(&settings, server);
        }
        if let Some(host) = host.get() {
            host.status_changed.notify_one();
        }
    })
}

impl fmt::Debug for Bridge {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Bridge")
            .field(&self.report())
            .finish()
    }
}
