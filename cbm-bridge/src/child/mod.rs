//! One run of a server: finding it, starting it, talking to it and ending it.

mod client;
mod connection;
mod handshake;
mod launch;
mod ledger;
mod process;
mod tail;

pub(crate) use client::Client;
pub use connection::Activity;
pub(crate) use connection::Connection;
pub use handshake::ServerInfo;
pub(crate) use handshake::{LEGACY_VERSIONS, handshake};
pub(crate) use launch::Launch;
pub(crate) use process::Process;
