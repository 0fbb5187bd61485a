//! Graphs on disk and questions about them, through the public API.

#![cfg(feature = "all-languages")]

#[cfg(unix)]
mod evidence;
mod folder;
mod freshness;
mod git_states;
mod impact;
mod location;
mod ownership;
mod questions;
mod reading;
mod scanning;
mod store;
mod text;
mod updates;
#[cfg(unix)]
mod watching;
