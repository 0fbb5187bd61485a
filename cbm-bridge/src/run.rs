//! What the driver tells the supervisor about its current attempt.

use std::sync::Arc;

use tokio::time::Instant;

use crate::child::{Connection, Launch};
use crate::error::Error;
use crate::status::{State, Status};

/// A [`Status`] together with the live parts that callers of the library do not see.
#[derive(Clone, Default)]
pub(crate) struct Run {
    pub status: Status,
    /// The latest connection, kept after it has closed for the sake of its stderr.
    pub connection: Option<Arc<Connection>>,
    /// The command that the latest process was started from.
    pub launch: Option<Launch>,
    /// When the process became ready, while it is. No two processes have the same.
    pub ready_since: Option<Instant>,
    /// The instruction to the supervisor that this is the outcome of.
    pub epoch: u64,
    /// Whether the next start is near and likely enough to work that callers should wait for it.
    pub is_recovering: bool,
}

impl Run {
    /// The status, with the stderr and the calls as they are now.
    pub fn snapshot(&self) -> Status {
        let mut status = self.status.clone();
        if let Some(connection) = &self.connection {
            status.stderr = connection.stderr();
            status.activity = connection.activity();
        }
        status
    }

    /// Whether waiting a little longer is unlikely to change the answer to "is it up?".
    pub fn is_stable(&self) -> bool {
        match self.status.state {
            State::Idle | State::Disabled => true,
            State::Connecting => false,
            State::Ready => self.ready().is_ok_and(|connection| !connection.is_closed()),
            State::Error => !self.is_recovering,
        }
    }

    /// The connection of a server that is ready, or why there is none.
    pub fn ready(&self) -> Result<&Connection, Error> {
        match (
            self.status.state,
            &self.connection,
            &self.status.last_failure,
        ) {
            (State::Ready, Some(connection), _) => Ok(connection),
            (State::Error, _, Some(failure)) => Err(Error::Unavailable(failure.clone())),
            (State::Disabled, ..) => Err(Error::Disabled),
            _ => Err(Error::NotSent),
        }
    }
}
