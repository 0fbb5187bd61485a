//! Results as Arrow record batches.

mod direct;
mod gather;
mod nested;
mod schema;

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{ArrowError, Field, Schema, SchemaRef};

use crate::decode::{Context, Result};
use crate::{DecodeError, DecodeErrorKind, Table};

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
                schema::Plan::new(column.data_type(), &column.cx).arrow,
                true,
            )
        });
        Arc::new(Schema::new(fields.collect::<Vec<_>>()))
    }

    /// One record batch for each batch that the server sent.
    ///
    /// Long strings and null bitmaps stay in the received buffer, as do numbers that happen to be aligned.
    pub fn to_arrow(&self) -> Result<Vec<RecordBatch>> {
        let (schema, mut budget) = (self.arrow_schema(), self.budget());
        let plans: Vec<_> = self
            .columns()
            .iter()
            .map(|column| schema::Plan::new(column.data_type(), &column.cx))
            .collect();
        let mut batches = Vec::with_capacity(self.batches().len());
        for batch in self.batches() {
            let mut arrays = Vec::with_capacity(plans.len());
            for (position, plan) in plans.iter().enumerate() {
                let column = batch.prepare(position, &mut budget)?;
                arrays.push(
                    match direct::convert(&column, &batch.vectors[position], plan, &mut budget)? {
                        Some(array) => array,
                        None => budget.with_scratch(
                            |budget| {
                                gather::Gather {
                                    budget,
                                    cx: column.vector.cx,
                                }
                                .column(&column, plan)
                            },
                            |array| array.get_array_memory_size(),
                        )?,
                    },
                );
            }
            let options = RecordBatchOptions::new().with_row_count(Some(batch.len()));
            let batch = RecordBatch::try_new_with_options(schema.clone(), arrays, &options);
            batches.push(batch.map_err(|error| {
                DecodeError::new(None, DecodeErrorKind::Conversion(error.to_string()))
            })?);
        }
        Ok(batches)
    }
}

fn refused(cx: &Context) -> impl Fn(ArrowError) -> DecodeError {
    |error| cx.error(DecodeErrorKind::Conversion(error.to_string()))
}
