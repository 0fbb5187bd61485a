//! Finds Obsidian's operators in a query. Whatever is not one stays a word, so no query is refused.

use std::ops::Range;

use jiff::civil::Date;
use jiff::{Span, Zoned};

use crate::markdown::tags;
use crate::text;

/// Each operator may cost a pass over the vault. Those after this many are words.
const MAX_OPERATORS: usize = 32;

/// One operator, and where it is written.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Operator {
    pub test: Test,
    pub negated: bool,
    /// Whether `OR` stands before it, which makes it an alternative to the operator before.
    pub is_alternative: bool,
    pub range: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Test {
    /// `tag:a/b`.
    Tag(String),
    /// `#a/b`, which may also be an issue's number or a colour.
    Hashtag(String),
    Path(String),
    File(String),
    /// `[key:value]`, or `[key]` with an empty value.
    Property {
        key: String,
        value: String,
    },
    Phrase(String),
    /// The word of `-word`.
    Word(String),
    /// Modified at this second of Unix time or later.
    After(i64),
    Before(i64),
    /// `sort:recent`, which every note passes.
    NewestFirst,
}

pub(super) fn operators(query: &str, now: impl Fn() -> Zoned) -> Vec<Operator> {
    let mut operators: Vec<Operator> = Vec::new();
    let mut rest = query.trim_start();
    while !rest.is_empty() && operators.len() < MAX_OPERATORS {
        let start = query.len() - rest.len();
        let follows_operator = operators
            .last()
            .is_some_and(|last| query[last.range.end..start].trim().is_empty());
        let after_or = rest.strip_prefix("OR ").filter(|_| follows_operator);
        let written = after_or.map_or(rest, str::trim_start);
        let after_dash = written.strip_prefix('-');
        let read = match after_dash {
            Some(written) => read_test(written, &now).or_else(|| read_word(written)),
            None => read_test(written, &now),
        };
        match read {
            Some((test, after)) => {
                operators.push(Operator {
                    test,
                    negated: after_dash.is_some(),
                    is_alternative: after_or.is_some(),
                    range: start..query.len() - after.len(),
                });
                rest = after;
            }
            None => rest = until_space(rest).1,
        }
        rest = rest.trim_start();
    }
    operators
}

/// The test that `written` starts with, and what follows it.
fn read_test<'a>(written: &'a str, now: &impl Fn() -> Zoned) -> Option<(Test, &'a str)> {
    if let Some((phrase, rest)) = quoted(written) {
        let has_word = phrase.contains(char::is_alphanumeric);
        return has_word.then(|| (Test::Phrase(phrase.to_owned()), rest));
    }
    if let Some(inside) = written.strip_prefix('[') {
        return read_property(inside);
    }
    if let Some(after_mark) = written.strip_prefix('#') {
        let tag = tags::at_start(after_mark)?;
        return Some((Test::Hashtag(text::fold(tag)), &after_mark[tag.len()..]));
    }
    let (name, _) = until_space(written).0.split_once(':')?;
    let argument = &written[name.len() + 1..];
    let (value, rest) = quoted(argument).unwrap_or_else(|| until_space(argument));
    // `file://` begins an address, and `file::open` is a name in a program.
    if value.is_empty() || value.starts_with("//") || value.starts_with([':', '"']) {
        return None;
    }
    let value = text::fold(value);
    let test = match name.to_ascii_lowercase().as_str() {
        "tag" => Test::Tag(value.trim_matches(['#', '/']).to_owned()),
        "path" => Test::Path(value.replace('\\', "/")),
        "file" => Test::File(value),
        "after" => Test::After(moment(&value, &now())?),
        "before" => Test::Before(moment(&value, &now())?),
        "sort" if value == "recent" => Test::NewestFirst,
        _ => return None,
    };
    Some((test, rest))
}

fn read_property(inside: &str) -> Option<(Test, &str)> {
    // A value may be a link, as in `[author:[[Ann]]]`.
    let mut depth = 1;
    let end = inside.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    })?;
    let entry = &inside[..end];
    let rest = &inside[end + 1..];
    let (key, value) = entry.split_once(':').unwrap_or((entry, ""));
    let key = key.trim().trim_matches('"');
    if !key.starts_with(char::is_alphabetic) || rest.starts_with('(') {
        return None;
    }
    let test = Test::Property {
        key: text::fold(key),
        value: value.to_owned(),
    };
    Some((test, rest))
}

/// `--force`, `-v` and `-5` are options and numbers, and exclude nothing.
fn read_word(written: &str) -> Option<(Test, &str)> {
    let (word, rest) = until_space(written);
    let is_word = word.starts_with(char::is_alphabetic) && word.len() > 1;
    is_word.then(|| (Test::Word(word.to_owned()), rest))
}

fn quoted(written: &str) -> Option<(&str, &str)> {
    written.strip_prefix(['"', '“'])?.split_once(['"', '”'])
}

fn until_space(written: &str) -> (&str, &str) {
    written.split_at(written.find(char::is_whitespace).unwrap_or(written.len()))
}

/// The start of a day in the local zone, or the moment that lies an age such as `7d` back.
fn moment(value: &str, now: &Zoned) -> Option<i64> {
    let start_of = |day: Date| day.to_zoned(now.time_zone().clone()).ok();
    let moment = match value {
        "today" => start_of(now.date())?,
        "yesterday" => start_of(now.date().yesterday().ok()?)?,
        _ if value.contains('-') => start_of(value.parse().ok()?)?,
        _ => {
            let (count, unit) = value.split_at_checked(value.len() - 1)?;
            let count: i64 = count.parse().ok()?;
            let age = match unit {
                "h" => Span::new().try_hours(count),
                "d" => Span::new().try_days(count),
                "w" => Span::new().try_weeks(count),
                "m" => Span::new().try_months(count),
                "y" => Span::new().try_years(count),
                _ => return None,
            };
            now.checked_sub(age.ok()?).ok()?
        }
    };
    Some(moment.timestamp().as_second())
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use jiff::tz::TimeZone;

    use super::*;

    const DAY: i64 = 86_400;

    fn read(query: &str) -> Vec<Operator> {
        let now = Timestamp::from_second(10 * DAY + 60).unwrap();
        operators(query, || now.to_zoned(TimeZone::UTC))
    }

    #[test]
    fn each_operator_is_read() {
        let property = Test::Property {
            key: "due date".into(),
            value: " [[May]]".into(),
        };
        for (query, test) in [
            ("x Tag:#A/b y", Test::Tag("a/b".into())),
            ("#urgent?", Test::Hashtag("urgent".into())),
            (
                "path:\"Daily Notes\\x\"",
                Test::Path("daily notes/x".into()),
            ),
            ("[Due date: [[May]]]", property),
            ("a “blue buoy”", Test::Phrase("blue buoy".into())),
            ("a -猫", Test::Word("猫".into())),
            ("after:1w", Test::After(3 * DAY + 60)),
            ("after:today", Test::After(10 * DAY)),
            ("before:1970-01-03", Test::Before(2 * DAY)),
        ] {
            let tests: Vec<Test> = read(query).into_iter().map(|found| found.test).collect();
            assert_eq!(tests, [test], "{query}");
        }
    }

    #[test]
    fn what_is_not_an_operator_stays_words() {
        let query = "tag: file:///x file::open [[Link]] [a](b) x[0] [1] #12 C# --force -v -5 - \
                     after:soon after:猫 sort:x a OR b \"\" [open \"open";
        assert_eq!(read(query), []);
    }
}
