//! The library through its public interface, on real folders.

#[cfg(feature = "answers")]
mod answers;
mod blocks;
mod deleting;
mod fixture;
mod meaning;
mod notebook;
mod organizing;
mod owner;
mod reading;
mod saving;
mod searching;
mod stored;
mod taking_back;
mod waiting;
