//! What can be wrong with a result.

use std::fmt;
use std::sync::Arc;

pub(crate) type Result<T, E = DecodeError> = std::result::Result<T, E>;

/// A result that could not be read, or not as the type asked for.
// Boxed, so that the `Result` of reading one value stays small.
#[derive(Debug, Clone)]
pub struct DecodeError(Box<Details>);

#[derive(Debug, Clone)]
struct Details {
    column: Option<Arc<str>>,
    kind: DecodeErrorKind,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// What was wrong with a result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeErrorKind {
    /// The bytes are not a protobuf `ExecuteResponse`.
    #[error("not a NebulaGraph v5 ExecuteResponse")]
    Protobuf,
    /// A length, offset or index points outside the data.
    #[error("malformed result: {0}")]
    Malformed(&'static str),
    /// A type code whose layout is not known.
    #[error("unsupported type code 0x{0:02X}")]
    UnsupportedType(u8),
    /// A vector that is neither flat nor const.
    #[error("unsupported vector kind {0}")]
    UnsupportedVector(u8),
    /// The values would take more bytes than this budget. See [`Table::set_output_budget`](crate::Table::set_output_budget).
    #[error("the result expands beyond the output budget of {0} bytes")]
    OverBudget(usize),
    /// No column has this name or index.
    #[error("the result has no column {0}")]
    NoSuchColumn(String),
    /// The value is sound, but does not fit the Rust or Arrow type asked for.
    #[error("{0}")]
    Conversion(String),
}

impl DecodeError {
    #[cold]
    pub(crate) fn new(column: Option<&Arc<str>>, kind: DecodeErrorKind) -> Self {
        Self(Box::new(Details {
            column: column.cloned(),
            kind,
            source: None,
        }))
    }

    pub(crate) fn caused_by(
        mut self,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        self.0.source = Some(source.into().into());
        self
    }

    pub(crate) fn in_column(mut self, column: &Arc<str>) -> Self {
        self.0.column = Some(column.clone());
        self
    }

    /// The column at fault, unless the fault is in the message as a whole.
    pub fn column(&self) -> Option<&str> {
        self.0.column.as_deref()
    }

    /// What was wrong.
    pub fn kind(&self) -> &DecodeErrorKind {
        &self.0.kind
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(column) = self.column() {
            write!(f, "column {column:?}: ")?;
        }
        self.kind().fmt(f)
    }
}

impl PartialEq for DecodeError {
    fn eq(&self, other: &Self) -> bool {
        self.column() == other.column() && self.kind() == other.kind()
    }
}

impl std::error::Error for DecodeError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

impl serde::de::Error for DecodeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(None, DecodeErrorKind::Conversion(message.to_string()))
    }
}
