//! The library through its public interface, on real folders.

mod deleting;
mod fixture;
mod organizing;
mod reading;
mod saving;
mod stored;
