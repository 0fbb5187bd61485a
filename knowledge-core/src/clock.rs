//! The two forms in which times are stored.

/// Local time to the minute, as front matter and the log show it.
pub(crate) fn stamp() -> String {
    jiff::Zoned::now().strftime("%Y-%m-%d %H:%M").to_string()
}

pub(crate) fn epoch_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
