//! From borrowed values to owned ones, within a budget.

use std::sync::Arc;

use super::budget::Budget;
use super::vector::Vector;
use super::vector::elements::{EdgeRef, NodeRef};
use super::vector::list::ListRef;
use super::vector::path::{PathElementRef, PathRef};
use super::vector::record::{RecordRef, RecordSource};
use super::{Context, Result, ValueRef};
use crate::value::code::with_fixed_types;
use crate::value::{Edge, ElementType, Node, PathElement, Record, Text, Value};

impl Budget {
    /// The caller has paid for the `Value` itself; this charges what it points to.
    pub fn own(&mut self, value: ValueRef<'_>, cx: &Context) -> Result<Value> {
        let mut owned = Value::Null;
        self.own_into(&mut owned, value, cx)?;
        Ok(owned)
    }

    /// Replaces `nulls` with the first values of `vector`.
    pub fn fill_column<'v>(
        &mut self,
        mut nulls: impl ExactSizeIterator<Item = &'v mut Value>,
        vector: &Vector<'_>,
    ) -> Result<()> {
        if !vector.is_const() {
            for (row, null) in nulls.enumerate() {
                self.fill(null, vector, row)?;
            }
            return Ok(());
        }
        // Copying a value is several times faster than unpacking it again.
        let Some(first) = nulls.next() else {
            return Ok(());
        };
        let before = self.left();
        *first = self.own(vector.get(0)?, vector.cx)?;
        let cost = before - self.left();
        self.charge(cost.saturating_mul(nulls.len()), vector.cx)?;
        for null in nulls {
            *null = first.clone();
        }
        Ok(())
    }

    /// Replaces `null` with the value in one row of `vector`.
    #[inline(always)]
    pub fn fill(&mut self, null: &mut Value, vector: &Vector<'_>, row: usize) -> Result<()> {
        vector.visit(
            row,
            #[inline(always)]
            |value| self.own_into(null, value, vector.cx),
        )
    }

    /// Writes in place. Building a value a field at a time and then moving it stalls the processor's store
    /// buffer, which took more time than all the decoding.
    #[inline(always)]
    fn own_into(&mut self, null: &mut Value, value: ValueRef<'_>, cx: &Context) -> Result<()> {
        macro_rules! set {
            ($owned:expr) => {
                std::mem::forget(std::mem::replace(null, $owned))
            };
        }
        macro_rules! own {
            ($($variant:ident: $type:ty),*) => {
                match value {
                    $(ValueRef::$variant(scalar) => set!(Value::$variant(scalar)),)*
                    ValueRef::Null => {}
                    ValueRef::String(text) => set!(Value::String(self.text(text, cx)?)),
                    _ => set!(self.own_composite(&value, cx)?),
                }
            };
        }
        with_fixed_types!(own);
        Ok(())
    }

    #[inline(never)]
    fn own_composite(&mut self, value: &ValueRef<'_>, cx: &Context) -> Result<Value> {
        Ok(match *value {
            ValueRef::Bytes(bytes) => {
                self.charge(bytes.len(), cx)?;
                Value::Bytes(bytes.into())
            }
            ValueRef::Decimal(text) => {
                self.charge(text.len(), cx)?;
                Value::Decimal(text.into())
            }
            ValueRef::List(items) => Value::List(self.own_list(items, cx)?),
            ValueRef::Set(items) => Value::Set(self.own_list(items, cx)?),
            ValueRef::Map(map) => {
                let mut entries = self.vec(map.keys().len(), cx)?;
                for entry in map.iter() {
                    let (key, value) = entry?;
                    entries.push((self.own(key, cx)?, self.own(value, cx)?));
                }
                Value::Map(entries.into())
            }
            ValueRef::Record(record) => {
                Value::Record(self.boxed(cx, |budget| budget.own_record(record, cx))?)
            }
            ValueRef::Node(node) => {
                Value::Node(self.boxed(cx, |budget| budget.own_node(node, cx))?)
            }
            ValueRef::Edge(edge) => {
                Value::Edge(self.boxed(cx, |budget| budget.own_edge(edge, cx))?)
            }
            ValueRef::Path(path) => Value::Path(self.own_path(path, cx)?),
            ValueRef::Vector(vector) => {
                self.charge(vector.bytes.len(), cx)?;
                Value::Vector(vector.to_vec().into())
            }
            ValueRef::Geography(geography) => {
                self.charge(geography.owned_size(), cx)?;
                Value::Geography(Box::new(geography.to_geography()))
            }
            _ => unreachable!("`own_into` copies scalars and strings"),
        })
    }

    #[inline(always)]
    fn boxed<T>(
        &mut self,
        cx: &Context,
        own: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Box<T>> {
        self.charge(size_of::<T>(), cx)?;
        own(self).map(Box::new)
    }

    fn own_list(&mut self, list: ListRef<'_>, cx: &Context) -> Result<Box<[Value]>> {
        let mut items = self.vec(list.len(), cx)?;
        items.resize_with(list.len(), Value::default);
        for (null, item) in items.iter_mut().zip(list.iter()) {
            self.own_into(null, item?, cx)?;
        }
        Ok(items.into())
    }

    #[inline(always)]
    fn own_record(&mut self, record: RecordRef<'_>, cx: &Context) -> Result<Record> {
        let RecordSource::Flat { fields, row } = record.0 else {
            return self.own_packed_record(record, cx);
        };
        self.charge(fields.cost, cx)?;
        let mut values: Box<[_]> = fields.vectors.iter().map(|_| Value::Null).collect();
        for (null, vector) in values.iter_mut().zip(&fields.vectors) {
            self.fill(null, vector, row)?;
        }
        Ok(Record {
            names: fields.names.clone(),
            values,
        })
    }

    #[inline(never)]
    fn own_packed_record(&mut self, record: RecordRef<'_>, cx: &Context) -> Result<Record> {
        let mut names = self.vec::<Text>(record.len(), cx)?;
        let mut values = self.vec(record.len(), cx)?;
        // The names move into a shared allocation, with its two counts.
        self.charge(
            record.len() * size_of::<Text>() + 2 * size_of::<usize>(),
            cx,
        )?;
        for field in record.iter() {
            let (name, value) = field?;
            names.push(self.text(name, cx)?);
            values.push(self.own(value, cx)?);
        }
        Ok(Record {
            names: names.into(),
            values: values.into(),
        })
    }

    /// The names are shared, but text and JSON repeat them for each element.
    #[inline(always)]
    fn share(&mut self, element_type: &Arc<ElementType>, cx: &Context) -> Result<Arc<ElementType>> {
        self.charge(element_type.text_len(), cx)?;
        Ok(element_type.clone())
    }

    #[inline(always)]
    fn own_node(&mut self, node: NodeRef<'_>, cx: &Context) -> Result<Node> {
        let properties = self.own_record(node.properties, cx)?;
        Ok(Node {
            id: node.id,
            element_type: self.share(node.element_type, cx)?,
            properties,
        })
    }

    #[inline(always)]
    fn own_edge(&mut self, edge: EdgeRef<'_>, cx: &Context) -> Result<Edge> {
        let EdgeRef {
            source,
            target,
            rank,
            directed,
            ..
        } = edge;
        let properties = self.own_record(edge.properties, cx)?;
        Ok(Edge {
            source,
            target,
            rank,
            directed,
            element_type: self.share(edge.element_type, cx)?,
            properties,
        })
    }

    fn own_path(&mut self, path: PathRef<'_>, cx: &Context) -> Result<Box<[PathElement]>> {
        // The count is only an upper bound, so a long path pays as it grows.
        const RESERVED: usize = 64;
        let mut elements = self.vec(path.left.min(RESERVED), cx)?;
        for element in path {
            if elements.len() >= RESERVED {
                self.charge_push::<PathElement>(cx)?;
            }
            elements.push(match element? {
                PathElementRef::Node(node) => PathElement::Node(self.own_node(node, cx)?),
                PathElementRef::Edge(edge) => PathElement::Edge(self.own_edge(edge, cx)?),
            });
        }
        Ok(elements.into())
    }
}
