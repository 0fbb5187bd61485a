//! The tokens of a statement, in each way that a server might read it.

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
}

/// A way to read the corners of the syntax where the closed-source server may differ from ISO GQL.
/// The default is the likeliest.
#[derive(Clone, Copy, Default)]
struct Reading {
    flags: u8,
    /// The flags that have decided a token so far.
    consulted: u8,
}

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
    const COUNT: u8 = 64;

    fn has(&mut self, flag: u8) -> bool {
        self.consulted |= flag;
        self.flags & flag != 0
    }

    /// Whether these flags would have given the same tokens.
    fn covers(self, flags: u8) -> bool {
        (self.flags ^ flags) & self.consulted == 0
    }
}

/// The tokens of `text` in the likeliest reading, without space and comments.
pub(super) fn tokenize(text: &str) -> Tokens<'_> {
    Tokens {
        text,
        start: 0,
        opens_statement: true,
        reading: Reading::default(),
    }
}

/// The tokens of `text` in each reading that can give others, the likeliest first. Most texts have one.
pub(super) fn readings(text: &str) -> impl Iterator<Item = Vec<Token<'_>>> {
    let mut done = Vec::<Reading>::new();
    (0..Reading::COUNT).filter_map(move |flags| {
        if done.iter().any(|reading| reading.covers(flags)) {
            return None;
        }
        let mut tokens = Tokens {
            reading: Reading {
                flags,
                consulted: 0,
            },
            ..tokenize(text)
        };
        let all = tokens.by_ref().collect();
        done.push(tokens.reading);
        Some(all)
    })
}

pub(super) struct Tokens<'a> {
    text: &'a str,
    start: usize,
    opens_statement: bool,
    reading: Reading,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let start = self.start;
            let rest = &self.text[start..];
            let (kind, len) = self.measure(rest.chars().next()?, rest);
            self.start += len;
            if let Some(kind) = kind {
                self.opens_statement = rest.starts_with(';');
                return Some(Token {
                    kind,
                    text: &rest[..len],
                    start,
                });
            }
        }
    }
}

impl Tokens<'_> {
    /// The kind and length of the token that `rest` starts with. Space and comments have no kind.
    fn measure(&mut self, first: char, rest: &str) -> (Option<Kind>, usize) {
        let reading = &mut self.reading;
        let closed = |kind, len: Option<usize>| {
            len.map_or((Some(Kind::Unclosed), rest.len()), |len| (kind, len))
        };
        match first {
            _ if first.is_whitespace() || first == '\u{FEFF}' => (None, first.len_utf8()),
            '/' if rest.starts_with("//") => (None, line_len(rest, reading)),
            '/' if rest.starts_with("/*") => closed(None, comment_len(rest, reading)),
            // No statement starts with a sign or an edge.
            '-' if rest.starts_with("--")
                && (self.opens_statement
                    || is_prose(&rest[2..])
                    || !reading.has(Reading::DASHES_ARE_CODE)) =>
            {
                (None, line_len(rest, reading))
            }
            '#' if !rest[1..].starts_with(is_word_part) && reading.has(Reading::HASH_COMMENTS) => {
                (None, line_len(rest, reading))
            }
            '"' | '\'' | '`' => {
                let after_at = self.text[..self.start].ends_with('@');
                let is_raw = || {
                    after_at && reading.has(Reading::RAW_AFTER_AT)
                        || first == '`' && reading.has(Reading::RAW_BACKQUOTES)
                };
                closed(Some(Kind::Quoted), quoted_len(rest.as_bytes(), is_raw))
            }
            '$' => (
                Some(Kind::Parameter),
                1 + len_while(&rest[1..], is_word_part),
            ),
            // The point belongs to the number, so that in `1. DELETE n` the word is not a property name.
            '0'..='9' => (Some(Kind::Number), number_len(rest)),
            _ if is_word_part(first) => (Some(Kind::Word), len_while(rest, is_word_part)),
            _ => (Some(Kind::Symbol), first.len_utf8()),
        }
    }
}

pub(super) fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn len_while(text: &str, mut keep: impl FnMut(char) -> bool) -> usize {
    text.find(|character| !keep(character))
        .unwrap_or(text.len())
}

/// It ends before the `..` of a slice.
fn number_len(text: &str) -> usize {
    let ends_at = |at: usize, part: char| {
        if part == '.' {
            text[at..].starts_with("..")
        } else {
            !is_word_part(part)
        }
    };
    text.char_indices()
        .find(|&(at, part)| ends_at(at, part))
        .map_or(text.len(), |(at, _)| at)
}

/// After `--`, a space and then a word is prose. Anything else could go on a pattern or a sum.
fn is_prose(after: &str) -> bool {
    after.starts_with(' ')
        && after
            .trim_start_matches(' ')
            .starts_with(char::is_alphabetic)
}

fn line_len(text: &str, reading: &mut Reading) -> usize {
    len_while(text, |end| {
        end != '\n' && (end != '\r' || reading.has(Reading::ONLY_LINE_FEEDS))
    })
}

fn comment_len(text: &str, reading: &mut Reading) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = "/*".len();
    let mut depth = 1;
    while depth > 0 {
        (at, depth) = match bytes.get(at..at + 2)? {
            b"*/" => (at + 2, depth - 1),
            b"/*" if reading.has(Reading::NESTED_COMMENTS) => (at + 2, depth + 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}

fn quoted_len(bytes: &[u8], mut is_raw: impl FnMut() -> bool) -> Option<usize> {
    let quote = bytes[0];
    let mut at = 1;
    loop {
        at += match *bytes.get(at)? {
            b'\\' if !is_raw() => 2,
            byte if byte != quote => 1,
            _ if bytes.get(at + 1) == Some(&quote) => 2,
            _ => return Some(at + 1),
        };
    }
}
