//! Named values: the fields of a record, and the properties of a node or an edge.

use std::sync::Arc;

use super::{ValueRef, Vector, read_packed};
use crate::decode::budget::Budget;
use crate::decode::reader::Reader;
use crate::decode::types::Fields;
use crate::decode::{Context, Result};
use crate::proto::vector::NestedVector;
use crate::value::{Text, Value};

/// One vector for each field, all indexed by the owner's row.
pub(crate) struct FieldVectors<'a> {
    /// Shared with every owned value that is built from these vectors.
    pub names: Arc<[Text]>,
    /// What one owned value costs. The names count, because text and JSON repeat them.
    pub cost: usize,
    pub vectors: Vec<Vector<'a>>,
}

impl<'a> FieldVectors<'a> {
    pub fn new(fields: Vec<(&str, Vector<'a>)>, budget: &mut Budget, cx: &Context) -> Result<Self> {
        let cost = fields
            .iter()
            .map(|(name, _)| name.len() + size_of::<Value>())
            .sum();
        budget.charge(cost, cx)?;
        let names = fields.iter().map(|&(name, _)| name.into()).collect();
        Ok(Self {
            names,
            cost,
            vectors: fields.into_iter().map(|(_, vector)| vector).collect(),
        })
    }

    /// The k-th name in the metadata belongs to child k, whatever the order in the type.
    pub fn record(
        source: &'a NestedVector,
        types: &'a Fields,
        budget: &mut Budget,
        cx: &'a Context,
    ) -> Result<Self> {
        let mut meta = Reader::new(&source.special_meta_data, cx);
        let mut fields = Vec::new();
        for child in 0..types.iter().len() {
            let name = meta.name()?;
            fields.push((
                name,
                Vector::child(source, child, types.get(name), budget, cx)?,
            ));
        }
        Self::new(fields, budget, cx)
    }
}

/// A borrowed record, or the properties of a borrowed node or edge.
#[derive(Clone, Copy)]
pub struct RecordRef<'a>(pub(crate) RecordSource<'a>);

#[derive(Clone, Copy)]
pub(crate) enum RecordSource<'a> {
    Flat {
        fields: &'a FieldVectors<'a>,
        row: usize,
    },
    Packed {
        reader: Reader<'a>,
        len: usize,
    },
}

impl<'a> RecordRef<'a> {
    #[inline]
    pub(crate) fn flat(fields: &'a FieldVectors<'a>, row: usize) -> Self {
        Self(RecordSource::Flat { fields, row })
    }

    pub(crate) fn read(reader: &mut Reader<'a>, depth: usize) -> Result<Self> {
        let len = reader.short_count()?;
        let record = Self(RecordSource::Packed {
            reader: *reader,
            len,
        });
        for _ in 0..len {
            read_field(reader, depth + 1)?;
        }
        Ok(record)
    }

    /// The number of fields.
    #[inline]
    pub fn len(&self) -> usize {
        match self.0 {
            RecordSource::Flat { fields, .. } => fields.vectors.len(),
            RecordSource::Packed { len, .. } => len,
        }
    }

    /// Whether there are no fields.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The field of this name, if there is one.
    pub fn get(&self, name: &str) -> Result<Option<ValueRef<'a>>> {
        if let RecordSource::Flat { fields, row } = self.0 {
            let position = fields.names.iter().position(|known| known == name);
            return position
                .map(|position| fields.vectors[position].get(row))
                .transpose();
        }
        for field in self.iter() {
            let (known, value) = field?;
            if known == name {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// Each name with its value, in the server's order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Result<(&'a str, ValueRef<'a>)>> + use<'a> {
        let mut source = self.0;
        (0..self.len()).map(move |position| match &mut source {
            RecordSource::Flat { fields, row } => Ok((
                fields.names[position].as_str(),
                fields.vectors[position].get(*row)?,
            )),
            RecordSource::Packed { reader, .. } => read_field(reader, 0),
        })
    }

    /// Calls `visit` with each name and value. In a hot loop this is faster than [`iter`](Self::iter).
    #[inline(always)]
    pub fn try_for_each(
        &self,
        mut visit: impl FnMut(&'a str, ValueRef<'a>) -> Result<()>,
    ) -> Result<()> {
        let RecordSource::Flat { fields, row } = self.0 else {
            return self
                .iter()
                .try_for_each(|field| field.and_then(|(name, value)| visit(name, value)));
        };
        for (name, vector) in fields.names.iter().zip(&fields.vectors) {
            vector.visit(
                row,
                #[inline(always)]
                |value| visit(name, value),
            )?;
        }
        Ok(())
    }
}

fn read_field<'a>(reader: &mut Reader<'a>, depth: usize) -> Result<(&'a str, ValueRef<'a>)> {
    let name = reader.name()?;
    let code = reader.code()?;
    Ok((name, read_packed(reader, code, depth)?))
}
