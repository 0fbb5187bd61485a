//! The types of values, by the byte that names each on the wire.

macro_rules! codes {
    ($($code:ident = $byte:literal $name:literal,)*) => {
        /// The byte that names a type on the wire.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Code { $($code = $byte,)* }

        impl Code {
            #[inline]
            pub(crate) fn from_byte(byte: u8) -> Option<Self> {
                match byte {
                    $($byte => Some(Self::$code),)*
                    _ => None,
                }
            }

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$code => $name,)* }
            }
        }
    };
}

codes! {
    Node = 0x01 "NODE",
    Edge = 0x02 "EDGE",
    Null = 0x03 "NULL",
    Bool = 0x04 "BOOL",
    Int8 = 0x05 "INT8",
    UInt8 = 0x06 "UINT8",
    Int16 = 0x07 "INT16",
    UInt16 = 0x08 "UINT16",
    Int32 = 0x09 "INT32",
    UInt32 = 0x0A "UINT32",
    Int64 = 0x0B "INT64",
    UInt64 = 0x0C "UINT64",
    Float32 = 0x0D "FLOAT32",
    Float64 = 0x0E "FLOAT64",
    String = 0x10 "STRING",
    List = 0x11 "LIST",
    Path = 0x12 "PATH",
    Record = 0x13 "RECORD",
    Vector = 0x14 "VECTOR",
    LocalTime = 0x15 "LOCAL TIME",
    Duration = 0x16 "DURATION",
    Date = 0x17 "DATE",
    LocalDateTime = 0x18 "LOCAL DATETIME",
    ZonedTime = 0x19 "ZONED TIME",
    ZonedDateTime = 0x20 "ZONED DATETIME",
    Decimal = 0x22 "DECIMAL",
    Geography = 0x24 "GEOGRAPHY",
    Set = 0x25 "SET",
    Map = 0x26 "MAP",
    Any = 0xFE "ANY",
}

/// Calls a macro with the fixed-size types, as `Variant: Type` pairs. [`Code`], `DataType`, `Value` and
/// `ValueRef` all use these variant names.
macro_rules! with_fixed_types {
    ($callback:ident) => {
        $callback! {
            Bool: bool, Int8: i8, Int16: i16, Int32: i32, Int64: i64,
            UInt8: u8, UInt16: u16, UInt32: u32, UInt64: u64, Float32: f32, Float64: f64,
            Date: $crate::Date, LocalTime: $crate::Time, ZonedTime: $crate::ZonedTime,
            LocalDateTime: $crate::DateTime, ZonedDateTime: $crate::ZonedDateTime, Duration: $crate::Interval
        }
    };
}
pub(crate) use with_fixed_types;
