//! Any column as an Arrow array, by gathering its borrowed values level by level. `nested` has the containers.

use std::sync::Arc;

use arrow_array::builder::StringViewBuilder;
use arrow_array::types::*;
use arrow_array::{
    ArrayRef, BooleanArray, FixedSizeListArray, NullArray, PrimitiveArray, StructArray,
};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType as Arrow;

use super::refused;
use super::schema::{Plan, Source, item, with_primitives};
use crate::decode::budget::Budget;
use crate::decode::{Context, Result};
use crate::{Column, DataType, Duration, ValueRef};

pub(super) struct Gather<'a> {
    pub budget: &'a mut Budget,
    pub cx: &'a Context,
}

/// The payload of each value, which must match the pattern or be null.
macro_rules! select {
    ($gather:ident, $values:ident, $pattern:pat => $payload:expr) => {
        $gather.select($values, |value| {
            if let $pattern = *value {
                Some($payload)
            } else {
                None
            }
        })?
    };
}
pub(super) use select;

pub(super) fn nulls<T>(values: &[Option<T>]) -> Option<NullBuffer> {
    Some(values.iter().map(Option::is_some).collect())
        .filter(|nulls: &NullBuffer| nulls.null_count() > 0)
}

pub(super) fn primitives<A: ArrowPrimitiveType>(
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
    pub fn select<'v, T>(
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

    pub fn unfit(&self) -> crate::DecodeError {
        self.cx
            .mismatch("a value", "the Arrow type that the column's type implies")
    }

    pub fn array(&mut self, values: &[ValueRef<'_>], plan: &Plan<'_>) -> Result<ArrayRef> {
        /// More than the fixed part of the arrays that one level makes.
        const OVERHEAD: usize = 2048;
        // The selections below, and the fixed-size buffers, come to less than four more copies of `values`.
        self.budget.charge(
            size_of_val(values)
                .saturating_mul(4)
                .saturating_add(OVERHEAD),
            self.cx,
        )?;
        match &plan.source {
            Source::Plain(data_type) => self.plain(values, data_type, plan),
            Source::Fields(positions) => self.records(
                &select!(self, values, ValueRef::Record(record) => record),
                positions,
                plan,
            ),
            Source::Node => self.nodes(values, plan),
            Source::Edge => self.edges(values, plan),
        }
    }

    fn plain(
        &mut self,
        values: &[ValueRef<'_>],
        data_type: &DataType,
        plan: &Plan<'_>,
    ) -> Result<ArrayRef> {
        macro_rules! primitives {
            ($($variant:ident: $arrow:ty $(= $convert:expr)?,)*) => {
                match data_type {
                    $(DataType::$variant => {
                        let values = select!(self, values, ValueRef::$variant(value) => $($convert)?(value));
                        return Ok(Arc::new(primitives::<$arrow>(values).with_data_type(plan.arrow.clone())));
                    })*
                    _ => {}
                }
            };
        }
        with_primitives!(primitives);
        Ok(match data_type {
            DataType::Null => Arc::new(NullArray::new(
                select!(self, values, ValueRef::Null => ()).len(),
            )),
            DataType::Bool => Arc::new(BooleanArray::from(
                select!(self, values, ValueRef::Bool(flag) => flag),
            )),
            DataType::Duration => self.durations(
                &select!(self, values, ValueRef::Duration(duration) => duration),
                plan,
            )?,
            DataType::String | DataType::Decimal => {
                let texts =
                    select!(self, values, ValueRef::String(text) | ValueRef::Decimal(text) => text);
                self.strings(texts.into_iter())?
            }
            DataType::List(_) | DataType::Set(_) => {
                let lists =
                    select!(self, values, ValueRef::List(list) | ValueRef::Set(list) => list);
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

    pub fn structure<T>(
        &self,
        arrow: &Arrow,
        children: Vec<ArrayRef>,
        owners: &[Option<T>],
    ) -> Result<ArrayRef> {
        let Arrow::Struct(fields) = arrow else {
            return Err(self.unfit());
        };
        let array =
            StructArray::try_new_with_length(fields.clone(), children, nulls(owners), owners.len());
        Ok(Arc::new(array.map_err(refused(self.cx))?))
    }

    pub fn strings<'s>(
        &mut self,
        texts: impl ExactSizeIterator<Item = Option<&'s str>> + Clone,
    ) -> Result<ArrayRef> {
        let bytes = texts
            .clone()
            .flatten()
            .map(str::len)
            .fold(0, usize::saturating_add);
        self.budget.charge(
            bytes.saturating_add(texts.len() * size_of::<u128>()),
            self.cx,
        )?;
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
            self.budget
                .charge(text.as_ref().map_or(0, String::capacity), self.cx)?;
            texts.push(text);
        }
        self.strings(texts.iter().map(Option::as_deref))
    }

    fn durations(&mut self, durations: &[Option<Duration>], plan: &Plan<'_>) -> Result<ArrayRef> {
        let split = |duration: &Option<_>| match (*duration)? {
            Duration::Months(months) => Some((months, 0)),
            Duration::Microseconds(microseconds) => Some((0, microseconds)),
        };
        let months =
            primitives::<Int64Type>(durations.iter().map(|duration| Some(split(duration)?.0)));
        let time = primitives::<DurationMicrosecondType>(
            durations.iter().map(|duration| Some(split(duration)?.1)),
        );
        self.structure(
            &plan.arrow,
            vec![Arc::new(months), Arc::new(time)],
            durations,
        )
    }

    fn embeddings(&mut self, values: &[ValueRef<'_>], dimension: usize) -> Result<ArrayRef> {
        let vectors = select!(self, values, ValueRef::Vector(vector) => vector);
        let mut coordinates = self
            .budget
            .vec::<f32>(vectors.len().saturating_mul(dimension), self.cx)?;
        for vector in &vectors {
            match vector {
                Some(vector) if vector.dimension() == dimension => {
                    coordinates.extend(vector.iter())
                }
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
}
