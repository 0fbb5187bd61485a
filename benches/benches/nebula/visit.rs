//! Reads every value through borrowed columns, and folds it into a checksum so that none is optimized away.

use std::hint::black_box;

use nebula_client::columns::{Column, PathElementRef, RecordRef, Scalar, ValueRef};
use nebula_client::{DataType, Date, DateTime, DecodeError, Table};

type Checksum = Result<u64, DecodeError>;

pub fn table(table: &Table) -> Checksum {
    let columns = table
        .batches()
        .flat_map(|batch| (0..table.columns().len()).map(move |position| batch.column(position)));
    fold(columns, |each| column(&each))
}

#[inline(always)]
fn fold<T>(
    items: impl Iterator<Item = Result<T, DecodeError>>,
    visit: impl Fn(T) -> Checksum,
) -> Checksum {
    let mut checksum = 0;
    for item in items {
        checksum ^= visit(item?)?;
    }
    Ok(checksum)
}

fn scalars<T: Scalar>(column: &Column<'_>, bits: impl Fn(T) -> u64) -> Checksum {
    Ok(column
        .values()?
        .fold(0, |checksum, value| checksum ^ value.map_or(0, &bits)))
}

fn column(column: &Column<'_>) -> Checksum {
    match column.info().data_type() {
        DataType::Bool => scalars::<bool>(column, u64::from),
        DataType::Int32 => scalars(column, |number: i32| number as u64),
        DataType::Int64 => scalars(column, i64::cast_unsigned),
        DataType::Float32 => scalars(column, |number: f32| number.to_bits().into()),
        DataType::Float64 => scalars(column, f64::to_bits),
        DataType::Date => scalars(column, date),
        DataType::LocalDateTime => scalars(column, |datetime: DateTime| {
            date(datetime.date) ^ datetime.time.microseconds() as u64
        }),
        DataType::String => fold(column.strings()?, |each| Ok(each.map_or(0, text))),
        DataType::Vector(_) => fold(column.embeddings()?, |vector| {
            Ok(vector
                .map_or(0, |vector| {
                    vector
                        .iter()
                        .fold(0, |checksum, number| checksum ^ number.to_bits())
                })
                .into())
        }),
        DataType::Node(_) => fold(column.nodes()?, |node| {
            node.map_or(Ok(0), |node| {
                Ok(node.id as u64 ^ properties(node.properties)?)
            })
        }),
        DataType::Path { .. } => fold(column.paths()?, |path| {
            path.map_or(Ok(0), |path| fold(path, element))
        }),
        _ => fold(column.iter(), any),
    }
}

fn any(value: ValueRef<'_>) -> Checksum {
    match value {
        ValueRef::List(items) | ValueRef::Set(items) => fold(items.iter(), any),
        ValueRef::Map(map) => fold(map.iter(), |(key, value)| Ok(any(key)? ^ any(value)?)),
        ValueRef::Record(record) => properties(record),
        ValueRef::Edge(edge) => element(PathElementRef::Edge(edge)),
        _ => {
            black_box(&value);
            Ok(0)
        }
    }
}

#[inline(always)]
fn element(element: PathElementRef<'_>) -> Checksum {
    let (identity, record) = match element {
        PathElementRef::Node(node) => (node.id, node.properties),
        PathElementRef::Edge(edge) => (edge.source ^ edge.target ^ edge.rank, edge.properties),
    };
    Ok(identity as u64 ^ properties(record)?)
}

#[inline(always)]
fn properties(record: RecordRef<'_>) -> Checksum {
    let mut checksum = 0;
    record.try_for_each(|_, value| {
        checksum ^= match value {
            ValueRef::Int32(number) => number as u64,
            ValueRef::Int64(number) => number as u64,
            ValueRef::Float64(number) => number.to_bits(),
            ValueRef::Date(day) => date(day),
            ValueRef::String(string) => text(string),
            other => any(other)?,
        };
        Ok(())
    })?;
    Ok(checksum)
}

fn date(date: Date) -> u64 {
    (date.year as u64) << 16 | u64::from(date.month) << 8 | u64::from(date.day)
}

/// The decoder has already read every byte, to check that it is UTF-8.
fn text(text: &str) -> u64 {
    text.len() as u64 ^ text.bytes().last().map_or(0, u64::from)
}
