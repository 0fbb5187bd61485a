//! Ends an update at once if a part of the store that it reads turns out to be damaged.
//!
//! Facts and lists are read on first use, deep inside the resolver, where nothing else can fail. So the failure
//! unwinds to the start of the update, as a cancelled query does in rust-analyzer, and prints nothing.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::segments::damaged;

struct Damage;

/// What was read. It must be called under [`catching_damage`].
pub fn intact<T>(read: io::Result<T>) -> T {
    read.unwrap_or_else(|_| resume_unwind(Box::new(Damage)))
}

/// Whatever `work` was changing must be dropped if this fails.
pub fn catching_damage<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome,
        Err(cause) if cause.is::<Damage>() => Err(damaged()),
        Err(cause) => resume_unwind(cause),
    }
}
