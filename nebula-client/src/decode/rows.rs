//! Rows of owned values, with typed access.

use std::sync::Arc;

use serde::Deserialize;

use super::Result;
use super::info::{ColumnIndex, ColumnInfo};
use crate::value::{FromValue, Value};

/// Rows of owned values. They keep nothing of the message that they came from.
#[derive(Debug, Clone, Default)]
pub struct Rows {
    pub(crate) columns: Arc<[ColumnInfo]>,
    /// Row after row, in one allocation.
    pub(crate) values: Vec<Value>,
}

impl Rows {
    /// The columns, in order.
    pub fn columns(&self) -> &[ColumnInfo] {
        &self.columns
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.iter().len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// One row.
    pub fn get(&self, index: usize) -> Option<Row<'_>> {
        self.iter().nth(index)
    }

    /// Each row, in order.
    pub fn iter(&self) -> RowIter<'_> {
        RowIter {
            columns: &self.columns,
            rows: self.values.chunks_exact(self.columns.len().max(1)),
        }
    }

    /// Keeps the first `len` rows.
    pub fn truncate(&mut self, len: usize) {
        self.values.truncate(len.saturating_mul(self.columns.len()));
    }

    /// Each row as a `T`. See [`Row::deserialize`].
    ///
    /// ```
    /// # let bytes = &include_bytes!("../../tests/vectors/45_show_graphs.bin")[..];
    /// # let rows = nebula_client::Response::decode(bytes)?.rows()?;
    /// #[derive(serde::Deserialize)]
    /// struct Graph<'a> {
    ///     name: &'a str,
    ///     owner: Option<String>,
    /// }
    ///
    /// let graphs: Vec<Graph> = rows.deserialize()?;
    /// assert_eq!(graphs[0].name, "movie");
    /// # Ok::<(), nebula_client::DecodeError>(())
    /// ```
    pub fn deserialize<'a, T: Deserialize<'a>>(&'a self) -> Result<Vec<T>> {
        self.iter().map(Row::deserialize).collect()
    }

    /// Gives up the values, row after row.
    pub fn into_values(self) -> Vec<Value> {
        self.values
    }
}

impl<'a> IntoIterator for &'a Rows {
    type Item = Row<'a>;
    type IntoIter = RowIter<'a>;

    fn into_iter(self) -> RowIter<'a> {
        self.iter()
    }
}

/// An iterator over [`Rows`].
#[derive(Debug, Clone)]
pub struct RowIter<'a> {
    columns: &'a [ColumnInfo],
    rows: std::slice::ChunksExact<'a, Value>,
}

impl<'a> Iterator for RowIter<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<Row<'a>> {
        self.rows.nth(skipped).map(|values| Row {
            columns: self.columns,
            values,
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl ExactSizeIterator for RowIter<'_> {}

/// One of the [`Rows`].
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    pub(crate) columns: &'a [ColumnInfo],
    pub(crate) values: &'a [Value],
}

impl<'a> Row<'a> {
    /// The values, in column order.
    pub fn values(&self) -> &'a [Value] {
        self.values
    }

    /// The value of one column, by name or position. Ask for an `Option` if it can be null.
    ///
    /// # Panics
    ///
    /// Where [`try_get`](Self::try_get) fails.
    #[track_caller]
    pub fn get<T: FromValue<'a>>(&self, column: impl ColumnIndex) -> T {
        match self.try_get(column) {
            Ok(value) => value,
            Err(error) => panic!("{error}"),
        }
    }

    /// The value of one column, or an error if there is no such column or its value is not a `T`.
    ///
    /// ```
    /// # let bytes = &include_bytes!("../../tests/vectors/45_show_graphs.bin")[..];
    /// # let rows = nebula_client::Response::decode(bytes)?.rows()?;
    /// let row = rows.get(0).unwrap();
    /// assert_eq!(row.try_get::<&str>("name")?, "movie");
    /// let error = row.try_get::<i64>("name").unwrap_err();
    /// assert_eq!(error.to_string(), r#"column "name": cannot read STRING as i64"#);
    /// # Ok::<(), nebula_client::DecodeError>(())
    /// ```
    pub fn try_get<T: FromValue<'a>>(&self, column: impl ColumnIndex) -> Result<T> {
        let position = column.position(self.columns)?;
        let value = &self.values[position];
        T::from_value(value).ok_or_else(|| {
            let found = match value.as_integer() {
                Some(number) => format!("{} {number}", value.type_name()),
                None => value.type_name().to_owned(),
            };
            self.columns[position]
                .cx
                .mismatch(found, std::any::type_name::<T>())
        })
    }

    /// The row as a struct or map, by column name, or as a tuple, by position.
    ///
    /// A node or an edge reads as a struct of its properties, which may also ask for `_id`, `_source`,
    /// `_target`, `_rank`, `_graph`, `_type` and `_labels`. Temporal values, decimals and geography read
    /// as their text, so the date types of `jiff` and `chrono` work as fields.
    pub fn deserialize<T: Deserialize<'a>>(self) -> Result<T> {
        T::deserialize(self)
    }
}
