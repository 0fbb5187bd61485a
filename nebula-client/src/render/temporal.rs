//! The text of dates, times and durations. It is built on the stack, because `write!` would take
//! longer than all the rest of printing a row.

use std::fmt;

use crate::{Date, DateTime, Duration, Time, ZonedDateTime, ZonedTime};

/// Room for the longest text that any field values give.
pub(crate) struct Ascii {
    bytes: [u8; 72],
    len: usize,
}

impl Ascii {
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.len]).expect("only ASCII is written")
    }

    #[inline(always)]
    fn push(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
        self
    }

    fn number(&mut self, number: i64) -> &mut Self {
        self.push(itoa::Buffer::new().format(number).as_bytes())
    }

    #[inline(always)]
    fn padded<const WIDTH: usize>(&mut self, number: impl Into<u32>) -> &mut Self {
        let number = number.into();
        if number >= 10u32.pow(WIDTH as u32) {
            return self.number(number.into());
        }
        self.push(&std::array::from_fn::<_, WIDTH, _>(|at| {
            b'0' + (number / 10u32.pow((WIDTH - 1 - at) as u32) % 10) as u8
        }))
    }

    fn offset(&mut self, minutes: i32) {
        if minutes == 0 {
            self.push(b"Z");
        } else {
            let (sign, minutes) = (
                if minutes < 0 { b"-" } else { b"+" },
                minutes.unsigned_abs(),
            );
            self.push(sign)
                .padded::<2>(minutes / 60)
                .push(b":")
                .padded::<2>(minutes % 60);
        }
    }

    fn part(&mut self, amount: i64, unit: &[u8]) -> &mut Self {
        if amount == 0 {
            self
        } else {
            self.number(amount).push(unit)
        }
    }
}

pub(crate) trait Temporal {
    fn write(&self, out: &mut Ascii);

    fn text(&self) -> Ascii {
        let mut out = Ascii {
            bytes: [0; 72],
            len: 0,
        };
        self.write(&mut out);
        out
    }
}

impl Temporal for Date {
    fn write(&self, out: &mut Ascii) {
        // The sign counts towards the year's four characters.
        let year = self.year.unsigned_abs();
        let out = if self.year < 0 {
            out.push(b"-").padded::<3>(year)
        } else {
            out.padded::<4>(year)
        };
        out.push(b"-")
            .padded::<2>(self.month)
            .push(b"-")
            .padded::<2>(self.day);
    }
}

impl Temporal for Time {
    fn write(&self, out: &mut Ascii) {
        out.padded::<2>(self.hour)
            .push(b":")
            .padded::<2>(self.minute)
            .push(b":")
            .padded::<2>(self.second);
        out.push(b".").padded::<6>(self.microsecond);
    }
}

impl Temporal for DateTime {
    fn write(&self, out: &mut Ascii) {
        self.date.write(out);
        self.time.write(out.push(b"T"));
    }
}

impl Temporal for ZonedTime {
    fn write(&self, out: &mut Ascii) {
        self.time.write(out);
        out.offset(self.offset_minutes);
    }
}

impl Temporal for ZonedDateTime {
    fn write(&self, out: &mut Ascii) {
        self.datetime.write(out);
        out.offset(self.offset_minutes);
    }
}

impl Temporal for Duration {
    fn write(&self, out: &mut Ascii) {
        const SECOND: i64 = 1_000_000;
        const MINUTE: i64 = 60 * SECOND;
        const HOUR: i64 = 60 * MINUTE;
        const DAY: i64 = 24 * HOUR;
        match *self {
            Self::Months(0) => out.push(b"P0M"),
            Self::Months(months) => out
                .push(b"P")
                .part(months / 12, b"Y")
                .part(months % 12, b"M"),
            Self::Microseconds(0) => out.push(b"PT0S"),
            Self::Microseconds(total) => {
                out.push(b"P").part(total / DAY, b"D");
                if total % DAY != 0 {
                    out.push(b"T")
                        .part(total % DAY / HOUR, b"H")
                        .part(total % HOUR / MINUTE, b"M");
                }
                let (seconds, fraction) = (
                    total % MINUTE / SECOND,
                    (total % SECOND).unsigned_abs() as u32,
                );
                if fraction == 0 {
                    out.part(seconds, b"S")
                } else {
                    out.push(if total < 0 { b"-" } else { b"" })
                        .number(seconds.abs())
                        .push(b".")
                        .padded::<6>(fraction);
                    while out.bytes[out.len - 1] == b'0' {
                        out.len -= 1;
                    }
                    out.push(b"S")
                }
            }
        };
    }
}

macro_rules! display {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.text().as_str())
            }
        }
    )*};
}

display!(Date, Time, DateTime, ZonedTime, ZonedDateTime, Duration);
