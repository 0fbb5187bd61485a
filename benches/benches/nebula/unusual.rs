//! Seeded results of the shapes that the timing sweep uses.

use fastrand::Rng;
use nebula_client::testing::{ResultBuilder, edge, element_type, node};
use nebula_client::{Interval, Record, Value, ZonedDateTime};

use crate::shapes::{Shape, ascii, column, date, datetime};

pub const ALL: &[(&str, u32, Shape)] = &[
    ("wide", 600, wide),
    ("nulls", 50_000, nulls),
    ("nested", 10_000, nested),
    ("temporal", 30_000, temporal),
    ("prose", 400, prose),
    ("constants", 100_000, constants),
    ("single-rows", 20_000, single_rows),
    ("mixed-elements", 4_000, mixed_elements),
    ("movie_type", 300, catalog),
];

fn wide(rows: u32) -> ResultBuilder {
    (0..300).fold(ResultBuilder::new(), |result, number| {
        let value = |random: &mut Rng| match number % 3 {
            0 => Value::from(random.i32(..)),
            1 => (f64::from(random.u32(..100_000)) / 100.0).into(),
            _ => ascii(random, 2..=16).into(),
        };
        result.column(
            &format!("n.property_{number}"),
            column(rows, number, 0, value),
        )
    })
}

fn nulls(rows: u32) -> ResultBuilder {
    ResultBuilder::new()
        .column("number", column(rows, 1, 90, |random| random.i64(..)))
        .column("text", column(rows, 2, 90, |random| ascii(random, 5..=40)))
        .column("day", column(rows, 3, 50, date))
        .column(
            "tags",
            column(rows, 4, 95, |random| vec![ascii(random, 3..=8)]),
        )
        .column("nothing", column(rows, 5, 100, Rng::bool))
}

fn nested(rows: u32) -> ResultBuilder {
    let numbers = |random: &mut Rng| {
        (0..random.usize(..5))
            .map(|_| random.i32(..1000))
            .collect::<Vec<_>>()
    };
    let item = |random: &mut Rng| {
        Record::from_iter([
            ("name", Value::from(ascii(random, 3..=20))),
            ("counts", numbers(random).into()),
        ])
    };
    let entry = |random: &mut Rng| (ascii(random, 3..=6).into(), random.f64().into());
    let any = |random: &mut Rng| {
        if random.bool() {
            Value::from(item(random))
        } else {
            random.i64(..).into()
        }
    };
    ResultBuilder::new()
        .column(
            "matrix",
            column(rows, 1, 0, |random| vec![numbers(random), numbers(random)]),
        )
        .column(
            "items",
            column(rows, 2, 5, |random| vec![item(random), item(random)]),
        )
        .column(
            "scores",
            column(rows, 3, 0, |random| {
                Value::Map([entry(random), entry(random)].into())
            }),
        )
        .column("any", column(rows, 4, 0, any))
}

fn temporal(rows: u32) -> ResultBuilder {
    let zoned = |random: &mut Rng| ZonedDateTime {
        datetime: datetime(random),
        offset_minutes: 480,
    };
    let price = |random: &mut Rng| {
        Value::Decimal(format!("{}.{:04}", random.i32(..), random.u16(..10_000)).into())
    };
    ResultBuilder::new()
        .time_zone(480)
        .column("zoned", column(rows, 1, 0, zoned))
        .column("time", column(rows, 2, 0, |random| datetime(random).time))
        .column(
            "span",
            column(rows, 3, 0, |random| {
                Interval::Microseconds(random.i64(0..1 << 42))
            }),
        )
        .column(
            "term",
            column(rows, 4, 0, |random| Interval::Months(random.i64(0..400))),
        )
        .column("price", column(rows, 5, 0, price))
}

fn prose(rows: u32) -> ResultBuilder {
    let chinese = |random: &mut Rng| {
        (0..random.usize(200..1200))
            .map(|_| random.char('\u{4E00}'..='\u{9FA5}'))
            .collect::<String>()
    };
    let line = |random: &mut Rng| {
        (0..12)
            .map(|_| ascii(random, 2..=9))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let lines = |random: &mut Rng| {
        (0..random.usize(1..80))
            .map(|_| line(random))
            .collect::<Vec<_>>()
            .join("\n")
    };
    ResultBuilder::new()
        .column("正文", column(rows, 1, 0, chinese))
        .column("lines", column(rows, 2, 0, lines))
}

fn constants(rows: u32) -> ResultBuilder {
    ResultBuilder::new()
        .column("id", (0..rows).map(i64::from))
        .const_column("one", 1, rows as usize)
        .const_column("source", "the same text in every row of all", rows as usize)
        .const_column("pair", vec![1, 2], rows as usize)
}

fn single_rows(rows: u32) -> ResultBuilder {
    ResultBuilder::new()
        .batch_size(1)
        .column("id", (0..rows).map(i64::from))
        .column("name", column(rows, 1, 0, |random| ascii(random, 4..=30)))
        .column("day", column(rows, 2, 10, date))
}

/// Nodes of twelve types in one column, with their edges.
fn mixed_elements(rows: u32) -> ResultBuilder {
    let types: Vec<_> = (0..12)
        .map(|number| element_type("movie", &format!("T{number}"), &["Thing"]))
        .collect();
    let link = element_type("movie", "Link", &["Link"]);
    let thing = |number: u32| {
        let kind = number as usize % types.len();
        let properties = [
            ("id", i64::from(number).into()),
            (&*format!("p{kind}"), format!("物 {number}").into()),
        ];
        node(&types[kind], kind as u16, number, properties)
    };
    let links = |from: u32| {
        Vec::from([2, 3].map(|share| {
            edge(
                &link,
                &thing(from),
                &thing(from / share),
                [("share", share.into())],
            )
        }))
    };
    ResultBuilder::new()
        .column("n", (0..rows).map(thing))
        .column("links", (0..rows).map(links))
}

/// The result of `DESC GRAPH TYPE`: node types, and an edge type from each.
fn catalog(rows: u32) -> ResultBuilder {
    let each = |value: fn(&str, u32) -> Value| {
        (0..rows).map(move |row| value(["Node", "Edge"][row as usize % 2], row / 2))
    };
    ResultBuilder::new()
        .column("entity_type", each(|entity, _| entity.into()))
        .column(
            "type_name",
            each(|entity, number| format!("{entity}{number}").into()),
        )
        .column(
            "type_pattern",
            each(|_, number| format!("(Node{number})-[Edge{number}]->(Node{})", number / 2).into()),
        )
        .column("labels", each(|entity, _| vec![entity].into()))
        .column(
            "primary_key/multiedge_key",
            each(|_, _| vec!["property0"].into()),
        )
        .column(
            "properties",
            each(|_, _| Vec::from_iter((0..20).map(|number| format!("property{number}"))).into()),
        )
}
