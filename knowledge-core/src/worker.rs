//! Drains the queue in the background for as long as a program is up.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, TryRecvError, sync_channel};
use std::time::Duration;

use crate::job::{self, Outcome};
use crate::model::{Model, ModelName};
use crate::organizer::{Drained, OrganizeOptions};
use crate::vault::Vault;

/// How soon a save by another process is noticed.
const POLL: Duration = Duration::from_millis(500);
/// How long the model is left alone after trouble, unless its server has named a time.
const AFTER_TROUBLE: Duration = Duration::from_secs(30);

/// A model that a background thread can use.
pub type SharedModel = Arc<dyn Model + Send + Sync>;

/// An organizer on a thread of its own. Dropping it stops it after the job in hand; if the process exits
/// first, that job runs again next time. Trouble is reported through `tracing` and in [`Vault::status`].
///
/// ```no_run
/// use std::sync::Arc;
///
/// use knowledge_core::{SharedModel, Source, Vault, Worker};
///
/// fn serve(model: SharedModel) -> knowledge_core::Result<()> {
///     let vault = Arc::new(Vault::watched("notes")?);
///     let worker = Worker::start(vault.clone(), model, Default::default());
///     vault.save("Lanternfish compacts logs.", Source::User)?;
///     worker.wake();
///     Ok(())
/// }
/// ```
pub struct Worker {
    wake: SyncSender<()>,
    model: SharedModel,
}

impl Worker {
    /// Starts the thread.
    pub fn start(vault: Arc<Vault>, model: SharedModel, options: OrganizeOptions) -> Self {
        let (wake, woken) = sync_channel(1);
        let worker = Self {
            wake,
            model: model.clone(),
        };
        std::thread::spawn(move || work(&vault, &model, &options, &woken));
        worker
    }

    /// The model that it asks.
    pub fn model(&self) -> ModelName {
        self.model.name()
    }

    /// Looks at the queue now, as after a save.
    pub fn wake(&self) {
        // A full channel means that it has been woken already.
        _ = self.wake.try_send(());
    }
}

fn work(vault: &Vault, model: &SharedModel, options: &OrganizeOptions, woken: &Receiver<()>) {
    let report = |outcome: &Outcome| {
        if let Some(error) = &outcome.error {
            tracing::warn!("could not organize {}: {error}", outcome.title);
        }
        woken.try_iter().for_each(drop);
        match woken.try_recv() {
            Err(TryRecvError::Disconnected) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    };
    let mut last_trouble = None;
    loop {
        let trouble = match vault.organize(model.as_ref(), options, report) {
            Ok(Drained::NoModel(reason)) => Some(reason),
            Ok(_) => None,
            Err(error) => Some(error.describe(vault.root())),
        };
        let mut pause = POLL;
        if let Some(reason) = &trouble {
            if trouble != last_trouble {
                tracing::warn!("the organizer is waiting: {reason}");
            }
            let asked = job::waiting(vault.root()).and_then(|waiting| waiting.time_left());
            pause = asked.unwrap_or(AFTER_TROUBLE);
        }
        if woken.recv_timeout(pause) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
        last_trouble = trouble;
    }
}
