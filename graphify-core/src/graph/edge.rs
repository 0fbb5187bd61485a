//! An edge: how one node relates to another, where the source says so, and how sure that is.

use serde::{Deserialize, Serialize};

use super::FileId;

/// One relation at one site.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edge {
    /// What kind of relation it is. [`Graph::words`](super::Graph::words) gives the graph's own name for it.
    pub relation: Relation,
    pub(crate) label: EdgeLabel,
    /// How it was found.
    pub confidence: Confidence,
    /// The file of its site.
    pub file: Option<FileId>,
    /// The line of its site, or 0.
    pub line: u32,
}

impl Edge {
    /// Whether its source surely depends on its target.
    pub fn is_use(&self) -> bool {
        self.confidence != Confidence::Ambiguous
            && !matches!(self.relation, Relation::Contains | Relation::Documents)
    }
}

/// The relations that queries tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Relation {
    /// Calls or constructs.
    Calls,
    /// Calls through a variable that holds it.
    CallsIndirectly,
    /// Extends, implements, embeds or mixes in.
    Inherits,
    /// A method takes the place of a supertype's.
    Overrides,
    /// Is where it is defined.
    Contains,
    /// Names it as a type or a value.
    References,
    /// Imports, re-exports or depends on.
    Imports,
    /// A text is about it.
    Documents,
    /// Any other.
    Other,
}

impl Relation {
    pub(crate) fn of(relation: &str, context: &str) -> Self {
        match (relation, context) {
            // Graphify keeps one edge per pair, so a call of a nested function hides in its `contains`.
            ("calls" | "instantiates", _) | ("contains" | "method", "call") => Self::Calls,
            // A framework makes the call. The context says by which key.
            (
                "requests" | "routes_to" | "runs" | "triggers" | "enqueues" | "executes"
                | "renders",
                _,
            ) => Self::Calls,
            ("reads" | "maps_to" | "links_to" | "listens_to", _) => Self::References,
            ("indirect_call" | "dispatches_to", _) => Self::CallsIndirectly,
            ("inherits" | "implements" | "extends" | "embeds" | "mixes_in", _) => Self::Inherits,
            ("overrides", _) => Self::Overrides,
            ("contains" | "method" | "defines" | "case_of", _) => Self::Contains,
            ("rationale_for" | "cites", _) | ("references", "document") => Self::Documents,
            ("references" | "uses" | "writes", _) => Self::References,
            ("imports" | "imports_from" | "re_exports" | "depends_on", _) => Self::Imports,
            _ => Self::Other,
        }
    }
}

/// Which way edges are followed from a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Outgoing,
    Incoming,
}

/// How an edge was found.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Confidence {
    /// By scopes and imports.
    #[default]
    Extracted,
    /// By the type of a receiver.
    Inferred,
    /// By name alone.
    Ambiguous,
}

impl std::fmt::Display for Confidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// An index into a graph's pairs of `relation` and `context`. The indexer's are [`EdgeLabel::OWN`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct EdgeLabel(pub u16);

macro_rules! labels {
    ($($number:literal $name:ident $relation:literal $context:literal,)*) => {
        #[cfg_attr(not(feature = "indexer"), expect(dead_code, reason = "only the indexer makes edges"))]
        impl EdgeLabel {
            $(pub const $name: Self = Self($number);)*
            pub const OWN: &[(&str, &str)] = &[$(($relation, $context)),*];
        }
    };
}

labels! {
    0 CONTAINS "contains" "",
    1 METHOD "method" "",
    2 CALLS "calls" "call",
    3 INDIRECT_CALL "indirect_call" "call",
    4 IMPORTS "imports" "import",
    5 IMPORTS_FILE "imports_from" "import",
    6 INHERITS "inherits" "",
    7 IMPLEMENTS "implements" "",
    8 OVERRIDES "overrides" "",
    9 USES "references" "value",
    10 TYPE "references" "type",
    11 PARAMETER_TYPE "references" "parameter_type",
    12 RETURN_TYPE "references" "return_type",
    13 FIELD_TYPE "references" "field",
    14 DOCUMENTS "references" "document",
    15 DEPENDS_ON "depends_on" "",
    16 ASSIGNS "writes" "value",
    17 REQUESTS "requests" "HTTP path",
    18 REQUESTS_BY_NAME "requests" "route name",
    19 ROUTES_TO "routes_to" "route",
    20 LINKS_TO "links_to" "route name",
    21 MIDDLEWARE "runs" "middleware",
    22 COMMAND "requests" "Tauri command",
    23 EVENT "triggers" "event",
    24 JOB "enqueues" "job",
    25 CALLBACK "runs" "callback",
    26 CALLABLE "runs" "callable",
    27 BEAN "runs" "bean expression",
    28 BEAN_NAME "uses" "bean name",
    29 SETTING "uses" "setting",
    30 DOTTED_PATH "uses" "dotted path",
    31 STATEMENT "executes" "MyBatis id",
    32 STATEMENT_PART "uses" "MyBatis attribute",
    33 READS_TABLE "reads" "table",
    34 WRITES_TABLE "writes" "table",
    35 MAPS_TABLE "maps_to" "table",
    36 RENDERS "renders" "template",
    37 TEMPLATE_NAME "runs" "name in a template",
    38 ROUTINE "executes" "SQL routine",
    39 RPC "requests" "gRPC method",
    40 SERVED_BY "routes_to" "gRPC method",
    41 TEMPLATE_VALUE "uses" "name in a template",
    42 LISTENS_TO "listens_to" "event",
    43 NAMED_QUERY "executes" "query name",
    44 READS_FIELD "uses" "field name",
    45 WRITES_FIELD "writes" "field name",
    46 MESSAGE "triggers" "message",
}
