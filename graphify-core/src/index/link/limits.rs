//! The bounds on the resolver's searches, which keep odd source from taking quadratic time or more.
//!
//! A search that is cut short notes it here, so that an explanation can say why an edge is missing.

use std::cell::Cell;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// Functions of one name in one scope.
    Overloads,
    /// Other definitions of one name in one scope.
    Candidates,
    /// Nested evaluations.
    Depth,
    /// Evaluations for one reference. Cycles that fork would take exponentially many.
    Steps,
    /// Types that one value may have.
    Alternatives,
    /// Supertypes of one type, near and far.
    Ancestors,
    /// Type arguments inside type arguments, which can double at each level.
    Nesting,
    /// Type parameters that a function type carries along.
    Bindings,
    /// Calls from which the type of a parameter is learnt.
    Callers,
    /// Calls through which an argument is followed back.
    CallerDepth,
    /// Classes that are asked for what their mixin calls.
    Includers,
    /// Functions that a call is linked to by name alone.
    Guesses,
    /// Definitions of one name that are looked through for such guesses.
    Namesakes,
    /// Definitions of one name that are looked through for a document's mention.
    MentionedNamesakes,
    /// Types that are tried against one structural interface.
    Implementers,
}

thread_local! {
    /// One bit for each limit that this thread has reached.
    static REACHED: Cell<u32> = const { Cell::new(0) };
}

impl Limit {
    pub const fn value(self) -> usize {
        match self {
            Self::Overloads | Self::Implementers => 512,
            Self::Candidates | Self::Bindings => 32,
            Self::Depth => 120,
            Self::Steps => 20_000,
            Self::Alternatives => 6,
            Self::Ancestors | Self::MentionedNamesakes => 256,
            Self::Nesting => 5,
            Self::Callers => 12,
            Self::CallerDepth => 2,
            Self::Includers => 16,
            Self::Guesses => 3,
            Self::Namesakes => 64,
        }
    }

    /// Whether `count` things are within the limit. If they are not, that is noted.
    pub fn allows(self, count: usize) -> bool {
        let is_within = count <= self.value();
        if !is_within {
            REACHED.set(REACHED.get() | 1 << self as u32);
        }
        is_within
    }
}
