//! The binaries as plugins of DeepSeek Harness.

mod cached;
mod file_systems;
mod hosts;
mod install;
mod offline;
mod private_methods;
mod real_dsh;
mod roots;
mod serving;
