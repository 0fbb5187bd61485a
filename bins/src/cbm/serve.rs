//! `dsh-cbm serve`.

use super::source::Source;
use crate::signals;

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
