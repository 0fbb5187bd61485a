//! Patterns, and the variables that they bind.

use crate::graph::Kind;
use crate::index::facts::{ExprId, Part};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// Reads the cases of a match on `subject`, and returns the value of any.
pub fn cases(reader: &mut Reader<'_>, block: Node<'_>, subject: ExprId) -> ExprId {
    let mut result = ExprId::UNKNOWN;
    for case in block.children() {
        let value = reader.block(|reader| {
            let pattern = case.field("pattern");
            bind(reader, pattern, subject);
            let mut last = ExprId::UNKNOWN;
            for part in case.children().filter(|part| *part != pattern) {
                last = reader.read(part);
            }
            last
        });
        result = reader.either(result, value);
    }
    result
}

pub fn bind(reader: &mut Reader<'_>, pattern: Node<'_>, value: ExprId) {
    match pattern.kind() {
        "identifier"
            if !pattern
                .text()
                .starts_with(|first| first == '`' || char::is_uppercase(first)) =>
        {
            reader.bind(Kind::Variable, pattern, ExprId::UNKNOWN, value);
        }
        "identifier" | "stable_identifier" => {
            reader.read(pattern);
        }
        "typed_pattern" => {
            let ty = reader.ty(pattern.field("type"));
            bind(reader, pattern.field("pattern"), ty);
        }
        "capture_pattern" => {
            let inner = pattern.field("pattern");
            let ty = reader.ty(inner.field("type"));
            let captured = reader.or_else(ty, value);
            bind(reader, pattern.field("name"), captured);
            bind(reader, inner, value);
        }
        "case_class_pattern" => {
            let class = pattern.field("type");
            reader.ty(class);
            let held = match class.text() {
                "Some" | "Success" => reader.part(value, Part::Unwrapped),
                _ => ExprId::UNKNOWN,
            };
            for part in pattern.fields("pattern") {
                bind(reader, part, held);
            }
        }
        "tuple_pattern" => {
            for (element, position) in pattern.children().zip(0..u16::MAX) {
                let part = reader.part(value, Part::Nth(position));
                bind(reader, element, part);
            }
        }
        _ => {
            for part in pattern.children() {
                bind(reader, part, ExprId::UNKNOWN);
            }
        }
    }
}
