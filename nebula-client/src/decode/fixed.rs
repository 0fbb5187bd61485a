//! Values of a fixed size. Their bytes are the same in flat slots, packed values and ANY slots.

use super::Context;
use crate::value::code::Code;
use crate::value::{Date, DateTime, Interval, Time, ZonedDateTime, ZonedTime};

/// A type that [`Column::values`](crate::columns::Column::values) can read straight from the received bytes:
/// `bool`, the integers, the floats and the temporal types.
pub trait Scalar: Fixed {}

impl<T: Fixed> Scalar for T {}

/// Not exported, so that only this crate implements [`Scalar`].
pub trait Fixed: Copy + Default {
    const CODE: Code;
    const SIZE: usize;

    /// Reads the first `SIZE` bytes, which the caller has checked are there.
    fn read(bytes: &[u8], cx: &Context) -> Self;
}

macro_rules! numbers {
    ($($code:ident: $number:ty),*) => {$(
        impl Fixed for $number {
            const CODE: Code = Code::$code;
            const SIZE: usize = size_of::<Self>();

            #[inline(always)]
            fn read(bytes: &[u8], cx: &Context) -> Self {
                let bytes = *bytes.first_chunk().expect("the caller checks the length");
                if cx.little_endian { Self::from_le_bytes(bytes) } else { Self::from_be_bytes(bytes) }
            }
        }
    )*};
}

numbers!(Int8: i8, Int16: i16, Int32: i32, Int64: i64, UInt8: u8, UInt16: u16, UInt32: u32, UInt64: u64);
numbers!(Float32: f32, Float64: f64);

impl Fixed for bool {
    const CODE: Code = Code::Bool;
    const SIZE: usize = 1;

    #[inline(always)]
    fn read(bytes: &[u8], _: &Context) -> Self {
        bytes[0] == 1
    }
}

impl Fixed for Date {
    const CODE: Code = Code::Date;
    const SIZE: usize = 4;

    #[inline(always)]
    fn read(bytes: &[u8], cx: &Context) -> Self {
        // One load, so that a loop over dates can be vectorized.
        let packed =
            u32::from_le_bytes(*bytes.first_chunk().expect("the caller checks the length"));
        let year = if cx.little_endian {
            packed as i16
        } else {
            (packed as i16).swap_bytes()
        };
        Self {
            year: year.into(),
            month: (packed >> 16) as u8,
            day: (packed >> 24) as u8,
        }
    }
}

impl Fixed for Time {
    const CODE: Code = Code::LocalTime;
    const SIZE: usize = 8;

    #[inline(always)]
    fn read(bytes: &[u8], cx: &Context) -> Self {
        Self {
            hour: bytes[0],
            minute: bytes[1],
            second: bytes[2],
            microsecond: u32::read(&bytes[4..], cx),
        }
    }
}

impl Fixed for DateTime {
    const CODE: Code = Code::LocalDateTime;
    const SIZE: usize = 8;

    #[inline(always)]
    fn read(bytes: &[u8], cx: &Context) -> Self {
        let packed = u64::read(bytes, cx);
        let bits = |from: u32, count: u32| ((packed >> from) & ((1 << count) - 1)) as u8;
        let microsecond = (packed >> 42) as u32;
        Self {
            date: Date {
                year: (packed as i16).into(),
                month: bits(16, 4),
                day: bits(20, 5),
            },
            time: Time {
                hour: bits(25, 5),
                minute: bits(30, 6),
                second: bits(36, 6),
                microsecond,
            },
        }
    }
}

// Zoned values travel in UTC, and the table carries the session's offset.

impl Fixed for ZonedTime {
    const CODE: Code = Code::ZonedTime;
    const SIZE: usize = 8;

    #[inline]
    fn read(bytes: &[u8], cx: &Context) -> Self {
        let mut utc = Time::read(bytes, cx);
        // The official clients allow for negative hours, and for 24.
        utc.hour = utc.hour.cast_signed().unsigned_abs() % 24;
        Self {
            time: utc.add_minutes(cx.offset_minutes).0,
            offset_minutes: cx.offset_minutes,
        }
    }
}

impl Fixed for ZonedDateTime {
    const CODE: Code = Code::ZonedDateTime;
    const SIZE: usize = 8;

    #[inline]
    fn read(bytes: &[u8], cx: &Context) -> Self {
        let datetime = DateTime::read(bytes, cx).add_minutes(cx.offset_minutes);
        Self {
            datetime,
            offset_minutes: cx.offset_minutes,
        }
    }
}

impl Fixed for Interval {
    const CODE: Code = Code::Duration;
    const SIZE: usize = 8;

    #[inline(always)]
    fn read(bytes: &[u8], cx: &Context) -> Self {
        let packed = i64::read(bytes, cx);
        if packed & 1 == 1 {
            Self::Months(packed >> 1)
        } else {
            Self::Microseconds(packed >> 1)
        }
    }
}
