//! Arrow arrays hold the same values as rows.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, RecordBatch, downcast_integer_array};
use arrow_schema::DataType as Arrow;
use nebula_client::{Edge, ElementType, Interval, Node, PathElement, Record, Rows, Value};

pub fn check_batches(batches: &[RecordBatch], rows: &Rows) {
    assert_eq!(
        batches.iter().map(RecordBatch::num_rows).sum::<usize>(),
        rows.len()
    );
    let mut rows = rows.iter();
    for batch in batches {
        let rows: Vec<_> = rows.by_ref().take(batch.num_rows()).collect();
        for (position, array) in batch.columns().iter().enumerate() {
            array.to_data().validate_full().unwrap();
            check_all(array, rows.iter().map(|row| &row.values()[position]));
        }
    }
}

fn check_all<'a>(array: &dyn Array, values: impl IntoIterator<Item = &'a Value>) {
    let values: Vec<_> = values.into_iter().collect();
    assert_eq!(array.len(), values.len());
    values
        .iter()
        .enumerate()
        .for_each(|(row, value)| check(array, row, value));
}

fn check_fields(array: &dyn Array, row: usize, record: &Record) {
    let array = array.as_struct();
    assert!(
        record
            .iter()
            .all(|(name, _)| array.column_by_name(name).is_some())
    );
    for (name, child) in array.column_names().into_iter().zip(array.columns()) {
        check(child, row, record.get(name).unwrap_or(&Value::Null));
    }
}

fn check_element(
    array: &dyn Array,
    row: usize,
    identity: &[Value],
    kind: &ElementType,
    properties: &Record,
) {
    let description = [
        (&*kind.graph).into(),
        kind.name.clone().into(),
        kind.labels.clone().into(),
        properties.clone().into(),
    ];
    array
        .as_struct()
        .columns()
        .iter()
        .zip(identity.iter().chain(&description))
        .for_each(|(child, value)| check(child, row, value));
}

fn check(array: &dyn Array, row: usize, value: &Value) {
    assert_eq!(
        array
            .logical_nulls()
            .is_some_and(|nulls| nulls.is_null(row)),
        value.is_null(),
        "{value:?}"
    );
    let micros = || match array.data_type() {
        Arrow::Time64(_) => array.as_primitive::<Time64MicrosecondType>().value(row),
        _ => array.as_primitive::<TimestampMicrosecondType>().value(row),
    };
    match value {
        Value::Null => {}
        _ if *array.data_type() == Arrow::Utf8View => {
            let text = array.as_string_view().value(row);
            assert!(
                text == value.to_string() || text == serde_json::to_string(value).unwrap(),
                "{text} is not {value:?}"
            );
        }
        Value::Bool(flag) => assert_eq!(array.as_boolean().value(row), *flag),
        Value::Float32(number) => {
            assert_eq!(
                array.as_primitive::<Float32Type>().value(row).to_bits(),
                number.to_bits()
            )
        }
        Value::Float64(number) => {
            assert_eq!(
                array.as_primitive::<Float64Type>().value(row).to_bits(),
                number.to_bits()
            )
        }
        Value::Date(date) => assert_eq!(
            array.as_primitive::<Date32Type>().value(row),
            date.unix_days()
        ),
        Value::LocalTime(time) => assert_eq!(micros(), time.microseconds()),
        Value::ZonedTime(zoned) => assert_eq!(micros(), zoned.time.microseconds()),
        Value::LocalDateTime(datetime) => assert_eq!(micros(), datetime.unix_microseconds()),
        Value::ZonedDateTime(zoned) => assert_eq!(micros(), zoned.unix_microseconds()),
        Value::Duration(duration) => {
            let parts = array.as_struct();
            let months = parts.column(0).as_primitive::<Int64Type>().value(row);
            let time = parts
                .column(1)
                .as_primitive::<DurationMicrosecondType>()
                .value(row);
            assert!(
                [
                    (Interval::Months(months), time),
                    (Interval::Microseconds(time), months)
                ]
                .contains(&(*duration, 0))
            );
        }
        Value::List(items) | Value::Set(items) => {
            check_all(&array.as_list::<i64>().value(row), items)
        }
        Value::Map(entries) => {
            let pairs = array.as_list::<i64>().value(row);
            check_all(
                pairs.as_struct().column(0),
                entries.iter().map(|(key, _)| key),
            );
            check_all(
                pairs.as_struct().column(1),
                entries.iter().map(|(_, value)| value),
            );
        }
        Value::Record(record) => check_fields(array, row, record),
        Value::Node(node) => check_element(
            array,
            row,
            &[node.id.into()],
            &node.element_type,
            &node.properties,
        ),
        Value::Edge(edge) => {
            let identity = [
                edge.source.into(),
                edge.target.into(),
                edge.rank.into(),
                edge.directed.into(),
            ];
            check_element(array, row, &identity, &edge.element_type, &edge.properties);
        }
        Value::Path(path) => {
            let (mut nodes, mut edges) = (Vec::<Node>::new(), Vec::<Edge>::new());
            path.iter().cloned().for_each(|element| match element {
                PathElement::Node(node) => nodes.push(node),
                PathElement::Edge(edge) => edges.push(edge),
            });
            check(array.as_struct().column(0), row, &nodes.into());
            check(array.as_struct().column(1), row, &edges.into());
        }
        Value::Vector(vector) => check_all(
            &array.as_fixed_size_list().value(row),
            &vector.iter().map(|&x| x.into()).collect::<Vec<_>>(),
        ),
        _ => downcast_integer_array!(
            array => assert_eq!(array.value(row).to_string(), value.to_string()),
            other => panic!("{value:?} as {other}")
        ),
    }
}
