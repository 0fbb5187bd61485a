//! Borrowed columns, and rows read in parts, hold the same values as rows.

use nebula_client::columns::*;
use nebula_client::*;

type Result<T> = std::result::Result<T, DecodeError>;

/// By their text, in which NaN equals itself.
#[track_caller]
fn assert_same<'a>(
    left: impl IntoIterator<Item = &'a Value>,
    right: impl IntoIterator<Item = &'a Value>,
) {
    let (left, right) = (Vec::from_iter(left), Vec::from_iter(right));
    assert!(
        left == right || format!("{left:?}") == format!("{right:?}"),
        "{left:?} is not {right:?}"
    );
}

pub fn check_rows(table: &Table, rows: &Rows) {
    assert_eq!(table.len(), rows.len());
    for (position, column) in columns(table).unwrap().iter().enumerate() {
        assert_same(column, rows.iter().map(|row| &row.values()[position]));
    }
    let values = || rows.iter().flat_map(|row| row.values());
    let in_batches: Vec<_> = table
        .row_batches()
        .flat_map(|rows| rows.unwrap().into_values())
        .collect();
    assert_same(&in_batches, values());
    assert_same(
        &table.first_rows(3).unwrap().into_values(),
        values().take(3 * table.columns().len()),
    );
}

/// The values of each column, copied through the public API alone.
pub fn columns(table: &Table) -> Result<Vec<Vec<Value>>> {
    let mut columns = vec![Vec::new(); table.columns().len()];
    for batch in table.batches() {
        for (position, all) in columns.iter_mut().enumerate() {
            let column = batch.column(position)?;
            let values: Vec<_> = column
                .iter()
                .map(|value| own(value?))
                .collect::<Result<_>>()?;
            check_typed(&column, &values);
            all.extend(values);
        }
    }
    Ok(columns)
}

/// Each typed iterator that takes the column gives its values.
fn check_typed(column: &Column<'_>, values: &[Value]) {
    macro_rules! scalars {
        ($($type:ty),*) => {$(
            if let Ok(typed) = column.values::<$type>() {
                // `collect` steps, and `for_each` folds.
                assert_same(&typed.clone().map(Value::from).collect::<Vec<_>>(), values);
                let mut expected = values.iter();
                typed.for_each(|value| assert_same([&value.into()], expected.next()));
            }
        )*};
    }
    scalars!(bool, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64);
    scalars!(Date, Time, DateTime, ZonedTime, ZonedDateTime, Interval);
    for (text, value) in column.strings().into_iter().flatten().zip(values) {
        assert_eq!(text.ok(), <Option<&str>>::from_value(value));
    }
}

fn own(value: ValueRef<'_>) -> Result<Value> {
    let items = |list: ListRef<'_>| list.iter().map(|item| own(item?)).collect::<Result<_>>();
    macro_rules! own {
        ($($plain:ident),*) => {
            match value {
                $(ValueRef::$plain(plain) => Value::$plain(plain.into()),)*
                ValueRef::Null => Value::Null,
                ValueRef::List(list) => Value::List(items(list)?),
                ValueRef::Set(set) => Value::Set(items(set)?),
                ValueRef::Map(map) => Value::Map(map.iter().map(|entry| own_entry(entry?)).collect::<Result<_>>()?),
                ValueRef::Record(record) => own_record(record)?.into(),
                ValueRef::Node(node) => own_node(node)?.into(),
                ValueRef::Edge(edge) => own_edge(edge)?.into(),
                ValueRef::Path(path) => Value::Path(path.map(|step| own_step(step?)).collect::<Result<_>>()?),
                ValueRef::Vector(vector) => Value::Vector(vector.iter().collect()),
                ValueRef::Geography(geography) => geography.to_geography().into(),
            }
        };
    }
    Ok(own! {
        Bool, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float32, Float64, String, Bytes, Decimal,
        Date, LocalTime, ZonedTime, LocalDateTime, ZonedDateTime, Duration
    })
}

fn own_entry((key, value): (ValueRef<'_>, ValueRef<'_>)) -> Result<(Value, Value)> {
    Ok((own(key)?, own(value)?))
}

fn own_record(record: RecordRef<'_>) -> Result<Record> {
    record
        .iter()
        .map(|field| field.and_then(|(name, value)| Ok((name, own(value)?))))
        .collect()
}

fn own_node(
    NodeRef {
        id,
        element_type,
        properties,
    }: NodeRef<'_>,
) -> Result<Node> {
    Ok(Node {
        id,
        element_type: element_type.clone(),
        properties: own_record(properties)?,
    })
}

fn own_edge(edge: EdgeRef<'_>) -> Result<Edge> {
    let EdgeRef {
        source,
        target,
        rank,
        directed,
        element_type,
        properties,
    } = edge;
    let (element_type, properties) = (element_type.clone(), own_record(properties)?);
    Ok(Edge {
        source,
        target,
        rank,
        directed,
        element_type,
        properties,
    })
}

fn own_step(step: PathElementRef<'_>) -> Result<PathElement> {
    match step {
        PathElementRef::Node(node) => own_node(node).map(PathElement::Node),
        PathElementRef::Edge(edge) => own_edge(edge).map(PathElement::Edge),
    }
}
