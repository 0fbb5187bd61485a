//! What the four binaries share, and one module per binary. This is no public API.

pub mod cli;
pub mod config;
pub mod dsh;
mod javascript;
#[cfg(feature = "mcp")]
pub mod mcp;
pub mod signals;
mod spelling;
#[cfg(feature = "web")]
pub mod web;

#[cfg(feature = "cbm")]
pub mod cbm;
#[cfg(feature = "graphify")]
pub mod graphify;
#[cfg(feature = "knowledge")]
pub mod knowledge;
#[cfg(feature = "nebula")]
pub mod nebula;
