//! `dsh-graphify`: its command line and its server, alone and with the real Graphify.

mod cli;
mod corpora;
#[cfg(target_os = "linux")]
mod load;
mod mcp;
#[cfg(unix)]
mod pulls;
#[cfg(unix)]
mod real_graphify;
mod rig;
mod search;
