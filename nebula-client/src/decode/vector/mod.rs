//! One column of one batch, made ready to be read by row, and the borrowed values that it gives.
//!
//! A flat vector has a fixed-size slot for each row. A const vector has one packed value for all rows. Containers
//! hold further vectors: a list's slot `(start 3, len 2)` means rows 3 and 4 of its child, which is read through
//! [`Vector::get`] like any other. So the recursion is here, and each submodule reads one kind of container.

pub(crate) mod elements;
pub(crate) mod list;
pub(crate) mod path;
pub(crate) mod record;

use self::elements::{EdgeRef, ElementVector, NodeRef};
use self::list::{ListRef, MapRef};
use self::path::{PathRef, PathVector};
use self::record::{FieldVectors, RecordRef};
use super::budget::Budget;
use super::context::Entity;
use super::error::{DecodeError, DecodeErrorKind};
use super::fixed::Fixed;
use super::geography::GeographyRef;
use super::reader::Reader;
use super::strings::{MaybeText, Strings, check_utf8};
use super::types::DataType;
use super::{Context, MAX_DEPTH, Result};
use crate::proto::vector::NestedVector;
use crate::value::code::{Code, with_fixed_types};
use crate::value::{Date, DateTime, Interval, Time, ZonedDateTime, ZonedTime};

pub(crate) const CONST: u8 = 1;
pub(crate) const FLAT: u8 = 2;
pub(crate) const NO_NULLS: u32 = 1 << 8;

/// A value that points into the received bytes. Containers are read as they are visited.
///
/// The variants are those of [`Value`](crate::Value), which describes them.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum ValueRef<'a> {
    Null,
    Bool(bool),
    Int8(i8),
    Int16(i16),
    Int32(i32),
    Int64(i64),
    UInt8(u8),
    UInt16(u16),
    UInt32(u32),
    UInt64(u64),
    Float32(f32),
    Float64(f64),
    String(&'a str),
    Bytes(&'a [u8]),
    Decimal(&'a str),
    Date(Date),
    LocalTime(Time),
    ZonedTime(ZonedTime),
    LocalDateTime(DateTime),
    ZonedDateTime(ZonedDateTime),
    Duration(Interval),
    List(ListRef<'a>),
    Set(ListRef<'a>),
    Map(MapRef<'a>),
    Record(RecordRef<'a>),
    Node(NodeRef<'a>),
    Edge(EdgeRef<'a>),
    Path(PathRef<'a>),
    Vector(VectorRef<'a>),
    Geography(GeographyRef<'a>),
}

/// A borrowed embedding.
#[derive(Clone, Copy)]
pub struct VectorRef<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) cx: &'a Context,
}

impl<'a> VectorRef<'a> {
    /// The number of coordinates.
    pub fn dimension(&self) -> usize {
        self.bytes.len() / f32::SIZE
    }

    /// The coordinates. The wire does not align them, so they cannot be lent as a slice.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = f32> + use<'a> {
        let cx = self.cx;
        self.bytes
            .as_chunks::<4>()
            .0
            .iter()
            .map(move |bytes| f32::read(bytes, cx))
    }

    /// A copy of the coordinates.
    pub fn to_vec(&self) -> Vec<f32> {
        self.iter().collect()
    }
}

/// Which rows hold a value.
#[derive(Clone, Copy)]
pub(crate) enum Presence<'a> {
    All,
    None,
    Bits(&'a [u8]),
}

impl Presence<'_> {
    /// `None` if the bitmap does not reach this far.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<bool> {
        match self {
            Self::All => Some(true),
            Self::None => Some(false),
            Self::Bits(bits) => bits.get(index / 8).map(|byte| byte >> (index % 8) & 1 == 1),
        }
    }
}

macro_rules! layout {
    ($($variant:ident: $type:ty),*) => {
        // A plain tag, so that reading a value takes one jump.
        #[repr(u8)]
        pub(crate) enum Layout<'a> {
            $($variant,)*
            /// One packed value stands for every row.
            Const(Code),
            String(Strings<'a>),
            Decimal(Strings<'a>),
            List(Box<Vector<'a>>),
            Set(Box<Vector<'a>>),
            Map(Box<[Vector<'a>; 2]>),
            Record(Box<FieldVectors<'a>>),
            Node(ElementVector<'a>),
            Edge(ElementVector<'a>),
            Path(Box<PathVector<'a>>),
            Embedding { bytes: usize },
            Geography { chunks: &'a [NestedVector] },
            Any { codes: &'a [u8], chunks: &'a [NestedVector] },
            /// The fault counts only if a value is read: a vector that nothing points into may be left out.
            Broken(DecodeError),
        }
    };
}
with_fixed_types!(layout);

pub(crate) struct Vector<'a> {
    pub cx: &'a Context,
    pub data: &'a [u8],
    pub presence: Presence<'a>,
    pub layout: Layout<'a>,
}

pub(crate) fn content_type(source: &NestedVector) -> u32 {
    source
        .common_meta_data
        .map_or(0, |meta| meta.vector_content_type)
}

impl<'a> Vector<'a> {
    /// Fails only when the budget runs out.
    pub fn new(
        source: &'a NestedVector,
        data_type: &'a DataType,
        budget: &mut Budget,
        cx: &'a Context,
    ) -> Result<Self> {
        if matches!(data_type, DataType::Null) {
            return Ok(Self {
                cx,
                data: &[],
                presence: Presence::None,
                layout: Layout::Const(Code::Null),
            });
        }
        Self::with_layout(source, data_type.code(), budget, cx, |budget| {
            Layout::flat(source, data_type, budget, cx)
        })
    }

    /// `flat` is called unless the vector is const.
    pub fn with_layout(
        source: &'a NestedVector,
        code: Code,
        budget: &mut Budget,
        cx: &'a Context,
        flat: impl FnOnce(&mut Budget) -> Result<Layout<'a>>,
    ) -> Result<Self> {
        budget.charge(size_of::<Self>() + source.special_meta_data.len(), cx)?;
        let content_type = content_type(source);
        let is_const = content_type as u8 == CONST;
        let presence = match &source.null_bit_map[..] {
            _ if content_type & NO_NULLS != 0 => Presence::All,
            [] => Presence::All,
            [first, ..] if is_const && first & 1 == 1 => Presence::All,
            _ if is_const => Presence::None,
            bits => Presence::Bits(bits),
        };
        let layout = if is_const {
            Ok(Layout::Const(code))
        } else {
            flat(budget)
        };
        let layout = match layout {
            Err(error) if matches!(error.kind(), DecodeErrorKind::OverBudget(_)) => {
                return Err(error);
            }
            layout => layout.unwrap_or_else(Layout::Broken),
        };
        Ok(Self {
            cx,
            data: &source.vector_data,
            presence,
            layout,
        })
    }

    /// Child `index` of `parent`. Its type is `None` when the descriptor does not give one.
    pub fn child(
        parent: &'a NestedVector,
        index: usize,
        data_type: Option<&'a DataType>,
        budget: &mut Budget,
        cx: &'a Context,
    ) -> Result<Self> {
        let (presence, fault) = match (parent.nested_vectors.get(index), data_type) {
            (Some(source), Some(data_type)) => return Self::new(source, data_type, budget, cx),
            (None, Some(DataType::Null)) => (Presence::None, "a child vector is missing"),
            (None, _) => (Presence::All, "a child vector is missing"),
            (_, None) => (Presence::All, "a field is not in the column's type"),
        };
        budget.charge(size_of::<Self>(), cx)?;
        Ok(Self {
            cx,
            data: &[],
            presence,
            layout: Layout::Broken(cx.malformed(fault)),
        })
    }

    /// Whether every row has the same value.
    pub fn is_const(&self) -> bool {
        matches!(self.layout, Layout::Const(_))
    }

    #[inline(always)]
    pub fn is_present(&self, index: usize) -> Result<bool> {
        self.presence
            .get(index)
            .ok_or_else(|| self.cx.malformed("a null bitmap is too short"))
    }

    #[inline(always)]
    pub fn slot(&self, index: usize, size: usize) -> Result<&'a [u8]> {
        let slot = index
            .checked_mul(size)
            .and_then(|start| self.data.get(start..)?.get(..size));
        slot.ok_or_else(|| self.too_short())
    }

    #[cold]
    pub fn too_short(&self) -> DecodeError {
        self.cx.malformed("a vector has fewer slots than rows")
    }

    /// A slot of two 32-bit numbers.
    #[inline]
    fn pair(&self, index: usize) -> Result<(usize, usize)> {
        let slot = self.slot(index, 8)?;
        Ok((
            u32::read(slot, self.cx) as usize,
            u32::read(&slot[4..], self.cx) as usize,
        ))
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Result<ValueRef<'_>> {
        self.visit(index, Ok)
    }

    /// `visit` is inlined once for each scalar type, so its own `match` folds away and the value never
    /// passes through memory.
    #[inline(always)]
    pub fn visit<'v, R>(
        &'v self,
        index: usize,
        visit: impl FnOnce(ValueRef<'v>) -> Result<R>,
    ) -> Result<R> {
        // A null row's slot may hold anything, so it is never looked at.
        if !self.is_present(index)? {
            return visit(ValueRef::Null);
        }
        macro_rules! visit {
            ($($variant:ident: $type:ty),*) => {
                match &self.layout {
                    $(Layout::$variant => visit(ValueRef::$variant(Fixed::read(self.slot(index, <$type>::SIZE)?, self.cx))),)*
                    Layout::String(strings) => match strings.get(index, self.cx)? {
                        Ok(text) => visit(ValueRef::String(text)),
                        Err(bytes) => visit(ValueRef::Bytes(bytes)),
                    },
                    _ => visit(self.get_composite(index)?),
                }
            };
        }
        with_fixed_types!(visit)
    }

    #[inline(never)]
    fn get_composite(&self, index: usize) -> Result<ValueRef<'_>> {
        let cx = self.cx;
        Ok(match &self.layout {
            Layout::Const(code) => read_packed(&mut Reader::new(self.data, cx), *code, 0)?,
            Layout::Decimal(strings) => decimal_value(strings.get(index, cx)?, cx)?,
            Layout::List(items) => ValueRef::List(ListRef::flat(items, self.pair(index)?)),
            Layout::Set(items) => ValueRef::Set(ListRef::flat(items, self.pair(index)?)),
            Layout::Map(entries) => ValueRef::Map(MapRef::flat(entries, self.pair(index)?)),
            Layout::Record(fields) => ValueRef::Record(RecordRef::flat(fields, index)),
            Layout::Node(nodes) => ValueRef::Node(nodes.node(self, index)?),
            Layout::Edge(edges) => ValueRef::Edge(edges.edge(self, index)?),
            Layout::Path(paths) => ValueRef::Path(paths.get(self, index)?),
            Layout::Embedding { bytes } => ValueRef::Vector(VectorRef {
                bytes: self.slot(index, *bytes)?,
                cx,
            }),
            Layout::Geography { chunks } => {
                ValueRef::Geography(GeographyRef::read(&mut self.follow(index, chunks)?)?)
            }
            Layout::Any { codes, chunks } => {
                let byte = codes.get(index).ok_or_else(|| self.too_short())?;
                let code = cx.code(*byte)?;
                macro_rules! source {
                    ($($variant:ident: $type:ty),*) => {
                        match code {
                            Code::Null => return Ok(ValueRef::Null),
                            $(Code::$variant)|* => Reader::new(self.slot(index, 8)?, cx),
                            _ => self.follow(index, chunks)?,
                        }
                    };
                }
                read_packed(&mut with_fixed_types!(source), code, 0)?
            }
            Layout::Broken(error) => return Err(error.clone()),
            _ => unreachable!("`visit` reads scalars and strings"),
        })
    }

    /// The bytes that a slot of chunk and offset points to.
    fn follow(&self, index: usize, chunks: &'a [NestedVector]) -> Result<Reader<'a>> {
        let (chunk, offset) = self.pair(index)?;
        let bytes = chunks
            .get(chunk)
            .and_then(|chunk| chunk.vector_data.get(offset..));
        Ok(Reader::new(
            bytes.ok_or_else(|| self.cx.malformed("a value lies outside its chunk"))?,
            self.cx,
        ))
    }
}

impl<'a> Layout<'a> {
    fn flat(
        source: &'a NestedVector,
        data_type: &'a DataType,
        budget: &mut Budget,
        cx: &'a Context,
    ) -> Result<Self> {
        let mut child =
            |index, data_type| Vector::child(source, index, Some(data_type), budget, cx);
        macro_rules! flat {
            ($($variant:ident: $type:ty),*) => {
                match data_type {
                    $(DataType::$variant => Self::$variant,)*
                    DataType::Null => Self::Const(Code::Null),
                    DataType::String => Self::String(Strings::new(source, budget, cx)?),
                    DataType::Decimal => Self::Decimal(Strings::new(source, budget, cx)?),
                    DataType::List(item) => Self::List(Box::new(child(0, item)?)),
                    DataType::Set(item) => Self::Set(Box::new(child(0, item)?)),
                    DataType::Map(key, value) => Self::Map(Box::new([child(0, key)?, child(1, value)?])),
                    DataType::Record(fields) => Self::Record(Box::new(FieldVectors::record(source, fields, budget, cx)?)),
                    DataType::Node(types) => Self::Node(ElementVector::new(source, Entity::Node, types, budget, cx)?),
                    DataType::Edge(types) => Self::Edge(ElementVector::new(source, Entity::Edge, types, budget, cx)?),
                    DataType::Path { nodes, edges } => Self::Path(Box::new(PathVector::new(source, nodes, edges, budget, cx)?)),
                    DataType::Vector(dimension) => Self::Embedding { bytes: (*dimension as usize).saturating_mul(f32::SIZE) },
                    DataType::Geography => Self::Geography { chunks: &source.nested_vectors },
                    DataType::Any => match source.nested_vectors.split_first() {
                        Some((codes, chunks)) => Self::Any { codes: &codes.vector_data, chunks },
                        None => return Err(cx.malformed("an ANY vector has no type codes")),
                    },
                }
            };
        }
        Ok(with_fixed_types!(flat))
    }
}

/// Reads one packed value, the self-describing form that const vectors and ANY slots use, and leaves `reader` after it.
///
/// A container carries no byte length, so finding its end checks all that is in it. Visiting it later
/// can therefore start again at depth 0.
fn read_packed<'a>(reader: &mut Reader<'a>, code: Code, depth: usize) -> Result<ValueRef<'a>> {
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
                    read_packed(reader, code, depth + 1)?
                }
            }
        };
    }
    Ok(with_fixed_types!(read))
}

#[inline(always)]
fn string_value(text: MaybeText<'_>) -> ValueRef<'_> {
    text.map_or_else(ValueRef::Bytes, ValueRef::String)
}

fn decimal_value<'a>(text: MaybeText<'a>, cx: &Context) -> Result<ValueRef<'a>> {
    text.map(ValueRef::Decimal)
        .map_err(|_| cx.malformed("a decimal is not text"))
}
