//! `dsh-cbm` and its library, against a scripted server, a recorded one and real ones.

#![cfg(unix)]

mod calls;
mod catch_up;
mod command_line;
mod faults;
mod finding;
mod library;
mod lifetime;
mod limits;
#[cfg(target_os = "linux")]
mod load;
mod protocol;
mod questions;
mod real_servers;
mod reloading;
mod rig;
mod stored;
mod wording;
mod workspaces;
