//! A session's view of the graphs and their types.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Error, Session};
use crate::gql::quote_name;
use crate::{GraphInfo, GraphPayload, GraphSchema, Rows, Subgraph};

/// A change that another session makes shows after this long. This session's own show at once.
const FRESH_FOR: Duration = Duration::from_secs(60);
const LABEL_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Catalog {
    pub working_graph: Option<String>,
    cached: Option<Arc<Cached>>,
}

/// Replaced as a whole, so that a lookup that overlaps a change fills only the forgotten one.
struct Cached {
    since: Instant,
    graphs: tokio::sync::OnceCell<Vec<GraphInfo>>,
    schemas: tokio::sync::Mutex<HashMap<String, Arc<GraphSchema>>>,
}

impl Catalog {
    pub fn forget(&mut self) {
        self.cached = None;
    }

    fn current(&mut self) -> Arc<Cached> {
        self.cached
            .take_if(|cached| cached.since.elapsed() > FRESH_FOR);
        let empty = || {
            Arc::new(Cached {
                since: Instant::now(),
                graphs: Default::default(),
                schemas: Default::default(),
            })
        };
        self.cached.get_or_insert_with(empty).clone()
    }
}

impl Session {
    /// The graphs that `SHOW GRAPHS` lists.
    ///
    /// This and [`schema`](Self::schema) are cached for a minute, or until this session writes.
    pub async fn graphs(&self) -> Result<Vec<GraphInfo>, Error> {
        let cached = self.catalog().current();
        let fetch = async || {
            Ok(GraphInfo::from_rows(
                &self.execute("SHOW GRAPHS").await?.rows()?,
            )?)
        };
        cached.graphs.get_or_try_init(fetch).await.cloned()
    }

    /// The graph that a caller most likely means: the working graph, or else the only graph.
    pub async fn default_graph(&self) -> Result<Option<String>, Error> {
        if let Some(working) = self.working_graph() {
            return Ok(Some(working));
        }
        Ok(<[_; 1]>::try_from(self.graphs().await?)
            .ok()
            .map(|[only]| only.name))
    }

    /// The node and edge types of a graph, from `DESC GRAPH TYPE`. The working graph does not change.
    pub async fn schema(&self, graph: &str) -> Result<Arc<GraphSchema>, Error> {
        let was_cached = self.catalog().current().graphs.initialized();
        let mut graphs = self.graphs().await?;
        if was_cached && !graphs.iter().any(|info| info.name == graph) {
            self.catalog().forget();
            graphs = self.graphs().await?;
        }
        let Some(info) = graphs.iter().find(|info| info.name == graph) else {
            return Err(Error::UnknownGraph {
                name: graph.into(),
                known: graphs.into_iter().map(|info| info.name).collect(),
            });
        };
        let cached = self.catalog().current();
        let mut schemas = cached.schemas.lock().await;
        if let Some(schema) = schemas.get(graph) {
            return Ok(schema.clone());
        }
        // A type from another catalog schema is given as a path.
        let parts = info.graph_type.split('/').map(|part| {
            if part.is_empty() {
                String::new()
            } else {
                quote_name(part)
            }
        });
        let rows = self
            .execute(&format!(
                "DESC GRAPH TYPE {}",
                parts.collect::<Vec<_>>().join("/")
            ))
            .await?
            .rows()?;
        let schema = Arc::new(GraphSchema::from_rows(info.clone(), &rows)?);
        schemas.insert(graph.into(), schema.clone());
        Ok(schema)
    }

    /// The nodes and edges in `rows` as a graph to draw, labelled by their keys. `None` if there are none.
    ///
    /// Where a schema cannot be had, as without the privilege, nodes are labelled by their internal ids.
    pub async fn graph_payload(&self, rows: &Rows) -> Option<GraphPayload> {
        let subgraph = Subgraph::new(rows);
        let mut schemas = Vec::new();
        let fetch = async {
            for graph in subgraph.graphs() {
                schemas.extend(self.schema(graph).await.ok());
            }
        };
        // The rows are already here, and labels are not worth a long wait.
        let _ = tokio::time::timeout(LABEL_TIMEOUT, fetch).await;
        (!subgraph.is_empty()).then(|| subgraph.to_payload(&schemas))
    }
}
