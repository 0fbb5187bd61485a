//! `dsh-cbm status`.

use cbm_bridge::State;

use super::source::Source;
use crate::{cli, signals};

pub async fn run(source: Source, json: bool) -> anyhow::Result<()> {
    let bridge = super::bridge(source);
    let mut report = tokio::select! {
        report = bridge.diagnose() => report,
        _ = signals::stop_requested() => bridge.report(None),
    };
    bridge.shutdown().await;
    // The trial is over, so there is no such process and no next attempt.
    (report.pid, report.retry_in_ms) = (None, None);
    report.children.clear();

    if json { cli::print_json(&report) } else { cli::print(&report) }?;
    anyhow::ensure!(matches!(report.state, State::Ready | State::Disabled), "the server does not start");
    Ok(())
}
