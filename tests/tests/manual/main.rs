//! Keeps the manual true: its transcripts are run, and its links are followed.

mod links;
#[cfg(unix)]
mod transcripts;

use std::path::{Path, PathBuf};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
