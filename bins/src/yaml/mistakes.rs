//! Mistakes in typing YAML that the parser would misread, or report without their cause.

use anyhow::{anyhow, ensure};
use serde_yaml::Value;

const BACKSLASHES: &str =
    "in double quotes a backslash starts an escape; put the path in single quotes";

/// The parser has the same limit, but takes quadratic time to find that brackets exceed it.
const MAX_DEPTH: usize = 128;

/// Refuses brackets that are nested too deeply, before the parser sees them.
pub fn refuse_deep_nesting(text: &str) -> anyhow::Result<()> {
    let mut depth = 0usize;
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        ensure!(
            depth <= MAX_DEPTH,
            "it is nested more than {MAX_DEPTH} levels deep"
        );
    }
    Ok(())
}

/// Refuses a setting whose value is valid YAML, but cannot be what was meant.
pub fn refuse_misread(settings: &Value) -> anyhow::Result<()> {
    for (key, value) in settings.as_mapping().into_iter().flatten() {
        let (Some(key), Some(text)) = (key.as_str(), value.as_str()) else {
            continue;
        };
        let is_curly = text.starts_with(['“', '‘']) && text.ends_with(['”', '’']);
        ensure!(!is_curly, "`{key}` is in curly quotes; use straight ones");
        let has_drive = text.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && text[1..].starts_with(':');
        ensure!(
            !(has_drive && text.contains(char::is_control)),
            "`{key}`: {BACKSLASHES}"
        );
    }
    Ok(())
}

/// The parser's error, with the likely cause in `text`.
pub fn explain(error: serde_yaml::Error, text: &str) -> anyhow::Error {
    let has_wide_colon = |line: &str| {
        let key = line.trim_start().split_once('：').map(|(key, _)| key);
        key.is_some_and(|key| key.chars().all(|letter| letter.is_ascii_alphanumeric()))
    };
    let failed_line = error
        .location()
        .and_then(|at| text.lines().nth(at.line() - 1));
    if let Some(at) = text.lines().position(has_wide_colon) {
        anyhow!(
            "{error}; line {} has a full-width colon, where YAML needs `: `",
            at + 1
        )
    } else if failed_line.is_some_and(|line| line.contains('"') && line.contains(":\\")) {
        anyhow!("{error}; {BACKSLASHES}")
    } else {
        error.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> anyhow::Result<()> {
        refuse_misread(&serde_yaml::from_str(text).map_err(|error| explain(error, text))?)
    }

    #[test]
    fn only_nesting_counts_against_the_limit() {
        refuse_deep_nesting(&"- [a, {b: c}]\n".repeat(1000)).unwrap();
        refuse_deep_nesting(&"[".repeat(129)).unwrap_err();
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, cause) in [
            ("rootDir: “~/notes”", "`rootDir` is in curly quotes"),
            (r#"rootDir: "D:\notes\tmp""#, "single quotes"),
            (r#"rootDir: "C:\Users\me""#, "single quotes"),
            (
                "# 说明：无\nrootDir：notes\nmodel: m",
                "line 2 has a full-width colon",
            ),
        ] {
            let message = read(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        read("a: 'D:\\notes'\nb: D:\\tmp\nc: “A” and B\nd: 笔记：甲").unwrap();
    }
}
