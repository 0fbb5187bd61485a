//! The binaries as plugins of DeepSeek Harness.

mod hosts;
mod install;
mod offline;
mod private_methods;
mod real_dsh;
mod roots;
mod serving;
