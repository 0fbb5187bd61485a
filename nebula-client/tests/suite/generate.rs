//! Seeded random values of every type.

use fastrand::Rng;
use nebula_client::testing::{ResultBuilder, edge, element_type, node};
use nebula_client::*;

const SCALAR_KINDS: u64 = 21;
const KINDS: u64 = 29;

struct Generator {
    random: Rng,
    offset_minutes: i32,
}

/// A result, and its columns' values.
pub fn result(seed: u64) -> (ResultBuilder, Vec<Vec<Value>>) {
    let mut random = Rng::with_seed(seed);
    let (rows, offset_minutes) = (random.usize(0..20), [0, 480, -210, 840][random.usize(..4)]);
    let mut result = ResultBuilder::new()
        .batch_size(random.usize(1..24))
        .big_endian(random.bool())
        .time_zone(offset_minutes);
    let mut generator = Generator {
        random: random.fork(),
        offset_minutes,
    };
    let mut columns = Vec::new();
    for position in 0..random.usize(1..4) {
        let (name, kind) = (format!("c{position}"), random.u64(..));
        let mut values: Vec<_> = (0..rows).map(|_| generator.value(kind, 3)).collect();
        result = match values.first().cloned().filter(|_| random.u8(..4) == 0) {
            Some(only) => {
                values.fill(only.clone());
                result.const_column(&name, only, rows)
            }
            None => result.column(&name, values.clone()),
        };
        columns.push(values);
    }
    (result, columns)
}

impl Generator {
    /// `kind` picks the type: its last digit in base `KINDS` the outermost, and the rest what is inside.
    fn value(&mut self, kind: u64, depth: u32) -> Value {
        if self.random.u8(..8) == 0 {
            return Value::Null;
        }
        let (inner, len, offset_minutes) =
            (kind / KINDS, self.random.usize(..4), self.offset_minutes);
        let bits = self.random.u64(..);
        match kind % if depth == 0 { SCALAR_KINDS } else { KINDS } {
            0 => self.random.bool().into(),
            1 => (bits as i8).into(),
            2 => (bits as i16).into(),
            3 => (bits as i32).into(),
            4 => (bits as i64).into(),
            5 => (bits as u8).into(),
            6 => (bits as u16).into(),
            7 => (bits as u32).into(),
            8 => bits.into(),
            9 => self.random.f32().into(),
            10 => (self.random.f64() * 1e20).into(),
            11 => self.text().into(),
            12 => Value::Decimal(format!("{}.{len}", bits as i64 >> (len * 20)).into()),
            13 => self.datetime().date.into(),
            14 => self.datetime().time.into(),
            15 => self.datetime().into(),
            16 => ZonedTime {
                time: self.datetime().time,
                offset_minutes,
            }
            .into(),
            17 => ZonedDateTime {
                datetime: self.datetime(),
                offset_minutes,
            }
            .into(),
            18 => [Interval::Months, Interval::Microseconds][len % 2](bits as i64 >> 1).into(),
            19 => Value::Vector((0..inner % 5).map(|_| self.random.f32()).collect()),
            20 => self.geography().into(),
            21 => Value::List((0..len).map(|_| self.value(inner, depth - 1)).collect()),
            22 => Value::Set((0..len).map(|_| self.value(inner, depth - 1)).collect()),
            23 => Value::Map(
                (0..len)
                    .map(|_| (self.value(inner, 0), self.value(inner / 7, depth - 1)))
                    .collect(),
            ),
            24 => (0..inner % 3)
                .map(|field| {
                    (
                        format!("字段 {field}"),
                        self.value(inner / (field + 1), depth - 1),
                    )
                })
                .collect::<Record>()
                .into(),
            25 => self.node(inner).into(),
            26 => self.edge(inner).into(),
            27 => {
                let step = |at| {
                    if at % 2 == 0 {
                        PathElement::Node(self.node(inner))
                    } else {
                        PathElement::Edge(self.edge(inner))
                    }
                };
                Value::Path((0..len * 2).map(step).collect())
            }
            _any => self.value(bits, depth - 1),
        }
    }

    fn text(&mut self) -> String {
        (0..self.random.usize(..20))
            .map(|_| ['a', 'Z', ' ', '"', '\n', 'é', '林', '🎬'][self.random.usize(..8)])
            .collect()
    }

    fn datetime(&mut self) -> DateTime {
        let random = &mut self.random;
        let time = Time {
            hour: random.u8(..24),
            minute: random.u8(..60),
            second: random.u8(..60),
            microsecond: random.u32(..1_000_000),
        };
        DateTime {
            date: Date::from_unix_days(random.i32(-4_371_000..2_932_000)),
            time,
        }
    }

    fn geography(&mut self) -> Geography {
        let (shape, random) = (self.random.u8(..3), &mut self.random);
        let mut points = |len| {
            (0..len)
                .map(|_| Point {
                    longitude: random.f64(),
                    latitude: -random.f64(),
                })
                .collect::<Vec<_>>()
        };
        let shape = match shape {
            0 => Shape::Point(points(1)[0]),
            1 => Shape::LineString(points(3)),
            _ => Shape::Polygon(vec![points(4), points(5)]),
        };
        Geography { srid: 4326, shape }
    }

    /// Types share `name`, and give `p` different types.
    fn node(&mut self, kind: u64) -> Node {
        let (number, graph) = (self.random.u16(..4), ["g", "h"][self.random.usize(..2)]);
        let properties = [
            ("name", self.value(11, 0)),
            ("p", self.value(kind / u64::from(number + 1), 0)),
        ];
        node(
            &element_type(
                graph,
                &format!("N{number}"),
                &["A", "B"][..usize::from(number % 3)],
            ),
            number * 20_000,
            self.random.u32(..),
            properties,
        )
    }

    fn edge(&mut self, kind: u64) -> Edge {
        let (number, ends) = (self.random.u64(..3), [self.node(0), self.node(0)]);
        let edge = edge(
            &element_type("g", &format!("E{number}"), &["L"]),
            &ends[0],
            &ends[1],
            [("w", self.value(kind / (number + 1), 0))],
        );
        Edge {
            rank: self.random.i64(..),
            directed: self.random.bool(),
            ..edge
        }
    }
}
