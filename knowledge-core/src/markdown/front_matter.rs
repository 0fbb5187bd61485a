//! The YAML block at the top of a note.

use std::ops::Range;

use serde_json::{Map, Value};

use super::{line_ending, lines};

/// The parsed block.
#[derive(Debug, Default)]
pub(crate) struct FrontMatter(pub Map<String, Value>);

/// The range of the YAML, and where the body starts.
pub(super) fn locate(text: &str) -> (Option<Range<usize>>, usize) {
    let start = text.len() - text.trim_start_matches('\u{FEFF}').len();
    let Some(("---", opening)) = lines(text, start..text.len()).next() else { return (None, start) };
    let after_opening = || lines(text, opening.end..text.len());
    let mut in_body = false;
    for (line, range) in after_opening() {
        if line == "---" {
            return (Some(opening.end..range.start), range.end);
        }
        // A rule further down must not be taken for the end of a block that was never closed.
        if in_body && line.starts_with("## ") {
            break;
        }
        in_body |= line.starts_with("# ");
    }
    match after_opening().take_while(|(line, _)| entry(line).is_some()).last() {
        Some((_, last)) => (Some(opening.end..last.end), last.end),
        None => (None, start),
    }
}

pub(crate) fn body_start(text: &str) -> usize {
    locate(text).1
}

/// The key and the written value of a top-level `key: value` line.
fn entry(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key = key.starts_with(char::is_alphabetic) && !key.contains(' ');
    is_key.then(|| (key, value.trim()))
}

impl FrontMatter {
    pub fn of(text: &str) -> Self {
        let yaml = locate(text).0.map_or("", |range| &text[range]);
        // Our own blocks are JSON strings throughout, which parse far faster than YAML.
        let as_json = |line| entry(line).and_then(|(key, value)| Some((key.to_owned(), json_string(value)?)));
        let line_by_line = || {
            let unquoted = |value: &str| json_string(value).unwrap_or(value.trim_matches(['"', '\'']).into());
            yaml.lines().filter_map(entry).map(|(key, value)| (key.to_owned(), unquoted(value))).collect()
        };
        let own: Option<Map<_, _>> = yaml.lines().map(as_json).collect();
        Self(
            own.or_else(|| is_shallow(yaml).then(|| serde_yaml::from_str(yaml).ok())?)
                .unwrap_or_else(line_by_line),
        )
    }

    /// A value that is a text or a number, and not blank.
    pub fn text(&self, key: &str) -> Option<String> {
        self.0.get(key).and_then(scalar)
    }

    /// The items of a list, or the one value.
    pub fn list(&self, key: &str) -> Vec<String> {
        match self.0.get(key) {
            Some(Value::Array(items)) => items.iter().filter_map(scalar).collect(),
            other => other.and_then(scalar).into_iter().collect(),
        }
    }
}

/// The YAML parser's time grows with the square of the depth of brackets.
fn is_shallow(yaml: &str) -> bool {
    let mut depth = 0_usize;
    yaml.bytes().all(|byte| {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth <= 128
    })
}

fn json_string(written: &str) -> Option<Value> {
    serde_json::from_str::<String>(written).ok().map(Value::from)
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// A new block, closing line included.
pub(crate) fn render(entries: &[(&str, &str)]) -> String {
    let entries: String =
        entries.iter().map(|&(key, value)| format!("{key}: {}\n", Value::from(value))).collect();
    format!("---\n{entries}---\n")
}

/// Sets one key and leaves every other byte. A note without a block is not given one.
pub(crate) fn set(text: &mut String, key: &str, value: &str) {
    let (Some(yaml), _) = locate(text) else { return };
    let current = FrontMatter::of(text).0.remove(key);
    let is_flow_style = text[yaml.clone()].trim_start().starts_with('{');
    if is_flow_style || current.as_ref().is_some_and(|current| current == value) {
        return;
    }
    let mut range = yaml.end..yaml.end;
    {
        let mut rest =
            lines(text, yaml).skip_while(|(line, _)| entry(line).is_none_or(|(found, _)| found != key));
        if let Some((_, first)) = rest.next() {
            let continued =
                rest.take_while(|(line, _)| line.is_empty() || line.starts_with([' ', '\t', '-']));
            let last = continued.filter(|(line, _)| !line.is_empty()).last();
            range = first.start..last.map_or(first.end, |(_, last)| last.end);
        }
    }
    // The key is written in some way that this does not follow, and a second one would break the block.
    if range.is_empty() && current.is_some() {
        return;
    }
    let ending = line_ending(text);
    let lead = if text[..range.start].ends_with('\n') { "" } else { ending };
    text.replace_range(range, &format!("{lead}{key}: {}{ending}", Value::from(value)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_title_is_found_however_the_block_was_saved() {
        for text in [
            "---\ntitle: \"A: b\"\n---\nbody",
            "\u{FEFF}---\r\ntitle: 'A: b'\r\ntags: [x]\r\n---\r\nbody",
            "---\ntitle: A: b\ntags: [unclosed\n---\nbody",
            "--- \ntitle: \"A: b\"\nbody",
            "---\ntitle: >\n  A:\n  b\n---\nbody",
        ] {
            assert_eq!(FrontMatter::of(text).text("title").as_deref(), Some("A: b"), "{text}");
            assert_eq!(&text[body_start(text)..], "body");
        }
    }

    #[test]
    fn a_block_nested_without_end_is_read_line_by_line() {
        let text = format!("---\ntitle: T\na: {}\n---\n", "\"[[".repeat(9) + &"[".repeat(100_000));
        assert_eq!(FrontMatter::of(&text).text("title").as_deref(), Some("T"));
    }

    #[test]
    fn setting_a_key_leaves_the_rest() {
        let mut text =
            "---\r\n# mine\r\nsummary: |\r\n  one\r\n\r\n  two\r\ntags:\r\n- a\r\n---\r\nbody".to_owned();
        set(&mut text, "summary", "new");
        set(&mut text, "updated", "now");
        assert_eq!(
            text,
            "---\r\n# mine\r\nsummary: \"new\"\r\ntags:\r\n- a\r\nupdated: \"now\"\r\n---\r\nbody"
        );
    }
}
