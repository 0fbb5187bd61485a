//! How each GQL type is laid out in Arrow.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType as Arrow, Field, TimeUnit};

use crate::decode::Context;
use crate::decode::types::{DataType, ElementTypes, Fields};

/// A type, its Arrow type, and the same for each of the Arrow type's children. Made once for a table.
pub(super) struct Plan<'a> {
    pub source: Source<'a>,
    pub arrow: Arrow,
    pub children: Vec<Plan<'a>>,
}

pub(super) enum Source<'a> {
    /// A type that the server describes, other than those below.
    Plain(&'a DataType),
    /// A record, or the properties of all types in a column. The map gives each name's child.
    Fields(HashMap<&'a str, usize>),
    Node,
    Edge,
}

/// Calls a macro with the types that are one number in Arrow, as `Variant: ArrowType`, and `= conversion`
/// where the number is not the value itself.
macro_rules! with_primitives {
    ($callback:ident) => {
        $callback! {
            Int8: Int8Type, Int16: Int16Type, Int32: Int32Type, Int64: Int64Type,
            UInt8: UInt8Type, UInt16: UInt16Type, UInt32: UInt32Type, UInt64: UInt64Type,
            Float32: Float32Type, Float64: Float64Type,
            Date: Date32Type = $crate::Date::unix_days,
            LocalTime: Time64MicrosecondType = $crate::Time::microseconds,
            ZonedTime: Time64MicrosecondType = |zoned: $crate::ZonedTime| zoned.time.microseconds(),
            LocalDateTime: TimestampMicrosecondType = $crate::DateTime::unix_microseconds,
            ZonedDateTime: TimestampMicrosecondType = $crate::ZonedDateTime::unix_microseconds,
        }
    };
}
pub(super) use with_primitives;

pub(super) fn item(arrow: Arrow) -> Arc<Field> {
    Arc::new(Field::new_list_field(arrow, true))
}

fn structure<'a>(fields: impl IntoIterator<Item = (&'a str, Arrow)>) -> Arrow {
    Arrow::Struct(
        fields
            .into_iter()
            .map(|(name, arrow)| Field::new(name, arrow, true))
            .collect(),
    )
}

impl<'a> Plan<'a> {
    pub fn new(data_type: &'a DataType, cx: &Context) -> Self {
        let children = match data_type {
            DataType::Record(fields) => return Self::fields([&**fields], cx),
            DataType::Node(types) => return Self::element(Source::Node, types, cx),
            DataType::Edge(types) => return Self::element(Source::Edge, types, cx),
            DataType::List(item) | DataType::Set(item) => vec![Self::new(item, cx)],
            DataType::Map(key, value) => vec![Self::new(key, cx), Self::new(value, cx)],
            DataType::Path { nodes, edges } => {
                vec![
                    Self::element(Source::Node, nodes, cx),
                    Self::element(Source::Edge, edges, cx),
                ]
            }
            _ => Vec::new(),
        };
        let child = |index: usize| children[index].arrow.clone();
        let list = |arrow| Arrow::LargeList(item(arrow));
        let arrow = match data_type {
            DataType::Null => Arrow::Null,
            DataType::Bool => Arrow::Boolean,
            DataType::Int8 => Arrow::Int8,
            DataType::Int16 => Arrow::Int16,
            DataType::Int32 => Arrow::Int32,
            DataType::Int64 => Arrow::Int64,
            DataType::UInt8 => Arrow::UInt8,
            DataType::UInt16 => Arrow::UInt16,
            DataType::UInt32 => Arrow::UInt32,
            DataType::UInt64 => Arrow::UInt64,
            DataType::Float32 => Arrow::Float32,
            DataType::Float64 => Arrow::Float64,
            DataType::Date => Arrow::Date32,
            DataType::LocalTime | DataType::ZonedTime => Arrow::Time64(TimeUnit::Microsecond),
            DataType::LocalDateTime => Arrow::Timestamp(TimeUnit::Microsecond, None),
            DataType::ZonedDateTime => {
                let sign = if cx.offset_minutes < 0 { '-' } else { '+' };
                let minutes = cx.offset_minutes.unsigned_abs();
                Arrow::Timestamp(
                    TimeUnit::Microsecond,
                    Some(format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60).into()),
                )
            }
            // Polars does not read Arrow's interval type.
            DataType::Duration => structure([
                ("months", Arrow::Int64),
                ("time", Arrow::Duration(TimeUnit::Microsecond)),
            ]),
            DataType::List(_) | DataType::Set(_) => list(child(0)),
            // Arrow's own map type forbids null keys.
            DataType::Map(..) => list(structure([("key", child(0)), ("value", child(1))])),
            DataType::Path { .. } => {
                structure([("nodes", list(child(0))), ("edges", list(child(1)))])
            }
            DataType::Vector(dimension) => Arrow::FixedSizeList(
                item(Arrow::Float32),
                (*dimension).try_into().unwrap_or(i32::MAX),
            ),
            _ => Arrow::Utf8View,
        };
        Self {
            source: Source::Plain(data_type),
            arrow,
            children,
        }
    }

    fn fields(owners: impl IntoIterator<Item = &'a Fields>, cx: &Context) -> Self {
        let mut positions = HashMap::new();
        let mut merged = Vec::<(&str, &DataType)>::new();
        for (name, data_type) in owners.into_iter().flat_map(Fields::iter) {
            let position = *positions.entry(name).or_insert(merged.len());
            match merged.get_mut(position) {
                None => merged.push((name, data_type)),
                Some((_, known @ DataType::Null)) => *known = data_type,
                Some((_, known)) if *known != data_type && *data_type != DataType::Null => {
                    *known = const { &DataType::Any }
                }
                Some(_) => {}
            }
        }
        let children: Vec<_> = merged
            .iter()
            .map(|(_, data_type)| Self::new(data_type, cx))
            .collect();
        let arrow = structure(
            merged
                .iter()
                .zip(&children)
                .map(|((name, _), child)| (*name, child.arrow.clone())),
        );
        Self {
            source: Source::Fields(positions),
            arrow,
            children,
        }
    }

    fn element(source: Source<'a>, types: &'a ElementTypes, cx: &Context) -> Self {
        let properties = Self::fields(types.properties(), cx);
        let identity = match source {
            Source::Node => vec![("id", Arrow::Int64)],
            _ => vec![
                ("source", Arrow::Int64),
                ("target", Arrow::Int64),
                ("rank", Arrow::Int64),
                ("directed", Arrow::Boolean),
            ],
        };
        let description = [
            ("graph", Arrow::Utf8View),
            ("type", Arrow::Utf8View),
            ("labels", Arrow::LargeList(item(Arrow::Utf8View))),
            ("properties", properties.arrow.clone()),
        ];
        Self {
            source,
            arrow: structure(identity.into_iter().chain(description)),
            children: vec![properties],
        }
    }
}
