//! Every way to read a table must give the same values. The fuzz target runs this too.

mod arrow;
mod borrowed;
mod rendered;

use nebula_client::{DecodeError, DecodeErrorKind, Table};

fn is_over_budget(error: &DecodeError) -> bool {
    matches!(error.kind(), DecodeErrorKind::OverBudget(_))
}

/// Panics if two ways disagree. Fails if the table cannot be read as rows, or as Arrow, which refuses more:
/// strings that are not UTF-8, values of another type than their column's, and missing slots of null rows.
pub fn check(table: &Table) -> Result<(), DecodeError> {
    let (rows, batches) = (table.rows(), table.to_arrow());
    for error in [rows.as_ref().err(), batches.as_ref().err()]
        .into_iter()
        .flatten()
    {
        assert!(error.column().is_some(), "{error}");
    }
    let rows = match rows {
        // Without a budget, the borrowed walk might never end.
        Err(error) if is_over_budget(&error) => return Err(error),
        Err(error) => {
            assert_eq!(borrowed::columns(table).err().as_ref(), Some(&error));
            assert!(batches.is_err(), "Arrow took what rows refuse: {error}");
            return Err(error);
        }
        Ok(rows) => rows,
    };
    borrowed::check_rows(table, &rows);
    rendered::check_rows(&rows);
    rendered::check_printer(table, &rows);
    arrow::check_batches(&batches?, &rows);
    Ok(())
}
