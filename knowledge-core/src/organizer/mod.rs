//! Drains the queue: asks a model about each note, and lands what it proposes.

mod call;
mod corrections;
mod drain;
mod landing;
mod merge;
mod options;
mod prompt;
mod reply;
mod run;
mod session;
mod statements;
mod vet;

pub use drain::Drained;
pub use options::OrganizeOptions;
#[cfg(feature = "fuzzing")]
pub(crate) use run::land_reply;
pub(crate) use session::authored_file;
