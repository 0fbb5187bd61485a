//! A rough lexer for languages with C's comments and strings, to mend source before it is parsed.

#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub start: usize,
    /// A word, a string, one sign, or a whole directive.
    pub text: &'s str,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    /// The name of the directive that this is.
    pub fn directive(&self) -> Option<&str> {
        self.text.strip_prefix('#').and_then(directive_name)
    }
}

fn directive_name(line: &str) -> Option<&str> {
    let name = line
        .trim_start_matches([' ', '\t'])
        .split(|c: char| !c.is_ascii_lowercase())
        .next()?;
    let known = "if ifdef ifndef elif elseif else endif define undef include pragma error warning region endregion";
    known.split(' ').any(|known| known == name).then_some(name)
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Every token but comments.
pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut found = Vec::new();
    let mut start = 0;
    while let rest = source[start..].trim_ascii_start()
        && let [first, ..] = *rest.as_bytes()
    {
        start = source.len() - rest.len();
        let through = |from: usize, end: &str| {
            rest[from..]
                .find(end)
                .map_or(rest.len(), |at| from + at + end.len())
        };
        let length = match first {
            b'/' if rest.starts_with("//") => through(2, "\n"),
            b'/' if rest.starts_with("/*") => through(2, "*/"),
            b'"' if rest.starts_with("\"\"\"") => through(3, "\"\"\""),
            b'R' if rest.starts_with("R\"(") => through(3, ")\""),
            b'"' | b'\'' => until(rest, first),
            b'#' if directive_name(&rest[1..]).is_some() => until(rest, b'\n'),
            // In `1'000` the quote starts no character.
            b'0'..=b'9' => rest
                .bytes()
                .take_while(|&byte| is_word(byte) || byte == b'\'')
                .count(),
            _ => rest
                .bytes()
                .take_while(|&byte| is_word(byte))
                .count()
                .max(1),
        };
        if first != b'/' || length == 1 {
            found.push(Token {
                start,
                text: &rest[..length],
            });
        }
        start += length;
    }
    found
}

/// The length of `text` through the next `end` or line break that is not escaped.
fn until(text: &str, end: u8) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.as_bytes().get(at) {
        if byte == end || byte == b'\n' {
            return at + 1;
        } else if end == b'\n' && text.as_bytes()[at..].starts_with(b"/*") {
            at += text[at..].find("*/").unwrap_or(text.len());
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    text.len()
}

/// Source in which stretches are replaced by spaces, so that the rest keeps its place.
pub struct Blanked(Vec<u8>);

impl Blanked {
    pub fn new(source: &str) -> Self {
        Self(source.into())
    }

    pub fn blank(&mut self, start: usize, end: usize) {
        for byte in self.0[start..end].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    }

    /// Puts an ASCII sign where there is a space.
    pub fn put(&mut self, at: usize, sign: u8) {
        self.0[at] = sign;
    }

    /// Puts `word` in the place of a token that is at least as long.
    pub fn replace(&mut self, token: Token<'_>, word: &str) {
        self.blank(token.start, token.end());
        self.0[token.start..][..word.len()].copy_from_slice(word.as_bytes());
    }

    pub fn finish(self) -> Option<String> {
        String::from_utf8(self.0).ok()
    }

    /// Removes `#if` and its kin, and returns the tokens that are left.
    ///
    /// Branches that are whole declarations all stay. Of those that are not, only the first can.
    pub fn flatten_conditionals<'s>(
        &mut self,
        all: Vec<Token<'s>>,
        is_whole: fn(&str) -> bool,
    ) -> Vec<Token<'s>> {
        let mut kept = Vec::new();
        let mut depth = 0;
        let mut last = ";";
        // The depth of brackets at each open `#if`, and how many were open when dropping began.
        let mut open = Vec::new();
        let mut dropping = None;
        let mut dropped_to = 0;
        for token in all {
            let was_dropping = dropping.is_some();
            match token.directive() {
                Some("if" | "ifdef" | "ifndef") => {
                    open.push(depth);
                    if token.text.split_whitespace().take(2).eq(["#if", "0"]) {
                        dropping.get_or_insert((open.len(), true));
                    }
                }
                Some("elif" | "elseif" | "else") => match dropping {
                    Some((level, true)) if level == open.len() => dropping = None,
                    None if open
                        .last()
                        .is_some_and(|&at| at != depth || !is_whole(last)) =>
                    {
                        dropping = Some((open.len(), false));
                    }
                    _ => {}
                },
                Some("endif") => {
                    dropping = dropping.filter(|&(level, _)| level != open.len());
                    open.pop();
                }
                _ if was_dropping => {}
                directive @ (None | Some("define" | "include")) => {
                    depth += i32::from(matches!(token.text, "{" | "("))
                        - i32::from(matches!(token.text, "}" | ")"));
                    last = if directive.is_some() {
                        last
                    } else {
                        token.text
                    };
                    kept.push(token);
                    continue;
                }
                _ => {}
            }
            self.blank(
                if was_dropping {
                    dropped_to
                } else {
                    token.start
                },
                token.end(),
            );
            dropped_to = token.end();
        }
        kept
    }
}
