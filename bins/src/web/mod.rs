//! The pages and the local server for them.
//!
//! A site is an axum [`Router`](axum::Router). It knows nothing of sockets or tokens, so a host can
//! call it over a pipe, through [`forward`], as well as [`serve`] does over HTTP.

mod forwarded;
mod guard;
mod page;
mod reply;
mod server;

pub use forwarded::forward;
pub use page::Page;
pub use reply::{Failure, Reply, blocking, ok};
pub use server::serve;

/// The largest request body. It holds the longest note in any script.
pub const MAX_BODY_BYTES: usize = 2 << 20;
