//! `dsh-graphify`: its command line and its server, alone and with the real Graphify.

#![cfg(unix)]

mod cli;
mod corpora;
#[cfg(target_os = "linux")]
mod load;
mod mcp;
mod pulls;
mod real_graphify;
mod rig;
mod search;
