//! What the four binaries share. This is no public API.

pub mod cli;
pub mod config;
pub mod dsh;
mod hosted;
mod javascript;
#[cfg(feature = "mcp")]
pub mod mcp;
pub mod signals;
mod spelling;
#[cfg(feature = "web")]
pub mod web;
mod yaml;
