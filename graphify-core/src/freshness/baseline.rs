//! The durable record of what something was derived from.

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Digest, Scope, Snapshot};
use crate::atomic::{self, Durability};
use crate::{Error, bounded};

const VERSION: u32 = 1;
/// Enough for ten million files.
const MAX_BYTES: u64 = 2 << 30;

/// The files that an artifact was made from. It says nothing of any other artifact.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baseline {
    version: u32,
    /// The hash of what was made.
    pub artifact: Digest,
    /// The [name](Scope::name) of the scope that was scanned.
    pub scope: String,
    /// When it was made.
    pub made_at: jiff::Timestamp,
    /// The bytes that went into it.
    pub files: Snapshot,
}

impl Baseline {
    /// A baseline made now.
    pub fn new(artifact: Digest, scope: &dyn Scope, files: &Snapshot) -> Self {
        Self {
            version: VERSION,
            artifact,
            scope: scope.name(),
            made_at: jiff::Timestamp::now(),
            files: files.clone(),
        }
    }

    /// Reads a baseline. A missing or damaged one is `None`, and one from a newer release is an error.
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let bytes = match bounded::read(path, MAX_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Error::reading(path))?,
        };
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(baseline) if baseline.version == VERSION => Ok(Some(baseline)),
            _ => match serde_json::from_slice(&bytes) {
                Ok(Versioned { version }) if version > VERSION => Err(Error::NewerFormat {
                    path: path.into(),
                    version,
                }),
                _ => Ok(None),
            },
        }
    }

    /// Writes the baseline as JSON, atomically and durably.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        atomic::write(path, Durability::Synced, |file| {
            file.write_all(&serde_json::to_vec(self)?)
        })
    }
}
