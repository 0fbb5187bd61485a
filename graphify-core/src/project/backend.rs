//! What a project asks of an engine.

use std::sync::Arc;

use super::options::{BuildOptions, Outcome};
use super::store::Lock;
use super::verdict::Freshness;
use super::workspace::Epoch;
use crate::graph::Graph;
use crate::{Control, Error};

pub trait Backend {
    /// The graph that is there.
    fn graph(&self, epoch: Epoch) -> Result<Arc<Graph>, Error>;

    /// The graph that is there, and its freshness or why that could not be checked.
    fn check(&self, epoch: Epoch) -> Result<(Arc<Graph>, Result<Freshness, Error>), Error>;

    /// Takes in the changes that a check found. It writes no more than the next answer needs.
    fn update(&self, found: &Freshness, job: &Job<'_>) -> Result<Outcome, Error>;
}

/// A build or an update, by the one writer.
pub struct Job<'a> {
    pub options: BuildOptions,
    /// When it began. What was scanned since then need not be scanned again.
    pub epoch: Epoch,
    pub lock: &'a Lock,
    pub control: &'a Control<'a>,
}
