//! The MCP server that a host talks to, in front of the supervised ones.

mod era;
mod memory;
mod notices;
mod options;
mod own_tools;
mod pool;
mod relay;
mod report;
mod roots;
mod session;

use std::sync::{Arc, Mutex, Weak};
use std::{fmt, io};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::task::JoinSet;

use self::memory::Memory;
pub use self::options::BridgeOptions;
use self::options::Methods;
use self::pool::{Pool, Target};
pub use self::report::{ChildReport, Report};
use self::session::Session;
use crate::{Event, Settings, lock, platform};

/// The outcome of reading a bridge's settings from wherever they are kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Configuration {
    /// The settings, or what is wrong with them.
    pub settings: Result<Settings, String>,
    /// Lesser problems, to show in the status.
    pub warnings: Vec<String>,
}

impl From<Settings> for Configuration {
    fn from(settings: Settings) -> Self {
        Self {
            settings: Ok(settings),
            warnings: Vec::new(),
        }
    }
}

/// An MCP server that relays to one supervised server for each workspace.
///
/// It speaks both protocol eras to its host, and adds the tools `codebase_memory_status` and
/// `codebase_memory_restart`. No server is started before the host has had its handshake. Clones share
/// everything.
#[derive(Clone)]
pub struct Bridge(Arc<Shared>);

struct Shared {
    load: Box<dyn Fn() -> Configuration + Send + Sync>,
    loaded: Mutex<Loaded>,
    pool: Arc<Pool>,
    memory: Memory,
    methods: Methods,
    session: Mutex<Weak<Session>>,
}

#[derive(Clone, Default)]
struct Loaded {
    /// The latest usable settings.
    settings: Option<Settings>,
    problem: Option<String>,
    warnings: Vec<String>,
}

impl Loaded {
    /// Takes in a reading, and says whether the settings changed.
    fn update(&mut self, configuration: Configuration) -> bool {
        self.warnings = configuration.warnings;
        self.problem = configuration.settings.as_ref().err().cloned();
        match configuration.settings {
            Ok(settings) => self.settings.replace(settings) != self.settings,
            Err(problem) => {
                tracing::warn!("{problem}");
                false
            }
        }
    }

    /// Defaults are no stand-in for unreadable settings, which may have disabled or confined the server.
    fn effective(&self) -> Settings {
        self.settings.clone().unwrap_or_else(|| Settings {
            enabled: false,
            ..Settings::default()
        })
    }
}

impl Bridge {
    /// Makes a bridge. `load` gives its settings now, and again at each reload and restart.
    pub fn new(
        load: impl Fn() -> Configuration + Send + Sync + 'static,
        options: BridgeOptions,
    ) -> Self {
        let mut loaded = Loaded::default();
        loaded.update(load());
        Self(Arc::new_cyclic(|shared: &Weak<Shared>| {
            let shared = shared.clone();
            let listener = move |settings: &Settings, event| {
                if let Some(shared) = shared.upgrade() {
                    shared.hear(settings, event);
                }
            };
            Shared {
                load: Box::new(load),
                pool: Pool::new(loaded.effective(), Arc::new(listener)),
                loaded: Mutex::new(loaded),
                memory: Memory::new(options.cache_dir),
                methods: options.methods,
                session: Mutex::default(),
            }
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
        match Session::serve(self.clone(), input, output).await {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset
                ) =>
            {
                Ok(())
            }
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
        self.relaunch(false).await;
    }

    /// Reads the settings again, stops every server, and only then starts them again.
    pub async fn restart(&self) {
        self.relaunch(true).await;
    }

    /// The diagnosis right now, for the default workspace.
    pub fn report(&self) -> Report {
        self.report_on(&Target::Any)
    }

    /// Starts the server unless one is running, waits for the outcome, and reports it.
    pub async fn diagnose(&self) -> Report {
        let _ = self.0.pool.settled(&Target::Any).await;
        self.report()
    }

    /// Stops every server, and waits until all their processes have gone.
    pub async fn shutdown(&self) {
        self.0.pool.shutdown().await;
    }

    fn report_on(&self, target: &Target) -> Report {
        let view = self.0.pool.view(target);
        Report::new(&lock(&self.0.loaded), view)
    }

    async fn relaunch(&self, even_if_unchanged: bool) {
        let shared = Arc::clone(&self.0);
        // As a task it also finishes for a caller that gives up between the stop and the start.
        let task = tokio::spawn(async move {
            let exclusive = shared.pool.exclusive().await;
            let configuration = (shared.load)();
            let changed = lock(&shared.loaded).update(configuration);
            if changed || even_if_unchanged {
                let settings = lock(&shared.loaded).effective();
                exclusive.relaunch(settings).await;
            }
        });
        let _ = task.await;
    }
}

impl Shared {
    fn hear(&self, settings: &Settings, event: Event) {
        if let Event::Status(status) = &event
            && let Some(server) = &status.server
        {
            self.memory.remember(settings, server);
        }
        let session = lock(&self.session).upgrade();
        if let Some(session) = session {
            session.hear(event);
        }
    }
}

impl fmt::Debug for Bridge {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Bridge")
            .field(&self.report())
            .finish()
    }
}
