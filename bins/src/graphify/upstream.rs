//! Graphify's own MCP server, started only for the tools and resources that we do not have.

use std::sync::{Arc, Mutex, PoisonError};

use cbm_bridge::Supervisor;
use graphify_core::{Error, Location};

use super::settings::Settings;

/// One server, for the project that last needed one. Each holds a whole graph in memory.
#[derive(Default)]
pub struct Upstream(Mutex<Option<(cbm_bridge::Settings, Arc<Supervisor>)>>);

impl Upstream {
    /// Graphify is looked for on every call, so installing it needs no restart.
    pub fn server(
        &self,
        settings: &Settings,
        location: &Location,
    ) -> Result<Arc<Supervisor>, Error> {
        let launch = settings.graphify().server().ok_or(Error::GraphifyMissing)?;
        let arguments = launch
            .args
            .into_iter()
            .chain([location.graph.to_string_lossy().into()]);
        let mut wanted = cbm_bridge::Settings::command(launch.program, arguments);
        wanted.cwd = Some(location.root.clone());
        wanted.call_timeout = settings.call_timeout();

        let mut running = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = running.take().filter(|(current, _)| *current == wanted);
        Ok(running
            .insert(kept.unwrap_or_else(|| (wanted.clone(), Arc::new(Supervisor::new(wanted)))))
            .1
            .clone())
    }

    pub async fn stop(&self) {
        let running = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some((_, server)) = running {
            server.stop().await;
        }
    }
}
