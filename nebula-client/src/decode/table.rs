//! A result's rows, as the batches of column vectors that the server sent.

use std::fmt;
use std::sync::Arc;

use super::budget::Budget;
use super::column::Column;
use super::context::Catalog;
use super::error::{DecodeError, DecodeErrorKind};
use super::info::{ColumnIndex, ColumnInfo};
use super::reader::Reader;
use super::rows::Rows;
use super::types::DataType;
use super::vector::{CONST, FLAT, Vector, content_type};
use super::{Context, Result, pages};
use crate::proto::vector::{NestedVector, VectorBatch, VectorTableMetaData};
use crate::value::Value;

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
    huge_pages: bool,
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
            huge_pages: false,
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

    /// Limits the bytes that one conversion, to rows, Arrow or text, may produce. Past that it fails with
    /// [`DecodeErrorKind::OverBudget`].
    ///
    /// The default is 256 MiB plus 128 times the size of the message.
    pub fn set_output_budget(&mut self, bytes: usize) {
        self.output_budget = bytes;
    }

    /// Whether to ask Linux for huge pages for the [`rows`](Self::rows) of a large result. Off by default.
    ///
    /// Page faults can otherwise be two thirds of the time that those rows take. Elsewhere it does nothing.
    pub fn set_huge_pages(&mut self, wanted: bool) {
        self.huge_pages = wanted;
    }

    pub(crate) fn output_budget(&self) -> usize {
        self.output_budget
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
        let mut budget = self.budget();
        self.chunks().map(move |chunk| {
            let count = chunk.iter().map(Batch::len).sum();
            self.collect(chunk, count, &mut budget)
        })
    }

    /// The batches, in groups large enough to be worth a fixed cost each.
    pub(crate) fn chunks(&self) -> impl Iterator<Item = Vec<Batch<'_>>> {
        const ENOUGH_ROWS: usize = 512;
        let mut batches = self.batches().peekable();
        std::iter::from_fn(move || {
            batches.peek()?;
            let mut chunk = Vec::new();
            let mut rows = 0;
            while rows < ENOUGH_ROWS
                && let Some(batch) = batches.next()
            {
                rows += batch.len;
                chunk.push(batch);
            }
            Some(chunk)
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
        if self.huge_pages {
            pages::prefer_huge_pages(values.spare_capacity_mut());
        }
        let width = self.columns.len();
        let mut left = count;
        for batch in batches {
            if left == 0 {
                break;
            }
            let taken = batch.len.min(left);
            let start = values.len();
            values.resize_with(start + taken * width, Value::default);
            for position in 0..width {
                let vector = batch.prepare(position, budget)?.vector;
                let rows = values[start..].chunks_exact_mut(width);
                budget.fill_column(rows.map(|cells| &mut cells[position]), &vector)?;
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
        let info = &self.table.columns[position];
        let source = &self.vectors[position];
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
