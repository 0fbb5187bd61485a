//! Drains the queue in the background for as long as a server is up.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, TryRecvError, channel};
use std::time::Duration;

use knowledge_core::{Drained, ModelName, OrganizeOptions, Vault};

use super::settings::SharedModel;

/// How soon a save by another process is noticed.
const POLL: Duration = Duration::from_millis(500);
const AFTER_TROUBLE: Duration = Duration::from_secs(30);

/// A running organizer. Dropping it stops it after the job in hand; if the process exits first,
/// that job runs again next time.
pub struct Worker {
    wake: Sender<()>,
    model: SharedModel,
}

impl Worker {
    /// Starts the thread.
    pub fn start(vault: Arc<Vault>, model: SharedModel, options: OrganizeOptions) -> Self {
        let (wake, woken) = channel();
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
        _ = self.wake.send(());
    }
}

fn work(vault: &Vault, model: &SharedModel, options: &OrganizeOptions, woken: &Receiver<()>) {
    let mut last_trouble = None;
    loop {
        let drained = vault.organize(model.as_ref(), options, |outcome| {
            if let Some(error) = &outcome.error {
                tracing::warn!("could not organize {}: {error}", outcome.title);
            }
            woken.try_iter().for_each(drop);
            match woken.try_recv() {
                Err(TryRecvError::Disconnected) => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        });
        let trouble = match drained {
            Ok(Drained::NoModel(reason)) => Some(reason),
            Ok(_) => None,
            Err(error) => Some(format!("{:#}", anyhow::Error::from(error))),
        };
        if let Some(trouble) = trouble.as_ref().filter(|_| trouble != last_trouble) {
            tracing::warn!("the organizer is waiting: {trouble}");
        }
        if woken.recv_timeout(if trouble.is_some() {
            AFTER_TROUBLE
        } else {
            POLL
        }) == Err(RecvTimeoutError::Disconnected)
        {
            return;
        }
        last_trouble = trouble;
    }
}
