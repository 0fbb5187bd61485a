//! One column of one batch, made ready to be read by index.

use super::borrowed::VectorRef;
use super::budget::Budget;
use super::context::Entity;
use super::elements::ElementVector;
use super::error::{DecodeError, DecodeErrorKind};
use super::fields::{FieldVectors, RecordRef};
use super::fixed::{Fixed, with_fixed_types};
use super::geography::GeographyRef;
use super::list::{ListRef, MapRef};
use super::path::PathVector;
use super::reader::Reader;
use super::strings::{Strings, decimal_value};
use super::types::{Code, DataType};
use super::{Context, Result, ValueRef, packed};
use crate::proto::vector::NestedVector;

pub(crate) const CONST: u8 = 1;
pub(crate) const FLAT: u8 = 2;
pub(crate) const NO_NULLS: u32 = 1 << 8;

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
        let layout = match if is_const {
            Ok(Layout::Const(code))
        } else {
            flat(budget)
        } {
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
            Layout::Const(code) => packed::read(&mut Reader::new(self.data, cx), *code, 0)?,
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
                let code = Code::parse(*codes.get(index).ok_or_else(|| self.too_short())?, cx)?;
                macro_rules! source {
                    ($($variant:ident: $type:ty),*) => {
                        match code {
                            Code::Null => return Ok(ValueRef::Null),
                            $(Code::$variant)|* => Reader::new(self.slot(index, 8)?, cx),
                            _ => self.follow(index, chunks)?,
                        }
                    };
                }
                packed::read(&mut with_fixed_types!(source), code, 0)?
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
