//! Writes flat and const vectors.

use super::types::{Element, Registry, entries, items, steps};
use super::writer::{Writer, bitmap};
use crate::decode::context::Entity;
use crate::decode::fixed::Fixed;
use crate::decode::strings::{self, MAX_INLINE};
use crate::decode::types::{DataType, ElementTypes};
use crate::decode::vector::path::{LAST, NEXT_IS_EDGE};
use crate::decode::vector::{CONST, FLAT, NO_NULLS};
use crate::proto::vector::{NestedVector, VectorCommonMetaData};
use crate::value::code::with_fixed_types;
use crate::value::{FromValue, Record, Value};

/// Small enough that an ordinary batch needs several.
const CHUNK_BYTES: usize = 32 << 10;

pub(super) struct Encoder {
    pub types: Registry,
    pub big_endian: bool,
}

/// A vector's bytes, before its row count and nulls are added.
struct Parts {
    data: Writer,
    meta: Writer,
    children: Vec<NestedVector>,
}

impl Parts {
    fn finish(
        self,
        kind: u8,
        present: impl ExactSizeIterator<Item = bool> + Clone,
    ) -> NestedVector {
        let no_nulls = present.clone().all(|present| present);
        NestedVector {
            num_nested_vectors: self.children.len() as u32,
            common_meta_data: Some(VectorCommonMetaData {
                num_records: present.len() as u32,
                vector_content_type: u32::from(kind) | if no_nulls { NO_NULLS } else { 0 },
            }),
            special_meta_data: self.meta.bytes.into(),
            vector_data: self.data.bytes.into(),
            null_bit_map: if no_nulls {
                Vec::new()
            } else {
                bitmap(present)
            }
            .into(),
            nested_vectors: self.children,
        }
    }
}

#[derive(Default)]
struct Chunks(Vec<Vec<u8>>);

impl Chunks {
    /// Gives the chunk and the offset.
    fn push(&mut self, bytes: &[u8]) -> (usize, usize) {
        if self
            .0
            .last()
            .is_none_or(|last| last.len() + bytes.len() > CHUNK_BYTES)
        {
            self.0.push(Vec::new());
        }
        let chunk = self.0.len() - 1;
        self.0[chunk].extend_from_slice(bytes);
        (chunk, self.0[chunk].len() - bytes.len())
    }
}

fn store(bytes: Vec<u8>) -> NestedVector {
    NestedVector {
        vector_data: bytes.into(),
        ..Default::default()
    }
}

fn slot_size(data_type: &DataType) -> usize {
    macro_rules! size {
        ($($variant:ident: $type:ty),*) => {
            match data_type {
                $(DataType::$variant => <$type>::SIZE,)*
                DataType::Null | DataType::Record(_) => 0,
                DataType::String | DataType::Decimal => strings::SLOT,
                DataType::Vector(dimension) => *dimension as usize * f32::SIZE,
                _ => 8,
            }
        };
    }
    with_fixed_types!(size)
}

fn field<'a>(record: Option<&'a Record>, name: &str) -> &'a Value {
    record
        .and_then(|record| record.get(name))
        .unwrap_or(const { &Value::Null })
}

impl Encoder {
    pub fn writer(&self) -> Writer {
        Writer {
            bytes: Vec::new(),
            big_endian: self.big_endian,
        }
    }

    fn parts(&self) -> Parts {
        Parts {
            data: self.writer(),
            meta: self.writer(),
            children: Vec::new(),
        }
    }

    pub fn constant(&mut self, value: &Value, rows: usize) -> NestedVector {
        let mut parts = self.parts();
        parts.data.packed(value, &mut self.types);
        parts.finish(CONST, std::iter::repeat_n(!value.is_null(), rows))
    }

    pub fn flat(&mut self, data_type: &DataType, values: Vec<&Value>) -> NestedVector {
        let all = || values.iter().copied();
        let parts = match data_type {
            DataType::Node(types) => self.elements(
                Entity::Node,
                types,
                &all().map(Element::of).collect::<Vec<_>>(),
            ),
            DataType::Edge(types) => self.elements(
                Entity::Edge,
                types,
                &all().map(Element::of).collect::<Vec<_>>(),
            ),
            DataType::Path { nodes, edges } => self.paths(nodes, edges, &values),
            _ => {
                let mut parts = self.slots(data_type, &values);
                match data_type {
                    DataType::List(item) | DataType::Set(item) => parts
                        .children
                        .push(self.flat(item, all().flat_map(items).collect())),
                    DataType::Map(key, value) => parts.children.extend([
                        self.flat(key, all().flat_map(entries).map(|(key, _)| key).collect()),
                        self.flat(
                            value,
                            all().flat_map(entries).map(|(_, value)| value).collect(),
                        ),
                    ]),
                    DataType::Record(fields) => fields.iter().for_each(|(name, field_type)| {
                        parts.meta.name(name);
                        parts.children.push(
                            self.flat(
                                field_type,
                                all()
                                    .map(|value| field(<&Record>::from_value(value), name))
                                    .collect(),
                            ),
                        );
                    }),
                    DataType::Any => parts
                        .children
                        .insert(0, store(all().map(|value| value.code() as u8).collect())),
                    _ => {}
                }
                parts
            }
        };
        parts.finish(FLAT, all().map(|value| !value.is_null()))
    }

    /// The slots, and any chunks that they point into.
    fn slots(&mut self, data_type: &DataType, values: &[&Value]) -> Parts {
        let mut parts = self.parts();
        let mut chunks = Chunks::default();
        let mut next_item = 0;
        for (row, &value) in values.iter().enumerate() {
            let out = &mut parts.data;
            match (data_type, value) {
                (_, Value::Null) | (DataType::Record(_), _) => out,
                _ if value.has_fixed_size() => out.packed(value, &mut self.types),
                (DataType::Any | DataType::Geography, _) => {
                    let (chunk, offset) =
                        chunks.push(&self.writer().packed(value, &mut self.types).bytes);
                    out.count(chunk).count(offset)
                }
                (DataType::String | DataType::Decimal, _) => {
                    let text = <&[u8]>::from_value(value)
                        .or(<&str>::from_value(value).map(str::as_bytes))
                        .unwrap_or_default();
                    if text.len() <= MAX_INLINE {
                        out.count(text.len()).raw(text)
                    } else {
                        let (chunk, offset) = chunks.push(text);
                        out.count(text.len())
                            .raw(&text[..4])
                            .count(offset)
                            .count(chunk)
                    }
                }
                (_, Value::Vector(vector)) => out.floats(vector),
                _container => {
                    let len = items(value).len() + entries(value).len();
                    next_item += len;
                    out.count(next_item - len).count(len)
                }
            };
            parts.data.bytes.resize((row + 1) * slot_size(data_type), 0);
        }
        parts.children = chunks.0.into_iter().map(store).collect();
        parts
    }

    fn elements(
        &mut self,
        entity: Entity,
        types: &ElementTypes,
        elements: &[Option<Element<'_>>],
    ) -> Parts {
        let mut parts = self.parts();
        let keyed: Vec<_> = elements
            .iter()
            .map(|element| element.map(|element| (element, self.types.key(element))))
            .collect();
        for (row, element) in keyed.iter().enumerate() {
            element.map(|(element, key)| parts.data.element_header(element, key));
            parts
                .data
                .bytes
                .resize((row + 1) * if entity == Entity::Node { 16 } else { 32 }, 0);
        }
        // Types share a child where they agree on a property's name and type.
        let mut children = Vec::new();
        for property in types.properties().flat_map(|fields| fields.iter()) {
            if !children.contains(&property) {
                children.push(property);
            }
        }
        parts.meta.count(children.len());
        for &(name, data_type) in &children {
            parts.meta.name(name);
            let owners = keyed.iter().map(|element| {
                element.filter(|(_, key)| types.0[key].get(name) == Some(data_type))
            });
            let values =
                owners.map(|owner| field(owner.map(|(element, _)| element.properties()), name));
            parts.children.push(self.flat(data_type, values.collect()));
        }
        parts.meta.count(types.0.len());
        for (key, fields) in &types.0 {
            parts.meta.type_key(entity, *key).count(fields.iter().len());
            for property in fields.iter() {
                parts.meta.count(
                    children
                        .iter()
                        .take_while(|child| **child != property)
                        .count(),
                );
            }
        }
        parts
    }

    fn paths(&mut self, nodes: &ElementTypes, edges: &ElementTypes, paths: &[&Value]) -> Parts {
        let mut parts = self.parts();
        let mut pairs = Vec::new();
        for (entity, types) in [(Entity::Node, nodes), (Entity::Edge, edges)] {
            parts.meta.count(types.0.len());
            for (pair, key) in types.0.keys().enumerate() {
                parts.meta.type_key(entity, *key).short_count(pair);
                pairs.push(((entity, *key), pair as u64, Vec::new(), Vec::new()));
            }
        }
        for path in paths {
            // Each step's entry, and the link that points to it.
            let placed = steps(path).map(|step| {
                let wanted = (step.entity(), self.types.key(step));
                let entry = pairs
                    .iter()
                    .take_while(|(known, ..)| *known != wanted)
                    .count();
                let (_, pair, elements, _) = &mut pairs[entry];
                elements.push(Some(step));
                (
                    entry,
                    *pair << 32
                        | (elements.len() as u64 - 1)
                        | if wanted.0 == Entity::Edge {
                            NEXT_IS_EDGE
                        } else {
                            0
                        },
                )
            });
            let placed: Vec<_> = placed.collect();
            for (at, (entry, _)) in placed.iter().enumerate() {
                pairs[*entry].3.push(Value::UInt64(
                    placed.get(at + 1).map_or(LAST, |next| next.1),
                ));
            }
            let [first, last] =
                [placed.first(), placed.last()].map(|end| end.map_or(0, |end| end.1));
            parts
                .data
                .count(placed.len())
                .number((first >> 32) as u16)
                .number((last >> 32) as u16);
            parts.data.number(first as u32).number(last as u32);
        }
        for ((entity, key), _, elements, links) in pairs {
            let types = if entity == Entity::Node { nodes } else { edges };
            let only = ElementTypes([(key, types.0[&key].clone())].into());
            parts.children.push(
                self.elements(entity, &only, &elements)
                    .finish(FLAT, elements.iter().map(|_| true)),
            );
            parts
                .children
                .push(self.flat(&DataType::UInt64, links.iter().collect()));
        }
        parts
    }
}
