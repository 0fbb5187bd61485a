//! JSON that a JavaScript reader takes without losing digits.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::temporal::Temporal;
use super::text::non_finite_name;
use crate::decode::info::ColumnInfo;
use crate::decode::rows::{Row, Rows};
use crate::value::{Edge, ElementType, Node, PathElement, Record, Value};

/// `Number.MAX_SAFE_INTEGER`
pub(super) const MAX_SAFE: u64 = (1 << 53) - 1;

/// Always a string, so that a reader has one type to expect.
struct Id(i64);

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(itoa::Buffer::new().format(self.0))
    }
}

/// JSON has no numbers for NaN and the infinities, so they go as their text.
struct Float<T>(T);

impl<T: Serialize + Into<f64> + Copy> Serialize for Float<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match non_finite_name(self.0.into()) {
            Some(name) => serializer.serialize_str(name),
            None => self.0.serialize(serializer),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => flag.serialize(serializer),
            Self::Int8(number) => number.serialize(serializer),
            Self::Int16(number) => number.serialize(serializer),
            Self::Int32(number) => number.serialize(serializer),
            Self::Int64(number) if number.unsigned_abs() > MAX_SAFE => {
                Id(*number).serialize(serializer)
            }
            Self::Int64(number) => number.serialize(serializer),
            Self::UInt8(number) => number.serialize(serializer),
            Self::UInt16(number) => number.serialize(serializer),
            Self::UInt32(number) => number.serialize(serializer),
            Self::UInt64(number) if *number > MAX_SAFE => serializer.collect_str(number),
            Self::UInt64(number) => number.serialize(serializer),
            Self::Float32(number) => Float(*number).serialize(serializer),
            Self::Float64(number) => Float(*number).serialize(serializer),
            Self::String(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => serializer.serialize_str(&String::from_utf8_lossy(bytes)),
            Self::Decimal(text) => serializer.serialize_str(text),
            Self::Date(date) => serializer.serialize_str(date.text().as_str()),
            Self::LocalTime(time) => serializer.serialize_str(time.text().as_str()),
            Self::ZonedTime(time) => serializer.serialize_str(time.text().as_str()),
            Self::LocalDateTime(datetime) => serializer.serialize_str(datetime.text().as_str()),
            Self::ZonedDateTime(datetime) => serializer.serialize_str(datetime.text().as_str()),
            Self::Duration(duration) => serializer.serialize_str(duration.text().as_str()),
            Self::List(items) | Self::Set(items) => items.serialize(serializer),
            // Pairs, because keys need not be strings.
            Self::Map(entries) => entries.serialize(serializer),
            Self::Record(record) => record.serialize(serializer),
            Self::Node(node) => node.serialize(serializer),
            Self::Edge(edge) => edge.serialize(serializer),
            Self::Path(path) => path.serialize(serializer),
            Self::Vector(vector) => serializer.collect_seq(vector.iter().copied().map(Float)),
            Self::Geography(geography) => serializer.collect_str(geography),
        }
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

fn end_element<M: SerializeMap>(
    mut map: M,
    element_type: &ElementType,
    properties: &Record,
) -> Result<M::Ok, M::Error> {
    map.serialize_entry("graph", &*element_type.graph)?;
    map.serialize_entry("type", &element_type.name)?;
    map.serialize_entry("labels", &element_type.labels)?;
    map.serialize_entry("properties", properties)?;
    map.end()
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(5))?;
        map.serialize_entry("id", &Id(self.id))?;
        end_element(map, &self.element_type, &self.properties)
    }
}

impl Serialize for Edge {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(8))?;
        map.serialize_entry("source", &Id(self.source))?;
        map.serialize_entry("target", &Id(self.target))?;
        map.serialize_entry("rank", &Id(self.rank))?;
        map.serialize_entry("directed", &self.directed)?;
        end_element(map, &self.element_type, &self.properties)
    }
}

impl Serialize for PathElement {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Node(node) => node.serialize(serializer),
            Self::Edge(edge) => edge.serialize(serializer),
        }
    }
}

/// `{"name": ..., "type": ...}`
impl Serialize for ColumnInfo {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([
            ("name", self.name()),
            ("type", &self.data_type().to_string()),
        ])
    }
}

/// An object, keyed by column name.
impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.columns.iter().map(ColumnInfo::name).zip(self.values))
    }
}

/// An array for each row.
impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|row| row.values))
    }
}
