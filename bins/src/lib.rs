//! What the four binaries share, and one module per binary. This is no public API.

pub mod cli;
pub mod config;
pub mod dsh;
#[cfg(feature = "mcp")]
pub mod mcp;
pub mod signals;
mod spelling;
#[cfg(feature = "web")]
pub mod web;

// graphify
#[cfg(feature = "graphify")]
pub mod graphify;

// knowledge
#[cfg(feature = "knowledge")]
pub mod knowledge;

// cbm
#[cfg(feature = "cbm")]
pub mod cbm;

// nebula
#[cfg(feature = "nebula")]
pub mod nebula;
