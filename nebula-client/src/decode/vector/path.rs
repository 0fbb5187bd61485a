//! Paths. A flat path is a linked list through one element vector for each node and edge type.

use super::elements::{EdgeRef, ElementVector, NodeRef};
use super::{Layout, ValueRef, Vector};
use crate::decode::budget::Budget;
use crate::decode::context::Entity;
use crate::decode::fixed::Fixed;
use crate::decode::reader::Reader;
use crate::decode::types::{DataType, ElementTypes};
use crate::decode::{Context, Result};
use crate::proto::vector::NestedVector;
use crate::value::code::Code;

pub(crate) const LAST: u64 = 1 << 63;
pub(crate) const NEXT_IS_EDGE: u64 = 1 << 62;

/// A borrowed [`PathElement`](crate::PathElement).
#[derive(Clone, Copy)]
pub enum PathElementRef<'a> {
    /// A node of the path.
    Node(NodeRef<'a>),
    /// An edge of the path.
    Edge(EdgeRef<'a>),
}

struct Entry<'a> {
    /// The pair index, placed as in a link, with [`NEXT_IS_EDGE`] for edges.
    key: u64,
    elements: Vector<'a>,
    links: Vector<'a>,
}

const KEY_BITS: u64 = NEXT_IS_EDGE | 0xFFFF << 32;

/// The entries of a flat PATH vector, sorted by key.
pub(crate) struct PathVector<'a> {
    entries: Vec<Entry<'a>>,
    cx: &'a Context,
}

impl<'a> PathVector<'a> {
    pub fn new(
        source: &'a NestedVector,
        nodes: &'a ElementTypes,
        edges: &'a ElementTypes,
        budget: &mut Budget,
        cx: &'a Context,
    ) -> Result<Self> {
        let mut meta = Reader::new(&source.special_meta_data, cx);
        let mut entries = Vec::new();
        for (entity, types) in [(Entity::Node, nodes), (Entity::Edge, edges)] {
            for _ in 0..meta.count()? {
                meta.type_key(entity)?;
                let pair = u64::from(meta.read::<u16>()?) << 32;
                let child = entries.len() * 2;
                let elements = source
                    .nested_vectors
                    .get(child)
                    .ok_or_else(|| cx.malformed("a child vector is missing"))?;
                let (key, code, layout): (_, _, fn(_) -> _) = match entity {
                    Entity::Node => (pair, Code::Node, Layout::Node),
                    Entity::Edge => (pair | NEXT_IS_EDGE, Code::Edge, Layout::Edge),
                };
                let flat = |budget: &mut Budget| {
                    ElementVector::new(elements, entity, types, budget, cx).map(layout)
                };
                entries.push(Entry {
                    key,
                    elements: Vector::with_layout(elements, code, budget, cx, flat)?,
                    links: Vector::child(source, child + 1, Some(&DataType::UInt64), budget, cx)?,
                });
            }
        }
        entries.sort_by_key(|entry| entry.key);
        Ok(Self { entries, cx })
    }

    #[inline]
    pub fn get(&self, owner: &Vector<'_>, row: usize) -> Result<PathRef<'_>> {
        let cx = self.cx;
        let slot = owner.slot(row, 16)?;
        let link =
            u64::from(u16::read(&slot[4..], cx)) << 32 | u64::from(u32::read(&slot[8..], cx));
        Ok(PathRef {
            left: u32::read(slot, cx) as usize,
            source: Source::Flat { paths: self, link },
        })
    }

    /// The element that `link` points to. The link is replaced by that element's own.
    #[inline(always)]
    fn follow(&self, link: &mut u64) -> Result<PathElementRef<'_>> {
        let key = *link & KEY_BITS;
        let position = *link as u32 as usize;
        let entry = match &self.entries[..] {
            // A scan's branches are predicted, where a search waits for each comparison.
            few @ ([] | [_] | [_, _] | [_, _, _] | [_, _, _, _]) => {
                few.iter().find(|entry| entry.key == key)
            }
            many => many
                .binary_search_by_key(&key, |entry| entry.key)
                .ok()
                .map(|found| &many[found]),
        };
        let Entry {
            elements, links, ..
        } = entry.ok_or_else(|| self.cx.malformed("a path links to a missing vector"))?;
        let stride = usize::from(!links.is_const());
        *link = u64::read(links.slot(position * stride, 8)?, self.cx);
        match &elements.layout {
            Layout::Node(nodes) if elements.is_present(position)? => {
                nodes.node(elements, position).map(PathElementRef::Node)
            }
            Layout::Edge(edges) if elements.is_present(position)? => {
                edges.edge(elements, position).map(PathElementRef::Edge)
            }
            _ => unusual_element(elements, position),
        }
    }
}

#[cold]
fn unusual_element<'a>(elements: &'a Vector<'a>, position: usize) -> Result<PathElementRef<'a>> {
    match elements.get(position)? {
        ValueRef::Node(node) => Ok(PathElementRef::Node(node)),
        ValueRef::Edge(edge) => Ok(PathElementRef::Edge(edge)),
        _ => Err(elements.cx.malformed("a path holds a null")),
    }
}

/// A borrowed path: an iterator over its nodes and edges, in order.
#[derive(Clone, Copy)]
pub struct PathRef<'a> {
    /// An upper bound, since a link can end the path sooner.
    pub(crate) left: usize,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Flat {
        paths: &'a PathVector<'a>,
        link: u64,
    },
    Packed(Reader<'a>),
}

impl<'a> PathRef<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>, depth: usize) -> Result<Self> {
        let left = reader.short_count()?;
        let path = Self {
            left,
            source: Source::Packed(*reader),
        };
        for _ in 0..left {
            read_element(reader, depth + 1)?;
        }
        Ok(path)
    }
}

impl<'a> Iterator for PathRef<'a> {
    type Item = Result<PathElementRef<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let (element, last) = match &mut self.source {
            Source::Flat { paths, link } => (paths.follow(link), *link & LAST != 0),
            Source::Packed(reader) => (read_element(reader, 0), false),
        };
        if last || element.is_err() {
            self.left = 0;
        }
        Some(element)
    }
}

fn read_element<'a>(reader: &mut Reader<'a>, depth: usize) -> Result<PathElementRef<'a>> {
    match reader.code()? {
        Code::Node => NodeRef::read(reader, depth).map(PathElementRef::Node),
        Code::Edge => EdgeRef::read(reader, depth).map(PathElementRef::Edge),
        _ => Err(reader
            .cx
            .malformed("a path holds something other than nodes and edges")),
    }
}
