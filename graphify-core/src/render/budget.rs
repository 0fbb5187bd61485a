//! How much text an answer may take.

/// The most that an answer's text may take.
///
/// ```
/// let text = graphify_core::Budget::tokens(60).cut(&"a line\n".repeat(100));
/// assert!(text.len() <= 180 && text.ends_with("Raise the token budget.]"));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    bytes: usize,
}

impl Budget {
    /// What a small model reads well.
    pub const DEFAULT_TOKENS: usize = 800;

    /// Room for every row.
    pub const UNLIMITED: Self = Self { bytes: usize::MAX };

    /// A token counts as three bytes.
    pub fn tokens(tokens: usize) -> Self {
        Self {
            bytes: tokens.saturating_mul(3),
        }
    }

    /// What is left after other text.
    pub fn less(self, text: &str) -> Self {
        if self == Self::UNLIMITED {
            return self;
        }
        Self {
            bytes: self.bytes.saturating_sub(text.len()),
        }
    }

    /// Cuts any text at the end of a line, and says so.
    pub fn cut(self, text: &str) -> String {
        if text.len() <= self.bytes {
            return text.to_owned();
        }
        let tokens = text.len().div_ceil(3);
        let notice =
            format!("\n[Cut to fit; the whole is {tokens} tokens. Raise the token budget.]");
        if self.bytes <= 2 * notice.len() {
            return text[..text.floor_char_boundary(self.bytes)].to_owned();
        }
        format!("{}{notice}", whole_lines(text, self.bytes - notice.len()))
    }

    pub(super) fn bytes(self) -> usize {
        self.bytes
    }

    /// More rows than this cannot fit, so they need not be made.
    pub(super) fn rows(self) -> usize {
        self.bytes / 12 + 1
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::tokens(Self::DEFAULT_TOKENS)
    }
}

/// The lines of `text` that fit in `bytes`, or the start of the first if none does.
pub fn whole_lines(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let kept = &text[..text.floor_char_boundary(bytes)];
    kept.rsplit_once('\n').map_or(kept, |(lines, _)| lines)
}
