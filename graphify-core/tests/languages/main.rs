//! The embedded indexer on each of its languages.

#![cfg(feature = "all-languages")]

mod bad_input;
mod constructs;
mod faults;
mod files;
mod formats;
mod indexed;
mod options;
mod samples;
mod upkeep;
