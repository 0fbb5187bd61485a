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
    let Some(("---", opening)) = lines(text, start..text.len()).next() else {
        return (None, start);
    };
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
    match after_opening()
        .take_while(|(line, _)| entry(line).is_some())
        .last()
    {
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
        let as_json = |line| {
            let (key, value) = entry(line)?;
            Some((key.to_owned(), json_value(value)?))
        };
        let own: Option<Map<_, _>> = yaml.lines().map(as_json).collect();
        Self(
            own.or_else(|| parse_yaml(yaml))
                .unwrap_or_else(|| entry_by_entry(yaml)),
        )
    }

    /// As in Obsidian, a key's letter case does not count.
    fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).or_else(|| {
            Some(
                self.0
                    .iter()
                    .find(|(other, _)| other.eq_ignore_ascii_case(key))?
                    .1,
            )
        })
    }

    /// A value that is a text or a number, and not blank.
    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).and_then(scalar)
    }

    /// The items of a list, or the one value.
    pub fn list(&self, key: &str) -> Vec<String> {
        match self.get(key) {
            Some(Value::Array(items)) => items.iter().filter_map(scalar).collect(),
            other => other.and_then(scalar).into_iter().collect(),
        }
    }
}

fn parse_yaml(yaml: &str) -> Option<Map<String, Value>> {
    if is_tame(yaml) {
        serde_yaml::from_str(yaml).ok()
    } else {
        None
    }
}

/// Each top-level key, with the range of its line and of the lines that continue it.
fn entries(yaml: &str) -> Vec<(&str, Range<usize>)> {
    let mut entries: Vec<(&str, Range<usize>)> = Vec::new();
    for (line, range) in lines(yaml, 0..yaml.len()) {
        let continues = line.is_empty() || line.starts_with([' ', '\t', '-', ']', '}']);
        if continues {
            if let Some((_, last)) = entries.last_mut()
                && last.end == range.start
            {
                last.end = range.end;
            }
        } else if let Some((key, _)) = line.split_once(':')
            && !key.starts_with('#')
        {
            entries.push((key, range));
        }
    }
    entries
}

/// Reads a block that is not valid YAML, so that a bad entry costs no other.
fn entry_by_entry(yaml: &str) -> Map<String, Value> {
    let unquoted =
        |value: &str| json_value(value).unwrap_or(value.trim_matches(['"', '\'']).into());
    let mut map = Map::new();
    for (key, range) in entries(yaml) {
        let written = &yaml[range];
        if let Some(parsed) = parse_yaml(written) {
            map.extend(parsed);
            continue;
        }
        let mut lines = written[key.len() + 1..].lines().map(str::trim);
        let value = match lines.next().unwrap_or_default() {
            "" => lines
                .filter_map(|line| line.strip_prefix("- "))
                .map(unquoted)
                .collect(),
            first => unquoted(first),
        };
        map.insert(key.to_owned(), value);
    }
    map
}

/// The YAML parser's time grows with the square of the depth of brackets, and it copies what an alias names.
fn is_tame(yaml: &str) -> bool {
    let opens_word = |mark| {
        let mut words = yaml.split(|c: char| c.is_whitespace() || "[{,:".contains(c));
        words.any(|word| word.len() > 1 && word.starts_with(mark))
    };
    if opens_word('&') && opens_word('*') {
        return false;
    }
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

/// A JSON string, or a list of them.
fn json_value(written: &str) -> Option<Value> {
    if written.starts_with('[') {
        serde_json::from_str::<Vec<String>>(written)
            .ok()
            .map(Value::from)
    } else {
        serde_json::from_str::<String>(written)
            .ok()
            .map(Value::from)
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// A value as JSON and YAML both read it, in which no brackets and quotes add up to a link.
fn quoted(value: &str) -> String {
    Value::from(value)
        .to_string()
        .replace("[[", r"\u005b\u005b")
}

/// A new block, closing line included.
pub(crate) fn render(entries: &[(&str, &str)]) -> String {
    let entries: String = entries
        .iter()
        .map(|&(key, value)| format!("{key}: {}\n", quoted(value)))
        .collect();
    format!("---\n{entries}---\n")
}

/// Sets one key and leaves every other byte. Nothing changes if the note has no block, or if the user has
/// made more of the key than one plain value, such as a list or a value with a comment.
pub(crate) fn set(text: &mut String, key: &str, value: &str) {
    let (Some(yaml), body_start) = locate(text) else {
        return;
    };
    let mut front = FrontMatter::of(text);
    let mut range = yaml.end..yaml.end;
    {
        let mut rest = lines(text, yaml.clone())
            .filter(|(line, _)| !line.is_empty())
            .skip_while(|(line, _)| entry(line).is_none_or(|(found, _)| found != key));
        match (front.get(key), rest.next()) {
            (None, None) if !text[yaml].trim_start().starts_with('{') => {}
            (
                Some(current @ (Value::Null | Value::Number(_) | Value::String(_))),
                Some((line, whole)),
            ) => {
                let written = entry(line).map_or("", |(_, written)| written);
                let is_plain = json_value(written).is_some() || !written.contains(['#', '\r']);
                let goes_on = rest
                    .next()
                    .is_some_and(|(next, _)| next.starts_with([' ', '\t', '-']));
                if current == value || !is_plain || goes_on {
                    return;
                }
                range = whole;
            }
            _ => return,
        }
    }
    let ending = line_ending(text);
    let lead = if text[..range.start].ends_with('\n') {
        ""
    } else {
        ending
    };
    let mut edited = text.clone();
    edited.replace_range(range, &format!("{lead}{key}: {}{ending}", quoted(value)));
    // YAML has more forms than lines can tell apart, so the edit stands only if it reads back as meant.
    front.0.insert(key.to_owned(), value.into());
    if FrontMatter::of(&edited).0 == front.0 && edited[locate(&edited).1..] == text[body_start..] {
        *text = edited;
    }
}

/// Writes a key as a list, in place of the list or value that it has. An empty list removes the key. Nothing
/// changes if the owner has put a comment there.
pub(crate) fn set_list(text: &mut String, key: &str, items: &[String]) {
    let (Some(yaml), _) = locate(text) else {
        return;
    };
    let mut expected = FrontMatter::of(text);
    if expected.list(key) == items {
        return;
    }
    let mut range = yaml.end..yaml.end;
    for (found, within) in entries(&text[yaml.clone()]) {
        if found == key {
            range = yaml.start + within.start..yaml.start + within.end;
        }
    }
    let has_other_spelling = range.is_empty() && expected.get(key).is_some();
    if has_other_spelling || text[range.clone()].contains(" #") {
        return;
    }
    let mut line = String::new();
    expected.0.remove(key);
    if !items.is_empty() {
        let quoted: Vec<String> = items.iter().map(|item| quoted(item)).collect();
        line = format!("{key}: [{}]{}", quoted.join(", "), line_ending(text));
        expected.0.insert(key.to_owned(), items.into());
    }
    let mut edited = text.clone();
    edited.replace_range(range, &line);
    if FrontMatter::of(&edited).0 == expected.0 {
        *text = edited;
    }
}

/// Copies the entries of another note's block whose keys this note lacks, as they are written.
pub(crate) fn copy_missing(text: &mut String, from: &str) {
    let (Some(yaml), _) = locate(text) else {
        return;
    };
    let present = FrontMatter::of(text);
    let theirs = locate(from).0.map_or("", |range| &from[range]);
    for (key, range) in entries(theirs).into_iter().rev() {
        if present.get(key).is_none() {
            text.insert_str(yaml.end, &theirs[range]);
        }
    }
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
            assert_eq!(
                FrontMatter::of(text).text("title").as_deref(),
                Some("A: b"),
                "{text}"
            );
            assert_eq!(&text[body_start(text)..], "body");
        }
    }

    #[test]
    fn one_bad_line_costs_no_other_entry() {
        let text =
            "---\ntitle: A: b\naliases:\n  - One\n  - @two\nstray words\ntags: [x, y]\n---\n";
        let front = FrontMatter::of(text);
        assert_eq!(front.text("title").as_deref(), Some("A: b"));
        assert_eq!(front.list("aliases"), ["One", "@two"]);
        assert_eq!(front.list("tags"), ["x", "y"]);
    }

    #[test]
    fn a_block_nested_without_end_is_read_line_by_line() {
        let text = format!(
            "---\ntitle: T\na: {}\n---\n",
            "\"[[".repeat(9) + &"[".repeat(100_000)
        );
        assert_eq!(FrontMatter::of(&text).text("title").as_deref(), Some("T"));
    }

    #[test]
    fn a_value_that_we_write_is_never_a_link() {
        let value = r#"He said "[[[x]]"#;
        let mut text = render(&[("title", value)]);
        set(&mut text, "summary", value);
        assert!(crate::markdown::links(&text).is_empty());
        assert!(
            ["title", "summary"]
                .iter()
                .all(|key| FrontMatter::of(&text).0[*key] == value)
        );
    }

    #[test]
    fn aliases_are_not_expanded() {
        let text = format!(
            "---\nTitle: T\na: &a {}\nb: [{}]\n---\n",
            "x".repeat(999),
            "*a,".repeat(999)
        );
        let front = FrontMatter::of(&text);
        assert!(front.text("title").is_some() && front.list("b").concat().len() < text.len());
    }

    #[test]
    fn a_key_that_the_user_has_made_more_of_is_left_alone() {
        for yaml in [
            "updated:\n  - 2030 by Bo",
            "updated: [2030, 2031]",
            "updated: 2030 # by Bo",
            "updated: |\n\n  by Bo",
            "Updated: 2030",
            "  tags: [indented]",
            "{tags: flow}",
        ] {
            let before = format!("---\n{yaml}\n---\nbody");
            let mut text = before.clone();
            set(&mut text, "updated", "now");
            assert_eq!(text, before);
        }
    }

    #[test]
    fn setting_a_key_leaves_the_rest() {
        let mut text = "---\r\n# mine\r\nsummary: old\r\ntags:\r\n- a\r\n---\r\nbody".to_owned();
        set(&mut text, "summary", "new");
        set(&mut text, "updated", "now");
        assert_eq!(
            text,
            "---\r\n# mine\r\nsummary: \"new\"\r\ntags:\r\n- a\r\nupdated: \"now\"\r\n---\r\nbody"
        );
    }
}
