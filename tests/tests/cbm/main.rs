//! `dsh-cbm` and its library, against a scripted server, a recorded one and real ones.

mod calls;
mod catch_up;
mod command_line;
mod faults;
mod finding;
mod library;
#[cfg(unix)]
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
#[cfg(windows)]
mod windows;
#[cfg(unix)]
mod wording;
mod workspaces;
