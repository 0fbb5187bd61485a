use std::fmt;
use std::sync::Arc;

pub(crate) type Result<T, E = DecodeError> = std::result::Result<T, E>;

/// A result that could not be read, or not as the type asked for.
// Boxed, so that the `Result` of reading one value stays small.
#[derive(Debug, Clone, PartialEq)]
pub struct DecodeError(Box<(Option<Arc<str>>, DecodeErrorKind)>);

/// What was wrong with a result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeErrorKind {
    /// The bytes are not a protobuf `ExecuteResponse`.
    #[error("not a NebulaGraph v5 ExecuteResponse: {0}")]
    Protobuf(String),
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
        Self(Box::new((column.cloned(), kind)))
    }

    pub(crate) fn in_column(mut self, column: &Arc<str>) -> Self {
        self.0.0 = Some(column.clone());
        self
    }

    /// The column at fault, unless the fault is in the message as a whole.
    pub fn column(&self) -> Option<&str> {
        self.0.0.as_deref()
    }

    /// What was wrong.
    pub fn kind(&self) -> &DecodeErrorKind {
        &self.0.1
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

impl std::error::Error for DecodeError {}

impl serde::de::Error for DecodeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(None, DecodeErrorKind::Conversion(message.to_string()))
    }
}
