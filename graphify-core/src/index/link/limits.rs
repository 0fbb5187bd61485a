//! The bounds on the resolver's searches, which keep odd source from taking quadratic time or more.
//!
//! A search that is cut short notes it here, so that an explanation can say why an edge is missing.

use std::cell::Cell;
use std::fmt;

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
    /// Files that one file includes, directly or not.
    Includes,
}

thread_local! {
    /// One bit for each limit that this thread has reached.
    static REACHED: Cell<u32> = const { Cell::new(0) };
}

/// Does `work` on this thread, and also returns the limits that it reached.
pub fn record<T>(work: impl FnOnce() -> T) -> (T, Vec<Limit>) {
    REACHED.set(0);
    let result = work();
    let is_reached = |limit: &Limit| REACHED.get() & 1 << *limit as u32 != 0;
    (result, Limit::ALL.into_iter().filter(is_reached).collect())
}

impl Limit {
    const ALL: [Self; 16] = [
        Self::Overloads,
        Self::Candidates,
        Self::Depth,
        Self::Steps,
        Self::Alternatives,
        Self::Ancestors,
        Self::Nesting,
        Self::Bindings,
        Self::Callers,
        Self::CallerDepth,
        Self::Includers,
        Self::Guesses,
        Self::Namesakes,
        Self::MentionedNamesakes,
        Self::Implementers,
        Self::Includes,
    ];

    pub const fn value(self) -> usize {
        match self {
            Self::Overloads | Self::Implementers => 512,
            Self::Candidates | Self::Bindings => 32,
            Self::Depth => 120,
            Self::Steps => 20_000,
            Self::Alternatives => 6,
            Self::Ancestors | Self::Includes | Self::MentionedNamesakes => 256,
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

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let things = match self {
            Self::Overloads => "functions of one name in one scope",
            Self::Candidates => "definitions of one name in one scope",
            Self::Depth => "nested steps of inference",
            Self::Steps => "steps of inference for one call",
            Self::Alternatives => "possible types of one value",
            Self::Ancestors => "supertypes of one type",
            Self::Nesting => "levels of type arguments",
            Self::Bindings => "type parameters in one function type",
            Self::Callers => "callers to learn a parameter's type from",
            Self::CallerDepth => "calls to follow an argument back through",
            Self::Includers => "classes that include one mixin",
            Self::Guesses => "functions to guess at by name",
            Self::Namesakes => "definitions of one name to guess among",
            Self::MentionedNamesakes => "definitions of a name that a document mentions",
            Self::Includes => "files that one file includes",
            Self::Implementers => "types to try against one interface",
        };
        write!(f, "more than {} {things}", self.value())
    }
}
