//! A result or a schema as the graph that the page and DSH's card draw. Every string in it is plain text.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use dsh_graphs::mcp::blocking;
use nebula_client::{
    ElementType, GraphSchema, Property, Record, Response, Session, Subgraph, Value,
};
use serde::Serialize;

const MAX_ROWS: usize = 10_000;
const MAX_NODES: usize = 700;
const MAX_EDGES: usize = 1400;
const LITE_ABOVE_NODES: usize = 300;
const LITE_ABOVE_EDGES: usize = 600;
const TOOLTIP_PROPERTIES: usize = 10;
const TOOLTIP_CHARS: usize = 80;
/// The rows are already here, and labels are not worth a long wait.
const LABEL_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Payload {
    /// `data` or `schema`.
    kind: &'static str,
    pub nodes: Vec<Element<NodeFields>>,
    /// Both ends of each are among `nodes`.
    pub edges: Vec<Element<EdgeFields>>,
    total_nodes: usize,
    total_edges: usize,
    /// If only some of the rows were looked at, how many and of how many. The totals are theirs.
    #[serde(skip_serializing_if = "Option::is_none")]
    first_rows: Option<[usize; 2]>,
    pub truncated: bool,
    /// Whether the viewer should leave out edge labels and bound its layout.
    lite: bool,
}

#[derive(Serialize)]
pub struct Element<F> {
    id: String,
    label: String,
    #[serde(flatten)]
    fields: F,
    #[serde(flatten)]
    details: Details,
}

#[derive(Serialize)]
pub struct NodeFields {
    /// Whether it is the end of an edge whose node the result does not hold.
    placeholder: bool,
}

#[derive(Serialize)]
pub struct EdgeFields {
    source: String,
    target: String,
    directed: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    #[serde(rename = "type")]
    type_name: String,
    labels: Vec<String>,
    key: Vec<String>,
    /// What a tooltip shows.
    properties: Vec<Line>,
    more_properties: usize,
    /// Whether the tooltip leaves anything out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shortened: bool,
    /// Then all of them, for the panel, while there is room.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    whole_properties: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    name: String,
    /// In a schema, the property's type if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
}

/// Whether it takes about a millisecond at most to read and format. Rows count too, since constants take no room.
pub fn is_small(response: &Response) -> bool {
    let rows = response.table.as_ref().map_or(0, |table| table.len());
    response.message_len <= 16 << 10 && rows <= 100
}

/// Runs `work` on another thread unless it is small. In a burst of calls each would start a thread, which keeps 2 MB.
pub async fn render<T: Send + 'static>(
    is_small: bool,
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    if is_small {
        work()
    } else {
        blocking(work).await
    }
}

impl Payload {
    fn new(
        kind: &'static str,
        nodes: Vec<Element<NodeFields>>,
        edges: Vec<Element<EdgeFields>>,
        [total_nodes, total_edges]: [usize; 2],
    ) -> Self {
        Self {
            kind,
            total_nodes,
            total_edges,
            first_rows: None,
            truncated: nodes.len() < total_nodes || edges.len() < total_edges,
            lite: nodes.len() > LITE_ABOVE_NODES || edges.len() > LITE_ABOVE_EDGES,
            nodes,
            edges,
        }
    }

    /// The result's nodes and edges, if it has any, with up to `room` bytes of whole values. A result does not name
    /// its keys, so without a session that can get the schema, nodes are labelled with their internal ids.
    pub async fn of_result(
        response: &Arc<Response>,
        session: Option<&Session>,
        room: usize,
    ) -> anyhow::Result<Option<Self>> {
        let Some(table) = &response.table else {
            return Ok(None);
        };
        if !table
            .columns()
            .iter()
            .any(|column| column.data_type().may_hold_elements())
        {
            return Ok(None);
        }
        let shared = response.clone();
        let decode = move || {
            Ok(shared
                .table
                .as_ref()
                .expect("it has one")
                .first_rows(MAX_ROWS)?)
        };
        let rows = render(is_small(response), decode).await?;
        let subgraph = Subgraph::new(&rows);
        if subgraph.is_empty() {
            return Ok(None);
        }
        let mut schemas = Vec::new();
        if let Some(session) = session {
            let fetch = async {
                for graph in subgraph.graphs() {
                    schemas.extend(session.schema_outline(graph).await.ok());
                }
            };
            let _ = tokio::time::timeout(LABEL_TIMEOUT, fetch).await;
        }
        let mut payload = Self::of_subgraph(&subgraph, &schemas, room);
        if rows.len() < table.len() {
            payload.first_rows = Some([rows.len(), table.len()]);
            payload.truncated = true;
        }
        Ok(Some(payload))
    }

    fn of_subgraph(subgraph: &Subgraph<'_>, schemas: &[Arc<GraphSchema>], mut room: usize) -> Self {
        let schema_of = |graph: &str| schemas.iter().find(|schema| schema.graph.name == graph);
        let mut nodes = Vec::new();
        for found in subgraph.nodes().iter().take(MAX_NODES) {
            let mut label = found.id.to_string();
            let mut details = Details::default();
            if let Some(node) = found.node {
                let node_type = schema_of(found.graph)
                    .and_then(|schema| schema.node_type(&node.element_type.name));
                let key = node_type.map_or(&[][..], |node_type| &node_type.primary_key);
                if let Some(values) = key_values(key, &node.properties) {
                    label = values.join(":");
                }
                details = Details::of_element(&node.element_type, key, &node.properties, &mut room);
            }
            let fields = NodeFields {
                placeholder: found.node.is_none(),
            };
            nodes.push(Element {
                id: format!("{}/{}", found.graph, found.id),
                label,
                fields,
                details,
            });
        }
        let drawn = subgraph
            .edges()
            .iter()
            .filter(|(_, ends)| ends.iter().all(|&end| end < nodes.len()));
        let mut edges = Vec::new();
        for (edge, ends) in drawn.take(MAX_EDGES) {
            let element_type = &edge.element_type;
            let edge_type = schema_of(&element_type.graph)
                .and_then(|schema| schema.edge_type(&element_type.name));
            let key = edge_type.map_or(&[][..], |edge_type| edge_type.multiedge_key.properties());
            let values = key_values(key, &edge.properties).unwrap_or_default();
            let pairs: Vec<_> = key
                .iter()
                .zip(values)
                .map(|(name, value)| format!("{name}={value}"))
                .collect();
            let [source, target] = ends.map(|end| nodes[end].id.clone());
            edges.push(Element {
                id: format!("e{}", edges.len()),
                label: edge_label(&element_type.name, &pairs),
                fields: EdgeFields {
                    source,
                    target,
                    directed: edge.directed,
                },
                details: Details::of_element(element_type, key, &edge.properties, &mut room),
            });
        }
        Self::new(
            "data",
            nodes,
            edges,
            [subgraph.nodes().len(), subgraph.edges().len()],
        )
    }

    /// A card for each node type, and an arc for each edge type.
    pub fn of_schema(schema: &GraphSchema) -> Self {
        let mut nodes = Vec::new();
        for node in schema.nodes.iter().take(MAX_NODES) {
            let lines = declarations(&node.properties, &node.property_types);
            let details = Details::new(&node.name, &node.labels, &node.primary_key, lines);
            nodes.push(Element {
                id: node.name.clone(),
                label: node.name.clone(),
                fields: NodeFields { placeholder: false },
                details,
            });
        }
        let names: HashSet<_> = nodes.iter().map(|node| &node.id).collect();
        let drawn = schema
            .edges
            .iter()
            .filter(|edge| names.contains(&edge.source) && names.contains(&edge.target));
        let mut edges = Vec::new();
        for edge in drawn.take(MAX_EDGES) {
            let key = edge.multiedge_key.properties();
            let lines = declarations(&edge.properties, &edge.property_types);
            edges.push(Element {
                id: format!("e{}", edges.len()),
                label: edge_label(&edge.name, key),
                fields: EdgeFields {
                    source: edge.source.clone(),
                    target: edge.target.clone(),
                    directed: edge.directed,
                },
                details: Details::new(&edge.name, &edge.labels, key, lines),
            });
        }
        Self::new(
            "schema",
            nodes,
            edges,
            [schema.nodes.len(), schema.edges.len()],
        )
    }
}

impl Details {
    fn new(type_name: &str, labels: &[String], key: &[String], properties: Vec<Line>) -> Self {
        Self {
            type_name: type_name.into(),
            labels: labels.to_vec(),
            key: key.to_vec(),
            properties,
            ..Self::default()
        }
    }

    fn of_element(
        element_type: &ElementType,
        key: &[String],
        properties: &Record,
        room: &mut usize,
    ) -> Self {
        let line = |name: &str, text| Line {
            name: name.into(),
            value: Some(text),
        };
        let short = properties
            .iter()
            .take(TOOLTIP_PROPERTIES)
            .map(|(name, value)| line(name, short_text(value)));
        let mut details = Self::new(
            &element_type.name,
            &element_type.labels,
            key,
            short.collect(),
        );
        details.more_properties = properties.len().saturating_sub(TOOLTIP_PROPERTIES);
        let mut texts = details.properties.iter().flat_map(|line| &line.value);
        details.shortened =
            details.more_properties > 0 || texts.any(|text| text.chars().count() > TOOLTIP_CHARS);
        if details.shortened && *room > 0 {
            let whole: Vec<_> = properties
                .iter()
                .map(|(name, value)| line(name, value.to_console_string()))
                .collect();
            let bytes = serde_json::to_vec(&whole).map_or(usize::MAX, |json| json.len());
            if bytes <= *room {
                details.whole_properties = whole;
            }
            *room = room.saturating_sub(bytes);
        }
        details
    }
}

fn declarations(names: &[String], types: &[Property]) -> Vec<Line> {
    let declare = |name: &String| {
        let property = types.iter().find(|property| property.name == *name);
        Line {
            name: name.clone(),
            value: property.map(|property| property.data_type.clone()),
        }
    };
    names.iter().map(declare).collect()
}

fn edge_label(type_name: &str, key: &[String]) -> String {
    if key.is_empty() {
        type_name.into()
    } else {
        format!("{type_name} ({})", key.join(", "))
    }
}

/// `None` unless the key has properties and all of them are there.
fn key_values(key: &[String], properties: &Record) -> Option<Vec<String>> {
    if key.is_empty() {
        return None;
    }
    key.iter()
        .map(|name| properties.get(name).map(short_text))
        .collect()
}

fn short_text(value: &Value) -> String {
    let text = match value {
        // Each coordinate takes several characters, so the rest would be cut anyway.
        Value::Vector(vector) if vector.len() > TOOLTIP_CHARS => {
            Value::Vector(vector[..TOOLTIP_CHARS].into()).to_string()
        }
        _ => value.to_console_string(),
    };
    match text.char_indices().nth(TOOLTIP_CHARS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}
