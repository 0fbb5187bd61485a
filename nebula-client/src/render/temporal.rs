//! The text of dates, times and durations, as the `ngql` console prints them. That is not jiff's: the year -1 is
//! `-001`, and each part of a negative duration has a sign. It is built on the stack, because `write!` would take
//! longer than all the rest of printing a row.

use std::fmt;

use crate::value::{Date, DateTime, Interval, Time, ZonedDateTime, ZonedTime};

/// Room for the longest text that any field values give.
pub(crate) struct Ascii {
    bytes: [u8; 72],
    len: usize,
}

impl Ascii {
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).expect("only ASCII is written")
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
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
        const PAIRS: [[u8; 2]; 100] = {
            let mut pairs = [[0; 2]; 100];
            let mut pair = 0;
            while pair < 100 {
                pairs[pair as usize] = [b'0' + pair / 10, b'0' + pair % 10];
                pair += 1;
            }
            pairs
        };
        let digits =
            [number / 10_000, number / 100 % 100, number % 100].map(|pair| PAIRS[pair as usize]);
        self.push(&digits.as_flattened()[6 - WIDTH..])
    }

    fn offset(&mut self, minutes: i32) {
        if minutes == 0 {
            self.push(b"Z");
        } else {
            let sign = if minutes < 0 { b"-" } else { b"+" };
            let minutes = minutes.unsigned_abs();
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

    #[inline(always)]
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
    #[inline(always)]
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
    #[inline(always)]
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

impl Temporal for Interval {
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
                let seconds = total % MINUTE / SECOND;
                let fraction = (total % SECOND).unsigned_abs() as u32;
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

display!(Date, Time, DateTime, ZonedTime, ZonedDateTime, Interval);
