//! A session's view of the graphs and their types.

use std::sync::Arc;
use std::time::Duration;

use super::error::Error;
use super::session::Session;
use crate::gql::session::readiness_probe;
use crate::gql::{quote_graph, quote_name};
use crate::schema::{GraphInfo, GraphSchema, Property, SchemaReport};
use crate::status::StatusKind;

impl Session {
    /// The graphs that `SHOW GRAPHS` lists.
    ///
    /// This and the schemas are cached for a minute, or until this session writes.
    pub async fn graphs(&self) -> Result<Vec<GraphInfo>, Error> {
        let catalog = self.cache().catalog();
        let fetch = || async {
            let rows = self.execute("SHOW GRAPHS").await?.rows()?;
            Ok(GraphInfo::from_rows(&rows)?)
        };
        catalog.graphs.get_or_try_init(fetch).await.cloned()
    }

    /// The graph that a caller most likely means: the working graph, or else the only graph.
    pub async fn default_graph(&self) -> Result<Option<String>, Error> {
        if let Some(working) = self.working_graph() {
            return Ok(Some(working));
        }
        match &self.graphs().await?[..] {
            [only] => Ok(Some(only.name.clone())),
            _ => Ok(None),
        }
    }

    async fn graph_info(&self, name: &str) -> Result<GraphInfo, Error> {
        let was_cached = self.cache().catalog().graphs.initialized();
        let mut graphs = self.graphs().await?;
        if was_cached && !graphs.iter().any(|graph| graph.name == name) {
            self.cache().forget();
            graphs = self.graphs().await?;
        }
        match graphs.iter().find(|graph| graph.name == name) {
            Some(graph) => Ok(graph.clone()),
            None => Err(Error::UnknownGraph {
                name: name.into(),
                known: graphs.into_iter().map(|graph| graph.name).collect(),
            }),
        }
    }

    /// The node and edge types of a graph, without the types of their properties. It takes one `DESC GRAPH TYPE`.
    pub async fn schema_outline(&self, graph: &str) -> Result<Arc<GraphSchema>, Error> {
        let info = self.graph_info(graph).await?;
        let catalog = self.cache().catalog();
        let mut outlines = catalog.outlines.lock().await;
        if let Some(outline) = outlines.get(graph) {
            return Ok(outline.clone());
        }
        let statement = format!("DESC GRAPH TYPE {}", quote_graph(&info.graph_type));
        let rows = self.execute(&statement).await?.rows()?;
        let outline = Arc::new(GraphSchema::from_rows(info, &rows)?);
        outlines.insert(graph.into(), outline.clone());
        Ok(outline)
    }

    /// The node and edge types of a graph, with the types of their properties. That takes a statement for each type.
    /// The working graph does not change.
    ///
    /// ```no_run
    /// # async fn example(session: nebula_client::Session) -> Result<(), nebula_client::Error> {
    /// let schema = session.schema("movie").await?;
    /// for property in &schema.node_type("Actor").unwrap().property_types {
    ///     println!("{} {}", property.name, property.data_type);
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn schema(&self, graph: &str) -> Result<Arc<GraphSchema>, Error> {
        let outline = self.schema_outline(graph).await?;
        let catalog = self.cache().catalog();
        let mut schemas = catalog.schemas.lock().await;
        if let Some(schema) = schemas.get(graph) {
            return Ok(schema.clone());
        }
        let mut schema = GraphSchema::clone(&outline);
        let mut types = Vec::new();
        for node in &mut schema.nodes {
            types.push((
                "NODE",
                &node.name,
                &node.properties,
                &mut node.property_types,
            ));
        }
        for edge in &mut schema.edges {
            types.push((
                "EDGE",
                &edge.name,
                &edge.properties,
                &mut edge.property_types,
            ));
        }
        for (kind, name, properties, property_types) in types {
            if properties.is_empty() {
                continue;
            }
            let statement = format!(
                "DESCRIBE {kind} TYPE {} OF {}",
                quote_name(name),
                quote_graph(&outline.graph.graph_type)
            );
            match self.execute(&statement).await {
                Ok(response) => *property_types = Property::from_rows(&response.rows()?)?,
                // The names alone are still worth having.
                Err(Error::Status(status)) => schema.types_missing = Some(status.to_string()),
                Err(error) => return Err(error),
            }
        }
        let schema = Arc::new(schema);
        schemas.insert(graph.into(), schema.clone());
        Ok(schema)
    }

    /// All the graphs, and the [`schema`](Self::schema) of `graph`, or else of the [default one](Self::default_graph).
    pub async fn schema_report(&self, graph: Option<&str>) -> Result<SchemaReport, Error> {
        let graph = match graph {
            None | Some("") => self.default_graph().await?,
            Some(name) => Some(name.into()),
        };
        let schema = match graph {
            Some(graph) => Some(Arc::unwrap_or_clone(self.schema(&graph).await?)),
            None => None,
        };
        Ok(SchemaReport {
            graphs: self.graphs().await?,
            schema,
        })
    }

    /// If `statement`, which has just run, created a graph or a graph type, waits until that can be used.
    ///
    /// A cluster learns of a new graph a moment after `CREATE GRAPH` returns, so a script that goes on at once can
    /// fail. This reads from it until the server stops saying that it is unknown or not ready, for as long as a
    /// statement may take.
    pub async fn wait_until_created(&self, statement: &str) -> Result<(), Error> {
        use StatusKind::{GraphNotFound, GraphTypeNotFound, LeaderChanged, NotReady};

        let Some(probe) = readiness_probe(statement) else {
            return Ok(());
        };
        let deadline = self.deadline(None);
        let mut pause = Duration::from_millis(20);
        loop {
            let status = match self.execute(&probe).await {
                Ok(_) => return Ok(()),
                Err(Error::Status(status)) => status,
                Err(error) => return Err(error),
            };
            // Any other refusal, as of a user who may not read it, is no reason to wait.
            if !matches!(
                status.kind(),
                GraphNotFound | GraphTypeNotFound | NotReady | LeaderChanged
            ) {
                return Ok(());
            }
            if !deadline.allows(pause) {
                return Err(Error::Status(status));
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(500));
        }
    }
}
