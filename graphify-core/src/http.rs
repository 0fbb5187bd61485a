//! HTTP methods and paths: how a route is spelled, and how well a request fits it.
//!
//! Every framework's way to write a parameter becomes `{name}`. `{name?}` may be left out, and `{*name}` takes the
//! rest of the path. A request may have parameters too, where the code computes a part of its URL.

#![cfg_attr(
    not(feature = "indexer"),
    allow(dead_code, reason = "only the indexer ranks routes for a link")
)]

use serde::{Deserialize, Serialize};

/// Stands for text that is only known when the program runs.
pub const HOLE: char = '\u{1}';

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// A set of methods. The empty set stands for any.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Methods(u8);

impl Methods {
    pub const ANY: Self = Self(0);
    pub const GET: Self = Self(1);

    /// The method of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let position = METHODS
            .iter()
            .position(|method| method.eq_ignore_ascii_case(name))?;
        Some(Self(1 << position))
    }

    pub fn admits(self, asked: Self) -> bool {
        self == Self::ANY || asked == Self::ANY || self.0 & asked.0 != 0
    }
}

impl FromIterator<Self> for Methods {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        Self(sets.into_iter().fold(0, |all, set| all | set.0))
    }
}

impl std::fmt::Display for Methods {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if *self == Self::ANY {
            return f.write_str("ANY");
        }
        let names: Vec<_> = (0..METHODS.len())
            .filter(|position| self.0 & (1 << position) != 0)
            .map(|position| METHODS[position])
            .collect();
        f.write_str(&names.join("|"))
    }
}

/// Rewrites a path as a framework's user writes it, with every parameter in braces.
pub fn with_braces(written: &str) -> String {
    let mut path = String::new();
    let mut rest = written;
    while let Some(first) = rest.chars().next() {
        if let Some((name, length)) = parameter_at(rest, path.chars().next_back()) {
            path.extend(["{", &name, "}"]);
            rest = &rest[length..];
            continue;
        }
        // What is left of a regular expression: its anchors, escapes and optional slash.
        if !matches!(first, '^' | '$' | '\\' | '?') {
            path.push(first);
        }
        rest = &rest[first.len_utf8()..];
    }
    path
}

/// What follows a base such as `/api/v1` in a path. That is all of it if it has none.
pub fn after_base(path: &str) -> &str {
    let mut rest = path;
    while let Some((first, _)) = rest.strip_prefix('/').and_then(|own| own.split_once('/'))
        && Segment::parse(first).ends_base()
    {
        rest = &rest[1 + first.len()..];
    }
    rest
}

/// The name and the length of the parameter that `text` starts with.
fn parameter_at(text: &str, before: Option<char>) -> Option<(String, usize)> {
    let word = |text: &str| -> String {
        let is_part = |c: &char| c.is_alphanumeric() || *c == '_';
        text.chars().take_while(is_part).collect()
    };
    let after = text.get(1..)?;
    match text.chars().next()? {
        HOLE => Some((String::new(), 1)),
        '%' if after.starts_with(['s', 'd', 'v']) => Some((String::new(), 2)),
        '*' => {
            let name = after.trim_start_matches('*');
            let stars = text.len() - name.len();
            let name = word(name);
            Some((format!("*{name}"), stars + name.len()))
        }
        ':' if !before.is_some_and(|c| c.is_alphanumeric() || c == '}') => {
            let name = word(after);
            let mut length = 1 + name.len();
            length += enclosed(&text[length..], '(', ')').map_or(0, str::len);
            match text[length..].chars().next() {
                _ if name.is_empty() => None,
                Some('?') => Some((format!("{name}?"), length + 1)),
                Some('*' | '+') => Some((format!("*{name}"), length + 1)),
                _ => Some((name, length)),
            }
        }
        '<' => {
            let whole = enclosed(text, '<', '>')?;
            let name = word(whole[1..].rsplit(':').next()?);
            let star = if whole.starts_with("<path:") { "*" } else { "" };
            Some((format!("{star}{name}"), whole.len()))
        }
        '{' => {
            let whole = enclosed(text, '{', '}')?;
            let name = word(after.trim_start_matches('*'));
            let takes_rest = after.starts_with('*')
                || [":path}", "...}", ":.*}"]
                    .iter()
                    .any(|end| whole.ends_with(end));
            let name = match whole {
                _ if takes_rest => format!("*{name}"),
                _ if whole.ends_with("?}") => format!("{name}?"),
                _ => name,
            };
            Some((name, whole.len()))
        }
        '(' => {
            let whole = enclosed(text, '(', ')')?;
            let name = whole.strip_prefix("(?P<").map(word).unwrap_or_default();
            let takes_rest = whole.ends_with(".*)") || whole.ends_with(".+)");
            let star = if takes_rest { "*" } else { "" };
            Some((format!("{star}{name}"), whole.len()))
        }
        _ => None,
    }
}

/// The start of `text` up to the bracket that closes its first character.
fn enclosed(text: &str, open: char, close: char) -> Option<&str> {
    if !text.starts_with(open) {
        return None;
    }
    let mut depth = 0;
    for (offset, c) in text.char_indices() {
        depth += i32::from(c == open) - i32::from(c == close);
        if depth == 0 {
            return Some(&text[..=offset]);
        }
    }
    None
}

#[derive(Debug, Clone, PartialEq)]
enum Segment {
    Literal(String),
    /// A parameter, with the text before and after it.
    Parameter(String, String),
    Optional,
    Rest,
}

impl Segment {
    fn parse(text: &str) -> Self {
        let text = text.to_lowercase();
        match (text.find('{'), text.rfind('}')) {
            _ if text.starts_with("{*") => Self::Rest,
            (Some(0), _) if text.ends_with("?}") => Self::Optional,
            (Some(open), Some(close)) if open < close => {
                Self::Parameter(text[..open].into(), text[close + 1..].into())
            }
            _ => Self::Literal(text),
        }
    }

    /// Whether it is the kind of segment that a base URL ends in, such as `api`, `admin-api` or `v2`.
    fn ends_base(&self) -> bool {
        let Self::Literal(text) = self else {
            return matches!(self, Self::Parameter(before, _) if before == "v");
        };
        let is_version = text
            .strip_prefix('v')
            .is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()));
        is_version || matches!(text.rsplit(['-', '_']).next(), Some("api" | "rest"))
    }

    /// The text by which it tells one route from another.
    fn word(&self) -> Option<&str> {
        match self {
            Self::Literal(text) | Self::Parameter(text, _) if !self.ends_base() => {
                text.split('.').next().filter(|word| !word.is_empty())
            }
            _ => None,
        }
    }
}

/// How well a request fits a route. The greater is the better.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// How many segments are the same text on both sides, those of a base URL aside.
    words: u32,
    /// Whether no computed segment had to be taken for a literal one.
    pub is_sure: bool,
    /// Whether no base URL had to be assumed.
    is_whole: bool,
    /// Literals beat parameters, and those beat the rest of a path.
    detail: u32,
}

impl Fit {
    pub fn words(self) -> u32 {
        self.words
    }

    pub fn doubted(self) -> Self {
        Self {
            is_sure: false,
            ..self
        }
    }
}

/// A route's path or a request's, in segments. Letter case and slashes at the ends do not count.
#[derive(Debug, Clone, PartialEq)]
pub struct Pattern(Vec<Segment>);

impl Pattern {
    /// `path` has its parameters in braces.
    pub fn parse(path: &str) -> Self {
        let segments = path.split('/').filter(|segment| !segment.is_empty());
        Self(segments.map(Segment::parse).collect())
    }

    /// Its literal segments. A request that fits a route has the route's first.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(Segment::word)
    }

    /// How well `request` fits this route. Either may lack a base URL that the other has.
    pub fn fit(&self, request: &Self) -> Option<Fit> {
        let whole = fit(&self.0, &request.0).map(|fit| Fit {
            is_whole: true,
            ..fit
        });
        let shorter_route = self.without_base().map(|route| fit(route, &request.0));
        let shorter_request = request.without_base().map(|request| fit(&self.0, request));
        // A client may also put a tenant after the base, as in `/api/{organization}/tags`.
        let without_tenant = self.without_base().filter_map(|route| match route {
            [Segment::Parameter(..), rest @ ..] => fit(rest, &request.0).map(Fit::doubted),
            _ => None,
        });
        let partial = shorter_route.chain(shorter_request).flatten();
        let partial = partial.chain(without_tenant);
        let is_root = self.0.is_empty() && request.0.is_empty();
        partial
            .chain(whole)
            .filter(|fit| fit.words > 0 || is_root)
            .max()
    }

    fn without_base(&self) -> impl Iterator<Item = &[Segment]> {
        (0..self.0.len().min(3))
            .filter(|&position| self.0[position].ends_base())
            .map(|position| &self.0[position + 1..])
    }
}

fn fit(route: &[Segment], request: &[Segment]) -> Option<Fit> {
    use Segment::{Literal, Optional, Parameter, Rest};

    let mut fit = Fit {
        is_sure: true,
        ..Fit::default()
    };
    for (position, expected) in route.iter().enumerate() {
        let is_last = position + 1 == request.len();
        let mut is_same = false;
        fit.detail += match (expected, request.get(position)) {
            (Rest, _) => return Some(fit),
            (Optional, _) => 1,
            (_, None) => return None,
            (Literal(text), Some(Literal(given))) => {
                // A last segment may ask for a format, as in `stories.json`.
                let format = given.strip_prefix(text.as_str())?;
                let is_format = is_last && matches!(format, ".json" | ".rss" | ".xml");
                if !format.is_empty() && !is_format {
                    return None;
                }
                is_same = true;
                3 + u32::from(format.is_empty())
            }
            (Literal(text), Some(Parameter(before, after))) => {
                if !text.starts_with(before.as_str()) || !text.ends_with(after.as_str()) {
                    return None;
                }
                // What is computed after a whole segment is a query string.
                is_same = text == before;
                fit.is_sure &= is_same;
                2
            }
            (Parameter(before, after), Some(Literal(given))) => {
                given
                    .strip_prefix(before.as_str())?
                    .strip_suffix(after.as_str())?;
                is_same = !before.is_empty();
                1 + u32::from(before.len() + after.len() > 0)
            }
            (Parameter(before, after), Some(given @ Parameter(start, end))) => {
                if !start.starts_with(before.as_str()) || !end.ends_with(after.as_str()) {
                    return None;
                }
                is_same = !before.is_empty();
                1 + 2 * u32::from(expected == given)
            }
            (Parameter(..), Some(_)) => 1,
            (Literal(_), Some(_)) => return None,
        };
        fit.words += u32::from(is_same && !expected.ends_base());
    }
    (request.len() <= route.len()).then_some(fit)
}
