//! The keywords that statements are judged by.

/// The words that a reading statement can start with.
pub(super) const READ_STARTS: &[&str] = &[
    "MATCH", "OPTIONAL", "RETURN", "FOR", "LET", "FILTER", "ORDER", "OFFSET", "SKIP", "LIMIT",
    "SELECT", "FINISH", "CALL", "SHOW", "DESC", "DESCRIBE", "VALUE", "TABLE", "BINDING",
];

/// Words that change something wherever they stand as keywords.
pub(super) const WRITES: &[&str] = &[
    "INSERT", "SET", "REMOVE", "DELETE", "DETACH", "NODETACH", "UPDATE", "UPSERT", "MERGE",
    "CREATE", "ALTER", "DROP", "TRUNCATE", "RENAME", "GRANT", "REVOKE", "KILL", "SUBMIT", "IMPORT",
    "EXPORT", "COMMIT", "ROLLBACK",
];

/// What can only open a whole statement.
pub(super) const PROLOGUE: &[&str] = &["EXPLAIN", "PROFILE", "VERBOSE", "PARAMETERS"];

/// Another statement follows each of these.
pub(super) const SEPARATORS: &[&str] = &["NEXT", "UNION", "EXCEPT", "INTERSECT", "OTHERWISE"];

/// The other keywords of a read that a name may follow.
#[rustfmt::skip]
pub(super) const JOINING: &[&str] = &[
    "USE", "WHERE", "YIELD", "AS", "BY", "GROUP", "HAVING", "FROM", "WITH", "ORDINALITY", "DISTINCT", "NULLS",
    "APPROX", "APPROXIMATE", "OPTIONS", "NO", "ON", "OF", "TO", "GRAPH",
    "IS", "IN", "AND", "OR", "XOR", "NOT", "LIKE", "CONTAINS", "STARTS", "ENDS", "BETWEEN", "CASE", "WHEN",
    "THEN", "ELSE", "TYPED", "LABELED", "BOTH", "LEADING", "TRAILING", "LOCAL", "ZONED",
    "ALL", "ANY", "SHORTEST", "CHEAPEST", "COST", "WALK", "TRAIL", "ACYCLIC", "SIMPLE", "PATH", "PATHS", "GROUPS",
    "DIFFERENT", "REPEATABLE", "EDGE", "EDGES", "ELEMENT", "ELEMENTS", "BINDINGS", "SAMPLE",
];

/// What may follow `SAMPLE RIGHT`. Elsewhere they are names.
pub(super) const SAMPLING_METHODS: &[&str] = &["RANDOM", "FIRST_FETCH", "UNIQUE_NEIGHBOR"];

/// The keywords of a read that only another keyword may follow. Most are types, as in `{age INT}`.
#[rustfmt::skip]
pub(super) const CLOSING: &[&str] = &[
    "FINISH", "END", "ASC", "ASCENDING", "DESC", "DESCENDING", "NORMALIZED", "YEAR", "DAY",
    "BOOL", "BOOLEAN", "STRING", "INT", "INTEGER", "INT8", "INT16", "INT32", "INT64", "UINT", "UINT8", "UINT16",
    "UINT32", "UINT64", "FLOAT", "FLOAT32", "FLOAT64", "DOUBLE", "PRECISION", "DECIMAL", "DATE", "TIME",
    "DATETIME", "TIMESTAMP", "ZONE", "DURATION", "LIST", "ARRAY", "MAP", "RECORD", "VECTOR", "GEOGRAPHY", "NODE",
];
