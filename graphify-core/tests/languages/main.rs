//! The embedded indexer on each of its sixteen languages.

#![cfg(feature = "all-languages")]

mod bad_input;
mod constructs;
mod faults;
mod files;
mod indexed;
mod samples;
mod upkeep;
