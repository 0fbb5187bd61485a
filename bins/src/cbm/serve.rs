//! `dsh-cbm serve`.

use dsh_graphs::signals;

use super::source::Source;

pub async fn run(source: Source) -> anyhow::Result<()> {
    let mut config = source.watch();
    let bridge = super::bridge(source);
    let reloading = async {
        loop {
            config.changed().await;
            bridge.reload().await;
        }
    };
    let outcome = tokio::select! {
        stopped = signals::stop_requested() => stopped,
        served = bridge.serve_stdio() => served,
        never = reloading => never,
    };
    bridge.shutdown().await;
    Ok(outcome?)
}
