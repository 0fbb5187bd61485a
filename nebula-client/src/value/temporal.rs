//! Dates, times and durations, as the server stores them. Their text is ISO 8601, which `jiff`, `chrono`
//! and `time` all parse.

const MINUTES_PER_DAY: i64 = 24 * 60;
const MICROSECONDS_PER_DAY: i64 = MINUTES_PER_DAY * 60_000_000;

// Counting from a March this far back keeps the calendar arithmetic unsigned, and leap days last.
const YEAR_SHIFT: i32 = 400 * 100;
const DAY_SHIFT: i32 = 146_097 * 100 + 719_468;

/// For each month, whether the last March was in the year before, and the days since it began.
const MONTHS: [(u16, u16); 16] = {
    let (mut months, mut after_march) = ([(0, 0); 16], 0);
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

/// [`before_march`] for every year that the server allows. Its multiplications were the largest cost of
/// converting dates to Arrow.
static MARCHES: [i32; 20_000] = {
    let (mut days, mut index) = ([0; 20_000], 0);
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

    /// The date this many days after 1970-01-01.
    pub fn from_unix_days(days: i32) -> Self {
        let days = i64::from(days) + i64::from(DAY_SHIFT);
        let (era, day_of_era) = (days.div_euclid(146_097), days.rem_euclid(146_097));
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
pub enum Duration {
    /// A year-month duration.
    Months(i64),
    /// A day-time duration.
    Microseconds(i64),
}

impl Default for Duration {
    fn default() -> Self {
        Self::Microseconds(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_follow_the_calendar() {
        let mut days = Date {
            year: -401,
            month: 1,
            day: 1,
        }
        .unix_days();
        for year in -401..2401 {
            let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            for (month, length) in (1..).zip([
                31,
                28 + u8::from(leap),
                31,
                30,
                31,
                30,
                31,
                31,
                30,
                31,
                30,
                31,
            ]) {
                for date in (1..=length).map(|day| Date { year, month, day }) {
                    assert_eq!((date.unix_days(), Date::from_unix_days(days)), (days, date));
                    days += 1;
                }
            }
        }
        assert_eq!(
            Date {
                year: 1970,
                month: 1,
                day: 1
            }
            .unix_days(),
            0
        );
        assert_eq!(
            Date {
                year: -9999,
                month: 1,
                day: 1
            }
            .unix_days(),
            -4_371_587
        );
    }
}
