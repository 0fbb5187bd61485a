use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword or a plain name.
    Word,
    Number,
    /// A string, or a name in quotes.
    Quoted,
    /// `$name`
    Parameter,
    /// Any other single character.
    Symbol,
    /// A string or a comment that never ends.
    Unclosed,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    /// Whether it is this keyword, in any case, or this symbol.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    /// The name that a word or a quoted token stands for.
    #[cfg(feature = "client")]
    pub fn name(&self) -> String {
        if self.kind != Kind::Quoted {
            return self.text.into();
        }
        let (quote, mut name) = (char::from(self.text.as_bytes()[0]), String::new());
        let mut characters = self.text[1..self.text.len() - 1].chars();
        while let Some(character) = characters.next() {
            name.extend(if character == '\\' || character == quote {
                characters.next()
            } else {
                Some(character)
            });
        }
        name
    }
}

/// A way to read the corners of the syntax where the closed-source server may differ from ISO GQL.
/// The default is the likeliest.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Reading(u8);

impl Reading {
    /// `--` is an edge or two signs, where what follows allows that.
    const DASHES_ARE_CODE: u8 = 1;
    /// `@"..."` has no backslash escapes.
    const RAW_AFTER_AT: u8 = 2;
    /// Nor has a name in backquotes.
    const RAW_BACKQUOTES: u8 = 4;
    /// A lone carriage return does not end a line comment.
    const ONLY_LINE_FEEDS: u8 = 8;
    const NESTED_COMMENTS: u8 = 16;
    /// `#` starts a comment.
    const HASH_COMMENTS: u8 = 32;

    /// Every reading that could give `text` other tokens, the default first.
    pub fn all(text: &str) -> impl Iterator<Item = Self> + use<> {
        let triggers = [
            (Self::DASHES_ARE_CODE, text.contains("--")),
            (Self::RAW_AFTER_AT, text.contains('@') && text.contains('\\')),
            (Self::RAW_BACKQUOTES, text.contains('`') && text.contains('\\')),
            (Self::ONLY_LINE_FEEDS, text.contains('\r')),
            (Self::NESTED_COMMENTS, text.contains("/*")),
            (Self::HASH_COMMENTS, text.contains('#')),
        ];
        let relevant = triggers.iter().filter(|(_, present)| *present).fold(0, |all, (flag, _)| all | flag);
        (0..=relevant).filter(move |flags| flags & !relevant == 0).map(Self)
    }

    fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn len_while(text: &str, keep: impl Fn(char) -> bool) -> usize {
    text.find(|character| !keep(character)).unwrap_or(text.len())
}

/// The tokens of `text`, without space and comments.
pub(super) fn tokenize(text: &str, reading: Reading) -> impl Iterator<Item = Token<'_>> {
    let (mut start, mut opens_statement) = (0, true);
    std::iter::from_fn(move || {
        loop {
            let rest = &text[start..];
            // No statement starts with a sign or an edge.
            let reading =
                if opens_statement { Reading(reading.0 & !Reading::DASHES_ARE_CODE) } else { reading };
            let (kind, len) = next(rest.chars().next()?, rest, text[..start].ends_with('@'), reading);
            start += len;
            if let Some(kind) = kind {
                opens_statement = rest.starts_with(';');
                return Some(Token { kind, text: &rest[..len], start: start - len });
            }
        }
    })
}

/// The kind and length of the token that `rest` starts with. Space and comments have no kind.
fn next(first: char, rest: &str, after_at: bool, reading: Reading) -> (Option<Kind>, usize) {
    let line =
        || len_while(rest, |end| end != '\n' && (end != '\r' || reading.has(Reading::ONLY_LINE_FEEDS)));
    let closed = |kind, len: Option<usize>| len.map_or((Some(Kind::Unclosed), rest.len()), |len| (kind, len));
    match first {
        _ if first.is_whitespace() || first == '\u{FEFF}' => (None, first.len_utf8()),
        '/' if rest.starts_with("//") => (None, line()),
        '/' if rest.starts_with("/*") => {
            closed(None, comment_len(rest, reading.has(Reading::NESTED_COMMENTS)))
        }
        '-' if rest.starts_with("--")
            && !(reading.has(Reading::DASHES_ARE_CODE) && could_be_code(&rest[2..])) =>
        {
            (None, line())
        }
        '#' if reading.has(Reading::HASH_COMMENTS) && !rest[1..].starts_with(is_word_part) => (None, line()),
        '"' | '\'' | '`' => {
            let raw = after_at && reading.has(Reading::RAW_AFTER_AT)
                || first == '`' && reading.has(Reading::RAW_BACKQUOTES);
            closed(Some(Kind::Quoted), quoted_len(rest.as_bytes(), raw))
        }
        '$' => (Some(Kind::Parameter), 1 + len_while(&rest[1..], is_word_part)),
        // The point belongs to the number, so that in `1. DELETE n` the word is not a property name.
        '0'..='9' => (Some(Kind::Number), number_len(rest)),
        _ if is_word_part(first) => (Some(Kind::Word), len_while(rest, is_word_part)),
        _ => (Some(Kind::Symbol), first.len_utf8()),
    }
}

/// It ends before the `..` of a slice.
fn number_len(text: &str) -> usize {
    let ends_at =
        |at: usize, part: char| if part == '.' { text[at..].starts_with("..") } else { !is_word_part(part) };
    text.char_indices().find(|&(at, part)| ends_at(at, part)).map_or(text.len(), |(at, _)| at)
}

/// After `--`, a space and then a word is prose. Anything else could go on a pattern or a sum.
fn could_be_code(after: &str) -> bool {
    !(after.starts_with(' ') && after.trim_start_matches(' ').starts_with(char::is_alphabetic))
}

fn comment_len(text: &str, nested: bool) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 2, 1);
    while depth > 0 {
        (at, depth) = match bytes.get(at..at + 2)? {
            b"*/" => (at + 2, depth - 1),
            b"/*" if nested => (at + 2, depth + 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}

fn quoted_len(bytes: &[u8], raw: bool) -> Option<usize> {
    let (quote, mut at) = (bytes[0], 1);
    loop {
        at += match *bytes.get(at)? {
            b'\\' if !raw => 2,
            byte if byte != quote => 1,
            _ if bytes.get(at + 1) == Some(&quote) => 2,
            _ => return Some(at + 1),
        };
    }
}

/// Each statement's range, and whether the text ends inside a string, a comment or a bracket.
fn scan(script: &str) -> (Vec<Range<usize>>, bool) {
    let (mut statements, mut start, mut has_code, mut depth, mut unclosed) =
        (Vec::new(), 0, false, 0usize, false);
    for token in tokenize(script, Reading::default()) {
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
    scan(script).0.into_iter().map(|range| script[range].trim_matches(blank)).collect()
}

/// Whether a console should wait for more: the last statement has no `;` yet.
pub fn is_unfinished(script: &str) -> bool {
    let (statements, open) = scan(script);
    open || statements.last().is_some_and(|last| last.end == script.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_split_only_at_bare_semicolons() {
        let script =
            "\u{FEFF}RETURN ';' ;\r\n// a; b\r\nUSE g { RETURN 1; RETURN 2 };; /* ; */ RETURN `a;`\n";
        let expected = ["RETURN ';'", "// a; b\r\nUSE g { RETURN 1; RETURN 2 }", "/* ; */ RETURN `a;`"];
        assert_eq!(split_statements(script), expected);
        assert_eq!(split_statements(" ; // nothing"), [""; 0]);
    }

    #[test]
    fn a_statement_is_finished_by_its_semicolon() {
        for unfinished in ["MATCH (n)", "RETURN 'a;", "RETURN 1; RETURN", "USE g { RETURN 1;", "/* ;"] {
            assert!(is_unfinished(unfinished), "{unfinished}");
        }
        for finished in ["", "RETURN 1;", "RETURN 1; // done", "// only a comment"] {
            assert!(!is_unfinished(finished), "{finished}");
        }
    }
}
