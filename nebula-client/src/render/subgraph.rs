//! The nodes and edges of a result, as a [`GraphPayload`].

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::payload::{
    GraphDetails, GraphEdge, GraphKind, GraphNode, GraphPayload, GraphProperty, MAX_EDGES,
    MAX_NODES,
};
use crate::{Edge, ElementType, GraphSchema, Node, PathElement, Record, Rows, Value};

const MAX_PROPERTIES: usize = 10;
const MAX_VALUE_CHARS: usize = 80;

/// The distinct nodes and edges of some rows, wherever they are nested, in order of appearance.
///
/// A result does not say which properties are keys. Fetch the schemas of [`graphs`](Self::graphs), and
/// pass them to [`to_payload`](Self::to_payload).
#[derive(Debug, Default)]
pub struct Subgraph<'a> {
    /// `None` stands for a node that only an edge mentions.
    nodes: Vec<(NodeKey<'a>, Option<&'a Node>)>,
    positions: HashMap<NodeKey<'a>, usize>,
    /// With the positions of their ends.
    edges: Vec<(&'a Edge, [usize; 2])>,
    seen_edges: HashSet<(&'a str, [usize; 2], i64)>,
}

/// Ids are unique only within a graph.
type NodeKey<'a> = (&'a str, i64);

impl<'a> Subgraph<'a> {
    /// Collects the elements of `rows`.
    pub fn new(rows: &'a Rows) -> Self {
        let mut subgraph = Self::default();
        rows.values.iter().for_each(|value| subgraph.visit(value));
        subgraph
    }

    /// Whether the rows hold no node and no edge.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The names of the graphs that the elements come from.
    pub fn graphs(&self) -> BTreeSet<&'a str> {
        self.nodes.iter().map(|((graph, _), _)| *graph).collect()
    }

    fn visit(&mut self, value: &'a Value) {
        match value {
            Value::Node(node) => self.add_node(node),
            Value::Edge(edge) => self.add_edge(edge),
            Value::Path(path) => path.iter().for_each(|element| match element {
                PathElement::Node(node) => self.add_node(node),
                PathElement::Edge(edge) => self.add_edge(edge),
            }),
            Value::List(items) | Value::Set(items) => {
                items.iter().for_each(|item| self.visit(item))
            }
            Value::Map(entries) => entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .for_each(|item| self.visit(item)),
            Value::Record(record) => record.values.iter().for_each(|field| self.visit(field)),
            _ => {}
        }
    }

    fn position(&mut self, key: NodeKey<'a>) -> usize {
        *self.positions.entry(key).or_insert_with(|| {
            self.nodes.push((key, None));
            self.nodes.len() - 1
        })
    }

    fn add_node(&mut self, node: &'a Node) {
        let position = self.position((&node.element_type.graph, node.id));
        self.nodes[position].1.get_or_insert(node);
    }

    fn add_edge(&mut self, edge: &'a Edge) {
        let mut ends =
            [edge.source, edge.target].map(|id| self.position((&edge.element_type.graph, id)));
        if !edge.directed {
            // It is matched once from each end.
            ends.sort_unstable();
        }
        if self
            .seen_edges
            .insert((&edge.element_type.name, ends, edge.rank))
        {
            self.edges.push((edge, ends));
        }
    }

    /// The graph to draw. A node whose graph is not among `schemas` is labelled with its internal id.
    pub fn to_payload(&self, schemas: &[Arc<GraphSchema>]) -> GraphPayload {
        let schema = |graph: &str| schemas.iter().find(|schema| schema.graph.name == graph);
        let nodes = self
            .nodes
            .iter()
            .take(MAX_NODES)
            .map(|&((graph, id), node)| {
                let (label, details) = node.map_or_else(
                    Default::default,
                    |Node {
                         element_type,
                         properties,
                         ..
                     }| {
                        let node_type =
                            schema(graph).and_then(|schema| schema.node_type(&element_type.name));
                        let key = node_type.map_or(&[][..], |node_type| &node_type.primary_key);
                        let label = key_values(key, properties).map(|values| values.join(":"));
                        (
                            label,
                            GraphDetails::of_element(element_type, key, properties),
                        )
                    },
                );
                let label = label.unwrap_or_else(|| id.to_string());
                GraphNode {
                    id: format!("{graph}/{id}"),
                    label,
                    placeholder: node.is_none(),
                    details,
                }
            });
        let nodes: Vec<_> = nodes.collect();
        let kept = self
            .edges
            .iter()
            .filter(|(_, ends)| ends.iter().all(|&end| end < nodes.len()))
            .take(MAX_EDGES);
        let edges = kept.enumerate().map(|(number, (edge, ends))| {
            let Edge {
                element_type,
                properties,
                ..
            } = edge;
            let edge_type =
                schema(&element_type.graph).and_then(|schema| schema.edge_type(&element_type.name));
            let key = edge_type.map_or(&[][..], |edge_type| edge_type.multiedge_key.properties());
            let mut label = element_type.name.clone();
            if let Some(values) = key_values(key, properties) {
                let pairs: Vec<_> = key
                    .iter()
                    .zip(values)
                    .map(|(name, value)| format!("{name}={value}"))
                    .collect();
                label = format!("{label} ({})", pairs.join(", "));
            }
            let [source, target] = ends.map(|end| nodes[end].id.clone());
            let details = GraphDetails::of_element(element_type, key, properties);
            GraphEdge {
                id: format!("e{number}"),
                source,
                target,
                directed: edge.directed,
                label,
                details,
            }
        });
        let edges = edges.collect();
        GraphPayload::new(
            GraphKind::Data,
            nodes,
            edges,
            self.nodes.len(),
            self.edges.len(),
        )
    }
}

/// `None` unless the key has properties and all of them are there.
fn key_values(key: &[String], properties: &Record) -> Option<Vec<String>> {
    let values: Vec<_> = key
        .iter()
        .map(|name| properties.get(name).map(short_text))
        .collect::<Option<_>>()?;
    (!values.is_empty()).then_some(values)
}

fn short_text(value: &Value) -> String {
    let text = match value {
        // Each coordinate takes several characters, so the rest would be cut anyway.
        Value::Vector(vector) if vector.len() > MAX_VALUE_CHARS => {
            Value::Vector(vector[..MAX_VALUE_CHARS].into()).to_string()
        }
        _ => value.to_string(),
    };
    match text.char_indices().nth(MAX_VALUE_CHARS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

impl GraphDetails {
    fn of_element(element_type: &ElementType, key: &[String], properties: &Record) -> Self {
        let shown = properties.iter().take(MAX_PROPERTIES);
        Self {
            type_name: element_type.name.clone(),
            labels: element_type.labels.clone(),
            key: key.to_vec(),
            properties: shown
                .map(|(name, value)| GraphProperty {
                    name: name.into(),
                    value: Some(short_text(value)),
                })
                .collect(),
            more_properties: properties.len().saturating_sub(MAX_PROPERTIES),
        }
    }
}
