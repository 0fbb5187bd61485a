//! Typed rows, serde, borrowed columns and JSON.

use std::collections::HashMap;

use nebula_client::columns::{PathElementRef, RecordRef, ValueRef};
use nebula_client::testing::{ResultBuilder, movies};
use nebula_client::{Date, Node, Value};
use serde::Deserialize;
use serde_json::json;

use crate::{table, vector};

fn people() -> ResultBuilder {
    ResultBuilder::new()
        .column("name", ["Ada", "a name beyond the slot"])
        .column("age", [Some(300i64), None])
        .const_column(
            "born",
            Date {
                year: 1970,
                month: 3,
                day: 9,
            },
            2,
        )
        .column("tags", [vec!["a", "b"], vec![]])
        .column("n", movies::nodes().into_iter().take(2))
}

#[test]
fn get_converts_without_loss_or_names_the_column() {
    let rows = table(&people()).rows().unwrap();
    let (first, second) = (rows.get(0).unwrap(), rows.get(1).unwrap());
    assert_eq!(
        (
            first.get::<&str>("name"),
            first.get::<u16>(1),
            second.get::<Option<i64>>("age")
        ),
        ("Ada", 300, None)
    );
    assert_eq!(
        first.get::<jiff::civil::Date>("born"),
        jiff::civil::date(1970, 3, 9)
    );
    assert_eq!(first.get::<Vec<String>>("tags"), ["a", "b"]);
    assert_eq!(
        first.get::<&Node>("n").properties.get("name"),
        Some(&"Ada Quill".into())
    );
    assert_eq!(
        first.try_get::<u8>("age").unwrap_err().to_string(),
        "column \"age\": cannot read INT64 300 as u8"
    );
    assert_eq!(
        second.try_get::<i64>("age").unwrap_err().to_string(),
        "column \"age\": cannot read NULL as i64"
    );
    assert_eq!(
        first.try_get::<i64>("Age").unwrap_err().to_string(),
        r#"the result has no column "Age"; it has ["name", "age", "born", "tags", "n"]"#
    );
}

#[test]
fn rows_deserialize_into_structs_and_tuples() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Actor<'a> {
        name: &'a str,
        _id: i64,
        _labels: Vec<String>,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Person<'a> {
        age: Option<u32>,
        born: String,
        #[serde(borrow)]
        n: Actor<'a>,
    }
    let rows = table(&people()).rows().unwrap();
    let n = Actor {
        name: "林小满",
        _id: 1024 << 48 | 2,
        _labels: vec!["Person".into()],
    };
    assert_eq!(
        rows.deserialize::<Person>().unwrap()[1],
        Person {
            age: None,
            born: "1970-03-09".into(),
            n
        }
    );
    assert_eq!(
        rows.get(0).unwrap().deserialize::<(String, f64)>().unwrap(),
        ("Ada".into(), 300.0)
    );
    assert_eq!(
        rows.deserialize::<(String, u8)>().unwrap_err().column(),
        Some("age")
    );

    let maps = vector(25).rows().unwrap();
    let (_, years): (HashMap<String, bool>, HashMap<i64, f64>) =
        maps.get(0).unwrap().deserialize().unwrap();
    assert_eq!(years, [(1999, 1.1), (2000, 2.1)].into());
}

#[test]
fn borrowed_columns_point_into_the_message() {
    let bytes = people().encode();
    let table = nebula_client::Response::decode(bytes.clone())
        .unwrap()
        .table
        .unwrap();
    let batch = table.batches().next().unwrap();
    let names: Vec<_> = batch
        .column("name")
        .unwrap()
        .strings()
        .unwrap()
        .map(|name| name.unwrap().unwrap())
        .collect();
    assert_eq!(names, ["Ada", "a name beyond the slot"]);
    assert!(
        names
            .iter()
            .all(|name| bytes.as_ptr_range().contains(&name.as_ptr()))
    );

    let ages = batch.column("age").unwrap();
    assert_eq!(
        ages.values::<i64>().unwrap().collect::<Vec<_>>(),
        [Some(300), None]
    );
    assert_eq!(
        ages.values::<i32>().err().unwrap().to_string(),
        "column \"age\": cannot read INT64 as INT32"
    );
    assert_eq!(
        batch
            .column("born")
            .unwrap()
            .values::<Date>()
            .unwrap()
            .flatten()
            .map(|date| date.year)
            .sum::<i32>(),
        3940
    );

    let nodes = batch.column("n").unwrap();
    let second = nodes.nodes().unwrap().nth(1).unwrap().unwrap().unwrap();
    assert!(matches!(
        second.properties.get("name"),
        Ok(Some(ValueRef::String("林小满")))
    ));
}

#[test]
fn visiting_borrowed_values_allocates_nothing() {
    for number in [
        1, 5, 14, 20, 21, 23, 25, 26, 27, 28, 30, 32, 33, 35, 37, 38, 40,
    ] {
        let table = vector(number).table.unwrap();
        for batch in table.batches() {
            for column in (0..table.columns().len()).map(|position| batch.column(position).unwrap())
            {
                let mut leaves = 0;
                let used = allocation_counter::measure(|| {
                    leaves = column.iter().map(|value| count(value.unwrap())).sum()
                });
                assert!(
                    used.count_total == 0 && leaves >= batch.len(),
                    "vector {number}: {used:?}"
                );
            }
        }
    }
}

fn count(value: ValueRef<'_>) -> usize {
    let fields = |record: RecordRef<'_>| record.iter().map(|field| count(field.unwrap().1)).sum();
    1 + match value {
        ValueRef::List(items) | ValueRef::Set(items) => {
            items.iter().map(|item| count(item.unwrap())).sum()
        }
        ValueRef::Map(map) => map
            .iter()
            .map(Result::unwrap)
            .map(|(key, value)| count(key) + count(value))
            .sum(),
        ValueRef::Record(record) => fields(record),
        ValueRef::Node(node) => fields(node.properties),
        ValueRef::Edge(edge) => fields(edge.properties),
        ValueRef::Path(path) => path
            .map(|element| match element.unwrap() {
                PathElementRef::Node(node) => fields(node.properties),
                PathElementRef::Edge(edge) => fields(edge.properties),
            })
            .sum(),
        ValueRef::Vector(vector) => vector.iter().count(),
        ValueRef::Geography(geography) => geography.points().count(),
        _ => 0,
    }
}

#[test]
fn json_never_loses_digits_in_javascript() {
    let safe = (1i64 << 53) - 1;
    let values: Vec<Value> = vec![
        safe.into(),
        (-safe).into(),
        (safe + 1).into(),
        i64::MIN.into(),
        u64::MAX.into(),
        f64::NAN.into(),
    ];
    assert_eq!(
        json!(values),
        json!([
            safe,
            -safe,
            "9007199254740992",
            "-9223372036854775808",
            "18446744073709551615",
            "NaN"
        ])
    );
    assert_eq!(
        json!(movies::edges()[0]),
        json!({
            "source": "288230376151711745", "target": "288511851128422401", "rank": "0", "directed": true,
            "graph": "movie", "type": "Act", "labels": ["Act"], "properties": {"role": "lead"},
        })
    );
}

#[test]
fn a_profile_has_its_measurements() {
    let expected = "\
+-------------+---------+----------+------+-------------+-------------+
| plan        | details | time(ms) | rows | memory(KiB) | blocked(ms) |
+-------------+---------+----------+------+-------------+-------------+
| Project     | v.id    | 0.25     | 1    | 4.5         | 0           |
| └─NodesScan | Actor   | 1.5      | 1    | 0           | 0           |
+-------------+---------+----------+------+-------------+-------------+
";
    assert_eq!(
        vector(44).summary.plan_table().unwrap().to_string(),
        expected
    );
}
