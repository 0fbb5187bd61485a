//! A server's process, from spawn to the last member of its group.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::Instrument;

use super::{Client, Connection, Launch};
use crate::platform::{self, Group};
use crate::wire::Outbox;
use crate::{Failure, Settings};

/// How long a server has to leave after its stdin closes, and again after it is asked to terminate.
/// Hosts kill the bridge itself about 4 s after closing its stdin.
const EXIT_GRACE: Duration = Duration::from_millis(750);
/// How long the pipes of a dead server are read on. A grandchild can hold them open for ever.
const DRAIN_GRACE: Duration = Duration::from_millis(200);

pub(crate) struct Process {
    pub connection: Arc<Connection>,
    pub id: Option<u32>,
    child: Child,
    group: Group,
    writing: JoinSet<io::Result<()>>,
    reading: JoinSet<()>,
    collecting: JoinSet<()>,
}

impl Process {
    pub fn spawn(
        launch: &Launch,
        settings: &Arc<Settings>,
        client: Arc<dyn Client>,
    ) -> Result<Self, Failure> {
        let mut command = launch.command(settings);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        let (mut child, group) = Group::spawn(&mut command)
            .map_err(|error| Failure::of_spawn(&launch.executable, error))?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams were piped");
        };
        platform::widen_pipe(&stdout);

        let (outbox, writer) = Outbox::new(stdin);
        let connection = Arc::new(Connection::new(outbox, Arc::clone(settings), client));
        let reader = Arc::clone(&connection);
        Ok(Self {
            writing: JoinSet::from_iter([writer]),
            reading: JoinSet::from_iter([async move { reader.read(stdout).await }]),
            collecting: JoinSet::from_iter([
                collect(stderr, Arc::clone(&connection)).in_current_span()
            ]),
            connection,
            id: child.id(),
            child,
            group,
        })
    }

    /// Waits until the server can serve no more, and returns its exit status if it has one.
    /// By then its last replies have been delivered and its last words collected.
    pub async fn ended(&mut self) -> Option<ExitStatus> {
        tokio::select! {
            _ = self.child.wait() => {}
            _ = self.reading.join_next() => {}
            _ = self.writing.join_next() => {}
        }
        self.connection.seal();
        let status = timeout(EXIT_GRACE, self.child.wait()).await.ok()?.ok()?;
        let _ = timeout(DRAIN_GRACE, self.gone()).await;
        Some(status)
    }

    /// Ends the server and all that it started, and reaps it. Close the connection first.
    pub async fn stop(mut self) {
        let _ = timeout(EXIT_GRACE, self.child.wait()).await;
        self.group.terminate();
        let _ = timeout(EXIT_GRACE, self.gone()).await;
        let _ = self.child.kill().await;
        let _ = timeout(DRAIN_GRACE, self.group.kill()).await;
    }

    /// Waits for the process, and for any behind it, which show themselves by holding its pipes open.
    async fn gone(&mut self) {
        let _ = tokio::join!(
            self.child.wait(),
            self.reading.join_next(),
            self.collecting.join_next()
        );
    }
}

async fn collect(mut stderr: ChildStderr, connection: Arc<Connection>) {
    let mut chunk = Vec::with_capacity(64 << 10);
    while let Ok(1..) = stderr.read_buf(&mut chunk).await {
        let mut tail = connection.tail();
        tracing::debug!(
            "stderr: {}",
            tail.secrets
                .hide(String::from_utf8_lossy(&chunk).trim_end())
        );
        tail.push(&chunk);
        chunk.clear();
    }
}
