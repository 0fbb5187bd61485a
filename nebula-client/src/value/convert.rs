//! Conversions between [`Value`] and plain Rust types, and those of jiff.

use jiff::civil;

use super::code::with_fixed_types;
use super::{
    Date, DateTime, Edge, Geography, Interval, Node, PathElement, Record, Time, Value,
    ZonedDateTime, ZonedTime,
};

/// A type that [`Row::get`](crate::Row::get) can return.
///
/// An integer converts to any integer type that holds it, and `FLOAT32` to `f64`. Nothing converts with loss.
///
/// | GQL | jiff |
/// |---|---|
/// | `DATE`, `LOCAL TIME`, `LOCAL DATETIME` | `civil::Date`, `civil::Time`, `civil::DateTime` |
/// | `ZONED DATETIME` | `Timestamp`, or `Zoned` at the session's offset |
/// | `DURATION` | `Span`, or `SignedDuration` if it is not in months |
///
/// These also convert into a [`Value`], to be parameters. The server keeps microseconds, so that drops any nanoseconds.
///
/// ```
/// use nebula_client::jiff::civil::{Date, date};
/// use nebula_client::{FromValue, Value};
///
/// let value = Value::from(date(1970, 3, 9));
/// assert_eq!(value.to_string(), "1970-03-09");
/// assert_eq!(Date::from_value(&value), Some(date(1970, 3, 9)));
/// assert_eq!(u8::from_value(&Value::from(300)), None);
/// ```
pub trait FromValue<'a>: Sized {
    /// `None` if `value` is not one of these.
    fn from_value(value: &'a Value) -> Option<Self>;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl FromValue<'_> for $integer {
            #[inline]
            fn from_value(value: &Value) -> Option<Self> {
                value.as_integer()?.try_into().ok()
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

macro_rules! from_value {
    ($($type:ty { $($pattern:pat => $result:expr),+ })*) => {$(
        impl<'a> FromValue<'a> for $type {
            #[inline]
            fn from_value(value: &'a Value) -> Option<Self> {
                match value {
                    $($pattern => Some($result),)+
                    _ => None,
                }
            }
        }
    )*};
}

from_value! {
    bool { Value::Bool(flag) => *flag }
    f32 { Value::Float32(number) => *number }
    f64 { Value::Float64(number) => *number, Value::Float32(number) => (*number).into() }
    &'a str { Value::String(text) => text, Value::Decimal(text) => text }
    String { Value::String(text) => text.as_str().into(), Value::Decimal(text) => text.to_string() }
    &'a [u8] { Value::String(text) => text.as_bytes(), Value::Bytes(bytes) => bytes }
    Date { Value::Date(date) => *date }
    Time { Value::LocalTime(time) => *time }
    ZonedTime { Value::ZonedTime(time) => *time }
    DateTime { Value::LocalDateTime(datetime) => *datetime }
    ZonedDateTime { Value::ZonedDateTime(datetime) => *datetime }
    Interval { Value::Duration(duration) => *duration }
    civil::Date { Value::Date(date) => (*date).try_into().ok()? }
    civil::Time { Value::LocalTime(time) => (*time).try_into().ok()? }
    civil::DateTime { Value::LocalDateTime(datetime) => (*datetime).try_into().ok()? }
    jiff::Timestamp { Value::ZonedDateTime(datetime) => (*datetime).try_into().ok()? }
    jiff::Zoned { Value::ZonedDateTime(datetime) => (*datetime).try_into().ok()? }
    jiff::Span { Value::Duration(interval) => (*interval).try_into().ok()? }
    jiff::SignedDuration { Value::Duration(Interval::Microseconds(count)) => Self::from_micros(*count) }
    &'a [Value] { Value::List(items) | Value::Set(items) => items }
    &'a [(Value, Value)] { Value::Map(entries) => entries }
    &'a Record { Value::Record(record) => record }
    &'a Node { Value::Node(node) => node }
    &'a Edge { Value::Edge(edge) => edge }
    &'a [PathElement] { Value::Path(path) => path }
    &'a [f32] { Value::Vector(vector) => vector }
    &'a Geography { Value::Geography(geography) => geography }
}

impl<'a> FromValue<'a> for &'a Value {
    fn from_value(value: &'a Value) -> Option<Self> {
        Some(value)
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: &'a Value) -> Option<Self> {
        if value.is_null() {
            Some(None)
        } else {
            T::from_value(value).map(Some)
        }
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn from_value(value: &'a Value) -> Option<Self> {
        <&[Value]>::from_value(value)?
            .iter()
            .map(T::from_value)
            .collect()
    }
}

macro_rules! into_value {
    ($($variant:ident: $type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

with_fixed_types!(into_value);
into_value!(String: &str, String: String, Record: Record, Node: Node, Edge: Edge, Geography: Geography);
into_value!(Date: civil::Date, LocalTime: civil::Time, LocalDateTime: civil::DateTime);
into_value!(ZonedDateTime: jiff::Timestamp, ZonedDateTime: &jiff::Zoned, Duration: jiff::SignedDuration);

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// An array becomes a list and an object a record.
impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => {
                let integer = number
                    .as_i64()
                    .map(Self::Int64)
                    .or(number.as_u64().map(Self::UInt64));
                integer.unwrap_or_else(|| number.as_f64().into())
            }
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Json::Object(fields) => fields.iter().collect::<Record>().into(),
        }
    }
}
