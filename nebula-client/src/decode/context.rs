//! What a table says about all of its values: byte order, time zone, and the names of node and edge types.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::error::{DecodeError, DecodeErrorKind, Result};
use crate::proto::{text, vector::PropertyGraphSchema};
use crate::value::ElementType;
use crate::value::code::Code;

/// What every reader of one column needs to know about the table.
#[derive(Debug, Clone)]
pub struct Context {
    pub(crate) column: Arc<str>,
    pub(crate) little_endian: bool,
    pub(crate) offset_minutes: i32,
    pub(crate) catalog: Arc<Catalog>,
}

impl Context {
    #[cold]
    pub(crate) fn error(&self, kind: DecodeErrorKind) -> DecodeError {
        DecodeError::new(Some(&self.column), kind)
    }

    #[cold]
    pub(crate) fn malformed(&self, what: &'static str) -> DecodeError {
        self.error(DecodeErrorKind::Malformed(what))
    }

    #[cold]
    pub(crate) fn mismatch(&self, found: impl std::fmt::Display, wanted: &str) -> DecodeError {
        self.error(DecodeErrorKind::Conversion(format!(
            "cannot read {found} as {wanted}"
        )))
    }

    #[inline]
    pub(crate) fn code(&self, byte: u8) -> Result<Code> {
        Code::from_byte(byte).ok_or_else(|| self.error(DecodeErrorKind::UnsupportedType(byte)))
    }

    pub(crate) fn element_type(&self, entity: Entity, key: TypeKey) -> Result<&Arc<ElementType>> {
        self.catalog
            .0
            .get(&(entity, key))
            .ok_or_else(|| self.unknown_element_type())
    }

    #[cold]
    pub(crate) fn unknown_element_type(&self) -> DecodeError {
        self.malformed("a node or edge has a type that the result does not describe")
    }
}

/// Node and edge type ids are separate number spaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Entity {
    Node,
    Edge,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TypeKey {
    pub graph: i32,
    pub id: u32,
}

/// The names and labels of the node and edge types in a table.
#[derive(Debug, Default)]
pub(crate) struct Catalog(BTreeMap<(Entity, TypeKey), Arc<ElementType>>);

impl Catalog {
    pub fn new(graphs: &[PropertyGraphSchema]) -> Self {
        let mut types = BTreeMap::new();
        for schema in graphs {
            let graph: Arc<str> = text(&schema.graph_name).into();
            let nodes = schema
                .node_type
                .iter()
                .map(|t| (Entity::Node, t.node_type_id, &t.node_type_name, &t.label));
            let edges = schema
                .edge_type
                .iter()
                .map(|t| (Entity::Edge, t.edge_type_id, &t.edge_type_name, &t.label));
            for (entity, id, name, labels) in nodes.chain(edges) {
                let key = TypeKey {
                    graph: schema.graph_id,
                    id: id.cast_unsigned(),
                };
                let labels = labels.iter().map(|label| text(label)).collect();
                types.insert(
                    (entity, key),
                    Arc::new(ElementType {
                        graph: graph.clone(),
                        name: text(name),
                        labels,
                    }),
                );
            }
        }
        Self(types)
    }
}
