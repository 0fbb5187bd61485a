//! The text of a value, as the `ngql` console prints it.

use std::fmt;

use super::temporal::Temporal;
use crate::value::{Edge, ElementType, Geography, Node, PathElement, Point, Record, Shape, Value};

/// What happens to a string or a key that holds a space, a quote or a control character.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quoting {
    Never,
    /// The console's rule: it is quoted once it is inside a container.
    WhenNested,
    Now,
}

impl Quoting {
    fn nested(self) -> Self {
        if self == Self::Never { self } else { Self::Now }
    }
}

pub(crate) fn push_value(out: &mut String, value: &Value, quoting: Quoting) {
    let nested = quoting.nested();
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Int8(number) => push_integer(out, *number),
        Value::Int16(number) => push_integer(out, *number),
        Value::Int32(number) => push_integer(out, *number),
        Value::Int64(number) => push_integer(out, *number),
        Value::UInt8(number) => push_integer(out, *number),
        Value::UInt16(number) => push_integer(out, *number),
        Value::UInt32(number) => push_integer(out, *number),
        Value::UInt64(number) => push_integer(out, *number),
        Value::Float32(number) => push_float(out, *number),
        Value::Float64(number) => push_float(out, *number),
        Value::String(text) => push_string(out, text, quoting),
        Value::Bytes(bytes) => push_string(out, &String::from_utf8_lossy(bytes), quoting),
        Value::Decimal(text) => out.push_str(text),
        Value::Date(date) => out.push_str(date.text().as_str()),
        Value::LocalTime(time) => out.push_str(time.text().as_str()),
        Value::ZonedTime(time) => out.push_str(time.text().as_str()),
        Value::LocalDateTime(datetime) => out.push_str(datetime.text().as_str()),
        Value::ZonedDateTime(datetime) => out.push_str(datetime.text().as_str()),
        Value::Duration(duration) => out.push_str(duration.text().as_str()),
        Value::List(items) => push_joined(out, ["[", ",", "]"], items, |out, item| {
            push_value(out, item, nested)
        }),
        Value::Set(items) => push_joined(out, ["{", ",", "}"], items, |out, item| {
            push_value(out, item, nested)
        }),
        Value::Vector(vector) => push_joined(out, ["[", ",", "]"], vector, |out, number| {
            push_float(out, *number)
        }),
        Value::Map(entries) => {
            let keys: Vec<_> = entries.iter().map(|(key, _)| key.to_string()).collect();
            push_fields(
                out,
                keys.iter()
                    .map(String::as_str)
                    .zip(entries.iter().map(|(_, value)| value)),
                nested,
            );
        }
        Value::Record(record) => push_fields(out, record.iter(), nested),
        Value::Node(node) => push_node(out, node, nested),
        Value::Edge(edge) => push_edge(out, edge, nested),
        Value::Path(path) => push_path(out, path, nested),
        Value::Geography(geography) => push_geography(out, geography),
    }
}

#[inline]
pub(crate) fn push_joined<T>(
    out: &mut String,
    [open, separator, close]: [&str; 3],
    items: impl IntoIterator<Item = T>,
    mut push: impl FnMut(&mut String, T),
) {
    out.push_str(open);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push_str(separator);
        }
        push(out, item);
    }
    out.push_str(close);
}

fn push_integer(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

#[inline]
pub(crate) fn non_finite_name(number: f64) -> Option<&'static str> {
    match number {
        _ if number.is_finite() => None,
        f64::INFINITY => Some("+Inf"),
        f64::NEG_INFINITY => Some("-Inf"),
        _ => Some("NaN"),
    }
}

/// The shortest digits that read back as the same number, never with an exponent.
pub(crate) fn push_float(out: &mut String, number: impl zmij::Float + Into<f64> + Copy) {
    if let Some(name) = non_finite_name(number.into()) {
        return out.push_str(name);
    }
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(number);
    // The longest exponent is `e-324`.
    let Some(at) = text.bytes().rev().take(5).position(|byte| byte == b'e') else {
        return out.push_str(text);
    };
    let mantissa = &text[..text.len() - at - 1];
    let exponent = &text[text.len() - at..];
    let exponent: isize = exponent.parse().expect("an exponent is a number");
    if mantissa.starts_with('-') {
        out.push('-');
    }
    let digits = mantissa.chars().filter(char::is_ascii_digit);
    let zeros = std::iter::repeat('0');
    if exponent < 0 {
        out.push_str("0.");
        out.extend(zeros.take(exponent.unsigned_abs() - 1).chain(digits));
    } else {
        // An exponent is used only from where every digit is before the point.
        out.extend(digits.chain(zeros).take(exponent.unsigned_abs() + 1));
        out.push_str(".0");
    }
}

fn push_string(out: &mut String, text: &str, quoting: Quoting) {
    let needs_quotes = |byte| matches!(byte, b' ' | b'"' | 0x07..=0x0D);
    if quoting != Quoting::Now || !text.bytes().any(needs_quotes) {
        return out.push_str(text);
    }
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            _ if character.is_control() => push_escaped(out, character),
            _ => out.push(character),
        }
    }
    out.push('"');
}

/// `text` with its control characters escaped, apart from line breaks, so that it cannot drive a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\n' {
            push_escaped(&mut out, character);
        } else {
            out.push(character);
        }
    }
    out
}

/// A control character, as Go writes it in a quoted string.
pub(crate) fn push_escaped(out: &mut String, control: char) {
    match control {
        '\x07'..='\x0D' => out.extend(['\\', b"abtnvfr"[control as usize - 7].into()]),
        _ if control.is_ascii() => out.push_str(&format!("\\x{:02x}", control as u32)),
        _ => out.push_str(&format!("\\u{:04x}", control as u32)),
    }
}

fn push_fields<'a>(
    out: &mut String,
    fields: impl Iterator<Item = (&'a str, &'a Value)>,
    quoting: Quoting,
) {
    let mut fields: Vec<_> = fields.collect();
    fields.sort_by_key(|&(name, _)| name);
    push_joined(out, ["{", ",", "}"], fields, |out, (name, value)| {
        push_string(out, name, quoting);
        out.push(':');
        push_value(out, value, quoting);
    });
}

/// `number@Type:Label&Label{properties}`
fn push_element(
    out: &mut String,
    number: i64,
    element_type: &ElementType,
    properties: &Record,
    quoting: Quoting,
) {
    push_integer(out, number);
    out.push('@');
    out.push_str(&element_type.name);
    push_joined(out, [":", "&", ""], &element_type.labels, |out, label| {
        out.push_str(label)
    });
    push_fields(out, properties.iter(), quoting);
}

fn push_node(out: &mut String, node: &Node, quoting: Quoting) {
    out.push('(');
    push_element(out, node.id, &node.element_type, &node.properties, quoting);
    out.push(')');
}

fn push_arrow(out: &mut String, edge: &Edge, forward: bool, quoting: Quoting) {
    let (open, close) = match (edge.directed, forward) {
        (false, _) => ("~[", "]~"),
        (true, true) => ("-[", "]->"),
        (true, false) => ("<-[", "]-"),
    };
    out.push_str(open);
    push_element(
        out,
        edge.rank,
        &edge.element_type,
        &edge.properties,
        quoting,
    );
    out.push_str(close);
}

fn push_edge(out: &mut String, edge: &Edge, quoting: Quoting) {
    push_joined(out, ["(", "", ")"], [edge.source], push_integer);
    push_arrow(out, edge, true, quoting);
    push_joined(out, ["(", "", ")"], [edge.target], push_integer);
}

fn push_path(out: &mut String, path: &[PathElement], quoting: Quoting) {
    let mut previous = None;
    for element in path {
        match element {
            PathElement::Node(node) => {
                // The console leaves the nodes of a path unquoted.
                push_node(out, node, Quoting::Never);
                previous = Some(node.id);
            }
            PathElement::Edge(edge) => push_arrow(
                out,
                edge,
                previous.is_none_or(|id| id == edge.source),
                quoting,
            ),
        }
    }
}

fn push_geography(out: &mut String, geography: &Geography) {
    let push_points = |out: &mut String, points: &[Point]| {
        push_joined(out, ["(", ", ", ")"], points, |out, point| {
            push_joined(
                out,
                ["", " ", ""],
                [point.longitude, point.latitude],
                push_float,
            );
        });
    };
    match &geography.shape {
        Shape::Point(point) => push_joined(
            out,
            ["POINT", "", ""],
            [std::slice::from_ref(point)],
            push_points,
        ),
        Shape::LineString(points) => {
            push_joined(out, ["LINESTRING", "", ""], [&points[..]], push_points)
        }
        Shape::Polygon(rings) => push_joined(
            out,
            ["POLYGON(", ", ", ")"],
            rings.iter().map(Vec::as_slice),
            push_points,
        ),
    }
}

impl Value {
    /// The text that a table shows. Unlike `Display`, it quotes a string inside a container if the string
    /// holds a space, a quote or a control character.
    pub fn to_console_string(&self) -> String {
        let mut text = String::new();
        push_value(&mut text, self, Quoting::WhenNested);
        text
    }
}

macro_rules! display {
    ($($type:ty: $push:expr;)*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut text = String::new();
                $push(&mut text, self, Quoting::Never);
                f.pad(&text)
            }
        }
    )*};
}

display! {
    Value: push_value;
    Node: push_node;
    Edge: push_edge;
    Geography: |out, geography, _| push_geography(out, geography);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_plain_digits_that_read_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let wide = f64::from_bits(random.u64(..));
            let narrow = f32::from_bits(random.u32(..));
            if wide.is_finite() && narrow.is_finite() {
                let wide_text = Value::Float64(wide).to_string();
                let narrow_text = Value::Float32(narrow).to_string();
                assert_eq!(
                    (wide_text.parse(), narrow_text.parse()),
                    (Ok(wide), Ok(narrow))
                );
                for text in [wide_text, narrow_text] {
                    assert!(text.contains('.') && !text.contains('e'), "{text}");
                }
            }
        }
    }

    #[test]
    fn the_console_quotes_only_nested_strings_that_need_it() {
        assert_eq!(Value::from("a b").to_console_string(), "a b");
        let list = Value::from(vec!["plain", "a b", "say \"hi\"", "tab\there\\"]);
        assert_eq!(
            list.to_console_string(),
            r#"[plain,"a b","say \"hi\"","tab\there\\"]"#
        );
        let record = Value::from([("two words", "x")].into_iter().collect::<Record>());
        assert_eq!(record.to_console_string(), r#"{"two words":x}"#);
    }
}
