//! The library through its public interface, on real folders.

#[cfg(feature = "answers")]
mod answers;
mod deleting;
mod fixture;
mod meaning;
mod organizing;
mod reading;
mod saving;
mod searching;
mod stored;
