//! Writes numbers, type descriptors and packed values.

use super::types::{Element, Registry, common_code, steps};
use crate::decode::context::{Entity, TypeKey};
use crate::decode::geography::{LINE_STRING, POINT, POLYGON};
use crate::decode::types::{DataType, ElementTypes, Fields};
use crate::value::code::Code;
use crate::value::{Date, DateTime, Geography, Interval, Point, Record, Shape, Time, Value};

/// Bytes in one byte order.
#[derive(Clone)]
pub(super) struct Writer {
    pub bytes: Vec<u8>,
    pub big_endian: bool,
}

pub(super) fn bitmap(present: impl ExactSizeIterator<Item = bool>) -> Vec<u8> {
    let mut bits = vec![0; present.len().div_ceil(8)];
    present
        .enumerate()
        .for_each(|(index, present)| bits[index / 8] |= u8::from(present) << (index % 8));
    bits
}

impl Writer {
    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub fn number<T: bytemuck::NoUninit>(&mut self, number: T) -> &mut Self {
        let start = self.bytes.len();
        self.raw(bytemuck::bytes_of(&number));
        if self.big_endian != cfg!(target_endian = "big") {
            self.bytes[start..].reverse();
        }
        self
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.number(u32::try_from(count).expect("the count fits 32 bits"))
    }

    pub fn short_count(&mut self, count: usize) -> &mut Self {
        self.number(u16::try_from(count).expect("the count fits 16 bits"))
    }

    pub fn code(&mut self, code: Code) -> &mut Self {
        self.number(code as u8)
    }

    pub fn name(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        self.short_count(name.as_ref().len()).raw(name.as_ref())
    }

    pub fn type_key(&mut self, entity: Entity, key: TypeKey) -> &mut Self {
        self.number(key.graph);
        if entity == Entity::Node {
            self.number(key.id as u16)
        } else {
            self.number(key.id)
        }
    }

    pub fn descriptor(&mut self, data_type: &DataType) -> &mut Self {
        self.code(data_type.code());
        match data_type {
            DataType::Decimal => self.number(38u16).number(10u16),
            DataType::List(item) | DataType::Set(item) => self.descriptor(item),
            DataType::Map(key, value) => self.descriptor(key).descriptor(value),
            DataType::Record(fields) => self.field_types(fields),
            DataType::Node(types) => self.element_types(Entity::Node, types),
            DataType::Edge(types) => self.element_types(Entity::Edge, types),
            DataType::Path { nodes, edges } => {
                self.count(2)
                    .code(Code::Node)
                    .element_types(Entity::Node, nodes);
                self.code(Code::Edge).element_types(Entity::Edge, edges)
            }
            DataType::Vector(dimension) => self.number(*dimension).code(Code::Float32),
            _ => self,
        }
    }

    fn field_types(&mut self, fields: &Fields) -> &mut Self {
        fields
            .iter()
            .fold(self.count(fields.iter().len()), |out, (name, field)| {
                out.name(name).descriptor(field)
            })
    }

    fn element_types(&mut self, entity: Entity, types: &ElementTypes) -> &mut Self {
        types
            .0
            .iter()
            .fold(self.count(types.0.len()), |out, (key, fields)| {
                out.type_key(entity, *key).field_types(fields)
            })
    }

    fn time(&mut self, time: Time) -> &mut Self {
        self.raw(&[time.hour, time.minute, time.second, 0])
            .number(time.microsecond)
    }

    fn datetime(
        &mut self,
        DateTime {
            date: Date { year, month, day },
            time,
        }: DateTime,
    ) -> &mut Self {
        let parts = [
            (month, 16),
            (day, 20),
            (time.hour, 25),
            (time.minute, 30),
            (time.second, 36),
        ];
        let ends = u64::from(year as u16) | u64::from(time.microsecond) << 42;
        self.number(parts.iter().fold(ends, |packed, &(part, shift)| {
            packed | u64::from(part) << shift
        }))
    }

    pub fn floats(&mut self, vector: &[f32]) -> &mut Self {
        vector.iter().fold(self, |out, &number| out.number(number))
    }

    fn points<'a>(&mut self, points: impl IntoIterator<Item = &'a Point>) -> &mut Self {
        points.into_iter().fold(self, |out, point| {
            out.number(point.longitude).number(point.latitude)
        })
    }

    fn geography(&mut self, Geography { srid, shape }: &Geography) -> &mut Self {
        match shape {
            Shape::Point(point) => self.number(POINT).number(*srid).points([point]),
            Shape::LineString(points) => self
                .number(LINE_STRING)
                .number(*srid)
                .count(points.len())
                .points(points),
            Shape::Polygon(rings) => {
                self.number(POLYGON)
                    .number(*srid)
                    .count(rings.len())
                    .count(0);
                let mut end = 0;
                for ring in rings {
                    end += ring.len();
                    self.count(end);
                }
                self.points(rings.iter().flatten())
            }
        }
    }

    /// A node's id and graph, or an edge's whole slot.
    pub fn element_header(&mut self, element: Element<'_>, key: TypeKey) -> &mut Self {
        match element {
            Element::Node(node) => self.number(node.id).number(key.graph),
            Element::Edge(edge) => {
                // A server sends some edges as seen from their target.
                let (first, second, direction) = match edge.directed {
                    true if edge.rank % 2 == 0 => (edge.source, edge.target, 0u32),
                    true => (edge.target, edge.source, 1),
                    false => (edge.source, edge.target, 2),
                };
                self.number(first)
                    .number(second)
                    .number(edge.rank)
                    .number(key.graph)
                    .number(key.id | direction << 30)
            }
        }
    }

    /// A value without its code. For a fixed-size type, these are also the bytes of its flat slot.
    pub fn packed(&mut self, value: &Value, types: &mut Registry) -> &mut Self {
        match value {
            Value::Null => self,
            Value::Bool(flag) => self.number(*flag),
            Value::Int8(number) => self.number(*number),
            Value::Int16(number) => self.number(*number),
            Value::Int32(number) => self.number(*number),
            Value::Int64(number) => self.number(*number),
            Value::UInt8(number) => self.number(*number),
            Value::UInt16(number) => self.number(*number),
            Value::UInt32(number) => self.number(*number),
            Value::UInt64(number) => self.number(*number),
            Value::Float32(number) => self.number(*number),
            Value::Float64(number) => self.number(*number),
            Value::String(text) => self.name(text),
            Value::Bytes(bytes) => self.name(bytes),
            Value::Decimal(text) => self.name(&**text),
            Value::Date(date) => self.number(date.year as i16).raw(&[date.month, date.day]),
            Value::LocalTime(time) => self.time(*time),
            Value::ZonedTime(zoned) => self.time(zoned.time.add_minutes(-zoned.offset_minutes).0),
            Value::LocalDateTime(datetime) => self.datetime(*datetime),
            Value::ZonedDateTime(zoned) => {
                self.datetime(zoned.datetime.add_minutes(-zoned.offset_minutes))
            }
            Value::Duration(Interval::Months(months)) => self.number(months << 1 | 1),
            Value::Duration(Interval::Microseconds(microseconds)) => self.number(microseconds << 1),
            Value::List(items) => self.packed_items(Code::List, items.iter().collect(), types),
            Value::Set(items) => self.packed_items(Code::Set, items.iter().collect(), types),
            Value::Map(entries) => self
                .packed_items(
                    Code::Set,
                    entries.iter().map(|(key, _)| key).collect(),
                    types,
                )
                .packed_items(
                    Code::Set,
                    entries.iter().map(|(_, value)| value).collect(),
                    types,
                ),
            Value::Record(record) => self.packed_fields(record, types),
            Value::Node(node) => self.packed_element(Element::Node(node), types),
            Value::Edge(edge) => self.packed_element(Element::Edge(edge), types),
            Value::Path(path) => steps(value).fold(self.short_count(path.len()), |out, step| {
                out.code(if step.entity() == Entity::Node {
                    Code::Node
                } else {
                    Code::Edge
                })
                .packed_element(step, types)
            }),
            Value::Vector(vector) => self.short_count(vector.len()).floats(vector),
            Value::Geography(geography) => self.geography(geography),
        }
    }

    fn packed_items(
        &mut self,
        container: Code,
        items: Vec<&Value>,
        types: &mut Registry,
    ) -> &mut Self {
        let code = common_code(items.iter().copied());
        self.code(code);
        if container == Code::List {
            self.short_count(items.len())
        } else {
            self.count(items.len())
        };
        self.raw(&bitmap(items.iter().map(|item| !item.is_null())));
        for item in items.into_iter().filter(|item| !item.is_null()) {
            if code == Code::Any {
                self.code(item.code());
            }
            self.packed(item, types);
        }
        self
    }

    fn packed_fields(&mut self, record: &Record, types: &mut Registry) -> &mut Self {
        record
            .iter()
            .fold(self.short_count(record.len()), |out, (name, value)| {
                out.name(name).code(value.code()).packed(value, types)
            })
    }

    fn packed_element(&mut self, element: Element<'_>, types: &mut Registry) -> &mut Self {
        self.element_header(element, types.key(element))
            .packed_fields(element.properties(), types)
    }
}
