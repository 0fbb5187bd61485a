//! What a session remembers of the server's catalog.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, OnceCell};

use crate::schema::{GraphInfo, GraphSchema};

/// A change that another session makes shows after this long. This session's own show at once.
const FRESH_FOR: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Cache {
    pub working_graph: Option<String>,
    catalog: Option<Arc<Catalog>>,
}

type Schemas = Mutex<HashMap<String, Arc<GraphSchema>>>;

/// Replaced as a whole, so that a lookup that overlaps a change fills only the forgotten one.
pub(super) struct Catalog {
    since: Instant,
    pub graphs: OnceCell<Vec<GraphInfo>>,
    /// Without the types of properties.
    pub outlines: Schemas,
    pub schemas: Schemas,
}

impl Cache {
    pub fn forget(&mut self) {
        self.catalog = None;
    }

    pub fn catalog(&mut self) -> Arc<Catalog> {
        self.catalog
            .take_if(|catalog| catalog.since.elapsed() > FRESH_FOR);
        let empty = || {
            Arc::new(Catalog {
                since: Instant::now(),
                graphs: OnceCell::new(),
                outlines: Schemas::default(),
                schemas: Schemas::default(),
            })
        };
        self.catalog.get_or_insert_with(empty).clone()
    }
}
