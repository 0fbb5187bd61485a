//! How long an answer may be.

/// How many more characters an answer's text may have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget(usize);

impl Budget {
    /// DSH shortens a result of more than 8,192 characters when it compacts a conversation. The
    /// difference is kept for the line that says what was left out.
    pub const AGENT: Self = Self(7800);
    /// For the command line.
    pub const UNLIMITED: Self = Self(usize::MAX);

    /// A budget of this many characters, and at least 2,000. The line that says what was left out
    /// comes on top, and has under 400.
    pub fn of_chars(chars: usize) -> Self {
        Self(chars.max(2000))
    }

    pub(super) fn chars(self) -> usize {
        self.0
    }

    /// The most lines of a list that could fit.
    pub(super) fn lines(self) -> usize {
        const SHORTEST_LINE: usize = 12;
        self.0 / SHORTEST_LINE
    }

    /// One of so many equal parts.
    pub(super) fn part(self, parts: usize) -> Self {
        Self(self.0 / parts)
    }

    pub(super) fn has_room_for(self, text: &str) -> bool {
        text.chars().count() <= self.0
    }

    /// Takes the room for a text that goes in whatever its length.
    pub(super) fn charge(&mut self, text: &str) {
        self.0 = self.0.saturating_sub(text.chars().count());
    }

    /// Takes the room for a text if there is enough.
    pub(super) fn spend(&mut self, text: &str) -> bool {
        let fits = self.has_room_for(text);
        if fits {
            self.charge(text);
        }
        fits
    }

    /// The first of some items, up to one that does not fit.
    pub(super) fn take(&mut self, items: impl Iterator<Item = String>) -> Vec<String> {
        items.take_while(|item| self.spend(item)).collect()
    }
}
