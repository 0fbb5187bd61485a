//! Nodes, edges and records.

use std::sync::Arc;

use super::{Text, Value};

/// A node or edge type. All elements of one type in a result share it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ElementType {
    /// The name of the graph.
    pub graph: Arc<str>,
    /// The name of the type.
    pub name: String,
    /// The labels of the type.
    pub labels: Vec<String>,
}

impl ElementType {
    /// About what it adds to the text or JSON of each element.
    #[inline]
    pub(crate) fn text_len(&self) -> usize {
        let labels: usize = self.labels.iter().map(|label| label.len() + 1).sum();
        self.graph.len() + self.name.len() + labels
    }
}

/// A node of a graph.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// The server's internal id, which is not the primary key.
    pub id: i64,
    /// Its graph, type name and labels.
    pub element_type: Arc<ElementType>,
    /// Its properties.
    pub properties: Record,
}

/// An edge of a graph.
#[derive(Debug, Clone, PartialEq)]
pub struct Edge {
    /// The id of the node that it leaves.
    pub source: i64,
    /// The id of the node that it enters.
    pub target: i64,
    /// Tells parallel edges apart.
    pub rank: i64,
    /// If false, the order of the ends means nothing.
    pub directed: bool,
    /// Its graph, type name and labels.
    pub element_type: Arc<ElementType>,
    /// Its properties.
    pub properties: Record,
}

/// One step of a path. Nodes and edges usually alternate.
#[derive(Debug, Clone, PartialEq)]
pub enum PathElement {
    /// A node of the path.
    Node(Node),
    /// An edge of the path, which may point against the direction of the walk.
    Edge(Edge),
}

/// Named values in the server's order: a `RECORD`, or the properties of a node or an edge.
#[derive(Clone, Default, PartialEq)]
pub struct Record {
    pub(crate) names: Arc<[Text]>,
    pub(crate) values: Box<[Value]>,
}

impl Record {
    /// The field of this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.names
            .iter()
            .position(|known| known == name)
            .map(|position| &self.values[position])
    }

    /// Each name with its value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> + Clone {
        self.names.iter().map(Text::as_str).zip(&self.values)
    }

    /// The number of fields.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no fields.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }
}

impl<N: Into<Text>, V: Into<Value>> FromIterator<(N, V)> for Record {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(fields: I) -> Self {
        let (names, values): (Vec<_>, Vec<_>) = fields
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()))
            .unzip();
        Self {
            names: names.into(),
            values: values.into(),
        }
    }
}

impl std::fmt::Debug for Record {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
