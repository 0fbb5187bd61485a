//! What the end-to-end tests share: the built binaries, an MCP client, a scripted model, a load driver, and the peers.

mod binaries;
mod load;
mod mcp_client;
pub mod model;
mod peers;
mod processes;

pub use binaries::{Run, binary, command, portable, run};
pub use load::{Workload, sustain_load};
pub use mcp_client::{McpClient, ToolResult};
pub use peers::{ERAS, inspect, node, peer, shared};
pub use processes::exists;
