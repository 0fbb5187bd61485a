//! Loads nodes or edges of one type from a CSV or JSON Lines file, in batches over a [`Pool`](crate::Pool).
//!
//! The graph's schema says what each column means and how its cells are read (`target`, `cell`). The file is read
//! twice (`source`): first only to check it, so that a wrong encoding or an unknown column stops the import before
//! anything is written. A row that cannot be read, or that the server refuses, goes to a file of rejected rows with
//! the reason, and the others go in (`load`). A journal says which batches were sent and which were confirmed, so an
//! import that was cut short can go on (`journal`).
//!
//! ```no_run
//! use nebula_client::import::{Import, OnConflict};
//!
//! # async fn example(pool: nebula_client::Pool) -> Result<(), nebula_client::import::ImportError> {
//! let actors = Import::nodes("actors.csv", "movie", "Actor").on_conflict(OnConflict::Update);
//! let outcome = actors.run(&pool, |progress| eprintln!("{} of {}", progress.imported, progress.total)).await?;
//! if let Some(file) = outcome.rejects {
//!     eprintln!("{} rows were rejected; see {}", outcome.progress.rejected, file.display());
//! }
//! # Ok(()) }
//! ```

mod cell;
mod error;
mod journal;
mod load;
mod options;
mod source;
mod target;

pub use error::ImportError;
pub use load::{Outcome, Progress};
pub use options::{DecimalMark, Import, OnConflict};
