//! Drains the queue: asks a model about each note, and lands what it proposes.
//!
//! The model proposes and the library writes. Prose is the model's, but code, tables, formulas and steps are
//! *blocks*: the model sees each under a number, says where it goes, and the library copies its bytes.
//!
//! ~~~text
//! note    Use this instead:       page    P1  ```sh
//!         [N1]                                wren restart
//!         ```sh                               ```
//!         wren restart --drain
//!         ```                     reply   {"blocks": [{"block": "N1", "replaces": "P1"}]}
//! ~~~
//!
//! A job goes through these modules, once for each part of its note:
//!
//! 1. `material` cuts the part and numbers its blocks; `excerpt` and `prompt` choose what the model sees.
//! 2. `call` asks, and `reply` reads the answer into a `proposal` for each page.
//! 3. `placement` turns block numbers into bytes, and `corrections` asks about statements that look alike.
//! 4. `session` finds each proposal's page, `vet` removes what the model invented, and `merge` edits the text.
//!
//! `run` keeps the replies on disk meanwhile, and `landing` applies them again, to the pages as they are by then,
//! in one commit. `drain` decides what a failure means for the rest of the queue.

mod call;
mod corrections;
mod drain;
mod excerpt;
mod landing;
mod material;
mod merge;
mod options;
mod placement;
mod prompt;
mod proposal;
mod reply;
mod run;
mod session;
mod vet;

pub use drain::Drained;
pub use options::OrganizeOptions;
#[cfg(feature = "fuzzing")]
pub(crate) use run::land_reply;
