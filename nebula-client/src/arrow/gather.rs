//! Any column as an Arrow array, by gathering its borrowed values level by level.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::builder::StringViewBuilder;
use arrow_array::types::*;
use arrow_array::{
    ArrayRef, BooleanArray, FixedSizeListArray, LargeListArray, NullArray, PrimitiveArray, StructArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::DataType as Arrow;

use super::refused;
use super::schema::{Plan, Source, item};
use crate::decode::budget::Budget;
use crate::decode::{Context, Result};
use crate::{Column, DataType, Duration, ElementType, PathElementRef, RecordRef, ValueRef};

pub(super) struct Gather<'a> {
    pub budget: &'a mut Budget,
    pub cx: &'a Context,
}

/// The payload of each value, which must match the pattern or be null.
macro_rules! select {
    ($gather:ident, $values:ident, $pattern:pat => $payload:expr) => {
        $gather.select($values, |value| if let $pattern = *value { Some($payload) } else { None })?
    };
}

fn nulls<T>(values: &[Option<T>]) -> Option<NullBuffer> {
    Some(values.iter().map(Option::is_some).collect()).filter(|nulls: &NullBuffer| nulls.null_count() > 0)
}

fn primitives<A: ArrowPrimitiveType>(
    values: impl IntoIterator<Item = Option<A::Native>>,
) -> PrimitiveArray<A> {
    values.into_iter().collect()
}

impl Gather<'_> {
    pub fn column(&mut self, column: &Column<'_>, plan: &Plan<'_>) -> Result<ArrayRef> {
        let mut values = self.budget.vec(column.len(), self.cx)?;
        for value in column.iter() {
            values.push(value?);
        }
        self.array(&values, plan)
    }

    /// A packed value describes itself, so it can differ from the column's type.
    fn select<'v, T>(
        &self,
        values: &[ValueRef<'v>],
        pick: impl Fn(&ValueRef<'v>) -> Option<T>,
    ) -> Result<Vec<Option<T>>> {
        let picked: Vec<_> = values.iter().map(pick).collect();
        if values
            .iter()
            .zip(&picked)
            .any(|(value, picked)| picked.is_none() && !matches!(value, ValueRef::Null))
        {
            return Err(self.unfit());
        }
        Ok(picked)
    }

    fn unfit(&self) -> crate::DecodeError {
        self.cx.mismatch("a value", "the Arrow type that the column's type implies")
    }

    fn array(&mut self, values: &[ValueRef<'_>], plan: &Plan<'_>) -> Result<ArrayRef> {
        /// More than the fixed part of the arrays that one level makes.
        const OVERHEAD: usize = 2048;
        // The selections below, and the fixed-size buffers, come to less than four more copies of `values`.
        self.budget.charge(size_of_val(values).saturating_mul(4).saturating_add(OVERHEAD), self.cx)?;
        match &plan.source {
            Source::Plain(data_type) => self.plain(values, data_type, plan),
            Source::Fields(positions) => {
                self.records(&select!(self, values, ValueRef::Record(record) => record), positions, plan)
            }
            Source::Node => {
                let nodes = select!(self, values, ValueRef::Node(node) => node);
                let ids =
                    Arc::new(primitives::<Int64Type>(nodes.iter().map(|node| node.map(|node| node.id))));
                let described: Vec<_> = nodes
                    .iter()
                    .map(|node| node.map(|node| (&**node.element_type, node.properties)))
                    .collect();
                self.elements(vec![ids], &described, plan)
            }
            Source::Edge => {
                let edges = select!(self, values, ValueRef::Edge(edge) => edge);
                let numbers = |part: usize| {
                    edges.iter().map(move |edge| edge.map(|edge| [edge.source, edge.target, edge.rank][part]))
                };
                let mut identity: Vec<_> =
                    (0..3).map(|part| Arc::new(primitives::<Int64Type>(numbers(part))) as ArrayRef).collect();
                identity.push(Arc::new(
                    edges.iter().map(|edge| edge.map(|edge| edge.directed)).collect::<BooleanArray>(),
                ));
                let described: Vec<_> = edges
                    .iter()
                    .map(|edge| edge.map(|edge| (&**edge.element_type, edge.properties)))
                    .collect();
                self.elements(identity, &described, plan)
            }
        }
    }

    fn plain(&mut self, values: &[ValueRef<'_>], data_type: &DataType, plan: &Plan<'_>) -> Result<ArrayRef> {
        macro_rules! primitive {
            ($arrow:ty, $variant:ident) => { primitive!($arrow, $variant, std::convert::identity) };
            ($arrow:ty, $variant:ident, $convert:expr) => {
                Arc::new(primitives::<$arrow>(select!(self, values, ValueRef::$variant(value) => $convert(value))).with_data_type(plan.arrow.clone()))
            };
        }
        Ok(match data_type {
            DataType::Null => Arc::new(NullArray::new(select!(self, values, ValueRef::Null => ()).len())),
            DataType::Bool => {
                Arc::new(BooleanArray::from(select!(self, values, ValueRef::Bool(flag) => flag)))
            }
            DataType::Int8 => primitive!(Int8Type, Int8),
            DataType::Int16 => primitive!(Int16Type, Int16),
            DataType::Int32 => primitive!(Int32Type, Int32),
            DataType::Int64 => primitive!(Int64Type, Int64),
            DataType::UInt8 => primitive!(UInt8Type, UInt8),
            DataType::UInt16 => primitive!(UInt16Type, UInt16),
            DataType::UInt32 => primitive!(UInt32Type, UInt32),
            DataType::UInt64 => primitive!(UInt64Type, UInt64),
            DataType::Float32 => primitive!(Float32Type, Float32),
            DataType::Float64 => primitive!(Float64Type, Float64),
            DataType::Date => primitive!(Date32Type, Date, crate::Date::unix_days),
            DataType::LocalTime => primitive!(Time64MicrosecondType, LocalTime, crate::Time::microseconds),
            DataType::ZonedTime => {
                primitive!(Time64MicrosecondType, ZonedTime, |zoned: crate::ZonedTime| zoned
                    .time
                    .microseconds())
            }
            DataType::LocalDateTime => {
                primitive!(TimestampMicrosecondType, LocalDateTime, crate::DateTime::unix_microseconds)
            }
            DataType::ZonedDateTime => {
                primitive!(TimestampMicrosecondType, ZonedDateTime, crate::ZonedDateTime::unix_microseconds)
            }
            DataType::Duration => {
                self.durations(&select!(self, values, ValueRef::Duration(duration) => duration), plan)?
            }
            DataType::String | DataType::Decimal => {
                let texts = select!(self, values, ValueRef::String(text) | ValueRef::Decimal(text) => text);
                self.strings(texts.into_iter())?
            }
            DataType::List(_) | DataType::Set(_) => {
                let lists = select!(self, values, ValueRef::List(list) | ValueRef::Set(list) => list);
                self.lists(
                    &lists,
                    |list| list.iter(),
                    |gather, items| gather.array(items, &plan.children[0]),
                )?
            }
            DataType::Map(..) => self.maps(values, plan)?,
            DataType::Path { .. } => self.paths(values, plan)?,
            DataType::Vector(dimension) => self.embeddings(values, *dimension as usize)?,
            _ => self.texts(values, data_type)?,
        })
    }

    fn structure<T>(&self, arrow: &Arrow, children: Vec<ArrayRef>, owners: &[Option<T>]) -> Result<ArrayRef> {
        let Arrow::Struct(fields) = arrow else { return Err(self.unfit()) };
        let array = StructArray::try_new_with_length(fields.clone(), children, nulls(owners), owners.len());
        Ok(Arc::new(array.map_err(refused(self.cx))?))
    }

    fn strings<'s>(
        &mut self,
        texts: impl ExactSizeIterator<Item = Option<&'s str>> + Clone,
    ) -> Result<ArrayRef> {
        let bytes = texts.clone().flatten().map(str::len).fold(0, usize::saturating_add);
        self.budget.charge(bytes.saturating_add(texts.len() * size_of::<u128>()), self.cx)?;
        let mut builder = StringViewBuilder::with_capacity(texts.len())
            .with_fixed_block_size(bytes.clamp(1, 1 << 30) as u32);
        builder.extend(texts);
        Ok(Arc::new(builder.finish()))
    }

    /// Geography as well-known text, and ANY as JSON.
    fn texts(&mut self, values: &[ValueRef<'_>], data_type: &DataType) -> Result<ArrayRef> {
        let mut texts = Vec::with_capacity(values.len());
        for &value in values {
            let text = match self.budget.own(value, self.cx)? {
                crate::Value::Null => None,
                owned if *data_type == DataType::Geography => Some(owned.to_string()),
                owned => Some(serde_json::to_string(&owned).map_err(|_| self.unfit())?),
            };
            self.budget.charge(text.as_ref().map_or(0, String::capacity), self.cx)?;
            texts.push(text);
        }
        self.strings(texts.iter().map(Option::as_deref))
    }

    fn durations(&mut self, durations: &[Option<Duration>], plan: &Plan<'_>) -> Result<ArrayRef> {
        let split = |duration: &Option<_>| match (*duration)? {
            Duration::Months(months) => Some((months, 0)),
            Duration::Microseconds(microseconds) => Some((0, microseconds)),
        };
        let months = primitives::<Int64Type>(durations.iter().map(|duration| Some(split(duration)?.0)));
        let time =
            primitives::<DurationMicrosecondType>(durations.iter().map(|duration| Some(split(duration)?.1)));
        self.structure(&plan.arrow, vec![Arc::new(months), Arc::new(time)], durations)
    }

    /// Flattens the items of `owners`, and has `build` make one array of them all.
    fn lists<O, T, I: Iterator<Item = Result<T>>>(
        &mut self,
        owners: &[Option<O>],
        items_of: impl Fn(&O) -> I,
        build: impl FnOnce(&mut Self, &[T]) -> Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let (mut items, mut offsets) = (Vec::new(), Vec::with_capacity(owners.len() + 1));
        offsets.push(0);
        for owner in owners {
            for item in owner.iter().flat_map(&items_of) {
                self.budget.charge_push::<T>(self.cx)?;
                items.push(item?);
            }
            offsets.push(items.len() as i64);
        }
        let items = build(self, &items)?;
        let array = LargeListArray::try_new(
            item(items.data_type().clone()),
            OffsetBuffer::new(offsets.into()),
            items,
            nulls(owners),
        );
        Ok(Arc::new(array.map_err(refused(self.cx))?))
    }

    fn maps(&mut self, values: &[ValueRef<'_>], plan: &Plan<'_>) -> Result<ArrayRef> {
        let Arrow::LargeList(entry) = &plan.arrow else { return Err(self.unfit()) };
        let maps = select!(self, values, ValueRef::Map(map) => map);
        self.lists(
            &maps,
            |map| map.iter(),
            |gather, entries| {
                let (keys, values): (Vec<_>, Vec<_>) = entries.iter().copied().unzip();
                let children =
                    vec![gather.array(&keys, &plan.children[0])?, gather.array(&values, &plan.children[1])?];
                gather.structure(entry.data_type(), children, &vec![Some(()); entries.len()])
            },
        )
    }

    fn paths(&mut self, values: &[ValueRef<'_>], plan: &Plan<'_>) -> Result<ArrayRef> {
        let paths = select!(self, values, ValueRef::Path(path) => path);
        // Each list skips the other's elements, so the whole walk is paid for first: it could be a long loop.
        for _ in paths.iter().flatten().copied().flatten() {
            self.budget.charge(size_of::<u64>(), self.cx)?;
        }
        let children = plan.children.iter().map(|child| {
            let pick = |element| match (element, &child.source) {
                (Ok(PathElementRef::Node(node)), Source::Node) => Some(Ok(ValueRef::Node(node))),
                (Ok(PathElementRef::Edge(edge)), Source::Edge) => Some(Ok(ValueRef::Edge(edge))),
                (other, _) => other.err().map(Err),
            };
            self.lists(
                &paths,
                |&path| path.filter_map(pick),
                |gather, elements| gather.array(elements, child),
            )
        });
        let children = children.collect::<Result<_>>()?;
        self.structure(&plan.arrow, children, &paths)
    }

    fn embeddings(&mut self, values: &[ValueRef<'_>], dimension: usize) -> Result<ArrayRef> {
        let vectors = select!(self, values, ValueRef::Vector(vector) => vector);
        let mut coordinates = self.budget.vec::<f32>(vectors.len().saturating_mul(dimension), self.cx)?;
        for vector in &vectors {
            match vector {
                Some(vector) if vector.dimension() == dimension => coordinates.extend(vector.iter()),
                Some(_) => return Err(self.unfit()),
                None => coordinates.resize(coordinates.len() + dimension, 0.0),
            }
        }
        let (coordinates, dimension) = (
            PrimitiveArray::<Float32Type>::from(coordinates),
            dimension.try_into().map_err(|_| self.unfit())?,
        );
        let array = FixedSizeListArray::try_new_with_length(
            item(Arrow::Float32),
            dimension,
            Arc::new(coordinates),
            nulls(&vectors),
            vectors.len(),
        );
        Ok(Arc::new(array.map_err(refused(self.cx))?))
    }

    fn records(
        &mut self,
        records: &[Option<RecordRef<'_>>],
        positions: &HashMap<&str, usize>,
        plan: &Plan<'_>,
    ) -> Result<ArrayRef> {
        let rows = records.len();
        let mut cells = self.budget.vec(rows.saturating_mul(positions.len()), self.cx)?;
        cells.resize(rows * positions.len(), ValueRef::Null);
        let names: Vec<_> = if let Arrow::Struct(fields) = &plan.arrow {
            fields.iter().map(|field| field.name()).collect()
        } else {
            Vec::new()
        };
        for (row, record) in records.iter().enumerate() {
            let Some(record) = record else { continue };
            self.budget.charge(record.len(), self.cx)?;
            let mut likely = 0;
            record.try_for_each(|name, value| {
                // Fields mostly come in the type's order, which saves hashing the name.
                let position = if names.get(likely).is_some_and(|known| *known == name) {
                    Some(&likely)
                } else {
                    positions.get(name)
                };
                let position = *position.ok_or_else(|| self.unfit())?;
                (cells[position * rows + row], likely) = (value, position + 1);
                Ok(())
            })?;
        }
        let children = plan
            .children
            .iter()
            .enumerate()
            .map(|(position, child)| self.array(&cells[position * rows..][..rows], child));
        let children = children.collect::<Result<_>>()?;
        self.structure(&plan.arrow, children, records)
    }

    fn elements(
        &mut self,
        mut children: Vec<ArrayRef>,
        described: &[Option<(&ElementType, RecordRef<'_>)>],
        plan: &Plan<'_>,
    ) -> Result<ArrayRef> {
        let (types, records): (Vec<_>, Vec<_>) = described.iter().map(|described| described.unzip()).unzip();
        children.push(self.strings(types.iter().map(|known| known.map(|known| &*known.graph)))?);
        children.push(self.strings(types.iter().map(|known| known.map(|known| known.name.as_str())))?);
        children.push(self.lists(
            &types,
            |&known| known.labels.iter().map(|label| Ok(Some(label.as_str()))),
            |gather, labels| gather.strings(labels.iter().copied()),
        )?);
        let properties = &plan.children[0];
        let Source::Fields(positions) = &properties.source else { return Err(self.unfit()) };
        children.push(self.records(&records, positions, properties)?);
        self.structure(&plan.arrow, children, described)
    }
}
