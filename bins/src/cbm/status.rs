//! `dsh-cbm status`.

use std::time::Duration;

use cbm_bridge::State;
use dsh_graphs::dsh::Registration;
use dsh_graphs::{cli, signals};

use super::source::Source;

pub async fn run(source: Source, json: bool) -> anyhow::Result<()> {
    let bridge = super::bridge(source);
    let reassuring = async {
        tokio::time::sleep(Duration::from_secs(3)).await;
        cli::note("The server is still starting. Ctrl-C shows what it has said so far.");
        std::future::pending().await
    };
    let mut report = tokio::select! {
        report = bridge.diagnose() => report,
        never = reassuring => never,
        _ = signals::stop_requested() => bridge.report(),
    };
    bridge.shutdown().await;
    // The trial is over, so there is no such process and no next attempt.
    report.pid = None;
    report.retry_in_ms = None;
    report.children.clear();

    let dsh = Registration::of(&super::plugin::PLUGIN);
    if json {
        cli::print_json(&dsh.beside(&report))
    } else {
        cli::print(format_args!("{report}\n{dsh}"))
    }?;
    match report.state {
        State::Ready | State::Disabled => Ok(()),
        state => match report.config_error.or(report.error) {
            Some(problem) => anyhow::bail!("the server is not running: {problem}"),
            None => anyhow::bail!("the server is still {state}"),
        },
    }
}
