use std::sync::Arc;

use bytes::Bytes;
use prost::Message;

use super::flat::Encoder;
use super::types::Registry;
use crate::proto::{common, graph, vector};
use crate::{Edge, ElementType, Node, Record, Value};

/// Encodes values as the `ExecuteResponse` that a server would send.
///
/// A column's type follows from its values, and is ANY if they differ. Without columns there is no table.
#[derive(Debug, Clone)]
#[must_use]
pub struct ResultBuilder {
    columns: Vec<Column>,
    batch_size: usize,
    big_endian: bool,
    offset_minutes: i32,
    status: common::Status,
    stats: graph::QueryStats,
    cursor: String,
}

#[derive(Debug, Clone)]
struct Column {
    name: String,
    /// A const column has one.
    values: Vec<Value>,
    rows: usize,
    is_const: bool,
}

impl Default for ResultBuilder {
    fn default() -> Self {
        Self::failure("00000", "")
    }
}

impl ResultBuilder {
    /// A success: little-endian, in UTC, with 1,024 rows in a batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// A statement that failed.
    pub fn failure(code: &str, message: &str) -> Self {
        Self {
            columns: Vec::new(),
            batch_size: 1024,
            big_endian: false,
            offset_minutes: 0,
            status: common::Status {
                code: code.to_owned().into(),
                message: message.to_owned().into(),
            },
            stats: graph::QueryStats::default(),
            cursor: String::new(),
        }
    }

    /// Adds a column of flat vectors.
    pub fn column(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Self {
        let values: Vec<_> = values.into_iter().map(Into::into).collect();
        self.columns.push(Column {
            name: name.into(),
            rows: values.len(),
            values,
            is_const: false,
        });
        self
    }

    /// Adds a column of const vectors, in which one value stands for every row.
    pub fn const_column(mut self, name: &str, value: impl Into<Value>, rows: usize) -> Self {
        self.columns.push(Column {
            name: name.into(),
            values: vec![value.into()],
            rows,
            is_const: true,
        });
        self
    }

    /// Sets the most rows in a batch.
    pub fn batch_size(self, batch_size: usize) -> Self {
        Self { batch_size, ..self }
    }

    /// Sets the byte order.
    pub fn big_endian(self, big_endian: bool) -> Self {
        Self { big_endian, ..self }
    }

    /// Sets the session's offset from UTC, in which zoned values will be read.
    pub fn time_zone(self, offset_minutes: i32) -> Self {
        Self {
            offset_minutes,
            ..self
        }
    }

    /// Sets the counts that a write reports.
    pub fn affected(self, nodes: i64, edges: i64) -> Self {
        Self {
            stats: graph::QueryStats {
                num_affected_nodes: nodes,
                num_affected_edges: edges,
                ..self.stats
            },
            ..self
        }
    }

    /// Sets where a scan goes on.
    pub fn cursor(self, cursor: &str) -> Self {
        Self {
            cursor: cursor.into(),
            ..self
        }
    }

    /// The serialized message.
    ///
    /// # Panics
    ///
    /// If the wire cannot carry the values: columns of unequal length, elements of one type with different
    /// property names, or a const or ANY value with more than 65,535 items or bytes.
    pub fn encode(&self) -> Bytes {
        let summary = graph::Summary {
            elapsed_time: Some(graph::ElapsedTime {
                total_server_time_us: 1234,
                ..Default::default()
            }),
            query_stats: Some(self.stats.clone()),
            ..Default::default()
        };
        let result = self.columns.first().map(|first| self.table(first.rows));
        let response = graph::ExecuteResponse {
            status: Some(self.status.clone()),
            result,
            summary: Some(summary),
            cursor: self.cursor.clone().into(),
        };
        response.encode_to_vec().into()
    }

    fn table(&self, rows: usize) -> vector::VectorResultTable {
        let mut encoder = Encoder {
            types: Registry::default(),
            big_endian: self.big_endian,
        };
        let mut row_type = vector::RowType {
            num_columns: self.columns.len() as u32,
            ..Default::default()
        };
        let mut batches = vec![vector::VectorBatch::default(); rows.div_ceil(self.batch_size)];
        for column in &self.columns {
            assert_eq!(column.rows, rows, "the length of column {}", column.name);
            let data_type = encoder.types.infer(&column.values);
            row_type.column_names.push(column.name.clone());
            row_type.column_types.push(vector::ValueType {
                value_type: encoder.writer().descriptor(&data_type).bytes.clone().into(),
            });
            for (batch, start) in batches.iter_mut().zip((0..).step_by(self.batch_size)) {
                let end = rows.min(start + self.batch_size);
                batch.vectors.push(if column.is_const {
                    encoder.constant(&column.values[0], end - start)
                } else {
                    encoder.flat(&data_type, column.values[start..end].iter().collect())
                });
            }
        }
        let meta = vector::VectorTableMetaData {
            table_type: 0,
            num_records: rows as u64,
            row_type: Some(row_type),
            num_batches: batches.len() as u32,
            time_zone_offset: self.offset_minutes.cast_unsigned(),
            is_little_endian: !self.big_endian,
            graph_schema: encoder.types.graph_schemas(),
        };
        vector::VectorResultTable {
            data_layout_version: Bytes::new(),
            meta: Some(meta),
            batch: batches,
        }
    }
}

/// A node or edge type.
pub fn element_type(graph: &str, name: &str, labels: &[&str]) -> Arc<ElementType> {
    Arc::new(ElementType {
        graph: graph.into(),
        name: name.into(),
        labels: labels.iter().map(|&label| label.into()).collect(),
    })
}

/// A node. As on a server, its id is `type_id` in the top 16 bits and `number` below.
pub fn node<const N: usize>(
    element_type: &Arc<ElementType>,
    type_id: u16,
    number: u32,
    properties: [(&str, Value); N],
) -> Node {
    let id = i64::from(type_id) << 48 | i64::from(number);
    Node {
        id,
        element_type: element_type.clone(),
        properties: Record::from_iter(properties),
    }
}

/// A directed edge of rank 0.
pub fn edge<const N: usize>(
    element_type: &Arc<ElementType>,
    source: &Node,
    target: &Node,
    properties: [(&str, Value); N],
) -> Edge {
    let element_type = element_type.clone();
    let properties = Record::from_iter(properties);
    Edge {
        source: source.id,
        target: target.id,
        rank: 0,
        directed: true,
        element_type,
        properties,
    }
}
