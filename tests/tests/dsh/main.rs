//! The binaries as plugins of DeepSeek Harness.

mod install;
mod private_methods;
mod real_dsh;
mod serving;
