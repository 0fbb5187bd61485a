//! Another tool's graph, in a build that cannot judge it or run Graphify. It is only ever read.

use std::sync::Arc;

use super::backend::{Backend, Job};
use super::options::Outcome;
use super::verdict::Freshness;
use super::workspace::{Epoch, Workspace};
use crate::Error;
use crate::graph::Graph;

pub struct Foreign(Arc<Workspace>);

impl Foreign {
    pub fn new(workspace: Arc<Workspace>) -> Self {
        Self(workspace)
    }

    pub fn can_run(&self) -> bool {
        false
    }

    pub fn build(&self, _: &Job<'_>) -> Result<Outcome, Error> {
        Err(Error::GraphifyMissing)
    }
}

impl Backend for Foreign {
    fn graph(&self, epoch: Epoch) -> Result<Arc<Graph>, Error> {
        Ok(self.0.json_graph(epoch)?.graph)
    }

    fn check(&self, epoch: Epoch) -> Result<(Arc<Graph>, Result<Freshness, Error>), Error> {
        let freshness = Freshness::unknown("another tool built it")
            .blocked(Some("this build lacks the feature `graphify`"));
        Ok((self.graph(epoch)?, Ok(freshness)))
    }

    fn update(&self, _: &Freshness, job: &Job<'_>) -> Result<Outcome, Error> {
        self.build(job)
    }
}
