//! Keeps a stdio MCP server working, and says why when it cannot.
//!
//! - [`Settings`] name the server. The default is `codebase-memory-mcp`, but any will do.
//! - A [`Supervisor`] runs one server. It restarts it after a crash, makes calls to it, and publishes
//!   its [`Status`]. When a call fails, the [`Error`] has the exit code and the end of stderr.
//! - A [`Bridge`] is itself an MCP server. It relays a host's messages, undecoded, to one supervised
//!   server for each workspace, and adds a status tool and a restart tool that work while those are down.
//!
//! ```no_run
//! use cbm_bridge::{Settings, Supervisor};
//! use serde_json::json;
//!
//! # async fn tour() -> Result<(), cbm_bridge::Error> {
//! let server = Supervisor::new(Settings::command("graphify-mcp", ["graphify-out/graph.json"]));
//! for tool in server.tools().await? {
//!     println!("{}", tool.name);
//! }
//! let answer = server.call_tool("get_node", json!({ "label": "main" })).await?;
//! println!("{}", answer.text());
//! server.stop().await;
//! # Ok(())
//! # }
//! ```
//!
//! The caller supplies the Tokio runtime. Changes of state are logged through `tracing`.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod arguments;
mod backoff;
mod bridge;
mod child;
mod codebase_memory;
mod content;
mod driver;
mod error;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod listing;
mod platform;
mod question;
mod request;
mod run;
mod secrets;
mod settings;
mod status;
mod supervisor;
mod wire;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use arguments::{UnclosedQuote, split_arguments};
pub use bridge::{Bridge, BridgeOptions, ChildReport, Configuration, Report};
pub use child::{Activity, ServerInfo};
pub use content::{Resource, Tool, ToolResult};
pub use error::{Cause, Error, Failure, RpcError};
pub use settings::Settings;
pub use status::{State, Status};
pub use supervisor::{Event, Supervisor};
pub use wire::Json;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// Every critical section leaves its data whole, so one panic need not take all later calls down.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
