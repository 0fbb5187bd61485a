use std::fmt;
use std::sync::Arc;

use super::budget::Budget;
use super::column::Column;
use super::context::Catalog;
use super::error::{DecodeError, DecodeErrorKind};
use super::reader::Reader;
use super::types::DataType;
use super::vector::{CONST, FLAT, Vector, content_type};
use super::{Context, Result};
use crate::proto::vector::{NestedVector, VectorBatch, VectorTableMetaData};
use crate::{Rows, Value};

/// The name and type of a column.
#[derive(Clone)]
pub struct ColumnInfo {
    data_type: DataType,
    pub(crate) cx: Context,
}

impl ColumnInfo {
    /// The alias, or else the text of the expression.
    pub fn name(&self) -> &str {
        &self.cx.column
    }

    /// The type of its values.
    pub fn data_type(&self) -> &DataType {
        &self.data_type
    }
}

impl fmt::Debug for ColumnInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.name(), self.data_type)
    }
}

/// A column's position (`usize`) or name (`&str`).
pub trait ColumnIndex {
    /// The position of this column among `columns`.
    fn position(&self, columns: &[ColumnInfo]) -> Result<usize>;
}

impl ColumnIndex for usize {
    #[inline]
    fn position(&self, columns: &[ColumnInfo]) -> Result<usize> {
        if *self < columns.len() {
            Ok(*self)
        } else {
            Err(no_such_column(self, columns))
        }
    }
}

impl ColumnIndex for &str {
    #[inline]
    fn position(&self, columns: &[ColumnInfo]) -> Result<usize> {
        columns
            .iter()
            .position(|column| column.name() == *self)
            .ok_or_else(|| no_such_column(self, columns))
    }
}

#[cold]
fn no_such_column(wanted: &dyn fmt::Debug, columns: &[ColumnInfo]) -> DecodeError {
    let names: Vec<_> = columns.iter().map(ColumnInfo::name).collect();
    DecodeError::new(
        None,
        DecodeErrorKind::NoSuchColumn(format!("{wanted:?}; it has {names:?}")),
    )
}

/// The rows of a result, still in the server's columnar form.
///
/// Read it as owned [`rows`](Self::rows), or through the borrowed columns of its [`batches`](Self::batches).
/// Values are checked when they are read, so a column that is never read costs nothing.
#[derive(Clone, Default)]
pub struct Table {
    columns: Arc<[ColumnInfo]>,
    /// Only those with rows.
    batches: Vec<VectorBatch>,
    output_budget: usize,
}

fn row_count(batch: &VectorBatch) -> usize {
    batch
        .vectors
        .first()
        .and_then(|first| first.common_meta_data)
        .map_or(0, |meta| meta.num_records as usize)
}

impl Table {
    pub(crate) fn new(
        meta: VectorTableMetaData,
        mut batches: Vec<VectorBatch>,
        message_len: usize,
    ) -> Result<Self> {
        let malformed = |what| Err(DecodeError::new(None, DecodeErrorKind::Malformed(what)));
        let row_type = meta.row_type.unwrap_or_default();
        if row_type.column_names.len() != row_type.column_types.len() {
            return malformed("the numbers of column names and column types differ");
        }
        if !batches.is_empty() && batches.len() != meta.num_batches as usize {
            return malformed("the number of batches is not the one announced");
        }
        let catalog = Arc::new(Catalog::new(&meta.graph_schema));
        let columns = row_type
            .column_names
            .into_iter()
            .zip(&row_type.column_types)
            .map(|(name, descriptor)| {
                let cx = Context {
                    column: name.into(),
                    little_endian: meta.is_little_endian,
                    offset_minutes: meta.time_zone_offset.cast_signed(),
                    catalog: catalog.clone(),
                };
                Ok(ColumnInfo {
                    data_type: DataType::parse(&mut Reader::new(&descriptor.value_type, &cx), 0)?,
                    cx,
                })
            });
        let columns: Arc<[ColumnInfo]> = columns.collect::<Result<_>>()?;
        batches.retain(|batch| row_count(batch) > 0);
        for batch in &batches {
            if let Some(missing) = columns.get(batch.vectors.len()) {
                return Err(missing
                    .cx
                    .malformed("a batch has no vector for this column"));
            }
            if batch.vectors.len() > columns.len() {
                return malformed("a batch has more vectors than the table has columns");
            }
        }
        Ok(Self {
            columns,
            batches,
            output_budget: Budget::default_for(message_len),
        })
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[ColumnInfo] {
        &self.columns
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.batches
            .iter()
            .map(row_count)
            .fold(0, usize::saturating_add)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// Limits the bytes that one conversion, to rows or to Arrow, may produce. Past that it fails with
    /// [`DecodeErrorKind::OverBudget`].
    ///
    /// The default is 256 MiB plus 128 times the size of the message.
    pub fn set_output_budget(&mut self, bytes: usize) {
        self.output_budget = bytes;
    }

    pub(crate) fn budget(&self) -> Budget {
        Budget::new(self.output_budget)
    }

    /// The batches that the server sent, usually of 1,024 rows. Empty ones are left out.
    pub fn batches(&self) -> impl ExactSizeIterator<Item = Batch<'_>> {
        self.batches.iter().map(|batch| Batch {
            table: self,
            vectors: &batch.vectors,
            len: row_count(batch),
        })
    }

    /// Every row, as owned values.
    pub fn rows(&self) -> Result<Rows> {
        self.first_rows(usize::MAX)
    }

    /// At most `limit` rows. The others are not decoded.
    pub fn first_rows(&self, limit: usize) -> Result<Rows> {
        self.collect(self.batches(), self.len().min(limit), &mut self.budget())
    }

    /// The rows, about a thousand at a time, so that a large result is never all in memory as owned values.
    /// Small batches are joined and none is split. They share one output budget.
    pub fn row_batches(&self) -> impl Iterator<Item = Result<Rows>> {
        const ENOUGH_ROWS: usize = 512;
        let (mut batches, mut budget) = (self.batches(), self.budget());
        std::iter::from_fn(move || {
            let (mut joined, mut count) = (Vec::new(), 0);
            while count < ENOUGH_ROWS
                && let Some(batch) = batches.next()
            {
                count += batch.len;
                joined.push(batch);
            }
            (count > 0).then(|| self.collect(joined, count, &mut budget))
        })
    }

    fn collect<'a>(
        &self,
        batches: impl IntoIterator<Item = Batch<'a>>,
        count: usize,
        budget: &mut Budget,
    ) -> Result<Rows> {
        for column in self.columns.iter() {
            budget.charge(count.saturating_mul(size_of::<Value>()), &column.cx)?;
        }
        let mut values = Vec::with_capacity(count * self.columns.len());
        super::pages::prefer_huge_pages(values.spare_capacity_mut());
        let mut left = count;
        for batch in batches {
            if left == 0 {
                break;
            }
            let (taken, width, start) = (batch.len.min(left), self.columns.len(), values.len());
            values.resize_with(start + taken * width, Value::default);
            for position in 0..width {
                let vector = batch.prepare(position, budget)?.vector;
                for (row, cells) in values[start..].chunks_exact_mut(width).enumerate() {
                    budget.fill(&mut cells[position], &vector, row)?;
                }
            }
            left -= taken;
        }
        Ok(Rows {
            columns: self.columns.clone(),
            values,
        })
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("columns", &self.columns)
            .field("rows", &self.len())
            .finish()
    }
}

/// A run of rows, with one vector for each column.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    table: &'a Table,
    pub(crate) vectors: &'a [NestedVector],
    len: usize,
}

impl<'a> Batch<'a> {
    /// The number of rows, which is never zero.
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// One column, by name or position.
    pub fn column(&self, index: impl ColumnIndex) -> Result<Column<'a>> {
        self.prepare(
            index.position(&self.table.columns)?,
            &mut self.table.budget(),
        )
    }

    pub(crate) fn prepare(&self, position: usize, budget: &mut Budget) -> Result<Column<'a>> {
        let (info, source) = (&self.table.columns[position], &self.vectors[position]);
        let kind = content_type(source) as u8;
        if !matches!(kind, CONST | FLAT) && !matches!(info.data_type, DataType::Null) {
            return Err(info.cx.error(DecodeErrorKind::UnsupportedVector(kind)));
        }
        Ok(Column {
            info,
            vector: Vector::new(source, &info.data_type, budget, &info.cx)?,
            len: self.len,
        })
    }
}
