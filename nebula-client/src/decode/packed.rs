//! Packed values, which describe themselves. Const vectors and ANY slots use them.

use super::borrowed::VectorRef;
use super::elements::{EdgeRef, NodeRef};
use super::fields::RecordRef;
use super::fixed::{Fixed, with_fixed_types};
use super::geography::GeographyRef;
use super::list::{ListRef, MapRef};
use super::path::PathRef;
use super::reader::Reader;
use super::strings::{check_utf8, decimal_value, string_value};
use super::types::Code;
use super::{MAX_DEPTH, Result, ValueRef};

/// Reads one value and leaves `reader` after it.
///
/// A container carries no byte length, so finding its end checks all that is in it. Visiting it later
/// can therefore start again at depth 0.
pub(crate) fn read<'a>(reader: &mut Reader<'a>, code: Code, depth: usize) -> Result<ValueRef<'a>> {
    let cx = reader.cx;
    if depth > MAX_DEPTH {
        return Err(cx.malformed("a value nests more than 32 levels deep"));
    }
    macro_rules! read {
        ($($variant:ident: $type:ty),*) => {
            match code {
                $(Code::$variant => ValueRef::$variant(reader.read()?),)*
                Code::Null => ValueRef::Null,
                Code::String => string_value(check_utf8(reader.short_bytes()?)),
                Code::Decimal => decimal_value(check_utf8(reader.short_bytes()?), cx)?,
                Code::List => ValueRef::List(ListRef::read(reader, code, depth)?),
                Code::Set => ValueRef::Set(ListRef::read(reader, code, depth)?),
                Code::Map => ValueRef::Map(MapRef::read(reader, depth)?),
                Code::Record => ValueRef::Record(RecordRef::read(reader, depth)?),
                Code::Node => ValueRef::Node(NodeRef::read(reader, depth)?),
                Code::Edge => ValueRef::Edge(EdgeRef::read(reader, depth)?),
                Code::Path => ValueRef::Path(PathRef::read(reader, depth)?),
                Code::Geography => ValueRef::Geography(GeographyRef::read(reader)?),
                Code::Vector => {
                    let dimension = reader.short_count()?;
                    ValueRef::Vector(VectorRef { bytes: reader.take_items(dimension, f32::SIZE)?, cx })
                }
                Code::Any => {
                    let code = reader.code()?;
                    read(reader, code, depth + 1)?
                }
            }
        };
    }
    Ok(with_fixed_types!(read))
}
