//! Rows and values as serde deserializers.

use serde::de::value::{BorrowedStrDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::forward_to_deserialize_any;

use super::error::{DecodeError, Result};
use super::rows::Row;
use crate::value::{Edge, ElementType, Node, PathElement, Record, Value};

/// Anything that a row can hold.
#[derive(Clone, Copy)]
enum Part<'a> {
    Value(&'a Value),
    Node(&'a Node),
    Edge(&'a Edge),
    Id(i64),
    Name(&'a str),
    Labels(&'a [String]),
}

impl<'a> Part<'a> {
    fn of(value: &'a Value) -> Self {
        match value {
            Value::Node(node) => Self::Node(node),
            Value::Edge(edge) => Self::Edge(edge),
            _ => Self::Value(value),
        }
    }

    fn properties(self) -> Option<(&'a ElementType, &'a Record)> {
        match self {
            Self::Node(node) => Some((&node.element_type, &node.properties)),
            Self::Edge(edge) => Some((&edge.element_type, &edge.properties)),
            _ => None,
        }
    }

    /// What an element has beside its properties.
    fn attribute(self, name: &str) -> Option<Self> {
        let (element_type, _) = self.properties()?;
        Some(match (name, self) {
            ("_id", Self::Node(node)) => Self::Id(node.id),
            ("_source", Self::Edge(edge)) => Self::Id(edge.source),
            ("_target", Self::Edge(edge)) => Self::Id(edge.target),
            ("_rank", Self::Edge(edge)) => Self::Id(edge.rank),
            ("_graph", _) => Self::Name(&element_type.graph),
            ("_type", _) => Self::Name(&element_type.name),
            ("_labels", _) => Self::Labels(&element_type.labels),
            _ => return None,
        })
    }
}

fn fields(record: &Record) -> impl Iterator<Item = (Part<'_>, Part<'_>)> {
    record
        .iter()
        .map(|(name, value)| (Part::Name(name), Part::of(value)))
}

impl<'a> IntoDeserializer<'a, DecodeError> for Part<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Part<'a> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let value = match self {
            Self::Value(value) => value,
            Self::Node(Node { properties, .. }) | Self::Edge(Edge { properties, .. }) => {
                return MapDeserializer::new(fields(properties)).deserialize_any(visitor);
            }
            Self::Id(id) => return visitor.visit_i64(id),
            Self::Name(name) => return visitor.visit_borrowed_str(name),
            Self::Labels(labels) => {
                return SeqDeserializer::new(labels.iter().map(|label| Self::Name(label)))
                    .deserialize_any(visitor);
            }
        };
        match value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::UInt64(number) => visitor.visit_u64(*number),
            Value::Float32(number) => visitor.visit_f32(*number),
            Value::Float64(number) => visitor.visit_f64(*number),
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Decimal(text) => visitor.visit_borrowed_str(text),
            Value::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Value::List(items) | Value::Set(items) => {
                SeqDeserializer::new(items.iter().map(Self::of)).deserialize_any(visitor)
            }
            Value::Vector(vector) => {
                SeqDeserializer::new(vector.iter().copied()).deserialize_any(visitor)
            }
            Value::Map(entries) => MapDeserializer::new(
                entries
                    .iter()
                    .map(|(key, value)| (Self::of(key), Self::of(value))),
            )
            .deserialize_any(visitor),
            Value::Record(record) => MapDeserializer::new(fields(record)).deserialize_any(visitor),
            Value::Path(path) => {
                let elements = path.iter().map(|element| match element {
                    PathElement::Node(node) => Self::Node(node),
                    PathElement::Edge(edge) => Self::Edge(edge),
                });
                SeqDeserializer::new(elements).deserialize_any(visitor)
            }
            other => match other.as_integer() {
                Some(number) => visitor.visit_i64(number as i64),
                None => visitor.visit_string(other.to_string()),
            },
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if matches!(self, Self::Value(Value::Null)) {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    /// A literal such as `3.3` is a DECIMAL, which a float field should take.
    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Value(Value::Decimal(text)) => visitor.visit_f64(
                text.parse()
                    .map_err(<DecodeError as serde::de::Error>::custom)?,
            ),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        wanted: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let Some((_, properties)) = self.properties() else {
            return self.deserialize_any(visitor);
        };
        let attributes = wanted.iter().filter_map(|&name| {
            let attribute = self.attribute(name)?;
            if properties.get(name).is_some() {
                return None;
            }
            Some((Self::Name(name), attribute))
        });
        MapDeserializer::new(fields(properties).chain(attributes)).deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match self {
            Self::Value(Value::String(name)) => {
                visitor.visit_enum(BorrowedStrDeserializer::new(name))
            }
            Self::Name(name) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map identifier
    }
}

/// Walks a row, and puts the column's name on any error.
struct Cells<'a> {
    row: Row<'a>,
    next: usize,
}

impl<'a> MapAccess<'a> for Cells<'a> {
    type Error = DecodeError;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        self.row
            .columns
            .get(self.next)
            .map(|column| seed.deserialize(Part::Name(column.name())))
            .transpose()
    }

    fn next_value_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<T::Value> {
        let column = &self.row.columns[self.next];
        let value = &self.row.values[self.next];
        self.next += 1;
        seed.deserialize(Part::of(value))
            .map_err(|error| error.in_column(&column.cx.column))
    }
}

impl<'a> SeqAccess<'a> for Cells<'a> {
    type Error = DecodeError;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        if self.next == self.row.values.len() {
            return Ok(None);
        }
        self.next_value_seed(seed).map(Some)
    }
}

impl<'a> Deserializer<'a> for Row<'a> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(Cells { row: self, next: 0 })
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(Cells { row: self, next: 0 })
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        map struct enum identifier ignored_any
    }
}
