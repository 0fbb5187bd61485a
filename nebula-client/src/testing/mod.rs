//! A fake server and an encoder of results, for tests and benchmarks.
//!
//! ```
//! use nebula_client::testing::{FakeServer, PASSWORD, ResultBuilder, ServerOptions};
//! use nebula_client::Session;
//!
//! # tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
//! let server = FakeServer::start(ServerOptions::default(), |_statement| {
//!     ResultBuilder::new().column("answer", [42]).encode().into()
//! });
//! let session = Session::connect(server.connect_options(), PASSWORD).await?;
//! let rows = session.execute("RETURN 42 AS answer").await?.rows()?;
//! assert_eq!(rows.get(0).unwrap().get::<i32>("answer"), 42);
//! # Ok::<(), Box<dyn std::error::Error>>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod certificates;
mod flat;
pub mod movies;
mod server;
mod types;
mod writer;

pub use builder::{ResultBuilder, edge, element_type, node};
pub use certificates::Certificates;
pub use server::{Answer, FakeServer, PASSWORD, ServerOptions};
