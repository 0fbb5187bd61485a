//! The embedded indexer on each of its sixteen languages.

#[cfg(feature = "all-languages")]
mod bad_input;
#[cfg(feature = "all-languages")]
mod constructs;
#[cfg(feature = "all-languages")]
mod faults;
#[cfg(feature = "all-languages")]
mod indexed;
#[cfg(feature = "all-languages")]
mod samples;
