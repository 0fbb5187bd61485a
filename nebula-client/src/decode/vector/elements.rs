//! Nodes and edges.

use std::collections::HashMap;
use std::sync::Arc;

use super::record::{FieldVectors, RecordRef};
use super::{Layout, Vector};
use crate::decode::budget::Budget;
use crate::decode::context::{Entity, TypeKey};
use crate::decode::fixed::Fixed;
use crate::decode::reader::Reader;
use crate::decode::strings::Strings;
use crate::decode::types::{DataType, ElementTypes};
use crate::decode::{Context, Result};
use crate::proto::vector::NestedVector;
use crate::value::ElementType;
use crate::value::code::Code;

const NODE_SLOT: usize = 16;
/// A packed node leaves out the slot's padding.
const PACKED_NODE_HEADER: usize = 12;
const EDGE_SLOT: usize = 32;

/// A borrowed [`Node`](crate::Node).
#[derive(Clone, Copy)]
pub struct NodeRef<'a> {
    /// The server's internal id, which is not the primary key.
    pub id: i64,
    /// Its graph, type name and labels.
    pub element_type: &'a Arc<ElementType>,
    /// Its properties.
    pub properties: RecordRef<'a>,
}

/// A borrowed [`Edge`](crate::Edge).
#[derive(Clone, Copy)]
pub struct EdgeRef<'a> {
    /// The id of the node that it leaves.
    pub source: i64,
    /// The id of the node that it enters.
    pub target: i64,
    /// Tells parallel edges apart.
    pub rank: i64,
    /// If false, the order of the ends means nothing.
    pub directed: bool,
    /// Its graph, type name and labels.
    pub element_type: &'a Arc<ElementType>,
    /// Its properties.
    pub properties: RecordRef<'a>,
}

type Described<'a> = (&'a Arc<ElementType>, RecordRef<'a>);

impl<'a> NodeRef<'a> {
    #[inline(always)]
    fn new(
        header: &[u8],
        cx: &Context,
        describe: impl FnOnce(TypeKey) -> Result<Described<'a>>,
    ) -> Result<Self> {
        let id = i64::read(header, cx);
        let key = TypeKey {
            graph: i32::read(&header[8..], cx),
            id: (id.cast_unsigned() >> 48) as u32,
        };
        let (element_type, properties) = describe(key)?;
        Ok(Self {
            id,
            element_type,
            properties,
        })
    }

    pub(crate) fn read(reader: &mut Reader<'a>, depth: usize) -> Result<Self> {
        let cx = reader.cx;
        let header = reader.take(PACKED_NODE_HEADER)?;
        Self::new(header, cx, |key| {
            Ok((
                cx.element_type(Entity::Node, key)?,
                RecordRef::read(reader, depth)?,
            ))
        })
    }
}

impl<'a> EdgeRef<'a> {
    #[inline(always)]
    fn new(
        header: &[u8],
        cx: &Context,
        describe: impl FnOnce(TypeKey) -> Result<Described<'a>>,
    ) -> Result<Self> {
        let first = i64::read(header, cx);
        let second = i64::read(&header[8..], cx);
        let type_and_direction = u32::read(&header[28..], cx);
        let key = TypeKey {
            graph: i32::read(&header[24..], cx),
            id: type_and_direction & 0x3FFF_FFFF,
        };
        let direction = type_and_direction >> 30;
        let (source, target) = if direction == 1 {
            (second, first)
        } else {
            (first, second)
        };
        let (element_type, properties) = describe(key)?;
        Ok(Self {
            source,
            target,
            rank: i64::read(&header[16..], cx),
            directed: direction < 2,
            element_type,
            properties,
        })
    }

    pub(crate) fn read(reader: &mut Reader<'a>, depth: usize) -> Result<Self> {
        let cx = reader.cx;
        let header = reader.take(EDGE_SLOT)?;
        Self::new(header, cx, |key| {
            Ok((
                cx.element_type(Entity::Edge, key)?,
                RecordRef::read(reader, depth)?,
            ))
        })
    }
}

/// The property vectors of a flat NODE or EDGE vector, for each type in it, sorted by type.
pub(crate) struct ElementVector<'a>(Vec<(TypeKey, &'a Arc<ElementType>, FieldVectors<'a>)>);

impl<'a> ElementVector<'a> {
    pub fn new(
        source: &'a NestedVector,
        entity: Entity,
        types: &'a ElementTypes,
        budget: &mut Budget,
        cx: &'a Context,
    ) -> Result<Self> {
        let mut meta = Reader::new(&source.special_meta_data, cx);
        // A name can appear twice, for types that give it different value types.
        let names = (0..meta.count()?)
            .map(|_| meta.name())
            .collect::<Result<Vec<_>>>()?;
        // Types share children. Checking a shared string vector's UTF-8 once is enough.
        let mut strings = HashMap::<usize, Strings<'a>>::new();
        let mut entries = Vec::new();
        for _ in 0..meta.count()? {
            let key = meta.type_key(entity)?;
            let mut fields = Vec::new();
            for _ in 0..meta.count()? {
                let child = meta.count()?;
                let name = *names
                    .get(child)
                    .ok_or_else(|| cx.malformed("a property has no name"))?;
                budget.charge(name.len(), cx)?;
                let data_type = types
                    .0
                    .get(&key)
                    .and_then(|properties| properties.get(name));
                let vector = match (data_type, strings.get(&child)) {
                    (Some(DataType::String), Some(shared)) => {
                        budget.charge(size_of_val(&shared.chunks[..]), cx)?;
                        let layout = |_: &mut Budget| Ok(Layout::String(shared.clone()));
                        Vector::with_layout(
                            &source.nested_vectors[child],
                            Code::String,
                            budget,
                            cx,
                            layout,
                        )?
                    }
                    _ => Vector::child(source, child, data_type, budget, cx)?,
                };
                if let Layout::String(checked) = &vector.layout {
                    strings.entry(child).or_insert_with(|| checked.clone());
                }
                fields.push((name, vector));
            }
            // A type without a name is a fault only if a row has it.
            if let Ok(element_type) = cx.element_type(entity, key) {
                entries.push((key, element_type, FieldVectors::new(fields, budget, cx)?));
            }
        }
        entries.sort_by_key(|entry| entry.0);
        Ok(Self(entries))
    }

    #[inline(always)]
    fn describe(&self, key: TypeKey, row: usize, cx: &Context) -> Result<Described<'_>> {
        let entry = match &self.0[..] {
            [only] if only.0 == key => only,
            all => {
                let found = all.binary_search_by_key(&key, |entry| entry.0);
                &all[found.map_err(|_| cx.unknown_element_type())?]
            }
        };
        Ok((entry.1, RecordRef::flat(&entry.2, row)))
    }

    #[inline(always)]
    pub fn node(&self, owner: &Vector<'_>, row: usize) -> Result<NodeRef<'_>> {
        NodeRef::new(owner.slot(row, NODE_SLOT)?, owner.cx, |key| {
            self.describe(key, row, owner.cx)
        })
    }

    #[inline(always)]
    pub fn edge(&self, owner: &Vector<'_>, row: usize) -> Result<EdgeRef<'_>> {
        EdgeRef::new(owner.slot(row, EDGE_SLOT)?, owner.cx, |key| {
            self.describe(key, row, owner.cx)
        })
    }
}
