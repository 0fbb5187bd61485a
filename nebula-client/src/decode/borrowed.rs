use super::Context;
use super::elements::{EdgeRef, NodeRef};
use super::fields::RecordRef;
use super::fixed::Fixed;
use super::geography::GeographyRef;
use super::list::{ListRef, MapRef};
use super::path::PathRef;
use crate::{Date, DateTime, Duration, Time, ZonedDateTime, ZonedTime};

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
    Duration(Duration),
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
