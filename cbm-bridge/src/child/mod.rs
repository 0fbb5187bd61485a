//! One run of a server: finding it, starting it, talking to it and ending it.

mod connection;
mod handshake;
mod launch;
mod ledger;
mod process;
mod request;
mod tail;

pub use connection::Activity;
pub(crate) use connection::Connection;
pub use handshake::ServerInfo;
pub(crate) use handshake::{LEGACY_VERSIONS, handshake};
pub(crate) use launch::Launch;
pub(crate) use process::Process;
pub(crate) use request::Request;
