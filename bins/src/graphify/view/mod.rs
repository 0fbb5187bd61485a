//! The code graph as a page: `view` serves it, and `build` writes it to graph.html.
//!
//! The page shows one [`Place`](place::Place) at a time, and all that it knows of that place is a
//! [`Sheet`](sheet::Sheet): lists that are made here, from the typed answers that the tools also word. The server
//! writes a sheet when the page asks for it. graph.html carries the most useful ones, without the project's text.

mod atlas;
mod definition;
mod place;
mod project;
mod search;
mod server;
mod sheet;
mod snapshot;
mod writer;

pub use server::serve;
pub use snapshot::write_file;
