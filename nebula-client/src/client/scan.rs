//! Every node or edge of one type, a page at a time, through the server's scan cursors.

use std::collections::VecDeque;

use futures_util::stream::{self, BoxStream, StreamExt};

use super::error::Error;
use super::session::Session;
use crate::decode::rows::Rows;
use crate::decode::table::Table;
use crate::gql::quote_string;

/// What [`Session::scan`] reads.
#[derive(Debug, Clone)]
#[must_use]
pub struct ScanOptions {
    graph: String,
    /// `node` or `edge`.
    kind: &'static str,
    type_name: String,
    properties: Option<Vec<String>>,
    page_size: u32,
}

impl ScanOptions {
    /// The nodes of one type, in the column `node`.
    pub fn nodes(graph: &str, node_type: &str) -> Self {
        Self {
            graph: graph.into(),
            kind: "node",
            type_name: node_type.into(),
            properties: None,
            page_size: 1024,
        }
    }

    /// The edges of one type, in the columns `src`, `edge` and `dst`.
    pub fn edges(graph: &str, edge_type: &str) -> Self {
        Self {
            kind: "edge",
            ..Self::nodes(graph, edge_type)
        }
    }

    /// The properties to read. By default, all.
    pub fn properties(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            properties: Some(names.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    /// The most rows in a page. 1,024 by default.
    pub fn page_size(self, rows: u32) -> Self {
        Self {
            page_size: rows.max(1),
            ..self
        }
    }
}

/// A scan under way. It holds no page itself, and asks for the next only when the caller does, so it takes the same
/// memory however large the graph is. Each page is a read, which is sent again if a server fails under it.
///
/// ```no_run
/// use futures_util::TryStreamExt;
/// use nebula_client::{Node, ScanOptions};
///
/// # async fn example(session: nebula_client::Session) -> Result<(), nebula_client::Error> {
/// let mut pages = session.scan(ScanOptions::nodes("movie", "Actor")).await?.into_rows();
/// while let Some(rows) = pages.try_next().await? {
///     for row in &rows {
///         println!("{}", row.try_get::<&Node>("node")?);
///     }
/// }
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Scan<'a> {
    session: &'a Session,
    /// The call, up to its partition.
    call: String,
    page_size: u32,
    /// The first is being read.
    partitions: VecDeque<i64>,
    cursor: String,
}

impl Session {
    /// Starts to scan, with the statements of the official Python client.
    pub async fn scan(&self, options: ScanOptions) -> Result<Scan<'_>, Error> {
        let properties = match &options.properties {
            Some(properties) => properties.clone(),
            None => self.property_names(&options).await?,
        };
        let properties: Vec<_> = properties.iter().map(|name| quote_string(name)).collect();
        let call = format!(
            "CALL cursor_{}_scan({}, {}, [{}]",
            options.kind,
            quote_string(&options.graph),
            quote_string(&options.type_name),
            properties.join(", "),
        );
        let mut partitions = VecDeque::new();
        for row in &self
            .execute("CALL show_partitions() RETURN partition_id")
            .await?
            .rows()?
        {
            let partition = row.try_get("partition_id")?;
            // Partition 0 holds no graph data.
            if partition != 0 {
                partitions.push_back(partition);
            }
        }
        Ok(Scan {
            session: self,
            call,
            page_size: options.page_size,
            partitions,
            cursor: String::new(),
        })
    }

    async fn property_names(&self, options: &ScanOptions) -> Result<Vec<String>, Error> {
        let schema = self.schema_outline(&options.graph).await?;
        let types: Vec<_> = if options.kind == "node" {
            schema
                .nodes
                .iter()
                .map(|node| (&node.name, &node.properties))
                .collect()
        } else {
            schema
                .edges
                .iter()
                .map(|edge| (&edge.name, &edge.properties))
                .collect()
        };
        match types.iter().find(|(name, _)| **name == options.type_name) {
            Some((_, properties)) => Ok(properties.to_vec()),
            None => Err(Error::UnknownType {
                kind: options.kind,
                name: options.type_name.clone(),
                known: types.into_iter().map(|(name, _)| name.clone()).collect(),
            }),
        }
    }
}

impl<'a> Scan<'a> {
    /// The next page that has rows, or `None` at the end. After an error, the next call asks for the same page.
    pub async fn next_page(&mut self) -> Result<Option<Table>, Error> {
        while let Some(partition) = self.partitions.front() {
            let cursor = quote_string(&self.cursor);
            let statement = format!(
                "{}, {partition}, {cursor}, {}) RETURN *",
                self.call, self.page_size
            );
            let response = self.session.execute(&statement).await?;
            self.cursor = response.cursor;
            if self.cursor.is_empty() {
                self.partitions.pop_front();
            }
            if let Some(table) = response.table
                && !table.is_empty()
            {
                return Ok(Some(table));
            }
        }
        Ok(None)
    }

    /// The pages, as a stream that ends after its first error.
    pub fn into_pages(self) -> BoxStream<'a, Result<Table, Error>> {
        let next = |mut scan: Self| async move {
            let page = scan.next_page().await?;
            Ok(page.map(|table| (table, scan)))
        };
        stream::try_unfold(self, next).boxed()
    }

    /// Each page as owned rows.
    pub fn into_rows(self) -> BoxStream<'a, Result<Rows, Error>> {
        self.into_pages().map(|page| Ok(page?.rows()?)).boxed()
    }

    /// The pages as Arrow record batches.
    #[cfg(feature = "arrow")]
    pub fn into_arrow(self) -> BoxStream<'a, Result<arrow_array::RecordBatch, Error>> {
        let batches =
            |page: Result<Table, Error>| Ok::<_, Error>(stream::iter(page?.to_arrow()?).map(Ok));
        futures_util::TryStreamExt::try_flatten(self.into_pages().map(batches)).boxed()
    }
}
