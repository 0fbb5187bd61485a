//! Splits a command line that was written as one string.

/// A quote in a string of arguments is never closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a {0} quote is never closed; close it, or write the arguments as a list")]
pub struct UnclosedQuote(char);

/// Splits `text` at whitespace outside single or double quotes.
///
/// No shell is involved, and a backslash stays a backslash so that Windows paths survive. The one
/// exception is `\"` inside double quotes, which is a quote unless it ends the argument.
///
/// ```
/// let arguments = cbm_bridge::split_arguments(r#"--fast --root="C:\a b\c\""#)?;
/// assert_eq!(arguments, ["--fast", r"--root=C:\a b\c\"]);
/// # Ok::<(), cbm_bridge::UnclosedQuote>(())
/// ```
///
/// # Errors
/// If a quote is left open.
pub fn split_arguments(text: &str) -> Result<Vec<String>, UnclosedQuote> {
    let mut arguments = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let escapes_quote = || {
            characters
                .as_str()
                .strip_prefix('"')
                .is_some_and(|rest| rest.starts_with(|c: char| !c.is_whitespace()))
        };
        match (quote, character) {
            (None, '"' | '\'') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (None, _) if character.is_whitespace() => arguments.extend(word.take()),
            (Some('"'), '\\') if escapes_quote() => {
                word.get_or_insert_default().extend(characters.next())
            }
            (Some(open), _) if open == character => quote = None,
            _ => word.get_or_insert_default().push(character),
        }
    }
    arguments.extend(word);
    quote.map_or(Ok(arguments), |open| Err(UnclosedQuote(open)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_backslashes_stay() {
        let cases: [(&str, &[&str]); 7] = [
            ("  ", &[]),
            ("-a\t-b\n", &["-a", "-b"]),
            (
                r"--root=C:\a \\host\share",
                &[r"--root=C:\a", r"\\host\share"],
            ),
            (
                r#"'--root=C:\a b\c' "it's" ''"#,
                &[r"--root=C:\a b\c", "it's", ""],
            ),
            (r#""C:\a b\" next"#, &[r"C:\a b\", "next"]),
            (r#"--json "{\"a\":1}""#, &["--json", r#"{"a":1}"#]),
            ("$HOME *.rs; #x", &["$HOME", "*.rs;", "#x"]),
        ];
        for (text, expected) in cases {
            assert_eq!(split_arguments(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn an_open_quote_is_refused() {
        assert_eq!(split_arguments("--name it's"), Err(UnclosedQuote('\'')));
    }
}
