//! One session on the server, which is ended however its owner goes away.

use std::time::Duration;

use secrecy::SecretString;
use tokio::task::JoinHandle;

use super::error::Error;
use super::transport::{Deadline, Transport};
use crate::decode::response::Response;
use crate::status::StatusKind;

const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct Login {
    pub transport: Transport,
    id: i64,
    is_open: bool,
    /// Whether a transaction may be open, to be rolled back before the session is closed.
    pub in_transaction: bool,
    pub server_version: String,
}

impl Login {
    pub async fn new(
        transport: &Transport,
        user: &str,
        password: SecretString,
        deadline: Deadline,
    ) -> Result<Self, Error> {
        let transport = transport.clone();
        let user = user.to_owned();
        // A task of its own: the server opens the session even if the caller gives up, and only the answer
        // says which one to close.
        let task = tokio::spawn(deadline.run(async move {
            let (id, server_version) = transport.authenticate(&user, password, deadline).await?;
            Ok(Self {
                transport,
                id,
                is_open: true,
                in_transaction: false,
                server_version,
            })
        }));
        task.await.unwrap_or(Err(Error::Closed))
    }

    pub async fn execute(&self, statement: &str, deadline: Deadline) -> Result<Response, Error> {
        send(&self.transport, self.id, statement, deadline).await
    }

    /// For a session that the server has already ended.
    pub fn forget(mut self) {
        self.is_open = false;
    }

    pub async fn close(mut self) {
        if let Some(closing) = self.start_closing() {
            let _ = closing.await;
        }
    }

    fn start_closing(&mut self) -> Option<JoinHandle<()>> {
        let runtime = tokio::runtime::Handle::try_current().ok()?;
        if !std::mem::take(&mut self.is_open) {
            return None;
        }
        let transport = self.transport.clone();
        let id = self.id;
        let statements: &[&str] = if self.in_transaction {
            &["ROLLBACK", "SESSION CLOSE"]
        } else {
            &["SESSION CLOSE"]
        };
        Some(runtime.spawn(async move {
            for statement in statements {
                let deadline = Deadline::after(CLOSE_TIMEOUT);
                // The server expires a session that this does not reach.
                let _ = deadline
                    .run(send(&transport, id, statement, deadline))
                    .await;
            }
        }))
    }
}

impl Drop for Login {
    fn drop(&mut self) {
        self.start_closing();
    }
}

/// A statement that timed out or was cancelled can keep its session busy. The server refuses the next one
/// without running it, so that one can be sent again whatever it does.
async fn send(
    transport: &Transport,
    id: i64,
    statement: &str,
    deadline: Deadline,
) -> Result<Response, Error> {
    let mut pause = Duration::from_millis(10);
    loop {
        let response = transport.execute(id, statement, deadline).await?;
        if response.status.kind() != StatusKind::SessionBusy || !deadline.allows(pause * 2) {
            return Ok(response);
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_millis(250));
    }
}
