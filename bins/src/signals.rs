//! The signals that ask a server to stop.

/// Resolves on Ctrl-C, and on Unix also on SIGTERM and SIGHUP.
#[cfg(unix)]
pub async fn stop_requested() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        _ = hang_up.recv() => Ok(()),
        interrupt = tokio::signal::ctrl_c() => interrupt,
    }
}

/// Resolves on Ctrl-C or Ctrl-Break, and when the console is closed.
#[cfg(windows)]
pub async fn stop_requested() -> std::io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_close};

    let mut broken = ctrl_break()?;
    let mut closed = ctrl_close()?;
    tokio::select! {
        _ = broken.recv() => Ok(()),
        _ = closed.recv() => Ok(()),
        interrupt = tokio::signal::ctrl_c() => interrupt,
    }
}
