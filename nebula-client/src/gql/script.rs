//! Where the statements of a script end.

use std::ops::Range;

use super::tokens::{Kind, tokenize};

struct Statement {
    /// With the comments before it.
    range: Range<usize>,
    /// Where its first token is.
    code_start: usize,
}

/// The statements, and whether the text ends inside a string, a comment or a bracket.
fn scan(script: &str) -> (Vec<Statement>, bool) {
    let mut statements = Vec::new();
    let mut start = 0;
    let mut code_start = None;
    let mut depth = 0usize;
    let mut unclosed = false;
    for token in tokenize(script) {
        match token.text {
            ";" if depth == 0 => {
                if let Some(code_start) = code_start.take() {
                    statements.push(Statement {
                        range: start..token.start,
                        code_start,
                    });
                }
                start = token.start + 1;
                continue;
            }
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => unclosed = token.kind == Kind::Unclosed,
        }
        code_start.get_or_insert(token.start);
    }
    if let Some(code_start) = code_start {
        statements.push(Statement {
            range: start..script.len(),
            code_start,
        });
    }
    (statements, unclosed || depth > 0)
}

/// Splits a script at each `;` outside strings, comments and brackets. The server takes one statement at a time.
pub fn split_statements(script: &str) -> Vec<&str> {
    statements_with_lines(script)
        .into_iter()
        .map(|(_, statement)| statement)
        .collect()
}

/// Like [`split_statements`], with the line on which each starts, counted from 1 and past its comments.
///
/// ```
/// let script = "RETURN ';';\n\n// The second.\nRETURN 2";
/// let statements = nebula_client::gql::statements_with_lines(script);
/// assert_eq!(statements, [(1, "RETURN ';'"), (4, "// The second.\nRETURN 2")]);
/// ```
pub fn statements_with_lines(script: &str) -> Vec<(usize, &str)> {
    let is_blank = |character: char| character.is_whitespace() || character == '\u{FEFF}';
    let line_end = if script.contains('\n') { '\n' } else { '\r' };
    let mut line = 1;
    let mut counted_to = 0;
    let mut numbered = Vec::new();
    for statement in scan(script).0 {
        line += script[counted_to..statement.code_start]
            .matches(line_end)
            .count();
        counted_to = statement.code_start;
        numbered.push((line, script[statement.range].trim_matches(is_blank)));
    }
    numbered
}

/// Whether a console should wait for more: the last statement has no `;` yet.
pub fn is_unfinished(script: &str) -> bool {
    let (statements, open) = scan(script);
    open || statements
        .last()
        .is_some_and(|last| last.range.end == script.len())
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
