//! Keeps a vault embedded in the background for as long as a program is up.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::embedder::{EmbedError, Embedder};
use crate::vault::Vault;

/// How soon an edit is noticed.
const POLL: Duration = Duration::from_millis(500);
/// Where a look at the vault means a scan, the pause is this many times as long as that took.
const REST_FACTOR: u32 = 50;
const AFTER_TROUBLE: Duration = Duration::from_secs(60);

/// What an [`EmbedWorker`] is doing.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum EmbedState {
    /// Getting the model, so that searches are by words alone.
    Loading,
    /// Embedding whatever changes.
    Running,
    /// It failed for this reason, and tries again in a minute.
    Failed(String),
}

/// A thread that loads a model and then calls [`Vault::embed`] whenever notes change. Dropping this
/// stops it after the batch in hand.
///
/// ```no_run
/// use std::sync::Arc;
///
/// use knowledge_core::{EmbedWorker, Embedder, Vault};
///
/// fn serve(model: Arc<dyn Embedder>) -> knowledge_core::Result<()> {
///     let vault = Arc::new(Vault::watched("notes")?);
///     let _worker = EmbedWorker::start(vault.clone(), move || Ok(model.clone()));
///     let hits = vault.search("answered by words meanwhile", 5)?;
///     Ok(())
/// }
/// ```
#[derive(Debug)]
pub struct EmbedWorker {
    state: Arc<Mutex<EmbedState>>,
    /// Nothing is sent. The thread stops when this is dropped.
    _alive: Sender<()>,
}

impl EmbedWorker {
    /// Starts the thread. `load` runs on it, so it may download.
    pub fn start(
        vault: Arc<Vault>,
        load: impl FnMut() -> Result<Arc<dyn Embedder>, EmbedError> + Send + 'static,
    ) -> Self {
        let (alive, owner) = channel();
        let state = Arc::new(Mutex::new(EmbedState::Loading));
        let shared = state.clone();
        std::thread::spawn(move || work(&vault, load, &shared, &owner));
        Self {
            state,
            _alive: alive,
        }
    }

    /// What it is doing now.
    pub fn state(&self) -> EmbedState {
        self.state
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}

fn work(
    vault: &Vault,
    mut load: impl FnMut() -> Result<Arc<dyn Embedder>, EmbedError>,
    state: &Mutex<EmbedState>,
    owner: &Receiver<()>,
) {
    let set_state = |new| *state.lock().unwrap_or_else(PoisonError::into_inner) = new;
    let mut is_loaded = false;
    // Gives the pause before the next turn.
    let mut turn = || -> Result<Duration, EmbedError> {
        if !is_loaded {
            vault.set_embedder(load()?);
            is_loaded = true;
        }
        set_state(EmbedState::Running);
        let started = Instant::now();
        let progress = vault.embed(|_| match owner.try_recv() {
            Err(TryRecvError::Disconnected) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        })?;
        Ok(match progress.notes {
            0 => (started.elapsed() * REST_FACTOR).clamp(POLL, AFTER_TROUBLE),
            _ => POLL,
        })
    };
    loop {
        let pause = turn().unwrap_or_else(|error| {
            let causes = std::iter::successors(Some(&*error as &dyn std::error::Error), |error| {
                error.source()
            });
            let reason = causes
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(": ");
            tracing::warn!("searching by words only: {reason}");
            set_state(EmbedState::Failed(reason));
            AFTER_TROUBLE
        });
        if owner.recv_timeout(pause) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
    }
}
