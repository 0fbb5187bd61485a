//! Results as Arrow record batches.
//!
//! `schema` plans each column's Arrow type once. A flat vector of scalars is nearly an Arrow array already, and
//! `direct` reuses its bytes. Every other column goes value by value into a `builder`.

mod builder;
mod direct;
mod schema;

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_schema::{ArrowError, Field, Schema, SchemaRef};

use self::builder::Builder;
use self::schema::Plan;
use crate::decode::budget::Budget;
use crate::decode::error::{DecodeError, DecodeErrorKind};
use crate::decode::table::{Batch, Table};
use crate::decode::{Context, Result};

impl Table {
    /// The schema of [`to_arrow`](Self::to_arrow), which a table has even without rows.
    ///
    /// | GQL | Arrow |
    /// |---|---|
    /// | booleans, integers, floats | the same |
    /// | `STRING`, `DECIMAL` | `Utf8View`; a decimal can be `NaN`, and its scale varies |
    /// | `DATE` | `Date32` |
    /// | `LOCAL TIME`, `ZONED TIME` | `Time64` in microseconds, on the session's clock |
    /// | `LOCAL DATETIME`, `ZONED DATETIME` | `Timestamp` in microseconds; a zoned one has the session's offset |
    /// | `DURATION` | a struct of `months` and `time` |
    /// | `LIST`, `SET` | `LargeList` |
    /// | `MAP` | `LargeList` of structs of `key` and `value` |
    /// | `RECORD` | a struct |
    /// | `VECTOR` | `FixedSizeList` of `Float32` |
    /// | `NODE` | a struct of `id`, `graph`, `type`, `labels` and `properties` |
    /// | `EDGE` | the same, with `source`, `target`, `rank` and `directed` in place of `id` |
    /// | `PATH` | a struct of the lists `nodes` and `edges` |
    /// | `GEOGRAPHY` | well-known text |
    /// | `ANY`, or a property that types give different types | JSON text |
    pub fn arrow_schema(&self) -> SchemaRef {
        let fields = self.columns().iter().map(|column| {
            Field::new(
                column.name(),
                Plan::new(column.data_type(), &column.cx).arrow,
                true,
            )
        });
        Arc::new(Schema::new(fields.collect::<Vec<_>>()))
    }

    /// The rows as record batches of about a thousand rows. Small batches of the server's are joined.
    ///
    /// Long strings and null bitmaps stay in the received buffer, as do numbers that happen to be aligned.
    ///
    /// ```
    /// use nebula_client::arrow_array::cast::AsArray;
    ///
    /// # let bytes = &include_bytes!("../../tests/vectors/45_show_graphs.bin")[..];
    /// # let table = nebula_client::Response::decode(bytes)?.table.unwrap();
    /// let batches = table.to_arrow()?;
    /// assert_eq!(batches[0]["name"].as_string_view().value(0), "movie");
    /// # Ok::<(), nebula_client::DecodeError>(())
    /// ```
    pub fn to_arrow(&self) -> Result<Vec<RecordBatch>> {
        let schema = self.arrow_schema();
        let mut budget = self.budget();
        let plans: Vec<_> = self
            .columns()
            .iter()
            .map(|column| Plan::new(column.data_type(), &column.cx))
            .collect();
        let mut batches = Vec::new();
        for chunk in self.chunks() {
            let mut arrays = Vec::with_capacity(plans.len());
            for (position, plan) in plans.iter().enumerate() {
                let cx = &self.columns()[position].cx;
                arrays.push(convert(&chunk, position, plan, &mut budget, cx)?);
            }
            let rows = chunk.iter().map(Batch::len).sum();
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            let batch = RecordBatch::try_new_with_options(schema.clone(), arrays, &options);
            batches.push(batch.map_err(|error| refusal().caused_by(error))?);
        }
        Ok(batches)
    }
}

/// One column of some batches, as one array.
fn convert(
    chunk: &[Batch<'_>],
    position: usize,
    plan: &Plan<'_>,
    budget: &mut Budget,
    cx: &Context,
) -> Result<ArrayRef> {
    let mut prepared = None;
    if let [batch] = chunk {
        let column = batch.prepare(position, budget)?;
        if let Some(array) = direct::convert(&column, &batch.vectors[position], plan, budget)? {
            return Ok(array);
        }
        prepared = Some(column);
    }
    let build = |budget: &mut Budget| {
        let rows = chunk.iter().map(Batch::len).sum();
        let mut builder = Builder::for_column(plan, rows, budget, cx)?;
        for batch in chunk {
            let column = match prepared.take() {
                Some(column) => column,
                None => batch.prepare(position, budget)?,
            };
            builder.push_column(&column, budget)?;
        }
        builder.finish().map_err(refused(cx))
    };
    budget.with_scratch(build, |array| array.get_array_memory_size())
}

fn refusal() -> DecodeError {
    DecodeError::new(
        None,
        DecodeErrorKind::Conversion("Arrow refuses the values".into()),
    )
}

fn refused(cx: &Context) -> impl Fn(ArrowError) -> DecodeError {
    |error| refusal().in_column(&cx.column).caused_by(error)
}
