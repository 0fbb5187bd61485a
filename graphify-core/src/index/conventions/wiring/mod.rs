//! Code that a framework runs on behalf of other code: listeners, jobs, callbacks, beans and settings.

pub mod beans;
pub mod callables;
pub mod callbacks;
pub mod events;
pub mod jobs;
pub mod messages;
pub mod settings;
