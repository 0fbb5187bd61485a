//! Seeded results of five typical shapes, in batches of 1,024 rows.

use fastrand::Rng;
use nebula_client::testing::{ResultBuilder, edge, element_type, node};
use nebula_client::{Date, DateTime, PathElement, Time, Value};

pub type Shape = fn(u32) -> ResultBuilder;

/// Each with its name and its number of rows.
pub const ALL: &[(&str, u32, Shape)] = &[
    ("scalars", 200_000, scalars),
    ("strings", 200_000, strings),
    ("nodes", 50_000, nodes),
    ("paths", 20_000, paths),
    ("embeddings", 10_000, embeddings),
];

pub fn column<T: Into<Value>>(
    rows: u32,
    seed: u64,
    null_percent: u8,
    value: impl Fn(&mut Rng) -> T,
) -> Vec<Value> {
    let mut random = Rng::with_seed(seed);
    (0..rows)
        .map(|_| {
            if random.u8(..100) < null_percent {
                Value::Null
            } else {
                value(&mut random).into()
            }
        })
        .collect()
}

pub fn date(random: &mut Rng) -> Date {
    Date::from_unix_days(random.i32(0..20_000))
}

pub fn datetime(random: &mut Rng) -> DateTime {
    let time = Time {
        hour: random.u8(..24),
        minute: random.u8(..60),
        second: random.u8(..60),
        microsecond: random.u32(..1_000_000),
    };
    DateTime {
        date: date(random),
        time,
    }
}

pub fn ascii(random: &mut Rng, lengths: std::ops::RangeInclusive<usize>) -> String {
    (0..random.usize(lengths))
        .map(|_| random.lowercase())
        .collect()
}

fn scalars(rows: u32) -> ResultBuilder {
    ResultBuilder::new()
        .column("id", (0..rows).map(i64::from))
        .column("big", column(rows, 1, 5, |random| random.i64(..)))
        .column("small", column(rows, 2, 0, |random| random.i32(..)))
        .column("double", column(rows, 3, 5, Rng::f64))
        .column("float", column(rows, 4, 0, Rng::f32))
        .column("flag", column(rows, 5, 0, Rng::bool))
        .column("date", column(rows, 6, 0, date))
        .column("datetime", column(rows, 7, 0, datetime))
}

fn strings(rows: u32) -> ResultBuilder {
    let mixed = |random: &mut Rng| match random.u8(..10) {
        0..=2 => ascii(random, 1..=12),
        3..=5 => ascii(random, 13..=60),
        6 | 7 => ascii(random, 61..=300),
        _ => (0..random.usize(2..=50))
            .map(|_| random.char('\u{4E00}'..='\u{9FA5}'))
            .collect(),
    };
    ResultBuilder::new()
        .column("short", column(rows, 1, 0, |random| ascii(random, 3..=12)))
        .column("mixed", column(rows, 2, 2, mixed))
}

fn nodes(rows: u32) -> ResultBuilder {
    let person = element_type("social", "Person", &["Person"]);
    let person = |random: &mut Rng| {
        let number = random.u32(..);
        let properties = [
            ("id", i64::from(number).into()),
            ("name", ascii(random, 4..=12).into()),
            ("email", ascii(random, 16..=36).into()),
            ("age", random.i32(0..100).into()),
            ("score", random.f64().into()),
            ("born", date(random).into()),
        ];
        node(&person, 1024, number, properties)
    };
    ResultBuilder::new().column("n", column(rows, 1, 0, person))
}

fn paths(rows: u32) -> ResultBuilder {
    let (person, knows) = (
        element_type("social", "Person", &["Person"]),
        element_type("social", "Knows", &["Knows"]),
    );
    let path = |random: &mut Rng| {
        let people = [(); 4].map(|()| {
            let number = random.u32(..);
            let properties = [
                ("id", i64::from(number).into()),
                ("name", ascii(random, 4..=16).into()),
                ("age", random.i32(0..100).into()),
            ];
            node(&person, 1024, number, properties)
        });
        let mut elements = vec![PathElement::Node(people[0].clone())];
        for [from, to] in people.array_windows() {
            let hop = edge(
                &knows,
                from,
                to,
                [
                    ("since", date(random).into()),
                    ("weight", random.f64().into()),
                ],
            );
            elements.extend([PathElement::Edge(hop), PathElement::Node(to.clone())]);
        }
        Value::Path(elements.into())
    };
    ResultBuilder::new().column("p", column(rows, 1, 0, path))
}

fn embeddings(rows: u32) -> ResultBuilder {
    let embedding =
        |random: &mut Rng| Value::Vector((0..768).map(|_| random.f32() - 0.5).collect());
    ResultBuilder::new()
        .column("id", (0..rows).map(i64::from))
        .column("embedding", column(rows, 1, 0, embedding))
}
