//! A column's name and type, and finding a column by name or position.

use std::fmt;

use super::error::{DecodeError, DecodeErrorKind};
use super::types::DataType;
use super::{Context, Result};

/// The name and type of a column.
#[derive(Clone)]
pub struct ColumnInfo {
    pub(crate) data_type: DataType,
    pub(crate) cx: Context,
}

impl ColumnInfo {
    /// The alias, or else the text of the expression.
    pub fn name(&self) -> &str {
        &self.cx.column
    }

    /// The type of its values.
    pub fn data_type(&self) -> &DataType {
        &self.data_type
    }
}

impl fmt::Debug for ColumnInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.name(), self.data_type)
    }
}

/// A column's position (`usize`) or name (`&str`).
pub trait ColumnIndex {
    /// The position of this column among `columns`.
    fn position(&self, columns: &[ColumnInfo]) -> Result<usize>;
}

impl ColumnIndex for usize {
    #[inline]
    fn position(&self, columns: &[ColumnInfo]) -> Result<usize> {
        if *self < columns.len() {
            Ok(*self)
        } else {
            Err(no_such_column(self, columns))
        }
    }
}

impl ColumnIndex for &str {
    #[inline]
    fn position(&self, columns: &[ColumnInfo]) -> Result<usize> {
        columns
            .iter()
            .position(|column| column.name() == *self)
            .ok_or_else(|| no_such_column(self, columns))
    }
}

#[cold]
fn no_such_column(wanted: &dyn fmt::Debug, columns: &[ColumnInfo]) -> DecodeError {
    let names: Vec<_> = columns.iter().map(ColumnInfo::name).collect();
    DecodeError::new(
        None,
        DecodeErrorKind::NoSuchColumn(format!("{wanted:?}; it has {names:?}")),
    )
}
