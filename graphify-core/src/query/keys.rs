//! Keys of settings and of translations: where one is set, and which key a line sets.
//!
//! Code writes a nested key with dots, while its file writes it by indentation or under a heading. Both of these
//! set `mail.smtp.port`:
//!
//! ```text
//! mail:              [mail.smtp]
//!   smtp:            port = 25
//!     port: 25
//! ```
//!
//! Going by indentation reads YAML, TOML, INI, properties, formatted JSON and JavaScript objects alike.

/// The key that a line starts with, if a `:` or a `=` follows it.
fn key_of(line: &str) -> Option<&str> {
    let (key, _) = line.split_once([':', '='])?;
    let key = key
        .trim()
        .trim_start_matches("- ")
        .trim_matches(['"', '\'']);
    let is_part = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
    (!key.is_empty() && key.chars().all(is_part)).then_some(key)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The segments of the whole key that the line at `position` sets. It is empty if that line sets none.
pub fn key_path<'t>(lines: &[&'t str], position: usize) -> Vec<&'t str> {
    let Some(own) = key_of(lines[position]) else {
        return Vec::new();
    };
    let mut keys = vec![own];
    let mut depth = indent(lines[position]);
    for &line in lines[..position].iter().rev() {
        if let Some(heading) = line
            .strip_prefix('[')
            .and_then(|rest| rest.trim_end().strip_suffix(']'))
        {
            keys.push(heading.trim_matches(['[', ']']));
            break;
        }
        if indent(line) < depth
            && let Some(key) = key_of(line)
        {
            keys.push(key);
            depth = indent(line);
        }
    }
    keys.into_iter()
        .rev()
        .flat_map(|key| key.split('.'))
        .collect()
}

/// Whether the line at `position` sets a key that ends in `segments`.
pub fn sets(lines: &[&str], position: usize, segments: &[&str]) -> bool {
    key_path(lines, position).ends_with(segments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_key_is_read_in_every_format() {
        for text in [
            "mail:\n  imap:\n    port: 1\n  smtp:\n\n    port: 25",
            "[other]\nx = 1\n[mail.smtp]\nhost = \"a\"\nport = 25",
            "{\n \"mail\": {\n  \"smtp\": {\n   \"port\": 25",
            "export default {\n  mail: {\n    smtp: {\n      port: 25,",
            "other=1\nmail.smtp.port=25",
        ] {
            let lines: Vec<_> = text.lines().collect();
            assert_eq!(
                key_path(&lines, lines.len() - 1),
                ["mail", "smtp", "port"],
                "{text}"
            );
        }
    }
}
