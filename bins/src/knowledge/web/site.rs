//! What every route of the API is given, and what it gives back.

use axum::http::StatusCode;
use axum::response::Response;
use dsh_graphs::web::Failure;
use knowledge_core::{Error, Vault, Worker};
use serde::Deserialize;

pub type Outcome = Result<Response, Refusal>;

pub struct Site<'a> {
    pub vault: &'a Vault,
    pub worker: Option<&'a Worker>,
}

impl Site<'_> {
    pub fn wake_organizer(&self) {
        if let Some(worker) = self.worker {
            worker.wake();
        }
    }
}

#[derive(Deserialize)]
pub struct NoInput {}

#[derive(Deserialize)]
pub struct Target {
    pub path: String,
}

/// Lets `?` give the vault's errors their HTTP status.
pub struct Refusal(pub Failure);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::NotFound { .. } => StatusCode::NOT_FOUND,
            Error::Edited(_)
            | Error::NothingToUndo
            | Error::NoSuchOperation(_)
            | Error::Conflict { .. } => StatusCode::CONFLICT,
            Error::Io { .. } | Error::NewerFormat(_) | Error::Damaged { .. } | Error::Search(_) => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
            _ => StatusCode::BAD_REQUEST,
        };
        Self(Failure::new(status, anyhow::Error::from(error)))
    }
}
