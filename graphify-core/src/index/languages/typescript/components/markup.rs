//! Splits the markup of a component into tags and embedded code.
//!
//! An HTML tokenizer cannot do this, because code in braces may hold `<`, `>` and quotes.

/// How a framework embeds code in its markup.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// `{{ code }}` in text. Attributes are plain strings.
    DoubleBraces,
    /// `{code}` in text and in tags.
    SingleBraces,
}

/// A stretch of the file.
#[derive(Clone, Copy, Default)]
pub struct Span<'s> {
    pub text: &'s str,
    /// Where it starts in the file.
    pub offset: usize,
}

impl<'s> Span<'s> {
    pub fn slice(self, start: usize, end: usize) -> Self {
        Self {
            text: &self.text[start..end],
            offset: self.offset + start,
        }
    }

    pub fn skip(self, length: usize) -> Self {
        self.slice(length, self.text.len())
    }

    pub fn strip_prefix(self, prefix: &str) -> Option<Self> {
        self.text
            .starts_with(prefix)
            .then(|| self.skip(prefix.len()))
    }

    /// What stands before and after the first `word` that has white space on both sides.
    pub fn split_at_word(self, word: &str) -> Option<(Self, Self)> {
        let (start, _) = self.text.match_indices(word).find(|&(start, _)| {
            self.text[..start].ends_with(char::is_whitespace)
                && self.text[start + word.len()..].starts_with(char::is_whitespace)
        })?;
        Some((self.slice(0, start), self.skip(start + word.len())))
    }

    /// The code in each pair of single braces.
    pub fn braced(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let inside = self.skip(self.text.find('{')? + 1);
            let length = code_length(inside.text);
            self = inside.skip(length);
            Some(inside.slice(0, length))
        })
    }
}

pub enum Token<'s> {
    Start(Tag<'s>),
    End(&'s str),
    /// Code between tags, without its braces.
    Code(Span<'s>),
}

pub struct Tag<'s> {
    pub name: Span<'s>,
    pub attributes: Vec<Attribute<'s>>,
    /// Whether no end tag follows.
    pub is_closed: bool,
    /// The content of an element that holds no markup, such as a script.
    pub raw_text: Span<'s>,
}

impl<'s> Tag<'s> {
    pub fn attribute(&self, name: &str) -> Option<Span<'s>> {
        let found = self.attributes.iter().find(|own| own.name.text == name)?;
        Some(found.value)
    }
}

pub struct Attribute<'s> {
    /// Empty for code that stands alone in a tag, such as `{...props}`.
    pub name: Span<'s>,
    /// Without its quotes, but with its braces.
    pub value: Span<'s>,
}

const VOID_ELEMENTS: [&str; 13] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track",
    "wbr",
];

pub struct Tokens<'s> {
    rest: Span<'s>,
    syntax: Syntax,
}

impl<'s> Iterator for Tokens<'s> {
    type Item = Token<'s>;

    fn next(&mut self) -> Option<Token<'s>> {
        loop {
            self.take(memchr::memchr2(b'<', b'{', self.rest.text.as_bytes())?);
            if self.eat("<!--") {
                self.take_until("-->");
            } else if self.eat("</") {
                return Some(Token::End(self.take_until(">").text.trim()));
            } else if self.eat("<") {
                if self.rest.text.starts_with(char::is_alphabetic) {
                    return Some(Token::Start(self.tag()));
                }
            } else if self.syntax == Syntax::SingleBraces {
                let braced = self.take_braced();
                let code = braced.text.strip_suffix('}').unwrap_or(braced.text);
                return Some(Token::Code(braced.slice(1, code.len())));
            } else if self.eat("{{") {
                return Some(Token::Code(self.take_until("}}")));
            } else {
                self.take(1);
            }
        }
    }
}

impl<'s> Tokens<'s> {
    pub fn new(markup: Span<'s>, syntax: Syntax) -> Self {
        Self {
            rest: markup,
            syntax,
        }
    }

    /// Passes over the content of the element `name`, which has just started, and its end tag.
    pub fn take_content(&mut self, name: &str) -> Span<'s> {
        let content = self.take_until(&format!("</{name}"));
        self.take_until(">");
        content
    }

    fn tag(&mut self) -> Tag<'s> {
        let name = self.take_while(|letter| !letter.is_whitespace() && !"/>".contains(letter));
        let mut tag = Tag {
            name,
            attributes: Vec::new(),
            is_closed: VOID_ELEMENTS.contains(&name.text),
            raw_text: Span::default(),
        };
        loop {
            self.take_while(char::is_whitespace);
            if self.eat("/>") {
                tag.is_closed = true;
                return tag;
            }
            if self.eat(">") || self.rest.text.is_empty() {
                break;
            }
            if !self.eat("/") {
                tag.attributes.push(self.attribute());
            }
        }
        if matches!(name.text, "script" | "style") {
            tag.raw_text = self.take_content(name.text);
            tag.is_closed = true;
        }
        tag
    }

    fn attribute(&mut self) -> Attribute<'s> {
        if self.is_at_code() {
            return Attribute {
                name: self.take(0),
                value: self.take_braced(),
            };
        }
        let name = self.take_while(|letter| !letter.is_whitespace() && !"=/>".contains(letter));
        self.take_while(char::is_whitespace);
        let value = if self.eat("=") {
            self.value()
        } else {
            self.take(0)
        };
        Attribute { name, value }
    }

    fn value(&mut self) -> Span<'s> {
        self.take_while(char::is_whitespace);
        if self.is_at_code() {
            return self.take_braced();
        }
        let Some(quote) = ["\"", "'", "`"].into_iter().find(|quote| self.eat(quote)) else {
            return self.take_while(|letter| !letter.is_whitespace() && letter != '>');
        };
        // Code inside the quotes may have quotes of its own.
        let start = self.rest;
        loop {
            self.take_while(|letter| letter != '{' && !quote.contains(letter));
            if self.is_at_code() {
                self.take_braced();
            } else if !self.eat("{") {
                let value = start.slice(0, self.rest.offset - start.offset);
                self.eat(quote);
                return value;
            }
        }
    }

    fn is_at_code(&self) -> bool {
        self.syntax == Syntax::SingleBraces && self.rest.text.starts_with('{')
    }

    fn take(&mut self, length: usize) -> Span<'s> {
        let length = length.min(self.rest.text.len());
        let taken = self.rest.slice(0, length);
        self.rest = self.rest.skip(length);
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> Span<'s> {
        let end = self.rest.text.find(|letter| !accepts(letter));
        self.take(end.unwrap_or(usize::MAX))
    }

    /// Takes the text before `end`, and passes over `end`.
    fn take_until(&mut self, end: &str) -> Span<'s> {
        let taken = self.take(self.rest.text.find(end).unwrap_or(usize::MAX));
        self.eat(end);
        taken
    }

    fn take_braced(&mut self) -> Span<'s> {
        self.take(code_length(&self.rest.text[1..]) + 2)
    }
}

/// How much of `text` comes before the brace that closes it.
fn code_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut depth = 0;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at + 1..];
        let before = bytes[..at].last().copied().unwrap_or(b' ');
        // Astro has markup in its code, where a quote may be an apostrophe and `//` a part of a URL.
        let is_in_prose = before.is_ascii_alphanumeric() || before == b':' && byte == b'/';
        at += 1 + match byte {
            b'}' if depth == 0 => return at,
            b'}' => {
                depth -= 1;
                0
            }
            b'{' => {
                depth += 1;
                0
            }
            b'\\' => 1,
            b'"' | b'\'' if !is_in_prose => string_length(rest, byte),
            b'/' if rest.starts_with(b"*") && !is_in_prose => {
                memchr::memmem::find(rest, b"*/").unwrap_or(rest.len())
            }
            b'/' if rest.starts_with(b"/") && before.is_ascii_whitespace() => {
                memchr::memchr(b'\n', rest).unwrap_or(rest.len())
            }
            _ => 0,
        };
    }
    text.len()
}

/// How much of `rest` belongs to a string that `quote` has opened: nothing, unless it ends on its line.
fn string_length(rest: &[u8], quote: u8) -> usize {
    let mut at = 0;
    while let Some(&byte) = rest.get(at) {
        match byte {
            b'\n' => break,
            b'\\' => at += 2,
            _ if byte == quote => return at + 1,
            _ => at += 1,
        }
    }
    0
}
