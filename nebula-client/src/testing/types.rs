//! Finds the column type, and the node and edge type ids, that a set of values needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::decode::context::{Entity, TypeKey};
use crate::decode::types::{DataType, ElementTypes, Fields};
use crate::proto::vector::{EdgeType, NodeType, PropertyGraphSchema};
use crate::value::code::{Code, with_fixed_types};
use crate::value::{Edge, ElementType, Node, PathElement, Record, Value};

/// A node or an edge, wherever it is held.
#[derive(Clone, Copy)]
pub(super) enum Element<'a> {
    Node(&'a Node),
    Edge(&'a Edge),
}

impl<'a> Element<'a> {
    pub fn of(value: &'a Value) -> Option<Self> {
        match value {
            Value::Node(node) => Some(Self::Node(node)),
            Value::Edge(edge) => Some(Self::Edge(edge)),
            _ => None,
        }
    }

    pub fn of_path(element: &'a PathElement) -> Self {
        match element {
            PathElement::Node(node) => Self::Node(node),
            PathElement::Edge(edge) => Self::Edge(edge),
        }
    }

    pub fn entity(self) -> Entity {
        if matches!(self, Self::Node(_)) {
            Entity::Node
        } else {
            Entity::Edge
        }
    }

    pub fn properties(self) -> &'a Record {
        let (Self::Node(Node { properties, .. }) | Self::Edge(Edge { properties, .. })) = self;
        properties
    }
}

/// The items of a list or set. Anything else has none.
pub(super) fn items(value: &Value) -> &[Value] {
    if let Value::List(items) | Value::Set(items) = value {
        items
    } else {
        &[]
    }
}

pub(super) fn entries(value: &Value) -> &[(Value, Value)] {
    if let Value::Map(entries) = value {
        entries
    } else {
        &[]
    }
}

pub(super) fn steps(value: &Value) -> impl ExactSizeIterator<Item = Element<'_>> {
    (if let Value::Path(path) = value {
        &path[..]
    } else {
        &[]
    })
    .iter()
    .map(Element::of_path)
}

/// The one type of all the values that are not null, or else ANY.
pub(super) fn common_code<'a>(values: impl IntoIterator<Item = &'a Value>) -> Code {
    let codes = values
        .into_iter()
        .filter(|value| !value.is_null())
        .map(Value::code);
    codes
        .reduce(|common, code| if common == code { code } else { Code::Any })
        .unwrap_or(Code::Null)
}

/// Gives ids to graphs and types as they are met.
#[derive(Default)]
pub(super) struct Registry {
    graphs: Vec<Arc<str>>,
    types: BTreeMap<(Entity, TypeKey), Arc<ElementType>>,
}

impl Registry {
    pub fn key(&mut self, element: Element<'_>) -> TypeKey {
        let (Element::Node(Node { element_type, .. }) | Element::Edge(Edge { element_type, .. })) =
            element;
        if !self.graphs.contains(&element_type.graph) {
            self.graphs.push(element_type.graph.clone());
        }
        let graph = self
            .graphs
            .iter()
            .take_while(|known| **known != element_type.graph)
            .count() as i32
            + 1;
        let id = match element {
            Element::Node(node) => (node.id.cast_unsigned() >> 48) as u32,
            Element::Edge(_) => {
                let known = self
                    .types
                    .iter()
                    .find(|((entity, _), known)| *entity == Entity::Edge && *known == element_type);
                known.map_or(1024 + self.types.len() as u32, |((_, key), _)| key.id)
            }
        };
        let key = TypeKey { graph, id };
        let known = self
            .types
            .entry((element.entity(), key))
            .or_insert_with(|| element_type.clone());
        assert!(
            known == element_type,
            "the top 16 bits of a node's id must tell its type"
        );
        key
    }

    pub fn graph_schemas(&self) -> Vec<PropertyGraphSchema> {
        let schema = |(graph_id, name): (i32, &Arc<str>)| PropertyGraphSchema {
            graph_id,
            graph_name: name.to_string().into(),
            ..Default::default()
        };
        let mut schemas: Vec<_> = (1..).zip(&self.graphs).map(schema).collect();
        for ((entity, key), element_type) in &self.types {
            let schema = &mut schemas[key.graph as usize - 1];
            let id = key.id as i32;
            let name = element_type.name.clone().into();
            let label = element_type
                .labels
                .iter()
                .map(|label| label.clone().into())
                .collect();
            match entity {
                Entity::Node => schema.node_type.push(NodeType {
                    node_type_id: id,
                    node_type_name: name,
                    label,
                }),
                Entity::Edge => schema.edge_type.push(EdgeType {
                    edge_type_id: id,
                    edge_type_name: name,
                    label,
                }),
            }
        }
        schemas
    }

    pub fn infer<'a>(&mut self, values: impl IntoIterator<Item = &'a Value>) -> DataType {
        self.infer_present(
            values
                .into_iter()
                .filter(|value| !value.is_null())
                .collect(),
        )
    }

    fn infer_present(&mut self, values: Vec<&Value>) -> DataType {
        let all = || values.iter().copied();
        macro_rules! infer {
            ($($variant:ident: $type:ty),*) => {
                match common_code(all()) {
                    $(Code::$variant => DataType::$variant,)*
                    Code::Null => DataType::Null,
                    Code::String => DataType::String,
                    Code::Decimal => DataType::Decimal,
                    Code::Geography => DataType::Geography,
                    Code::Any => DataType::Any,
                    Code::List => DataType::List(Box::new(self.infer(all().flat_map(items)))),
                    Code::Set => DataType::Set(Box::new(self.infer(all().flat_map(items)))),
                    Code::Map => DataType::Map(
                        Box::new(self.infer(all().flat_map(entries).map(|(key, _)| key))),
                        Box::new(self.infer(all().flat_map(entries).map(|(_, value)| value))),
                    ),
                    Code::Record => {
                        let records: Vec<_> = all().filter_map(crate::FromValue::from_value).collect();
                        self.fields(&records).map_or(DataType::Any, |fields| DataType::Record(Box::new(fields)))
                    }
                    Code::Node => DataType::Node(self.element_types(all().filter_map(Element::of), Entity::Node)),
                    Code::Edge => DataType::Edge(self.element_types(all().filter_map(Element::of), Entity::Edge)),
                    Code::Path => DataType::Path {
                        nodes: self.element_types(all().flat_map(steps), Entity::Node),
                        edges: self.element_types(all().flat_map(steps), Entity::Edge),
                    },
                    Code::Vector => {
                        let dimensions = || all().filter_map(<&[f32] as crate::FromValue>::from_value).map(<[f32]>::len);
                        let common = dimensions().min().filter(|&least| dimensions().max() == Some(least));
                        common.map_or(DataType::Any, |dimension| DataType::Vector(dimension as u32))
                    }
                }
            };
        }
        with_fixed_types!(infer)
    }

    /// `None` unless all the records have the same names.
    fn fields(&mut self, records: &[&Record]) -> Option<Fields> {
        let names = &records.first()?.names;
        if records.iter().any(|record| record.names != *names) {
            return None;
        }
        let mut fields = Fields::default();
        for (position, name) in names.iter().enumerate() {
            fields.entry(
                name,
                self.infer(records.iter().map(|record| &record.values[position])),
            );
        }
        Some(fields)
    }

    fn element_types<'a>(
        &mut self,
        elements: impl Iterator<Item = Element<'a>>,
        entity: Entity,
    ) -> ElementTypes {
        let mut by_type = BTreeMap::<_, Vec<_>>::new();
        for element in elements.filter(|element| element.entity() == entity) {
            by_type
                .entry(self.key(element))
                .or_default()
                .push(element.properties());
        }
        let mut fields = |records: Vec<_>| {
            self.fields(&records)
                .expect("elements of one type have the same properties")
        };
        ElementTypes(
            by_type
                .into_iter()
                .map(|(key, records)| (key, fields(records)))
                .collect(),
        )
    }
}
