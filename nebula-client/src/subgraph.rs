//! The distinct nodes and edges of a result.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::decode::rows::Rows;
use crate::value::{Edge, Node, PathElement, Value};

/// The distinct nodes and edges of some rows, wherever they are nested, in order of appearance.
///
/// ```
/// use nebula_client::{Response, Subgraph};
///
/// # let bytes = &include_bytes!("../tests/vectors/33_paths.bin")[..];
/// let rows = Response::decode(bytes)?.rows()?;
/// let subgraph = Subgraph::new(&rows);
/// for (edge, [source, _target]) in subgraph.edges() {
///     assert!(!edge.directed || subgraph.nodes()[*source].id == edge.source);
/// }
/// # Ok::<(), nebula_client::DecodeError>(())
/// ```
#[derive(Debug, Default)]
pub struct Subgraph<'a> {
    nodes: Vec<SubgraphNode<'a>>,
    /// By graph and id, since ids are unique only within a graph.
    positions: HashMap<(&'a str, i64), usize>,
    edges: Vec<(&'a Edge, [usize; 2])>,
    seen_edges: HashSet<(&'a str, [usize; 2], i64)>,
}

/// A node of a [`Subgraph`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct SubgraphNode<'a> {
    /// The name of its graph.
    pub graph: &'a str,
    /// Its internal id.
    pub id: i64,
    /// `None` if only an edge mentions it.
    pub node: Option<&'a Node>,
}

impl<'a> Subgraph<'a> {
    /// Collects the elements of `rows`.
    pub fn new(rows: &'a Rows) -> Self {
        let mut subgraph = Self::default();
        subgraph.visit_all(&rows.values);
        subgraph
    }

    /// Whether the rows hold no node and no edge.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The nodes, with both ends of every edge.
    pub fn nodes(&self) -> &[SubgraphNode<'a>] {
        &self.nodes
    }

    /// The edges, each with the positions of its ends among the [`nodes`](Self::nodes).
    pub fn edges(&self) -> &[(&'a Edge, [usize; 2])] {
        &self.edges
    }

    /// The names of the graphs that the elements come from.
    pub fn graphs(&self) -> BTreeSet<&'a str> {
        self.nodes.iter().map(|node| node.graph).collect()
    }

    fn visit_all(&mut self, values: impl IntoIterator<Item = &'a Value>) {
        for value in values {
            self.visit(value);
        }
    }

    fn visit(&mut self, value: &'a Value) {
        match value {
            Value::Node(node) => self.add_node(node),
            Value::Edge(edge) => self.add_edge(edge),
            Value::Path(path) => {
                for element in path {
                    match element {
                        PathElement::Node(node) => self.add_node(node),
                        PathElement::Edge(edge) => self.add_edge(edge),
                    }
                }
            }
            Value::List(items) | Value::Set(items) => self.visit_all(items),
            Value::Map(entries) => {
                self.visit_all(entries.iter().flat_map(|(key, value)| [key, value]))
            }
            Value::Record(record) => self.visit_all(&record.values),
            _ => {}
        }
    }

    fn position(&mut self, graph: &'a str, id: i64) -> usize {
        *self.positions.entry((graph, id)).or_insert_with(|| {
            self.nodes.push(SubgraphNode {
                graph,
                id,
                node: None,
            });
            self.nodes.len() - 1
        })
    }

    fn add_node(&mut self, node: &'a Node) {
        let position = self.position(&node.element_type.graph, node.id);
        self.nodes[position].node.get_or_insert(node);
    }

    fn add_edge(&mut self, edge: &'a Edge) {
        let mut ends =
            [edge.source, edge.target].map(|id| self.position(&edge.element_type.graph, id));
        if !edge.directed {
            // It is matched once from each end.
            ends.sort_unstable();
        }
        let is_new = self
            .seen_edges
            .insert((&edge.element_type.name, ends, edge.rank));
        if is_new {
            self.edges.push((edge, ends));
        }
    }
}
