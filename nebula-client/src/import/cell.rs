//! One cell as a GQL literal of its property's type. A cell that could mean two things is refused, never guessed.

use std::borrow::Cow;
use std::fmt::Write;

use jiff::civil;
use jiff::fmt::temporal::Pieces;
use serde_json::value::RawValue;

use super::options::{DecimalMark, Notation};
use crate::gql::literal::{literal, push_quoted};
use crate::value::{Interval, Value, ZonedDateTime, ZonedTime};

/// Why a cell cannot be read, to follow its text in a sentence.
type Result<T> = std::result::Result<T, Cow<'static, str>>;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum PropertyType {
    Bool,
    Integer { signed: bool, bits: u32 },
    Float32,
    Float64,
    Decimal,
    String,
    Date,
    LocalTime,
    ZonedTime,
    LocalDateTime,
    ZonedDateTime,
    Duration,
    Geography,
    Vector(usize),
    List(Box<Self>),
    Set(Box<Self>),
    Map(Box<[Self; 2]>),
}

impl PropertyType {
    /// Reads a type as the server describes it, such as `LIST<DECIMAL(10,2)>`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_uppercase();
        let text = text.trim_end_matches(" NOT NULL");
        let (name, arguments) = match text.find(['<', '(']) {
            Some(at) => (&text[..at], text.get(at + 1..text.len() - 1)?),
            None => (text, ""),
        };
        let name = name.replace([' ', '_'], "");
        Some(match &*name {
            "BOOL" | "BOOLEAN" => Self::Bool,
            "FLOAT" | "FLOAT32" => Self::Float32,
            "DOUBLE" | "FLOAT64" => Self::Float64,
            "DECIMAL" => Self::Decimal,
            "STRING" => Self::String,
            "DATE" => Self::Date,
            "LOCALTIME" | "TIME" => Self::LocalTime,
            "ZONEDTIME" => Self::ZonedTime,
            "LOCALDATETIME" | "DATETIME" => Self::LocalDateTime,
            "ZONEDDATETIME" => Self::ZonedDateTime,
            "DURATION" => Self::Duration,
            "GEOGRAPHY" => Self::Geography,
            "VECTOR" => Self::Vector(arguments.split(',').next()?.trim().parse().ok()?),
            "LIST" => Self::List(Box::new(Self::parse(arguments)?)),
            "SET" => Self::Set(Box::new(Self::parse(arguments)?)),
            "MAP" => {
                // The key's own type can hold a comma.
                let split_at = |(at, _)| {
                    Some([
                        Self::parse(&arguments[..at])?,
                        Self::parse(&arguments[at + 1..])?,
                    ])
                };
                Self::Map(Box::new(arguments.match_indices(',').find_map(split_at)?))
            }
            _ => {
                let bits = match name.trim_start_matches('U').strip_prefix("INT")? {
                    "" | "EGER" | "64" => 64,
                    "32" => 32,
                    "16" => 16,
                    "8" => 8,
                    _ => return None,
                };
                Self::Integer {
                    signed: !name.starts_with('U'),
                    bits,
                }
            }
        })
    }
}

/// Reads the cells of one file.
pub(super) struct CellReader {
    pub notation: Notation,
    /// Whether the file looks as if it were saved where the decimal mark is a comma, so that `1.234` may be a thousand.
    pub may_group_by_points: bool,
}

impl CellReader {
    /// Writes the literal for a value of JSON.
    pub fn push_json(&self, out: &mut String, json: &str, kind: &PropertyType) -> Result<()> {
        let is_container = matches!(
            kind,
            PropertyType::List(_)
                | PropertyType::Set(_)
                | PropertyType::Map(_)
                | PropertyType::Vector(_)
        );
        if json == "null" {
            out.push_str("NULL");
            return Ok(());
        }
        if json.starts_with('"') {
            let text: String = serde_json::from_str(json).map_err(|_| "is not a JSON string")?;
            return self.push_text(out, &text, kind);
        }
        if json.starts_with(['[', '{']) && !is_container && *kind != PropertyType::String {
            return Err("is not one value".into());
        }
        // A JSON number has one spelling, whatever the notation of the text around it.
        let notation = Notation {
            decimal_mark: Some(DecimalMark::Point),
            ..Notation::default()
        };
        let plain = Self {
            notation,
            may_group_by_points: false,
        };
        if is_container { self } else { &plain }.push_text(out, json, kind)
    }

    /// Writes the literal for a text.
    pub fn push_text(&self, out: &mut String, text: &str, kind: &PropertyType) -> Result<()> {
        let trimmed = text.trim();
        // Typeset numbers have a minus sign of their own.
        let negative = trimmed.strip_prefix('−').map(|digits| format!("-{digits}"));
        let trimmed = negative.as_deref().unwrap_or(trimmed);
        let value: Value = match kind {
            PropertyType::String => {
                push_quoted(out, text, '"');
                return Ok(());
            }
            &PropertyType::Integer { signed, bits } => {
                return self.push_integer(out, trimmed, signed, bits);
            }
            PropertyType::List(item) => return self.push_items(out, trimmed, item, ["[", "]"]),
            PropertyType::Set(item) => return self.push_items(out, trimmed, item, ["SET{", "}"]),
            PropertyType::Map(types) => return self.push_entries(out, trimmed, types),
            PropertyType::Geography => return push_geography(out, trimmed),
            PropertyType::Bool => boolean(trimmed)?.into(),
            PropertyType::Float32 => self.float::<f32>(trimmed)?.into(),
            PropertyType::Float64 => self.float::<f64>(trimmed)?.into(),
            PropertyType::Decimal => {
                self.float::<f64>(trimmed)?;
                Value::Decimal(self.number(trimmed)?.into())
            }
            PropertyType::Vector(dimension) => vector(trimmed, *dimension)?,
            PropertyType::Date => self.date(trimmed)?.into(),
            PropertyType::LocalTime => local(time(trimmed)?)?.into(),
            PropertyType::ZonedTime => {
                let (time, offset_minutes) = zoned(time(trimmed)?)?;
                ZonedTime {
                    time: time.into(),
                    offset_minutes,
                }
                .into()
            }
            PropertyType::LocalDateTime => local(self.datetime(trimmed)?)?.into(),
            PropertyType::ZonedDateTime => {
                let (datetime, offset_minutes) = zoned(self.datetime(trimmed)?)?;
                ZonedDateTime {
                    datetime: datetime.into(),
                    offset_minutes,
                }
                .into()
            }
            PropertyType::Duration => interval(trimmed)?.into(),
        };
        out.push_str(&literal(&value).expect("a scalar has a literal"));
        Ok(())
    }

    /// The number with a point for its decimal mark, and its thousands not grouped.
    fn number<'t>(&self, text: &'t str) -> Result<Cow<'t, str>> {
        let Some(mark) = self.notation.decimal_mark else {
            if text.contains(',') || self.may_group_by_points && is_grouped(text, &['.']) {
                return Err("reads differently from country to country; say what the decimal mark is (--decimal)".into());
            }
            return Ok(text.into());
        };
        let (mark, separators) = match mark {
            DecimalMark::Point => ('.', [',', ' ', '\'', '’', '\u{A0}', '\u{202F}']),
            DecimalMark::Comma => (',', ['.', ' ', '\'', '’', '\u{A0}', '\u{202F}']),
        };
        let (whole, fraction) = text.split_at(text.find(mark).unwrap_or(text.len()));
        if whole.contains(separators) && !is_grouped(whole, &separators) {
            return Err(format!("is not a number whose decimal mark is `{mark}`").into());
        }
        Ok((whole.replace(separators, "") + &fraction.replacen(mark, ".", 1)).into())
    }

    fn float<T: std::str::FromStr + Into<f64> + Copy>(&self, text: &str) -> Result<T> {
        let number: T = self.number(text)?.parse().map_err(|_| "is not a number")?;
        if number.into().is_infinite() && text.contains(|part: char| part.is_ascii_digit()) {
            return Err("is too large for its type".into());
        }
        Ok(number)
    }

    fn push_integer(&self, out: &mut String, text: &str, signed: bool, bits: u32) -> Result<()> {
        let number: i128 = match text.parse() {
            Ok(number) => number,
            Err(_) => self.spelled_integer(text)?,
        };
        let (name, range) = if signed {
            ("INT", -(1 << (bits - 1))..1 << (bits - 1))
        } else {
            ("UINT", 0..1 << bits)
        };
        if !range.contains(&number) {
            return Err(format!("does not fit {name}{bits}").into());
        }
        // A bare number is an INT32 or an INT64, and the digits of the lowest one would overflow without their sign.
        if signed && bits >= 32 && number > i64::MIN.into() {
            out.push_str(itoa::Buffer::new().format(number as i64));
        } else {
            write!(out, "CAST(\"{number}\" AS {name}{bits})").expect("a string takes any text");
        }
        Ok(())
    }

    /// An integer with grouped thousands, or written as `12.0`.
    fn spelled_integer(&self, text: &str) -> Result<i128> {
        let number = self.number(text)?;
        if number.contains(['e', 'E']) && number.parse::<f64>().is_ok() {
            return Err("has an exponent, so a spreadsheet has probably cut its digits; save that column as text".into());
        }
        let (whole, fraction) = number.split_once('.').unwrap_or((&number, ""));
        let may_be_thousands = self.notation.decimal_mark.is_none() && is_grouped(text, &['.']);
        match whole.parse() {
            Ok(_) if may_be_thousands => Err("reads differently from country to country; say what the decimal mark is (--decimal)".into()),
            Ok(whole) if fraction.bytes().all(|digit| digit == b'0') => Ok(whole),
            _ => Err("is not an integer".into()),
        }
    }

    fn date(&self, text: &str) -> Result<civil::Date> {
        let datetime = local(self.datetime(text)?)?;
        if datetime.time() != civil::Time::midnight() {
            return Err("has a time of day, which a DATE would lose".into());
        }
        Ok(datetime.date())
    }

    /// A date, then perhaps a time and an offset in minutes.
    fn datetime(&self, text: &str) -> Result<(civil::DateTime, Option<i32>)> {
        const YEAR_FIRST: [&str; 4] = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"];
        let has_whole_year = text
            .trim_start_matches('-')
            .bytes()
            .take_while(u8::is_ascii_digit)
            .count()
            == 4;
        let formats = YEAR_FIRST.into_iter().filter(|_| has_whole_year);
        for format in self
            .notation
            .date_format
            .as_deref()
            .into_iter()
            .chain(formats)
        {
            let Ok((parsed, len)) = jiff::fmt::strtime::BrokenDownTime::parse_prefix(format, text)
            else {
                continue;
            };
            let Ok(start) = parsed.to_datetime() else {
                continue;
            };
            if !has_whole_year && start.year() < 100 {
                return Err(
                    "has a year of two digits, which the date format must give as %y".into(),
                );
            }
            let rest = text[len..].trim_start_matches(['T', ' ']);
            if rest.is_empty() {
                return Ok((start, parsed.offset().map(|offset| offset.seconds() / 60)));
            }
            let (time, offset) = time(rest)?;
            return Ok((start.date().to_datetime(time), offset));
        }
        Err(match &self.notation.date_format {
            Some(format) => format!("is not a date of the form {format}").into(),
            None if text.parse::<f64>().is_ok() => "is a number, which is how a spreadsheet keeps a date; format that column as dates".into(),
            None if has_whole_year => "is not a date".into(),
            None => "is not a date with the year first, as in 2024-03-09; say how dates are written (--date-format '%d/%m/%Y')".into(),
        })
    }

    fn push_items(
        &self,
        out: &mut String,
        json: &str,
        kind: &PropertyType,
        [open, close]: [&str; 2],
    ) -> Result<()> {
        let items: Vec<&RawValue> = serde_json::from_str(json)
            .map_err(|_| "is not a JSON array, such as [1, 2] or [\"a\"]")?;
        out.push_str(open);
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                out.push_str(", ");
            }
            self.push_json(out, item.get(), kind)
                .map_err(|why| format!("has an item that {why}"))?;
        }
        out.push_str(close);
        Ok(())
    }

    /// An object, or the array of pairs that a map is printed as.
    fn push_entries(
        &self,
        out: &mut String,
        json: &str,
        [keys, values]: &[PropertyType; 2],
    ) -> Result<()> {
        let entries: Vec<(String, &RawValue)> = if json.starts_with('{') {
            let object: std::collections::BTreeMap<String, &RawValue> =
                serde_json::from_str(json).map_err(|_| "is not a JSON object")?;
            object
                .into_iter()
                .map(|(key, value)| (serde_json::Value::from(key).to_string(), value))
                .collect()
        } else {
            let pairs: Vec<(&RawValue, &RawValue)> =
                serde_json::from_str(json).map_err(|_| "is not a JSON object")?;
            pairs
                .into_iter()
                .map(|(key, value)| (key.get().into(), value))
                .collect()
        };
        out.push_str("MAP{");
        for (index, (key, value)) in entries.iter().enumerate() {
            if index > 0 {
                out.push_str(", ");
            }
            self.push_json(out, key, keys)
                .map_err(|why| format!("has a key that {why}"))?;
            out.push_str(": ");
            self.push_json(out, value.get(), values)
                .map_err(|why| format!("has a value that {why}"))?;
        }
        out.push('}');
        Ok(())
    }
}

/// Whether it is like `12,345,678`.
fn is_grouped(text: &str, separators: &[char]) -> bool {
    let is_digits = |group: &str| group.bytes().all(|digit| digit.is_ascii_digit());
    let Some((first, rest)) = text.trim_start_matches(['-', '+']).split_once(separators) else {
        return false;
    };
    let starts_well = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
    starts_well
        && rest
            .split(separators)
            .all(|group| group.len() == 3 && is_digits(group))
}

fn boolean(text: &str) -> Result<bool> {
    match &*text.to_ascii_lowercase() {
        "true" | "yes" | "t" | "y" | "1" => Ok(true),
        "false" | "no" | "f" | "n" | "0" => Ok(false),
        _ => Err("is not true or false".into()),
    }
}

/// A time, and perhaps an offset in minutes.
fn time(text: &str) -> Result<(civil::Time, Option<i32>)> {
    for format in ["%I:%M:%S %p", "%I:%M %p"] {
        if text.ends_with(['M', 'm'])
            && let Ok(time) = civil::Time::strptime(format, text)
        {
            return Ok((time, None));
        }
    }
    // Spreadsheets write 9:05, and databases put a space before the offset.
    let zero = if text.find(':') == Some(1) { "0" } else { "" };
    let iso = format!(
        "2000-01-01T{zero}{}",
        text.replace(" UTC", "Z")
            .replace(" +", "+")
            .replace(" -", "-")
    );
    let pieces = Pieces::parse(&iso).ok().filter(|_| text.contains(':'));
    let time = pieces
        .as_ref()
        .and_then(Pieces::time)
        .ok_or("has no time such as 14:05:09")?;
    let offset = pieces.as_ref().and_then(Pieces::to_numeric_offset);
    Ok((time, offset.map(|offset| offset.seconds() / 60)))
}

fn local<T>((value, offset): (T, Option<i32>)) -> Result<T> {
    match offset {
        None => Ok(value),
        Some(_) => Err("has a time zone, which its type would lose".into()),
    }
}

fn zoned<T>((value, offset): (T, Option<i32>)) -> Result<(T, i32)> {
    Ok((value, offset.ok_or("has no offset, such as +08:00 or Z")?))
}

fn interval(text: &str) -> Result<Interval> {
    // The server's own text gives each part of a negative duration a sign.
    let iso = if text.starts_with('P') && text.contains('-') {
        format!("-{}", text.replace('-', ""))
    } else {
        text.into()
    };
    let parts = text
        .split_inclusive(char::is_alphabetic)
        .filter(|part| part.len() > 1);
    let has_mixed_signs = iso != text && parts.into_iter().any(|part| !part.starts_with('-'));
    match iso.parse::<jiff::Span>() {
        Ok(span) if !has_mixed_signs => span
            .try_into()
            .map_err(|_| "mixes years or months with smaller units".into()),
        _ => Err("is not a duration such as P1Y3M or PT1H30M".into()),
    }
}

fn vector(json: &str, dimension: usize) -> Result<Value> {
    let numbers: Vec<f32> =
        serde_json::from_str(json).map_err(|_| "is not a JSON array of numbers")?;
    if numbers.len() != dimension {
        return Err(format!(
            "has {} numbers, where its type has {dimension}",
            numbers.len()
        )
        .into());
    }
    Ok(Value::Vector(numbers.into()))
}

fn push_geography(out: &mut String, text: &str) -> Result<()> {
    let shape = text
        .split('(')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_uppercase();
    if !matches!(&*shape, "POINT" | "LINESTRING" | "POLYGON") {
        return Err("is not well-known text, such as POINT(120.1 30.2)".into());
    }
    out.push_str("ST_GeogFromText(");
    push_quoted(out, text, '"');
    out.push(')');
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(notation: &Notation, kind: &str, text: &str) -> String {
        let reader = CellReader {
            notation: notation.clone(),
            may_group_by_points: true,
        };
        let mut out = String::new();
        match reader.push_text(&mut out, text, &PropertyType::parse(kind).unwrap()) {
            Ok(()) => out,
            Err(why) => format!("! {why}"),
        }
    }

    fn check(notation: Notation, cases: &[(&str, &str, &str)]) {
        for (kind, text, expected) in cases {
            let found = read(&notation, kind, text);
            assert!(
                found.starts_with(expected),
                "{text:?} as {kind} gave {found}"
            );
        }
    }

    #[test]
    fn cells_are_read_as_their_types() {
        check(
            Notation::default(),
            &[
                ("INT64", " +12 ", "12"),
                ("INT", "12.0", "12"),
                ("INT", "−12", "-12"),
                ("UINT8", "255", r#"CAST("255" AS UINT8)"#),
                ("DOUBLE", "0.125", "0.125d"),
                ("FLOAT", "1e-3", "0.001f"),
                ("DECIMAL(10,2)", "1.50", r#"CAST("1.50" AS DECIMAL)"#),
                ("BOOL", "TRUE", "true"),
                ("STRING", " a\"b\n", r#"" a\"b\n""#),
                ("DATE", "2024/3/9", r#"date("2024-03-09""#),
                ("DATE", "2024年3月9日", r#"date("2024-03-09""#),
                ("DATE", "2024-03-09 00:00:00", r#"date("2024-03-09""#),
                ("LOCAL TIME", "1:05 PM", r#"local_time("13:05:00.000000""#),
                (
                    "LOCAL DATETIME",
                    "2024/3/9 9:05",
                    r#"local_datetime("2024-03-09T09:05:00.000000""#,
                ),
                (
                    "ZONED DATETIME",
                    "2024-03-09 09:05:01.5 +0800",
                    r#"zoned_datetime("2024-03-09T09:05:01.500000+08:00""#,
                ),
                ("DURATION", "P-3DT-4H", r#"DURATION "P-3DT-4H""#),
                (
                    "LIST<DATE>",
                    r#"["2024-03-09", null]"#,
                    r#"[date("2024-03-09", "%Y-%m-%d"), NULL]"#,
                ),
                (
                    "MAP<DECIMAL(3,1), SET<INT32>>",
                    r#"{"1.5": [2]}"#,
                    r#"MAP{CAST("1.5" AS DECIMAL): SET{2}}"#,
                ),
                ("VECTOR<2, FLOAT>", "[1, 0.5]", "VECTOR(1.0f, 0.5f)"),
            ],
        );
    }

    #[test]
    fn nothing_is_guessed_or_lost() {
        check(
            Notation::default(),
            &[
                ("INT64", "1.000", "! reads differently"),
                ("INT64", "1.5", "! is not an integer"),
                ("INT64", "1.23457E+11", "! has an exponent"),
                ("INT8", "128", "! does not fit INT8"),
                ("DOUBLE", "1,5", "! reads differently"),
                ("DOUBLE", "1.234", "! reads differently"),
                ("FLOAT", "1e99", "! is too large"),
                ("DATE", "01/02/2024", "! is not a date with the year first"),
                ("DATE", "45360", "! is a number"),
                ("DATE", "24-03-09", "! is not a date with the year first"),
                ("DATE", "2023-02-29", "! is not a date"),
                ("DATE", "2024-03-09 10:00", "! has a time of day"),
                ("LOCAL DATETIME", "2024-03-09T10:00Z", "! has a time zone"),
                ("ZONED DATETIME", "2024-03-09T10:00", "! has no offset"),
                ("DURATION", "P1M1D", "! mixes"),
                ("DURATION", "P1DT-4H", "! is not a duration"),
                (
                    "LIST<INT>",
                    "[1, \"1) DELETE\"]",
                    "! has an item that is not an integer",
                ),
                ("VECTOR<3, FLOAT>", "[1]", "! has 1 numbers"),
            ],
        );
    }

    #[test]
    fn a_given_notation_settles_it() {
        let notation = Notation {
            decimal_mark: Some(DecimalMark::Comma),
            date_format: Some("%d.%m.%Y".into()),
            ..Notation::default()
        };
        check(
            notation,
            &[
                ("DOUBLE", "-1.234,5", "-1234.5d"),
                ("INT64", "1\u{A0}234", "1234"),
                ("DOUBLE", "1.5", "! is not a number whose decimal mark"),
                ("LIST<DOUBLE>", "[1.234]", "[1.234d]"),
                (
                    "LOCAL DATETIME",
                    "1.2.2024 10:00",
                    r#"local_datetime("2024-02-01T10:00"#,
                ),
                ("DATE", "1.2.24", "! has a year of two digits"),
            ],
        );
    }
}
