//! Obsidian's `%% comments %%`, which a reader of the note does not see.

use std::borrow::Cow;

use super::blocks::code_ranges;

/// A body less its comments. A `%%` in code or a formula opens none, and neither does one that is never
/// closed, unless it starts its line: "100%% sure" hides nothing.
pub(crate) fn without_comments(body: &str) -> Cow<'_, str> {
    if !body.contains("%%") {
        return Cow::Borrowed(body);
    }
    let code = code_ranges(body);
    let is_in_code = |at: usize| {
        let next = code.partition_point(|range| range.end <= at);
        code.get(next).is_some_and(|range| range.start <= at)
    };

    let mut kept = String::with_capacity(body.len());
    let mut done = 0;
    for (at, mark) in body.match_indices("%%") {
        if at < done || is_in_code(at) || body[..at].ends_with('\\') {
            continue;
        }
        let inside = at + mark.len();
        let end = match body[inside..].find(mark) {
            Some(length) => inside + length + mark.len(),
            None if at == 0 || body[..at].ends_with('\n') => body.len(),
            None => break,
        };
        kept.push_str(&body[done..at]);
        done = end;
    }
    Cow::Owned(kept + &body[done..])
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_go_and_code_stays() {
        for (body, expected) in [
            ("a %% b %% c", "a  c"),
            ("%%\nb\n\n# h\n%%\nc", "\nc"),
            ("a\n%% to the end", "a\n"),
            ("100%% sure", "100%% sure"),
            ("`${a%%.*}` and `%%`", "`${a%%.*}` and `%%`"),
            ("```\n%%time\n```\n%%x%%", "```\n%%time\n```\n"),
        ] {
            assert_eq!(super::without_comments(body), expected);
        }
    }
}
