//! Where the statements of a script end.

use std::ops::Range;

use super::tokens::{Kind, tokenize};

/// Each statement's range, and whether the text ends inside a string, a comment or a bracket.
fn scan(script: &str) -> (Vec<Range<usize>>, bool) {
    let (mut statements, mut start, mut has_code, mut depth, mut unclosed) =
        (Vec::new(), 0, false, 0usize, false);
    for token in tokenize(script) {
        match token.text {
            ";" if depth == 0 => {
                statements.extend(std::mem::take(&mut has_code).then_some(start..token.start));
                start = token.start + 1;
                continue;
            }
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => unclosed = token.kind == Kind::Unclosed,
        }
        has_code = true;
    }
    statements.extend(has_code.then_some(start..script.len()));
    (statements, unclosed || depth > 0)
}

/// Splits a script at each `;` outside strings, comments and brackets. The server takes one statement at a time.
pub fn split_statements(script: &str) -> Vec<&str> {
    let blank = |character: char| character.is_whitespace() || character == '\u{FEFF}';
    scan(script)
        .0
        .into_iter()
        .map(|range| script[range].trim_matches(blank))
        .collect()
}

/// Whether a console should wait for more: the last statement has no `;` yet.
pub fn is_unfinished(script: &str) -> bool {
    let (statements, open) = scan(script);
    open || statements
        .last()
        .is_some_and(|last| last.end == script.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_split_only_at_bare_semicolons() {
        let script = "\u{FEFF}RETURN ';' ;\r\n// a; b\r\nUSE g { RETURN 1; RETURN 2 };; /* ; */ RETURN `a;`\n";
        let expected = [
            "RETURN ';'",
            "// a; b\r\nUSE g { RETURN 1; RETURN 2 }",
            "/* ; */ RETURN `a;`",
        ];
        assert_eq!(split_statements(script), expected);
        assert_eq!(split_statements(" ; // nothing"), [""; 0]);
    }

    #[test]
    fn a_statement_is_finished_by_its_semicolon() {
        for unfinished in [
            "MATCH (n)",
            "RETURN 'a;",
            "RETURN 1; RETURN",
            "USE g { RETURN 1;",
            "/* ;",
        ] {
            assert!(is_unfinished(unfinished), "{unfinished}");
        }
        for finished in ["", "RETURN 1;", "RETURN 1; // done", "// only a comment"] {
            assert!(!is_unfinished(finished), "{finished}");
        }
    }
}
