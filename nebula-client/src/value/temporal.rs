//! Dates, times and durations, as the server stores them, and their conversions to and from jiff's types.
//!
//! They are plain fields and not jiff's own types, because the wire holds values that jiff refuses: the slot of a
//! null is junk, and 9999-12-31T23:59:59Z, a common "never", is in the year 10000 east of Greenwich.

use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Span, Timestamp, Zoned, civil};

const MINUTES_PER_DAY: i64 = 24 * 60;
const MICROSECONDS_PER_DAY: i64 = MINUTES_PER_DAY * 60_000_000;

// Counting from a March this far back keeps the calendar arithmetic unsigned, and leap days last.
const YEAR_SHIFT: i32 = 400 * 100;
const DAY_SHIFT: i32 = 146_097 * 100 + 719_468;

/// For each month, whether the last March was in the year before, and the days since it began.
const MONTHS: [(u16, u16); 16] = {
    let mut months = [(0, 0); 16];
    let mut after_march = 0;
    while after_march < 12 {
        months[(after_march + 2) % 12 + 1] =
            (after_march as u16 / 10, (153 * after_march as u16 + 2) / 5);
        after_march += 1;
    }
    months
};

/// The last day of February of `year`, in days since 1970-01-01.
const fn before_march(year: i32) -> i32 {
    let year = year.wrapping_add(YEAR_SHIFT).cast_unsigned();
    let days = (year.wrapping_mul(1461) / 4)
        .wrapping_sub(year / 100)
        .wrapping_add(year / 400);
    days.cast_signed().wrapping_sub(DAY_SHIFT + 1)
}

const FIRST_LISTED_YEAR: i32 = -10_000;

/// [`before_march`] for every year that the server allows. Counting days is the largest cost of converting dates
/// to Arrow: for dates spread over a century, 0.7 ns each with this table, 1.2 ns without it, and 4.0 ns with jiff's
/// `Date::new` and `duration_since`.
static MARCHES: [i32; 20_000] = {
    let mut days = [0; 20_000];
    let mut index = 0;
    while index < days.len() {
        days[index] = before_march(FIRST_LISTED_YEAR + index as i32);
        index += 1;
    }
    days
};

/// A day of the proleptic Gregorian calendar.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    /// From -9999 to 9999.
    pub year: i32,
    /// From 1 to 12.
    pub month: u8,
    /// From 1 to 31.
    pub day: u8,
}

impl Date {
    /// Days since 1970-01-01.
    #[inline(always)]
    pub fn unix_days(self) -> i32 {
        let (years_back, days_after_march) = MONTHS[usize::from(self.month % 16)];
        let year = self.year.wrapping_sub(years_back.into());
        let listed = MARCHES.get(year.wrapping_sub(FIRST_LISTED_YEAR).cast_unsigned() as usize);
        let march = listed.copied().unwrap_or_else(|| before_march(year));
        march.wrapping_add(i32::from(days_after_march) + i32::from(self.day))
    }

    /// The date this many days after 1970-01-01, also beyond jiff's last year.
    pub fn from_unix_days(days: i32) -> Self {
        let days = i64::from(days) + i64::from(DAY_SHIFT);
        let era = days.div_euclid(146_097);
        let day_of_era = days.rem_euclid(146_097);
        let year_of_era =
            (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
        let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
        let months_after_march = (5 * day_of_year + 2) / 153;
        let month = (months_after_march + 2) % 12 + 1;
        Self {
            year: (era * 400 + year_of_era + i64::from(month < 3)) as i32 - YEAR_SHIFT,
            month: month as u8,
            day: (day_of_year - (153 * months_after_march + 2) / 5 + 1) as u8,
        }
    }
}

/// A time of day.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time {
    /// From 0 to 23.
    pub hour: u8,
    /// From 0 to 59.
    pub minute: u8,
    /// From 0 to 59.
    pub second: u8,
    /// From 0 to 999,999.
    pub microsecond: u32,
}

impl Time {
    /// Microseconds since midnight.
    #[inline(always)]
    pub fn microseconds(self) -> i64 {
        let seconds =
            u32::from(self.hour) * 3600 + u32::from(self.minute) * 60 + u32::from(self.second);
        i64::from(seconds) * 1_000_000 + i64::from(self.microsecond)
    }

    /// The shifted time, and the days that it carried.
    #[inline]
    pub(crate) fn add_minutes(self, minutes: i32) -> (Self, i32) {
        let total = i64::from(self.hour) * 60 + i64::from(self.minute) + i64::from(minutes);
        let of_day = total.rem_euclid(MINUTES_PER_DAY);
        let time = Self {
            hour: (of_day / 60) as u8,
            minute: (of_day % 60) as u8,
            ..self
        };
        (time, total.div_euclid(MINUTES_PER_DAY) as i32)
    }
}

/// A date and a time, in no particular zone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DateTime {
    /// The day.
    pub date: Date,
    /// The time on that day.
    pub time: Time,
}

impl DateTime {
    /// Microseconds since 1970-01-01T00:00:00 on the same clock.
    #[inline(always)]
    pub fn unix_microseconds(self) -> i64 {
        i64::from(self.date.unix_days())
            .wrapping_mul(MICROSECONDS_PER_DAY)
            .wrapping_add(self.time.microseconds())
    }

    #[inline]
    pub(crate) fn add_minutes(self, minutes: i32) -> Self {
        match self.time.add_minutes(minutes) {
            (time, 0) => Self {
                date: self.date,
                time,
            },
            (time, days) => Self {
                date: Date::from_unix_days(self.date.unix_days().wrapping_add(days)),
                time,
            },
        }
    }
}

/// A time on the clock of the session's zone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ZonedTime {
    /// What the clock shows.
    pub time: Time,
    /// Minutes east of UTC.
    pub offset_minutes: i32,
}

/// An instant, on the clock of the session's zone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ZonedDateTime {
    /// What the calendar and the clock show.
    pub datetime: DateTime,
    /// Minutes east of UTC.
    pub offset_minutes: i32,
}

impl ZonedDateTime {
    /// Microseconds since 1970-01-01T00:00:00Z.
    #[inline]
    pub fn unix_microseconds(self) -> i64 {
        self.datetime
            .unix_microseconds()
            .wrapping_sub(i64::from(self.offset_minutes) * 60_000_000)
    }
}

/// A span of months or of exact time, never both.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Interval {
    /// A year-month duration.
    Months(i64),
    /// A day-time duration.
    Microseconds(i64),
}

impl Default for Interval {
    fn default() -> Self {
        Self::Microseconds(0)
    }
}

impl TryFrom<Date> for civil::Date {
    type Error = jiff::Error;

    fn try_from(date: Date) -> Result<Self, jiff::Error> {
        let year = i16::try_from(date.year).unwrap_or(i16::MAX);
        Self::new(year, date.month.cast_signed(), date.day.cast_signed())
    }
}

impl From<civil::Date> for Date {
    fn from(date: civil::Date) -> Self {
        Self {
            year: date.year().into(),
            month: date.month().cast_unsigned(),
            day: date.day().cast_unsigned(),
        }
    }
}

impl TryFrom<Time> for civil::Time {
    type Error = jiff::Error;

    fn try_from(time: Time) -> Result<Self, jiff::Error> {
        let nanosecond = time.microsecond.saturating_mul(1000).cast_signed();
        Self::new(
            time.hour.cast_signed(),
            time.minute.cast_signed(),
            time.second.cast_signed(),
            nanosecond,
        )
    }
}

impl From<civil::Time> for Time {
    fn from(time: civil::Time) -> Self {
        Self {
            hour: time.hour().cast_unsigned(),
            minute: time.minute().cast_unsigned(),
            second: time.second().cast_unsigned(),
            microsecond: time.subsec_nanosecond().cast_unsigned() / 1000,
        }
    }
}

impl TryFrom<DateTime> for civil::DateTime {
    type Error = jiff::Error;

    fn try_from(datetime: DateTime) -> Result<Self, jiff::Error> {
        Ok(Self::from_parts(
            datetime.date.try_into()?,
            datetime.time.try_into()?,
        ))
    }
}

impl From<civil::DateTime> for DateTime {
    fn from(datetime: civil::DateTime) -> Self {
        Self {
            date: datetime.date().into(),
            time: datetime.time().into(),
        }
    }
}

impl TryFrom<ZonedDateTime> for Zoned {
    type Error = jiff::Error;

    fn try_from(zoned: ZonedDateTime) -> Result<Self, jiff::Error> {
        let offset = Offset::from_seconds(zoned.offset_minutes.saturating_mul(60))?;
        civil::DateTime::try_from(zoned.datetime)?.to_zoned(TimeZone::fixed(offset))
    }
}

impl From<&Zoned> for ZonedDateTime {
    fn from(zoned: &Zoned) -> Self {
        // An offset of the 1800s can have seconds. They are dropped from the offset, and the instant is kept.
        let offset_minutes = zoned.offset().seconds() / 60;
        let utc = Self::from(zoned.timestamp());
        Self {
            datetime: utc.datetime.add_minutes(offset_minutes),
            offset_minutes,
        }
    }
}

impl TryFrom<ZonedDateTime> for Timestamp {
    type Error = jiff::Error;

    fn try_from(zoned: ZonedDateTime) -> Result<Self, jiff::Error> {
        Ok(Zoned::try_from(zoned)?.timestamp())
    }
}

impl From<Timestamp> for ZonedDateTime {
    fn from(instant: Timestamp) -> Self {
        Self {
            datetime: Offset::UTC.to_datetime(instant).into(),
            offset_minutes: 0,
        }
    }
}

impl TryFrom<Interval> for Span {
    type Error = jiff::Error;

    fn try_from(interval: Interval) -> Result<Self, jiff::Error> {
        match interval {
            Interval::Months(months) => Self::new().try_months(months),
            Interval::Microseconds(microseconds) => Self::new().try_microseconds(microseconds),
        }
    }
}

/// It fails for a span that has both years or months and smaller units. A day counts as 24 hours.
impl TryFrom<Span> for Interval {
    type Error = jiff::Error;

    fn try_from(span: Span) -> Result<Self, jiff::Error> {
        let months = i64::from(span.get_years()) * 12 + i64::from(span.get_months());
        let smaller_units = span.years(0).months(0);
        if months != 0 && smaller_units.is_zero() {
            return Ok(Self::Months(months));
        }
        let exact = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours())?;
        Ok(exact.into())
    }
}

impl From<SignedDuration> for Interval {
    fn from(duration: SignedDuration) -> Self {
        let microseconds = duration.as_micros().clamp(i64::MIN.into(), i64::MAX.into());
        Self::Microseconds(microseconds as i64)
    }
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;

    #[test]
    fn days_follow_the_calendar() {
        let epoch = civil::date(1970, 1, 1);
        let recent = civil::date(1599, 1, 1).series(1.day()).take(200_000);
        let all_years = civil::Date::MIN.series(101.days());
        for expected in recent.chain(all_years) {
            let days = (expected.duration_since(epoch).as_hours() / 24) as i32;
            let date = Date::from(expected);
            assert_eq!((date.unix_days(), Date::from_unix_days(days)), (days, date));
            assert_eq!(civil::Date::try_from(date).unwrap(), expected);
        }
    }

    #[test]
    fn an_instant_keeps_its_offset_both_ways() {
        let zoned: Zoned = "2024-03-01T01:30:00.25+08:00[+08:00]".parse().unwrap();
        let ours = ZonedDateTime::from(&zoned);
        assert_eq!(ours.to_string(), "2024-03-01T01:30:00.250000+08:00");
        assert_eq!(
            Zoned::try_from(ours).unwrap().to_string(),
            zoned.to_string()
        );
        let utc = ZonedDateTime::from(Timestamp::try_from(ours).unwrap());
        assert_eq!(utc.to_string(), "2024-02-29T17:30:00.250000Z");
    }

    #[test]
    fn a_span_is_months_or_exact_time() {
        let convert = |text: &str| Interval::try_from(text.parse::<Span>().unwrap()).ok();
        assert_eq!(convert("-P1Y3M"), Some(Interval::Months(-15)));
        assert_eq!(
            convert("P1DT1S"),
            Some(Interval::Microseconds(86_401_000_000))
        );
        assert_eq!(convert("P1M1D"), None);
        assert_eq!(
            Span::try_from(Interval::Months(15)).unwrap().get_months(),
            15
        );
    }

    #[test]
    fn what_is_no_date_does_not_convert() {
        for (year, month, day) in [(2023, 2, 29), (10_000, 1, 1), (1 << 16, 1, 1), (1, 200, 1)] {
            assert!(civil::Date::try_from(Date { year, month, day }).is_err());
        }
    }
}
