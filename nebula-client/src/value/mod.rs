//! Owned values. They know nothing of the wire, but for the code of each type.

pub(crate) mod code;
mod convert;
mod element;
mod temporal;
mod text;

use code::{Code, with_fixed_types};
pub use convert::FromValue;
pub use element::{Edge, ElementType, Node, PathElement, Record};
pub use temporal::{Date, DateTime, Interval, Time, ZonedDateTime, ZonedTime};
pub use text::Text;

/// One value of a result, or a statement's parameter.
///
/// `Display` gives the text that the official Go client gives. `Serialize` gives JSON that is safe for
/// JavaScript: ids are strings, and so is any integer beyond 2^53 - 1.
///
/// ```
/// use nebula_client::Value;
///
/// let value = Value::from(vec![Some(1i64 << 60), None]);
/// assert_eq!(value.to_string(), "[1152921504606846976,null]");
/// assert_eq!(serde_json::to_string(&value)?, r#"["1152921504606846976",null]"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    /// No value, of any type.
    #[default]
    Null,
    /// `BOOL`.
    Bool(bool),
    /// `INT8`.
    Int8(i8),
    /// `INT16`.
    Int16(i16),
    /// `INT32`.
    Int32(i32),
    /// `INT64`.
    Int64(i64),
    /// `UINT8`.
    UInt8(u8),
    /// `UINT16`.
    UInt16(u16),
    /// `UINT32`.
    UInt32(u32),
    /// `UINT64`.
    UInt64(u64),
    /// `FLOAT32`.
    Float32(f32),
    /// `FLOAT64`.
    Float64(f64),
    /// `STRING`.
    String(Text),
    /// A `STRING` that is not UTF-8. The server does not check.
    Bytes(Box<[u8]>),
    /// `DECIMAL`, as the server wrote it: digits, `NaN`, `+Inf` or `-Inf`.
    Decimal(Box<str>),
    /// `DATE`.
    Date(Date),
    /// `LOCAL TIME`.
    LocalTime(Time),
    /// `ZONED TIME`.
    ZonedTime(ZonedTime),
    /// `LOCAL DATETIME`.
    LocalDateTime(DateTime),
    /// `ZONED DATETIME`.
    ZonedDateTime(ZonedDateTime),
    /// `DURATION`.
    Duration(Interval),
    /// `LIST`.
    List(Box<[Value]>),
    /// `SET`, in the server's order.
    Set(Box<[Value]>),
    /// `MAP`, in the server's order. Keys need not be strings.
    Map(Box<[(Value, Value)]>),
    /// `RECORD`.
    Record(Box<Record>),
    /// `NODE`.
    Node(Box<Node>),
    /// `EDGE`.
    Edge(Box<Edge>),
    /// `PATH`.
    Path(Box<[PathElement]>),
    /// `VECTOR`: an embedding.
    Vector(Box<[f32]>),
    /// `GEOGRAPHY`.
    Geography(Box<Geography>),
}

// Decoding into rows is mostly the writing of these.
#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Value>() == 24);

impl Value {
    /// Whether this is [`Value::Null`].
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// The name of its GQL type, such as `INT64` or `LIST`.
    pub fn type_name(&self) -> &'static str {
        self.code().name()
    }

    /// An integer of any width.
    pub(crate) fn as_integer(&self) -> Option<i128> {
        Some(match *self {
            Self::Int8(number) => number.into(),
            Self::Int16(number) => number.into(),
            Self::Int32(number) => number.into(),
            Self::Int64(number) => number.into(),
            Self::UInt8(number) => number.into(),
            Self::UInt16(number) => number.into(),
            Self::UInt32(number) => number.into(),
            Self::UInt64(number) => number.into(),
            _ => return None,
        })
    }

    /// Whether it is a boolean, a number or a temporal value.
    #[inline]
    pub(crate) fn has_fixed_size(&self) -> bool {
        macro_rules! is_one_of {
            ($($variant:ident: $type:ty),*) => { matches!(self, $(Self::$variant(_))|*) };
        }
        with_fixed_types!(is_one_of)
    }

    pub(crate) fn code(&self) -> Code {
        macro_rules! code {
            ($($variant:ident: $type:ty),*) => {
                match self {
                    $(Self::$variant(_) => Code::$variant,)*
                    Self::Null => Code::Null,
                    Self::String(_) | Self::Bytes(_) => Code::String,
                    Self::Decimal(_) => Code::Decimal,
                    Self::List(_) => Code::List,
                    Self::Set(_) => Code::Set,
                    Self::Map(_) => Code::Map,
                    Self::Record(_) => Code::Record,
                    Self::Node(_) => Code::Node,
                    Self::Edge(_) => Code::Edge,
                    Self::Path(_) => Code::Path,
                    Self::Vector(_) => Code::Vector,
                    Self::Geography(_) => Code::Geography,
                }
            };
        }
        with_fixed_types!(code)
    }
}

/// A place or an area on the earth.
#[derive(Debug, Clone, PartialEq)]
pub struct Geography {
    /// The spatial reference system; 4326 is WGS 84.
    pub srid: i32,
    /// Its points.
    pub shape: Shape,
}

/// The shape of a [`Geography`].
#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    /// One point.
    Point(Point),
    /// Points joined in order.
    LineString(Vec<Point>),
    /// The outer ring, then any holes.
    Polygon(Vec<Vec<Point>>),
}

/// A position, in degrees.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Point {
    /// Degrees east.
    pub longitude: f64,
    /// Degrees north.
    pub latitude: f64,
}
