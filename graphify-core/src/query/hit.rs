//! What a search returns, and what shapes it.

use serde::{Deserialize, Serialize};

use crate::graph::NodeId;

/// The order in which the surroundings of search hits are listed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Traversal {
    /// Nearest first.
    #[default]
    Bfs,
    /// Each chain to its end.
    Dfs,
}

/// How to rank the hits of a search, and how far to look around them.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Walk {
    /// The order.
    pub mode: Traversal,
    /// How many edges away. Unset, and with no `contexts`, only the hits are listed.
    pub depth: Option<usize>,
    /// If not empty, only edges with one of these contexts or relations are followed.
    pub contexts: Vec<String>,
    /// Whether tests, documents and examples rank as high as product code.
    pub ranks_all_alike: bool,
}

impl Walk {
    /// Sets [`Self::mode`].
    #[must_use]
    pub fn with_mode(self, mode: Traversal) -> Self {
        Self { mode, ..self }
    }

    /// Sets [`Self::depth`].
    #[must_use]
    pub fn with_depth(self, depth: usize) -> Self {
        let depth = Some(depth);
        Self { depth, ..self }
    }

    /// Sets [`Self::contexts`].
    #[must_use]
    pub fn with_contexts(self, contexts: impl IntoIterator<Item: Into<String>>) -> Self {
        let contexts = contexts.into_iter().map(Into::into).collect();
        Self { contexts, ..self }
    }
}

/// The result of a search.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Search {
    /// Exact matches first, and then the best first.
    pub hits: Vec<Hit>,
    /// Whether no hit is exact or has most of the words of a short question.
    pub is_weak: bool,
    /// The words of a short question that are nowhere in the project.
    pub unknown_words: Vec<String>,
    /// The quoted messages and the keys that no line produces, sets or reads.
    pub unmatched: Vec<String>,
}

/// A place that matches a question.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Hit {
    /// The definition, heading or file that holds it, if the graph has one.
    pub node: Option<NodeId>,
    /// The file's path.
    pub file: String,
    /// The number of the line that matches best.
    pub line: u32,
    /// That line. It is empty if the file's text is not at hand.
    pub text: String,
    /// How it matches.
    pub kind: MatchKind,
    /// Its score, which means something only beside the others of the same search. It is 0 if it is exact.
    pub score: f32,
}

/// How a [`Hit`] matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MatchKind {
    /// The line has the message or the key as it was asked for.
    Exact,
    /// The line has the format of the message, into which values were filled.
    Format,
    /// The line uses the key under which the message or the setting is stored.
    UsesKey,
    /// It has some of the question's words.
    Words,
}
