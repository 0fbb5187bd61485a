//! A graph that a viewer can draw as it is.

use std::collections::HashSet;

use serde::Serialize;

use crate::{GraphSchema, MultiedgeKey};

pub(super) const MAX_NODES: usize = 700;
pub(super) const MAX_EDGES: usize = 1400;
const LITE_ABOVE_NODES: usize = 300;
const LITE_ABOVE_EDGES: usize = 600;

/// A graph to draw. Its JSON has camelCase keys. Every string in it is plain text, never markup.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GraphPayload {
    /// Whether it shows data or a schema.
    pub kind: GraphKind,
    /// At most 700.
    pub nodes: Vec<GraphNode>,
    /// At most 1,400. Both ends of each are among `nodes`.
    pub edges: Vec<GraphEdge>,
    /// The number of distinct nodes before the cap.
    pub total_nodes: usize,
    /// The number of distinct edges before the cap.
    pub total_edges: usize,
    /// Whether anything was left out.
    pub truncated: bool,
    /// Above 300 nodes or 600 edges. A viewer should then leave out edge labels and bound its layout.
    pub lite: bool,
}

/// What a [`GraphPayload`] shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum GraphKind {
    /// The nodes and edges of a result.
    Data,
    /// Node types, joined by edge types.
    Schema,
}

/// A node, or a node type.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GraphNode {
    /// Unique within the payload: `graph/internal id`, or a type's name.
    pub id: String,
    /// The primary key's values joined by `:`, or the internal id if the key is not known. For a type, its name.
    pub label: String,
    /// True for the end of an edge whose node the result does not hold. Only its id is known.
    pub placeholder: bool,
    /// What a tooltip or a card shows.
    #[serde(flatten)]
    pub details: GraphDetails,
}

/// An edge, or an edge type.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GraphEdge {
    /// Unique within the payload.
    pub id: String,
    /// The id of the node that it leaves.
    pub source: String,
    /// The id of the node that it enters.
    pub target: String,
    /// Whether to draw an arrowhead.
    pub directed: bool,
    /// The type's name, then its multiedge key if that has properties: `serve (start=2002, end=2011)`.
    pub label: String,
    /// What a tooltip shows.
    #[serde(flatten)]
    pub details: GraphDetails,
}

/// What nodes and edges have in common.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GraphDetails {
    /// The name of the node or edge type. Empty for a placeholder.
    #[serde(rename = "type")]
    pub type_name: String,
    /// The labels of the type.
    pub labels: Vec<String>,
    /// The names of the properties that make up the primary or multiedge key.
    pub key: Vec<String>,
    /// For data, the first 10. For a schema, all.
    pub properties: Vec<GraphProperty>,
    /// How many properties were left out.
    pub more_properties: usize,
}

/// One line of a tooltip or a card.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GraphProperty {
    /// The name of the property.
    pub name: String,
    /// Its text, cut after 80 characters. A schema has no values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

impl GraphDetails {
    fn of_type(name: &str, labels: &[String], key: &[String], properties: &[String]) -> Self {
        Self {
            type_name: name.into(),
            labels: labels.to_vec(),
            key: key.to_vec(),
            properties: properties
                .iter()
                .map(|name| GraphProperty {
                    name: name.clone(),
                    value: None,
                })
                .collect(),
            more_properties: 0,
        }
    }
}

impl GraphPayload {
    pub(super) fn new(
        kind: GraphKind,
        nodes: Vec<GraphNode>,
        edges: Vec<GraphEdge>,
        total_nodes: usize,
        total_edges: usize,
    ) -> Self {
        let truncated = nodes.len() < total_nodes || edges.len() < total_edges;
        let lite = nodes.len() > LITE_ABOVE_NODES || edges.len() > LITE_ABOVE_EDGES;
        Self {
            kind,
            nodes,
            edges,
            total_nodes,
            total_edges,
            truncated,
            lite,
        }
    }
}

impl GraphSchema {
    /// The schema as a graph: a card for each node type, and an arc for each edge type.
    pub fn to_payload(&self) -> GraphPayload {
        let nodes = self.nodes.iter().take(MAX_NODES).map(|node| GraphNode {
            id: node.name.clone(),
            label: node.name.clone(),
            placeholder: false,
            details: GraphDetails::of_type(
                &node.name,
                &node.labels,
                &node.primary_key,
                &node.properties,
            ),
        });
        let nodes: Vec<_> = nodes.collect();
        let drawn: HashSet<_> = nodes.iter().map(|node| &node.id).collect();
        let kept = self
            .edges
            .iter()
            .filter(|edge| drawn.contains(&edge.source) && drawn.contains(&edge.target));
        let edges = kept
            .take(MAX_EDGES)
            .enumerate()
            .map(|(number, edge)| GraphEdge {
                id: format!("e{number}"),
                source: edge.source.clone(),
                target: edge.target.clone(),
                directed: edge.directed,
                label: match &edge.multiedge_key {
                    MultiedgeKey::Properties(names) => {
                        format!("{} ({})", edge.name, names.join(", "))
                    }
                    MultiedgeKey::Unique | MultiedgeKey::Auto => edge.name.clone(),
                },
                details: GraphDetails::of_type(
                    &edge.name,
                    &edge.labels,
                    edge.multiedge_key.properties(),
                    &edge.properties,
                ),
            });
        let edges = edges.collect();
        GraphPayload::new(
            GraphKind::Schema,
            nodes,
            edges,
            self.nodes.len(),
            self.edges.len(),
        )
    }
}
